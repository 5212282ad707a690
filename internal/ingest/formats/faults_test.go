package formats_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"github.com/recollect/recollect/internal/ingest/formats"
)

const (
	lineA = `{"content":"a"}` + "\n"
	lineB = `{"content":"b"}` + "\n"
)

func TestABadRecordIsReportedAndTheRestIsRead(t *testing.T) {
	for name, c := range map[string]struct{ content, fault string }{
		"stray first line":           {"Error: PRIVATE\n" + lineA + lineB, "f:1: not valid JSON"},
		"log level first":            {"[INFO] PRIVATE\n" + lineA + lineB, "f:1: record 1: not valid JSON"},
		"tail of a line first":       {`ent":"PRIVATE"}` + "\n" + lineA + lineB, "f:1: not valid JSON"},
		"open string":                {`{"content":"PRIVATE` + "\n" + lineA + lineB, "f:1: not valid JSON"},
		"open array":                 {`{"messages":[` + "\n" + lineA + lineB, "f:1: not valid JSON"},
		"open key, next to end":      {lineA + `{"content":` + "\n" + lineB, "f:2: not valid JSON"},
		"broken last line":           {lineA + lineB + `{"content":` + "\n", "f:3: not valid JSON"},
		"bad token":                  {lineA + `{"content":PRIVATE}` + "\n" + lineB, "f:2: not valid JSON"},
		"unknown shape first":        {`{"x":"PRIVATE"}` + "\n" + lineA + lineB, "f:1: the record is no message"},
		"no content":                 {lineA + `{"role":"user"}` + "\n" + lineB, `f:2: the message has no "content"`},
		"bad time":                   {lineA + `{"content":"PRIVATE","time":"soon"}` + "\n" + lineB, `f:2: the time "soon" is not a date`},
		"bad metadata":               {lineA + `{"content":"PRIVATE","metadata":3}` + "\n" + lineB, "f:2: metadata must be"},
		"too long":                   {lineA + `{"content":"` + strings.Repeat("x", 1<<20+1) + "\"}\n" + lineB, "over the limit of 1048576"},
		"too deep":                   {lineA + `{"a":` + strings.Repeat("[", 5000) + "\n" + lineB, "f:2: not valid JSON"},
		"in a one-line array":        {`[{"content":"a"},{"content":"b"},{"content":x},{"content":"c"}]`, "f:1: record 3: not valid JSON"},
		"in an indented array":       {"[\n {\"content\":\"a\"},\n {\"content\":\"b\"},\n {\n  \"content\":\"x,\n },\n {\"content\":\"c\"}\n]\n", "f:4: not valid JSON, and nothing after it"},
		"trailing comma":             {`[{"content":"a"},{"content":"b"},]`, "not valid JSON"},
		"a number in an array":       {`[{"content":"a"},7,{"content":"b"}]`, "f:1: record 2: not a JSON object"},
		"another encoding far in":    {lineA + strings.Repeat(" ", 1<<17) + "{\"content\":\"\xe9t\xe9\"}\n" + lineB, "f:2: the text is not UTF-8"},
		"in lines of arrays":         {`[{"content":"a"},{"con` + "\n" + `[{"content":"b"}]` + "\n", "f:1: record 2: not valid JSON"},
		"in a list":                  {`{"messages":[{"content":"a"},7,{"content":"b"}]}`, "f:1: message 2:"},
		"export cut off":             {`[{"content":"a"},{"content":"b"},{"cont`, "it was cut off"},
		"extra field":                {"name,text\nAl,a\nAl,PRIVATE,x\nAl,b\n", "f:3: the row has 3 fields"},
		"missing field":              {"name,text\nAl,a\nAl\nAl,b\n", "f:3: the row has 1 fields"},
		"stray quote":                {"name,text\nAl,a\nAl,\"PRIVATE\nAl,\"x\"\nAl,b\n", "f:3: a quote is stray or missing, so the text up to the end of line 4"},
		"quote in a bare field":      {"name,text\nAl,a\n\nAl,5\" PRIVATE\nAl,b", "f:4: a quote is stray"},
		"a machine with no role":     {lineA + `{"type":"agent.reply","content":"PRIVATE"}` + "\n" + lineB, `f:2: the type "agent.reply" does not say who spoke`},
		"an unknown half of the day": {"21/03/25, 09:00 - Al: a\n21/03/25, 9:01 nakts - Al: x\n21/03/25, 09:02 - Al: b\n", `f:2: the time "21/03/25 9:01 nakts"`},
		"impossible date":            {"[2025-02-01] Al: a\n[2025-02-30] Al: Are you in?\n[2025-03-01] Al: b\n", `f:2: the time "2025-02-30"`},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, "f", c.content)
			assert.Equal(t, []string{"a", "b"}, r.texts())
			require.Len(t, r.errs, 1)
			assert.ErrorContains(t, r.errs[0], c.fault)
			assert.NotContains(t, r.errs[0].Error(), "PRIVATE")
			assert.NotErrorIs(t, r.errs[0], formats.ErrUnfinished)
		})
	}
}

