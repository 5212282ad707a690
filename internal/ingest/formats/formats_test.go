package formats_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/recollect/recollect/internal/ingest/formats"
)

var fixtures = map[string]struct {
	format string
	said   []string
}{
	"native.jsonl": {"native", []string{
		"user|Zoë|2025-03-10T09:00:00+01:00|I adopted a dog in Köln.", "assistant||2025-03-10T08:01:00Z|What’s its name?", "user|||Rex."}},
	"messages.jsonl": {"messages", []string{
		"system|||Be brief.", "user|ada||Weather?", "tool|||rain", "assistant|||Take a coat.",
		"system||2025-03-10T09:00:00Z|Be kind.", "user||2025-03-10T09:00:00Z|Tides?",
		"tool||2025-03-10T09:00:00Z|high at 4", "user||2025-03-10T09:00:00Z|Thanks"}},
	"chatgpt.json": {"chatgpt", []string{
		"user||2025-03-10T09:00:00Z|Which bird?", "tool|python||heron", "assistant|||A heron near Hull."}},
	"claude.json":   {"claude", []string{"user||2025-03-10T09:00:00Z|Rye or spelt?", "assistant|||Rye."}},
	"sharegpt.json": {"sharegpt", []string{"user|||Hi", "assistant|||Hello", "user|Ada||Hi"}},
	"table.csv": {"csv", []string{
		"user|Zoë|2025-03-10T09:00:00Z|Two lines,\nand a \"quote\".", `assistant||2025-03-21T19:01:00Z|"Fine" it is`}},
	"transcript.txt": {"transcript", []string{
		"user|Zoë van Dijk|2025-03-10T09:00:00Z|The plan: ship it.\nNote: not before May.",
		"assistant||2025-03-10T09:01:00Z|See https://example.com"}},
	"claude-code.jsonl": {"claude-code", []string{
		"user||2025-03-10T09:00:00Z|Rename the crate.", "tool|||moved", "user|||Keep <b>the</b> old name too.", "assistant|||Both work.", "user|||split the big file"}},
	"codex.jsonl": {"codex", []string{
		"system||2025-03-10T09:00:00Z|Ask first.", "user||2025-03-10T09:00:01Z|Count the tests.", "tool||2025-03-10T09:00:03Z|12", "assistant||2025-03-10T09:00:04Z|Twelve."}},
	"gemini-cli.jsonl":  {"gemini-cli", []string{"user||2025-03-10T09:00:00Z|Read @a.txt", "assistant|||It is short.", "tool|||3 lines"}},
	"copilot-cli.jsonl": {"copilot-cli", []string{"user||2025-03-10T09:00:00Z|Which port?", "tool|||PORT=81", "assistant|||Port 81."}},
	"open-webui.json":   {"open-webui", []string{"user||2025-03-10T09:00:00Z|When do bees swarm?", "assistant|||In May."}},
	"librechat.json":    {"librechat", []string{"user||2025-03-10T09:00:00Z|Which knot?", "assistant|||A bowline."}},
	"responses.jsonl":   {"responses", []string{"assistant||2025-03-10T09:00:00Z|Low tide.", "user|||And later?", "assistant|||High."}},
	"langfuse.json": {"langfuse", []string{
		"user||2025-03-10T09:00:00Z|Parcel 9?", "tool||2025-03-10T09:00:00Z|in Ghent", "assistant||2025-03-10T09:00:00Z|It is in Ghent."}},
	"langsmith.jsonl": {"langsmith", []string{
		"user||2025-03-10T09:00:00Z|yes", "assistant||2025-03-10T09:00:00Z|Tuesday?", "user||2025-03-10T09:05:00Z|yes", "assistant||2025-03-10T09:05:00Z|Booked."}},
	"otel.json": {"otel", []string{"user||2025-03-10T09:00:00Z|Disk full?", "tool||2025-03-10T09:00:00Z|91%", "assistant||2025-03-10T09:00:00Z|Nearly."}},
	"slack.json": {"slack", []string{
		"user|Ines|2025-03-10T09:00:00Z|@U2 a < b, see the page (https://example.com/x) in #ops", "assistant|deploy|2025-03-10T09:01:00Z|Shipped."}},
	"telegram.json":  {"telegram", []string{"user|Ines|2025-03-10T09:00:00Z|Gate 4B", "user|Uwe||I quit."}},
	"messenger.json": {"messenger", []string{"user|Zoë|2025-03-10T09:00:00Z|café?", "user|Uwe|2025-03-10T09:01:00Z|Schön 🐈"}},
	"whatsapp.txt": {"whatsapp", []string{
		"user|Al & Bo 🎻 (home)|2025-03-21T09:00:00Z|Bring this: tea\nNote: green", "user|+44 20 7946 0000|2025-03-21T21:02:00Z|Will do"}},
	"subtitles.vtt": {"subtitles", []string{"user|Ines||The roof needs slate & lead.", "user|Uwe Lenz||How much?"}},
	"otter.txt":     {"otter", []string{"user|Ines||The roof leaks.\nBadly.", "user|Speaker 2||Since when?"}},
	"markdown.md":   {"markdown", []string{"user|||A soup, please.", "assistant|||### User\nServes: two\n```\n## Assistant\n```"}},
	"mem0.json":     {"mem0", []string{"user||2025-03-10T09:00:00-07:00|Plays the oboe"}},
	"mcp-memory.jsonl": {"mcp-memory", []string{
		"user|||Ines Roth: Plays the oboe", "user|||Ines Roth is left-handed", "user|||Tarn: orchestra", "user|||Ines Roth plays in Tarn"}},
	"locomo.json": {formats.FormatLoCoMo, []string{"user|Ada|2023-05-08T00:56:00Z|Hey", "user|Al|2023-06-02T09:05:00Z|Look! [image: a kite]"}},
	"longmemeval.json": {formats.FormatLongMemEval, []string{
		"assistant||2023-05-22T18:25:00Z| Hi\n", "user||2023-05-20T02:21:00Z|In May.", "user|||Yo"}},
}

