package formats_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/ingest/formats"
)

var notHistories = map[string]string{
	"settings":        "user: admin\npassword: hunter2\nmodel: large\nhost: db.example.com\n",
	"agents":          "client: web\nagent: crawler\nretries: 3\ntimeout: 30s\n",
	"pipeline":        "stage: build\nscript: make all\nstage: test\nscript: make check\n",
	"packages":        "Package: tree\nVersion: 2.1\nDescription: Shows folders as a tree.\n\nPackage: jq\nVersion: 1.7\nDescription: Filters JSON.\n",
	"calendar":        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Dentist\nDTSTART:20250310T090000Z\nEND:VEVENT\nEND:VCALENDAR\n",
	"mail":            "From: ines@example.com\nTo: uwe@example.com\nSubject: Are you coming?\nDate: Mon, 10 Mar 2025 09:00:00 +0100\n\nHi Uwe, I hope you can come.\n",
	"invoice":         "Invoice: 2291\nCustomer: Acme Ltd.\nAgent: R. Lenz\nTotal: 400.00\nTerms: Please pay us within 30 days.\n",
	"policy":          "# Travel\n\nOwner: Finance\nApplies to: All staff\nScope: You must book by train.\n\nClaims are paid monthly.\n",
	"glossary":        "Latency: The time that a request takes.\nThroughput: Requests in a second.\nJitter: How latency varies.\n",
	"recipe":          "Pancakes\n\nFlour: 200 g\nMilk: 300 ml\nEggs: 2\n\nWhisk it all, and you are done!\n",
	"prose":           "The ferry left at noon.\nShe said: nothing at all.\nThe gulls followed it out.\n",
	"release notes":   "added: 1.2\n" + strings.Repeat("Do you need it? Then you may call it.\n", 3) + "removed: 1.4\nIt is gone, so you cannot.\nadded: 1.5\n",
	"a guide":         "Logs look like this:\n\n{\"role\":\"user\",\"content\":\"Hi\"}\n\nThat is all.\nname,text\nis a header.\nSo it goes.\nThe end.\n",
	"syslog":          "2025-03-10 09:00:00 sshd[81]: session opened.\n2025-03-10 09:00:05 cron[7]: job ended.\n",
	"services":        "[09:00:00] Database: connected\n[09:00:01] Server: listening on 80\n[09:00:02] Database: migrated\n",
	"python log":      "10/03/2025, 09:00 - INFO: started\n10/03/2025, 09:01 - ERROR: disk full!\n",
	"source":          "def show(m):\n    role, content, name = m\n    if role:\n        print(content)\n    else: pass\n",
	"JSON log":        `{"time":"2025-03-10T09:00:00Z","level":"info","user":"ada","msg":"started"}` + "\n",
	"bare log":        `{"timestamp":1741597200,"message":"started"}` + "\n",
	"manifest":        `{"name":"app","author":"Ada","input":"src","output":"dist"}`,
	"translations":    `{"messages":[{"id":"greeting","message":"Hello"}]}`,
	"articles":        `[{"title":"Bees","url":"https://example.com","content":"Bees swarm in May."}]`,
	"variables":       `[{"name":"PORT","value":"80"}]`,
	"mails":           `[{"from":"ines@example.com","subject":"Tea","body":"At four?"}]`,
	"transfers":       "from,to,value\nAda,Al,30\n",
	"labels":          "id,text,label\n1,I am a surgeon,a\n",
	"log table":       "timestamp,level,message\n2025-03-10,INFO,started\n",
	"texts of an app": "greeting: Hello!\nfarewell: Bye, see you soon\nconfirm: Are you sure?\n",
	"prompt":          "system: You are kind.\nmodel: large\ntemperature: 0.2\ngreeting: Can I help you?\n",
	"form":            "Patient: Ada King\nComplaint: I have a headache.\nHistory: My mother had them.\nPlan: Rest.\n",
	"FAQ":             "Q: Can I pay by card?\nA: Yes, you can.\nQ: And in cash?\nA: No.\n",
	"changes":         "Fixed: the crash.\nAdded: a theme.\nFixed: the login.\n",
	"manual":          "# API\n## User\nA user has an id.\n## Model\nA table.\n## Response\nAn object.\n",
	"log with commas": "10/13/2025, 09:00:01 - http: listening on 80\n10/13/2025, 09:00:02 - pool: connected\n",
	"log of jobs":     "2025-03-10 09:00 - Backup started\n2025-03-10 09:05 - Backup ended\n",
	"tracks":          "Intro  0:45\nLenz, piano\nThe Ferry  3:10\nRoth, oboe\n",
	"audit":           `{"timestamp":1741597200,"user":"root","action":"login","message":"ok"}` + "\n",
	"error":           `{"name":"ValidationError","message":"Bad field","code":400}`,
	"job":             `{"user":"admin","password":"x","output":"dist"}`,
	"payments":        "Date,Name,Amount,Message\n2025-03-10,Acme,4.00,Invoice 7\n",
	"cover note":      "Customer: Acme Ltd.\nAgent: R. Lenz\nPremium: 400\n",
	"machine":         "User: admin\nModel: X1\n",
	"staff":           "name,role,department\nAda,admin,Finance\n",
}

