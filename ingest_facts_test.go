package recollect_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
)

func TestAnotherMemoryMovesInAsFacts(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		memory := openForIngest(t, recollect.Options{Store: url})
		space, err := memory.Space(storetest.SpaceName(t))
		require.NoError(t, err)
		var source graph.Source
		read := func(file string, opts recollect.IngestOptions) (counts []int, facts []string) {
			r, err := memory.IngestReader(t.Context(), "export.json", strings.NewReader(strings.ReplaceAll(file, "SPACE", space.Name())), opts)
			require.NoError(t, err)
			assert.Zero(t, r.Estimated)
			page, err := space.Contents(t.Context(), recollect.ContentQuery{Kind: graph.Fact})
			require.NoError(t, err)
			for _, fact := range page.Items {
				if facts = append(facts, fact.Subject+"|"+fact.Text); strings.Contains(fact.Text, "viola") {
					source = fact.Sources[0]
				}
			}
			return []int{r.Facts, r.Edited, r.Unchanged, r.Forgotten}, facts
		}
		const mem0 = `{"results":[{"id":"1","memory":"Plays the oboe","user_id":"SPACE"},{"id":"2","memory":"Is allergic to figs","user_id":"SPACE"}]}`
		counts, facts := read(mem0, recollect.IngestOptions{DryRun: true})
		assert.Equal(t, []int{2, 0, 0, 0}, counts)
		assert.Empty(t, facts)
		_, facts = read(mem0, recollect.IngestOptions{})
		assert.ElementsMatch(t, []string{"user|Plays the oboe", "user|Is allergic to figs"}, facts)

		updated := strings.Replace(mem0, "oboe", "viola", 1)
		counts, facts = read(updated, recollect.IngestOptions{})
		assert.Equal(t, []int{0, 1, 1, 0}, counts)
		assert.ElementsMatch(t, []string{"user|Plays the viola", "user|Is allergic to figs"}, facts)

		_, err = space.Forget(t.Context(), recollect.Forget{Conversation: source.Conversation, Message: source.Message})
		require.NoError(t, err)
		counts, _ = read(updated, recollect.IngestOptions{})
		assert.Equal(t, []int{0, 0, 1, 1}, counts)

		_, facts = read(`{"type":"entity","name":"Uwe","entityType":"person","observations":["Keeps bees"]}`, recollect.IngestOptions{Space: space.Name()})
		assert.ElementsMatch(t, []string{"user|Is allergic to figs", "Uwe|Uwe: Keeps bees"}, facts)
	})
}