func TestFormatsAreToldFromContent(t *testing.T) {
	for name, want := range fixtures {
		t.Run(name, func(t *testing.T) {
			r := clean(t, "upload", fixture(t, name))
			require.Equal(t, want.said, r.said())
			assert.Equal(t, want.format, r.batches[0].Format)
			assert.Equal(t, want.said, readWith(t, "upload", fixture(t, name), formats.Options{Format: want.format}).said(), "when it is named")
		})
	}
}

func TestOrdinaryWaysOfSavingChangeNothing(t *testing.T) {
	encoded := func(e encoding.Encoding) func(string) string {
		return func(s string) string {
			if out, err := e.NewEncoder().String(s); err == nil {
				return out
			}
			return s
		}
	}
	ways := map[string]func(string) string{
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"blank lines":      func(s string) string { return "\n \n" + s + "\n\n" },
		"no final newline": strings.TrimSpace,
		"UTF-16":           encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"gzip":             gzipped,
	}
	for name := range fixtures {
		want := clean(t, name, fixture(t, name))
		for way, save := range ways {
			t.Run(name+" "+way, func(t *testing.T) {
				got := clean(t, name, save(fixture(t, name)))
				assert.Equal(t, want.said(), got.said())
				assert.Equal(t, want.keys(), got.keys())
			})
		}
	}
}

func TestWrappedRecordsAreInTheWrappersSpace(t *testing.T) {
	r := clean(t, "f.json", `{"space":"ada","conversations":[
		{"id":"a","messages":[{"id":"1","content":"Hi"}]},
		{"id":"b","space":"bo","messages":[{"id":"1","content":"Hi"}]},
		{"uuid":"c","chat_messages":[{"uuid":"1","text":"Hi"}]},
		{"id":"d","mapping":{"1":{"message":{"content":{"parts":["Hi"]}}}}},
		{"conversation":"e","id":"1","content":"Hi"},
		{"messages":[{"conversation":"f","id":"1","content":"Hi"}]}]}`)
	assert.Equal(t, []string{"ada/a/1", "bo/b/1", "ada/c/1", "ada/d/1", "ada/e/1", "ada/f/1"}, r.keys())
}

func TestASpaceMayBeNamedFurtherIn(t *testing.T) {
	for _, record := range []string{
		`{"system":"Be brief","messages":[{"space":"ada","role":"user","content":"A"},{"content":"B"}],"response":"C"}`,
		`{"request":{"space":"ada","body":{"messages":[{"content":"A"}]}}}`,
		`{"message":{"space":"ada","content":"A"}}`,
		`{"uuid":"c","chat_messages":[{"space":"ada","text":"A"}]}`,
	} {
		keys := clean(t, "f.jsonl", record).keys()
		require.NotEmpty(t, keys, record)
		for _, key := range keys {
			assert.Regexp(t, "^ada/", key, record)
		}
	}
	r := read(t, "f.jsonl", `{"messages":[{"space":"ada","content":"A"},{"space":"bo","content":"B"}]}`)
	assert.Empty(t, r.keys())
	require.Len(t, r.errs, 1)
	assert.ErrorContains(t, r.errs[0], "several spaces")
}