func TestWhatIsNoHistoryIsRefused(t *testing.T) {
	for name, content := range notHistories {
		r := read(t, name, content)
		assert.Empty(t, r.said(), name)
		if assert.Len(t, r.errs, 1, name) {
			assert.ErrorContains(t, r.errs[0], name+": no history in a known format")
			assert.ErrorContains(t, r.errs[0], "--format: chatgpt, ")
		}
	}
	assert.ErrorContains(t, read(t, "f", notHistories["manifest"]).errs[0], `the keys "name", "author", "input", "output"`)
	assert.ErrorContains(t, read(t, "f", notHistories["labels"]).errs[0], `the columns "id", "text", "label"`)
}

func TestANamedFormatNeedsNoEvidenceButMustFit(t *testing.T) {
	assert.Equal(t, []string{"user|Al||ok", "user|Bo||k"}, readWith(t, "f", "Al: ok\nBo: k\n", formats.Options{Format: "transcript"}).said())
	assert.Equal(t, []string{"I am a surgeon"}, readWith(t, "f", notHistories["labels"], formats.Options{Format: "CSV"}).texts())
	assert.ErrorContains(t, readWith(t, "f", lineA, formats.Options{Format: "codex"}).errs[0], `not in the format codex: found the keys "content"`)
	assert.ErrorContains(t, readWith(t, "f", lineA, formats.Options{Format: "morse"}).errs[0], "use one of chatgpt")
}

func TestFieldsCanBeMapped(t *testing.T) {
	fields, err := formats.ParseFields([]string{"text=Problem (long)", "reply=Fix", "speaker=Who called", "conversation=Case", "time="})
	require.NoError(t, err)
	r := readWith(t, "f", "Cases\nCase;Date;Name;Who called;Problem (long);Fix\n7;never;printer;Ines;\"It\njams.\";New roller.\n", formats.Options{Fields: fields})
	require.Empty(t, r.errs)
	assert.Equal(t, []string{"user|Ines||It\njams.", "assistant|||New roller."}, r.said())
	assert.Equal(t, "7", r.batches[0].Conversation)

	nested := formats.Options{Fields: map[string]string{"text": "event.said", "time": "at"}}
	assert.Equal(t, []string{"user||2025-03-10T09:00:00Z|Hi"}, readWith(t, "f", `{"at":1741597200,"level":1,"event":{"said":"Hi"}}`, nested).said())
	assert.ErrorContains(t, readWith(t, "f.csv", "a,text\n1,x\n", nested).errs[0], `the columns "a", "text"`)
	_, err = formats.ParseFields([]string{"colour=red"})
	assert.ErrorContains(t, err, "use one of conversation")
}

func TestEveryFileAndRecordIsAccountedFor(t *testing.T) {
	files := map[string]string{
		"log.jsonl": fixture(t, "claude-code.jsonl"), "notes.txt": notHistories["prose"], "a.png": "",
		"conversations.json": fixture(t, "chatgpt.json"), "file-Ab3.dat": "speaker,text\nAl,I am a surgeon.\n",
	}
	for _, path := range []string{folder(t, files), filepath.Join(folder(t, map[string]string{"a.zip": zipped(t, files)}), "a.zip")} {
		got := map[string]formats.FileReport{}
		r := collect(formats.Read(t.Context(), []string{path}, formats.Options{OnFile: func(f formats.FileReport) { got[filepath.Base(f.Name)] = f }}))
		require.Empty(t, r.errs)
		assert.ElementsMatch(t, slices.Collect(maps.Keys(files)), slices.Collect(maps.Keys(got)))
		assert.Equal(t, map[string]int{"bookkeeping": 4, "written by the client": 3, "sub-agent's work": 1, "no text": 1}, got["log.jsonl"].LeftOut)
		assert.Equal(t, map[string]int{"abandoned branch": 1, "hidden from the user": 2, "marked do not remember": 1}, got["conversations.json"].LeftOut)
		assert.Contains(t, got["notes.txt"].PassedOver, "no clear turns")
		assert.Contains(t, got["file-Ab3.dat"].PassedOver, "attachment")
	}
}