func TestAHalfWrittenLineWaitsForTheNextRun(t *testing.T) {
	for _, c := range []struct{ before, last string }{
		{lineA, `{"content":"bé\n","metadata":{"n":[1]}}`},
		{"", list("", "hi")},
		{`[{"content":"a"}]` + "\n", `[{"content":"a"},{"content":"b"}]`},
		{"name,text,time\nAl,a,\n", `Al,"b, c",`},
	} {
		last := strings.TrimSpace(c.last)
		whole := clean(t, "f", c.before+last+"\n").keys()
		for cut := 1; cut < len(last); cut++ {
			r := read(t, "f", c.before+last[:cut])
			require.Len(t, r.errs, 1, last[:cut])
			require.ErrorIs(t, r.errs[0], formats.ErrUnfinished, last[:cut])
			require.Subset(t, whole, r.keys())
		}
	}
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	cyrillic, err := charmap.Windows1251.NewEncoder().String("name,text\nAda,Привет как дела\n")
	require.NoError(t, err)
	for content, want := range map[string]string{
		`{"format":"recollect-export"}` + "\n" + lineA:                "recollect import",
		strings.Repeat(`{"task":"t","steps":[]}`+"\n", 2):             "recollect episodes",
		"Just some prose.\n":                                          "no history in a known format",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01\x00\x02\x08\x06": "not a text file",
		cyrillic: "f:2: the text is not UTF-8: name its encoding",
		zipped(t, map[string]string{"[Content_Types].xml": ""}): "save it as CSV",
		zipped(t, map[string]string{"a.png": ""}):               "holds no history",
		zipped(t, map[string]string{"a.jsonl": lineA})[:40]:     "cut off or damaged",
		gzipped(gzipped(gzipped(gzipped(gzipped(lineA))))):      "nested",
	} {
		r := read(t, "f", content)
		assert.Empty(t, r.batches)
		require.Len(t, r.errs, 1, want)
		assert.ErrorContains(t, r.errs[0], want)
	}
}

func TestANamedEncodingIsRead(t *testing.T) {
	const said = "Zażółć gęślą jaźń"
	saved, err := charmap.Windows1250.NewEncoder().String("name,text\nAda," + said + "\n")
	require.NoError(t, err)
	assert.Empty(t, read(t, "f", saved).batches)
	assert.Equal(t, []string{said}, readWith(t, "f", saved, formats.Options{Encoding: "cp1250"}).texts())
	assert.Equal(t, []string{said}, readWith(t, "f", "\uFEFFname,text\nAda,"+said, formats.Options{Encoding: "cp1250"}).texts(), "a byte-order mark wins")
	assert.ErrorContains(t, readWith(t, "f", saved, formats.Options{Encoding: "polish"}).errs[0], "encoding")
}

func TestALineOverTheLimitCostsOnlyItself(t *testing.T) {
	r := readWith(t, "f", lineA+`{"content":"`+strings.Repeat("x", 1<<19)+"\"}\n"+lineB, formats.Options{MaxRecordBytes: 1000})
	assert.Equal(t, []string{"a", "b"}, r.texts())
	require.Len(t, r.errs, 1)
	assert.ErrorContains(t, r.errs[0], "f:2: the record is longer than the limit of 1000 bytes")
}

func TestADamagedGzipIsAFailure(t *testing.T) {
	for name := range fixtures {
		packed := gzipped(fixture(t, name))
		for _, cut := range []int{5, 12, len(packed) - 20, len(packed) - 2} {
			assert.ErrorContains(t, errors.Join(read(t, name, packed[:cut]).errs...), "cut off or damaged", "%s at %d", name, cut)
		}
	}
}

func TestDecompressionIsBounded(t *testing.T) {
	padded := lineA + strings.Repeat(strings.Repeat(" ", 1023)+"\n", 1<<10) + lineB
	for _, content := range []string{gzipped(padded), zipped(t, map[string]string{"a.jsonl": padded, "a.jsonl.1": lineA})} {
		r := readWith(t, "f", content, formats.Options{MaxExpandedBytes: 1 << 19})
		assert.Equal(t, []string{"a"}, r.texts())
		require.Len(t, r.errs, 1)
		assert.ErrorContains(t, r.errs[0], "limit of 524288 bytes")
		assert.Equal(t, []string{"a", "b"}, clean(t, "f", content).texts())
	}
}

func TestASpaceThatIsNoNameNeverMeansTheDefault(t *testing.T) {
	for _, space := range []string{`""`, `" "`, `["ada"]`, "true"} {
		for _, nested := range []string{`{"message":{"space":%s,"content":"private"}}`, `{"messages":[{"space":%s,"content":"private"}]}`, `{"request":{"space":%s,"messages":[{"content":"private"}]}}`} {
			r := read(t, "f", fmt.Sprintf(nested, space))
			assert.Empty(t, r.texts(), nested)
			assert.Len(t, r.errs, 1, nested)
		}
		r := read(t, "f", `{"space":`+space+`,"content":"private"}`+"\n"+`{"space":null,"content":"a"}`+"\n")
		assert.Equal(t, []string{"a"}, r.texts(), space)
		require.Len(t, r.errs, 1, space)
		assert.ErrorContains(t, r.errs[0], `f:1: "space" is empty`)
	}
}