func TestOtherShapes(t *testing.T) {
	exchange := []string{"user|||Hi", "assistant|||Yo"}
	for name, c := range map[string]struct {
		content string
		said    []string
	}{
		"bare array":        {`[{"role":"user","content":"Hi"},{"role":"assistant","content":"Yo"}]`, exchange},
		"wrapped":           {`{"data":[{"messages":[{"content":"Hi"},{"role":"ai","content":"Yo"}]}]}`, exchange},
		"request, response": {`{"request":{"messages":[{"content":"Hi"}]},"response":{"content":[{"type":"text","text":"Yo"}]}}`, exchange},
		"responses API":     {`{"input":[{"role":"user","content":"Hi"}],"output":[{"role":"assistant","content":[{"type":"output_text","text":"Yo"}]}]}`, exchange},
		"envelope":          {`{"type":"human","data":{"content":"Hi"}}` + "\n" + `{"message":{"role":"assistant","content":"Yo"}}`, exchange},
		"pair in JSON":      {`{"prompt":"Hi","response":"Yo"}`, exchange},
		"pair in a table":   {"Question;Answer\nHi;Yo\n", exchange},
		"padded":            {"role, text\nuser, Hi\nassistant, \"Yo\"\nrole, text\n", exchange},
		"sep line":          {"sep=;\nROLE;TEXT;\nuser;Hi;\nassistant;Yo;\n", exchange},
		"bold":              {"**User:** Hi\n\n**Assistant**: Yo\n", exchange},
		"unquoted TSV":      {"name\ttext\nAda\t\"Hi\" there\nAl\tsaid \"yo\" twice\n", []string{`user|Ada||"Hi" there`, `user|Al||said "yo" twice`}},
		"text below names":  {"Ada:\nHi\nAl:\nYo\n", []string{"user|Ada||Hi", "user|Al||Yo"}},
		"Chinese":           {"小明：我的猫叫团子\n", []string{"user|小明||我的猫叫团子"}},
		"messenger": {"21/03/25, 09:00 - Al left\n21/03/25, 09:01 - Ada: Hi\nBring this: tea\n01/04/25, 9:02\u202fpm - Al: Yo\n",
			[]string{"user|Ada|2025-03-21T09:01:00Z|Hi\nBring this: tea", "user|Al|2025-04-01T21:02:00Z|Yo"}},
		"a turn with no time": {"[2025-03-10 09:00] Ada: Hi\nAl: Yo\n", []string{"user|Ada|2025-03-10T09:00:00Z|Hi", "user|Al||Yo"}},
		"time after the name": {"Ada (2025-03-10 09:00): Hi\n", []string{"user|Ada|2025-03-10T09:00:00Z|Hi"}},
		"headings in a reply": {"User: Hi\nAssistant: Yo\nFlour: 2 cups\nname,text\n{\"a\":1}\nUser: Ta\n",
			[]string{"user|||Hi", "assistant|||Yo\nFlour: 2 cups\nname,text\n{\"a\":1}", "user|||Ta"}},
		"any name after a time": {"[09:00] Dan (work): Hi\n\x1b[32m[09:01] Mum ❤️, at home: Yo\x1b[0m\n", []string{"user|Dan (work)||Hi", "user|Mum ❤️, at home||Yo"}},
		"parts with content":    {`[{"role":"user","parts":[{"type":"text","content":"Hi"}]},{"role":"assistant","parts":[{"type":"text","content":"Yo"}]}]`, exchange},
		"a model as sender":     {`{"sender":"User","text":"Hi"}` + "\n" + `{"sender":"GPT-4o","text":"Yo"}`, exchange},
		"Responses items": {`{"object":"list","data":[{"role":"user","content":"Hi"},{"type":"reasoning"},{"type":"web_search_call"},{"type":"function_call_output","call_id":"c","output":"r"}]}`,
			[]string{"user|||Hi", "tool|||r"}},
		"a Claude branch": {`{"uuid":"c","current_leaf_message_uuid":"2","chat_messages":[{"uuid":"1","sender":"human","text":"Hi","attachments":[{"file_name":"a.txt","extracted_content":"cv"}]},
			{"uuid":"2","parent_message_uuid":"1","sender":"assistant","text":"Yo"},{"uuid":"3","parent_message_uuid":"1","sender":"assistant","text":"No"}]}`,
			[]string{"tool|a.txt||cv", "user|||Hi", "assistant|||Yo"}},
		"a trace encoded twice":         {`{"type":"GENERATION","input":"\"{\\\"contents\\\":\\\"Hi\\\"}\"","output":{"candidates":[{"content":{"role":"model","parts":[{"text":"Yo"}]}}]}}`, exchange},
		"a prompt as one text":          {`{"type":"GENERATION","input":"system: Be brief.\nuser: Hi","output":"[{\"toolName\":\"t\",\"input\":\"{}\"}]"}`, []string{"system|||Be brief.", "user|||Hi"}},
		"a cue with no name":            {"WEBVTT\n\n00:01.0 --> 00:02.0\nAl: so\n\n00:02.0 --> 00:03.0\nAl: are you\n\n00:03.0 --> 00:04.0\nYes.\n", []string{"user|Al||so are you", "user|||Yes."}},
		"WhatsApp with hard spaces":     {"21/03/25,\u00a009:00\u00a0-\u00a0Al\u00a0:\u00a0Hi\n", []string{"user|Al|2025-03-21T09:00:00Z|Hi"}},
		"CR around a cell of two lines": {"role,text\ruser,\"a\nb\"\r", []string{"user|||a\nb"}},
		"SRT":                           {"1\n00:00:01,000 --> 00:00:02,000\nso we\n\n2\n00:00:02,000 --> 00:00:03,000\n{\\an8}wait.\n", []string{"user|||so we wait."}},
		"WhatsApp's times": {"30/08/25 18.00 - A: a\n2025/8/30 下午3:50 - B: b\n\u200f٣٠\u200f/٨\u200f/٢٠٢٥، ٦:٠٥ م - C: c\n2025. 8. 30. 오전 9:00 - D: <Media omitted>\n",
			[]string{"user|A|2025-08-30T18:00:00Z|a", "user|B|2025-08-30T15:50:00Z|b", "user|C|2025-08-30T18:05:00Z|c"}},
		"WhatsApp's own words": {"3/21/25, 09:00 - Ai changed the subject to \"Trip: Riga\"\n3/21/25, 09:00 - Ai: <Media omitted>\nMy flat\n" +
			"3/21/25, 09:00 - Dan - Plumber: Ok <This message was edited>\n3/21/25, 09 h 00 - Dan - Plumber: The code is\n4821",
			[]string{"user|Ai|2025-03-21T09:00:00Z|My flat", "user|Dan - Plumber|2025-03-21T09:00:00Z|Ok", "user|Dan - Plumber|2025-03-21T09:00:00Z|The code is\n4821"}},
		"an iPhone with no comma": {"[21-03-2025 09:00:00] Nia: Hoi\n\u200e[21-03-2025 09:00:07] Al: \u200eafbeelding weggelaten\n", []string{"user|Nia|2025-03-21T09:00:00Z|Hoi"}},
		"headings of two levels":  {"##### You said:\nHi\n###### ChatGPT said:\nYo\n", exchange},
		"rules between turns":     {"**User**\n\nHi\n\n---\n\n**Cursor**\n\nYo\n\n---\nPowered by [X](https://example.com)\n", exchange},
		"roles as headings in a reply": {"## You\nHi\n## Claude\n## Prompt\nA\n```\n## User\n```\n## System\nB\n",
			[]string{"user|||Hi", "assistant|||## Prompt\nA\n```\n## User\n```\n## System\nB"}},
		"a reply cut off in its code": {"## You\nHi\n## Claude\n```go\n## You\nGo on\n", []string{"user|||Hi", "assistant|||```go", "user|||Go on"}},
		"times under headings": {"## Prompt:\n3/21/2025, 9:00:00 AM\n\nHi\n## Response:\n3/21/2025, 9:01:00 AM · large\n\nYo\n",
			[]string{"user||2025-03-21T09:00:00Z|Hi", "assistant||2025-03-21T09:01:00Z|Yo"}},
		"a time in a heading": {"_**User (2025-03-21 09:00Z)**_\nHi\n_**Agent (model large)**_\nYo\n", []string{"user||2025-03-21T09:00:00Z|Hi", "assistant|||Yo"}},
		"a meeting saved from Teams": {"Lenz, Uwe   0:04\n\nHey, all.\nCall Ines 5:30\n\n0:09\n\nWho?\n\nInes stopped transcription\n",
			[]string{"user|Lenz, Uwe||Hey, all.\nCall Ines 5:30", "user|||Who?"}},
		"one space before the time": {"Ada 0:03\nHello.\nAl 0:30\nMeet me at 5:30\n", []string{"user|Ada||Hello.", "user|Al||Meet me at 5:30"}},
		"voices": {"WEBVTT\n\n-00:02.5 --> 00:01.0\n<v Al>Late.\nSorry</v>\n\n00:01.0 --> 00:02.0\nwho\n\n00:02.0 --> 00:03.0\nuwe's phone: if a<b and c>d\n",
			[]string{"user|Al||Late. Sorry", "user|||who", "user|uwe's phone||if a<b and c>d"}},
		"a page, newest first":        {`{"object":"list","data":[{"role":"assistant","content":"Yo"},{"role":"user","content":"Hi"}]}`, exchange},
		"a bot's column":              {"is_bot,role,text\nfalse,,Hi\nTRUE,,Yo\n,Support Agent,Yo\n", append(exchange[:2:2], "assistant|||Yo")},
		"messages in a span's events": {`{"spanId":"s","attributes":{},"events":[{"name":"gen_ai.user.message","attributes":{"content":"Hi"}},{"name":"gen_ai.choice","attributes":{"message":"Yo"}}]}`, exchange},
		"a client's summary": {`{"type":"user","sessionId":"s","uuid":"1","message":{"content":"This session is being continued from a previous conversation. I am a surgeon."}}` + "\n" +
			`{"type":"user","sessionId":"s","uuid":"2","message":{"content":"Why <skill>x</skill>?"}}`, []string{"user|||Why <skill>x</skill>?"}},
		"a host and a guest":  {"Host: Who are you?\nGuest: A nurse.\n", []string{"user|Host||Who are you?", "user|Guest||A nurse."}},
		"terse, but timed":    {"[09:00] Al: kiln came\n[09:01] Bo: good\n[09:02] Al: hot\n", []string{"user|Al||kiln came", "user|Bo||good", "user|Al||hot"}},
		"a cycle in the tree": {`{"current_node":"a","mapping":{"a":{"parent":"a","message":{"content":{"parts":["Hi"]}}}}}`, exchange[:1]},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.said, clean(t, "upload", c.content).said()) })
	}
}

