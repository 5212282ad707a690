package recollect_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func TestAnUpdatedDocumentReplacesItsOldText(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		model := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: `{"events":[]}`} })
		memory := openForIngest(t, recollect.Options{Store: url, LLM: recollect.LLMOptions{Model: "mock", URL: model.URL}})
		space, err := memory.Space(storetest.SpaceName(t))
		require.NoError(t, err)
		dir := t.TempDir()
		save := func(text string) (counts []int, export string) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "README.md"), []byte(text), 0o600))
			r, err := memory.Ingest(t.Context(), []string{dir}, recollect.IngestOptions{Space: space.Name(), Format: "document"})
			require.NoError(t, err)
			var out strings.Builder
			require.NoError(t, space.Export(t.Context(), &out))
			return []int{r.Stored, r.Edited, r.Unchanged, r.Removed}, out.String()
		}
		const head, taxis = "# Travel\n\nI am allergic to forms.\n\n", "## Taxis\nTaxis need a voucher.\n"
		counts, _ := save(head + "## Trains\nBook second class.\n" + taxis)
		assert.Equal(t, []int{3, 0, 0, 0}, counts)

		work, err := memory.Work(t.Context(), recollect.WorkOptions{Space: space.Name()})
		require.NoError(t, err)
		assert.Zero(t, work.Calls, "a document is not distilled")
		found, err := space.Recall(t.Context(), recollect.Query{Question: "voucher for taxis", Mode: "fast"})
		require.NoError(t, err)
		top := found.Evidence[0]
		assert.Equal(t, []string{"tool", "Travel", "Travel > Taxis"}, []string{top.Role, top.Speaker, top.Sources[0].Message})
		assert.Equal(t, "document:"+filepath.ToSlash(dir)+"/README.md", top.Sources[0].Conversation)

		counts, export := save(head + "## Trains\nBook first class.\n")
		assert.Equal(t, []int{1, 1, 1, 1}, counts)
		assert.NotRegexp(t, "second class|voucher", export)
		counts, _ = save(head + "## Trains\nBook first class.\n" + taxis)
		assert.Equal(t, []int{1, 0, 2, 0}, counts, "a section may come back")
		counts, _ = save("")
		assert.Equal(t, []int{0, 0, 0, 3}, counts)
	})
}