func TestConversationsKeepTheirIDsAndTitles(t *testing.T) {
	for name, want := range map[string][2]any{
		"claude-code.jsonl": {"s7", "Crate names"}, "codex.jsonl": {"r2", nil}, "gemini-cli.jsonl": {"g3", nil}, "copilot-cli.jsonl": {"p4", nil},
		"claude.json": {"k1", "Bread"}, "open-webui.json": {"w1", "Bees"}, "librechat.json": {"l1", "Knots"}, "langfuse.json": {"f5", nil},
		"langsmith.jsonl": {"h", nil}, "otel.json": {"o6", nil}, "telegram.json": {"3", "Ines"}, "messenger.json": {"inbox/zoe_1", "Zoë"},
	} {
		r := clean(t, name, fixture(t, name))
		require.Len(t, r.batches, 1, name)
		assert.Equal(t, want, [2]any{r.batches[0].Conversation, r.batches[0].Messages[0].Metadata[formats.TitleKey]}, name)
	}
	assert.Equal(t, 1, clean(t, "f", fixture(t, "responses.jsonl")).conversations())
	reply := func(id, previous string) string {
		return `{"request":{"previous_response_id":` + previous + `,"input":[{"role":"user","content":"Hi ` + id + `"}]},` +
			`"response":{"object":"response","id":"` + id + `","output":[{"role":"assistant","content":"Yo ` + id + `"}]}}` + "\n"
	}
	chain := clean(t, "f", reply("a", "null")+reply("b", `"a"`)+reply("c", `"b"`))
	assert.Equal(t, []string{"Hi a", "Yo a", "Hi b", "Yo b", "Hi c", "Yo c"}, chain.texts())
	assert.Equal(t, 1, chain.conversations())
	assert.Equal(t, 1, clean(t, "f", `[{"role":"user","content":"Hi"},{"type":"mcp_list_tools"},{"id":"msg_1","role":"assistant","content":"Yo"}]`).conversations())
	assert.Equal(t, 2, clean(t, "f", fixture(t, "codex.jsonl")+fixture(t, "copilot-cli.jsonl")).conversations())
}

func TestSlackListsNameBotsAndChannels(t *testing.T) {
	r := clean(t, "a.zip", zipped(t, map[string]string{
		"users.json": `[{"id":"U1","name":"helper","is_bot":true}]`, "channels.json": `[{"id":"C1","name":"ops"}]`,
		"changelog/2025-03-10.json": `[{"type":"message","user":"U1","ts":"1741597200.0","text":"","attachments":[{"text":"See <#C1>"}]}]`,
	}))
	assert.Equal(t, []string{"assistant|helper|2025-03-10T09:00:00Z|See #ops"}, r.said())
}

func TestExportsOfSeveralFiles(t *testing.T) {
	part := func(text string) string {
		return `{"participants":[],"thread_path":"t","messages":[{"sender_name":"Al","timestamp_ms":1741597200000,"content":"` + text + `"}]}`
	}
	files := map[string]string{
		"a/users.json": `[{"id":"U1","profile":{"real_name":"Ines Roth"}},{"id":"U2","name":"uwe"}]`, "a/ops/2025-03-10.json": fixture(t, "slack.json"),
		"b/message_1.json": part("new"), "b/message_2.json": part("older"), "b/message_10.json": part("oldest"),
	}
	for _, r := range []result{readPaths(t, folder(t, files)), read(t, "a.zip", zipped(t, files))} {
		require.Empty(t, r.errs)
		assert.Equal(t, "ops", r.batches[0].Conversation)
		assert.Contains(t, r.said()[0], "user|Ines Roth|2025-03-10T09:00:00Z|@uwe a < b")
		assert.Equal(t, []string{"oldest", "older", "new"}, r.texts()[2:])
	}
}