func TestNativeFieldsAreKept(t *testing.T) {
	r := clean(t, "a.jsonl", fixture(t, "native.jsonl")+`{"content":"x","metadata":{"user":1234567890123456789}}`)
	assert.Equal(t, []string{"ada/c1/m1", "ada/c1/2"}, r.keys()[:2])
	assert.Equal(t, map[string]any{"channel": "home"}, r.batches[0].Messages[0].Metadata)
	assert.Equal(t, "default", r.batches[1].Conversation)
	assert.Equal(t, 4, r.batches[1].Messages[0].Line)
	assert.Equal(t, json.Number("1234567890123456789"), r.batches[1].Messages[1].Metadata["user"])
}

func TestSamplesKeepLabelsApart(t *testing.T) {
	var samples []formats.Sample
	var all result
	for s, err := range formats.Samples(t.Context(), "testdata/longmemeval.json") {
		require.NoError(t, err)
		samples, all.batches = append(samples, s), append(all.batches, s.Batches...)
	}
	require.Len(t, samples, 2)
	assert.Equal(t, readPaths(t, "testdata/longmemeval.json").batches, all.batches)
	assert.NotRegexp(t, "answer|abs", fmt.Sprint(all.batches))
	assert.NotEqual(t, samples[0].Space, samples[1].Space)
	assert.Equal(t, map[string]string{"s001": "plain", "s002": "answer_x_abs"}, samples[0].Sessions)
	assert.JSONEq(t, `"q1_abs"`, string(samples[0].Raw["question_id"]))
	assert.NotContains(t, samples[0].Raw, "haystack_sessions")

	assert.Equal(t, []string{"pair-1/session_2/D2:1", "pair-1/session_10/D10:1"}, readPaths(t, "testdata/locomo.json").keys())
}

func TestTurnsAndValues(t *testing.T) {
	var calls []formats.ToolCall
	var answered []string
	for v, err := range formats.Values(t.Context(), "testdata/messages.jsonl", formats.Options{}) {
		require.NoError(t, err)
		var record struct{ Messages json.RawMessage }
		require.NoError(t, json.Unmarshal(v.Raw, &record))
		turns, err := formats.Turns(record.Messages)
		require.NoError(t, err)
		for _, turn := range turns {
			if calls = append(calls, turn.Calls...); turn.Role == formats.RoleTool {
				answered = append(answered, fmt.Sprint(v.Line, turn.CallID, turn.Text))
			}
		}
	}
	assert.Equal(t, []formats.ToolCall{{ID: "1", Name: "sky", Arguments: "{}"}, {ID: "t", Name: "sea", Arguments: `{"port":"Hull"}`}}, calls)
	assert.Equal(t, []string{"11rain", "2thigh at 4"}, answered)
}
