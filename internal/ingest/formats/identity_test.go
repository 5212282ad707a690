package formats_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recollect/recollect/internal/ingest/formats"
)

// Stores hold these ids. If this test fails, every user's next run imports everything again.
func TestDerivedIDsNeverChange(t *testing.T) {
	assert.Equal(t, []string{
		"/default/m-6e4683128bdcf3ea8a77c630", "/default/m-6e4683128bdcf3ea8a77c630-2",
		"/c-264401ac0180c206/m-cb226962bbebe18ad63960df", "/c-264401ac0180c206/m-5420015a3f63dfebcf150042",
	}, clean(t, "log.jsonl", lineA+lineA+list("", "hi")).keys())
}

func TestAGrowingLogKeepsItsIDs(t *testing.T) {
	word := rapid.SampledFrom([]string{"ok", "hi", "no"})
	writers := []func(*rapid.T) string{
		func(t *rapid.T) string { return `{"content":"` + word.Draw(t, "text") + "\"}\n" },
		func(t *rapid.T) string { return `{"id":"x","content":"` + word.Draw(t, "text") + "\"}\n" },
		func(t *rapid.T) string { return "Ada: " + word.Draw(t, "text") + "?\n" },
		func(t *rapid.T) string { return list("", rapid.SliceOfN(word, 1, 4).Draw(t, "texts")...) },
		func(t *rapid.T) string {
			return list(`"session_id":"s",`, rapid.SliceOfN(word, 1, 4).Draw(t, "texts")...)
		},
	}
	rapid.Check(t, func(rt *rapid.T) {
		lines := rapid.SliceOfN(rapid.Custom(rapid.SampledFrom(writers).Draw(rt, "format")), 1, 30).Draw(rt, "lines")
		before := read(t, "log", strings.Join(lines[:rapid.IntRange(1, len(lines)).Draw(rt, "cut")], ""))
		after := read(t, "log", strings.Join(lines, ""))
		require.Empty(rt, after.errs)
		require.Equal(rt, before.keys(), after.keys()[:len(before.keys())])
		require.Equal(rt, before.texts(), after.texts()[:len(before.keys())])
		requireUnique(rt, after)
	})
}

func requireUnique(t require.TestingT, r result) {
	seen := map[string]bool{}
	for _, key := range r.keys() {
		require.False(t, seen[key], key)
		seen[key] = true
	}
}

func TestEqualLinesStayApart(t *testing.T) {
	for _, content := range []string{lineA + lineA, "21/03/25, 09:00 - Al: a\n21/03/25, 09:00 - Al: a\n", "name,text\nAl,a\nAl,a\n", `[{"content":"a"},{"content":"a"}]`} {
		assert.Equal(t, []string{"a", "a"}, clean(t, "f", content).texts(), content)
	}
	session := `"session_id":"s",`
	assert.Equal(t, []string{"Be brief.", "yes", "A", "yes", "B"}, clean(t, "f", list(session, "yes", "A")+list(session, "yes", "B")).texts())
}

func TestRequestLogsAddOnlyTheTail(t *testing.T) {
	for _, fields := range [][3]string{
		{},
		{`"session_id":"s",`, `"session_id":"s",`, `"session_id":"s",`},
		{`"id":"req_1","time":1741597200,`, `"id":"req_2","time":1741597260,`, `"id":"req_3","time":1741597320,`},
	} {
		r := clean(t, "f", list(fields[0], "ok")+list(fields[1], "ok", "A", "ok")+list(fields[2], "ok", "A", "ok", "B", "bye"))
		assert.Equal(t, []string{"Be brief.", "ok", "A", "ok", "B", "bye"}, r.texts())
		assert.Equal(t, 1, r.conversations())
	}
	arrays := clean(t, "f", `[{"content":"a"}]`+"\n"+`[{"content":"a"},{"content":"b"}]`+"\n"+`[{"content":"c"}]`)
	assert.Equal(t, []string{"a", "b", "c"}, arrays.texts())
	assert.Equal(t, 2, arrays.conversations())

	assert.Subset(t, clean(t, "f", list("", "hi", "A", "more")).keys(), clean(t, "f", list("", "hi", "A")).keys(), "a list saved again with more")
}

