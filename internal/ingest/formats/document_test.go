package formats_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/ingest/formats"
)

func TestADocumentIsSplitAtItsHeadings(t *testing.T) {
	asDocument := formats.Options{Format: "document"}
	const text = "---\ntitle: \"Handbook\"\n---\n# Leave\n## Sick ##\nCall in.\n```sh\n# no heading\n```\n\nPaid\n----\nUser: 25 days\n## Paid\nAsk.\n"
	r := readWith(t, "a.md", strings.ReplaceAll(text, "\n", "\r\n"), asDocument)
	require.Empty(t, r.errs)
	assert.Equal(t, []string{
		"tool|Handbook||---\ntitle: \"Handbook\"\n---", "tool|Handbook||Leave > Sick\nCall in.\n```sh\n# no heading\n```",
		"tool|Handbook||Leave > Paid\nUser: 25 days", "tool|Handbook||Leave > Paid\nAsk.",
	}, r.said())
	assert.Equal(t, []string{"/document:a.md/start", "/document:a.md/Leave > Sick", "/document:a.md/Leave > Paid", "/document:a.md/Leave > Paid #2"}, r.keys())

	for text, want := range map[string][]string{
		"# C#\nFast.\n# Last":                 {"C#\nFast.", "Last"},
		"Leave\n=====\n\nSick\n~~~~\nCall.\n": {"Leave > Sick\nCall."},
		"```\n```sh\n# no heading\n```":       {"```\n```sh\n# no heading\n```"},
	} {
		assert.Equal(t, want, readWith(t, "a.md", text, asDocument).texts())
	}
	oneLine := strings.Repeat("é", 100_000)
	pieces := readWith(t, "a.txt", "x"+oneLine, asDocument).texts()
	assert.Greater(t, len(pieces), 1)
	assert.Equal(t, "x"+oneLine, strings.Join(pieces, ""))

	long := readWith(t, "notes.txt", strings.Repeat(strings.Repeat("word ", 2000)+"\n\n", 4), asDocument)
	assert.Len(t, long.texts(), 2)
	assert.Equal(t, "notes", long.batches[0].Messages[0].Speaker)
	assert.NotEqual(t, readWith(t, "stdin", "# A\nx", asDocument).batches[0].Conversation, readWith(t, "stdin", "# B\nx", asDocument).batches[0].Conversation)
	assert.ErrorContains(t, read(t, "a.md", "# Leave\nCall in.\n").errs[0], "--format document")

	dir := folder(t, map[string]string{"README.md": "a", "log.jsonl": lineA, "node_modules/b.md": "b", "main.go": "c"})
	r = collect(formats.Read(t.Context(), []string{dir}, asDocument))
	assert.Empty(t, r.errs)
	assert.Equal(t, []string{"a"}, r.texts())
}