func TestConversationsThatOpenAlikeStayApart(t *testing.T) {
	assert.Equal(t, 3, clean(t, "f", list("", "hi", "A", "x")+list("", "hi", "A", "y")+list("", "hi", "B")).conversations())
	assert.NotEqual(t, clean(t, "a.txt", "Al: hi\nBo: x\n").keys()[0], clean(t, "b.txt", "Al: hi\nBo: y\n").keys()[0])
	r := readPaths(t, folder(t, map[string]string{
		"1/chat.txt": "Al: hi\nBo: x\n", "2/chat.txt": "Al: hi\nBo: y\n",
		"a.jsonl": list(`"id":0,`, "p"), "b.jsonl": list(`"id":0,`, "q"),
	}))
	assert.Equal(t, 4, r.conversations())
}

func TestCopiesAddNothing(t *testing.T) {
	for name := range fixtures {
		content := fixture(t, name)
		want := clean(t, name, content).keys()
		r := readPaths(t, folder(t, map[string]string{name: content, name + ".1": content, "old/" + name + ".gz": gzipped(content)}))
		assert.Empty(t, r.errs)
		if name != "slack.json" { // whose folder names its channel
			assert.Equal(t, want, r.keys(), name)
		}
		zoned := readWith(t, name, content, formats.Options{Zone: time.FixedZone("", 3600)})
		assert.Equal(t, want, zoned.keys(), name)
	}
}

func TestSpacingAndAccentEncodingDoNotChangeIDs(t *testing.T) {
	assert.Equal(t, clean(t, "f", "Zoë: in Köln\nnow?\nAl: Hi\n").keys(), clean(t, "f", "Zoe\u0308: in\u00a0Ko\u0308ln \nnow? \nAl: Hi\n").keys())
}

func TestARotatedLogOverwritesNothing(t *testing.T) {
	for _, layout := range []string{`{"content":"X"}`, `{"id":1,"content":"X"}`, "Al: X?\n", "id,text\n1,X\n", list("", "X")} {
		yesterday := clean(t, "log", strings.Replace(layout, "X", "a", 1)).keys()
		today := clean(t, "log", strings.Replace(layout, "X", "b", 1)).keys()
		assert.NotContains(t, yesterday, today[len(today)-1], layout)
	}
}

func TestAnIDUsedTwiceKeepsBothTexts(t *testing.T) {
	message := func(text string) string { return `{"session":"c","id":"m","content":"` + text + "\"}\n" }
	r := clean(t, "f", message("a")+message("b")+message("a")+message("b"))
	assert.Equal(t, []string{"a", "b"}, r.texts())
	requireUnique(t, r)
	assert.Equal(t, r.keys()[:1], clean(t, "f", message("edited")).keys(), "an edit in place keeps the id")
}

func TestANativeIDThatComesAgainIsAnEdit(t *testing.T) {
	message := func(text string) string { return `{"conversation":"c","id":"m","content":"` + text + "\"}\n" }
	r := clean(t, "f", message("a")+message("a")+message("b")+message("a"))
	assert.Equal(t, []string{"a", "b", "a"}, r.texts())
	assert.Equal(t, []string{"/c/m", "/c/m", "/c/m"}, r.keys())

	for _, names := range [][2]string{
		{"mon.jsonl", "tue.jsonl"}, {"log.jsonl.1", "log.jsonl"}, {"log.jsonl.2", "log.jsonl.1"}, {"log.jsonl.10", "log.jsonl.9"},
		{"log.jsonl-20250101", "log.jsonl"}, {"log.jsonl-20250101", "log.jsonl-20250102"},
	} {
		texts := readPaths(t, folder(t, map[string]string{names[0]: message("old"), names[1]: message("new")})).texts()
		assert.Equal(t, "new", texts[len(texts)-1], names)
	}
}
