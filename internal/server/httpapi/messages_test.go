package httpapi

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMessagesAreReadAsInAFile(t *testing.T) {
	const transcript = `[
		{"id": "a", "type": "human", "content": "Is it raining?", "timestamp": "2025-03-10T09:00:00+01:00", "session_id": "s1"},
		{"id": "b", "role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "sky", "input": {}}]},
		{"id": "c", "role": "user", "created_at": 1741593660,
		 "content": [{"type": "tool_result", "tool_use_id": "t", "content": "I am allergic to rain."}, {"type": "text", "text": "Well?"}]},
		{"type": "ai", "data": {"id": "d", "content": "It drizzles.", "time": "2025-03-10T08:02:00Z"}}]`
	require.NoError(t, conforms("AddRequest", `{"messages": `+transcript+`}`))
	onBothStores(t, setup{}, func(_ *testing.T, r *rig, space string) {
		r.ok("POST "+space+"/messages", `{"conversation": "c", "messages": `+transcript+`}`).has("stored", `4`, "skipped", `1`, "ids", `["a", "", "c", "d"]`)
		r.ok("GET "+space+"/conversations/c/messages", "").has(
			"items.*.role", `["user", "tool", "user", "assistant"]`,
			"items.*.content", `["Is it raining?", "I am allergic to rain.", "Well?", "It drizzles."]`,
			"items.*.time", `["2025-03-10T09:00:00+01:00", "2025-03-10T08:01:00Z", "2025-03-10T08:01:00Z", "2025-03-10T08:02:00Z"]`)
		tooLong := transcript[:len(transcript)-1] + `, {"content": "a", "speaker": "` + strings.Repeat("a", 5000) + `"}]`
		r.do("POST "+space+"/messages", `{"messages": `+tooLong+`}`).refused(413, "messages[4].speaker")
	})
}

func TestTheReplySaysWhenItEdited(t *testing.T) {
	onBothStores(t, setup{}, func(_ *testing.T, r *rig, space string) {
		r.ok("POST "+space+"/messages", addExample).has("stored", `1`, "edited", `null`)
		r.ok("POST "+space+"/messages", strings.Replace(addExample, "dog", "cat", 1)).has("stored", `1`, "edited", `1`)
	})
}

func TestAnUploadTakesAnEncoding(t *testing.T) {
	const lodz = "\xa3\xf3d\x9f" // Łódź in windows-1250
	r := newRig(t, setup{})
	r.do("POST /v1/spaces/s/history?encoding=klingon", "Ada: hi").refused(422, "encoding")
	r.ok("POST /v1/spaces/s/history?encoding=windows-1250", `{"content": "`+lodz+`"}`+"\n")
	r.ok("GET /v1/spaces/s/contents", "").has("items.*.text", `["Łódź"]`)
	r.ok("POST /v1/spaces/s/episodes/import?encoding=windows-1250", `{"task": "`+lodz+`", "steps": [{"action": "go"}]}`+"\n")
	r.ok("GET /v1/spaces/s/episodes", "").has("items.*.task", `["Łódź"]`)
}

func TestAdviceOnAnUploadNamesAParameter(t *testing.T) {
	r := newRig(t, setup{})
	for _, c := range []struct{ route, file, advice string }{
		{"history", "Ada: \xa3\xf3d\x9f\nBo: yes\n", "?encoding="},
		{"episodes/import", "{\"task\": \"\xa3\xf3d\x9f\"}\n", "?encoding="},
		{"history", "time,speaker,text\n01/02/2024,Ada,hello\n", "?date_order"},
		{"history", `{"space": "a", "content": "x"}` + "\n" + `{"space": "b", "content": "y"}` + "\n", "each space's records"},
	} {
		got := r.do("POST /v1/spaces/s/"+c.route, c.file)
		assert.Contains(t, got.body, c.advice)
		assert.NotContains(t, got.body, "--")
	}
}

func TestForgottenMessagesReturnOnlyWithRestore(t *testing.T) {
	onBothStores(t, setup{}, func(_ *testing.T, r *rig, space string) {
		r.ok("POST "+space+"/messages", addExample)
		r.ok("DELETE "+space+"/conversations/c1/messages/m1", "")
		r.ok("POST "+space+"/messages", addExample).has("stored", `0`, "forgotten", `1`)
		r.ok("POST "+space+"/recall", ask("dog")).has("evidence", `[]`)
		r.ok("POST "+space+"/messages", strings.Replace(addExample, `"wait": false`, `"restore": true`, 1)).has("stored", `1`)
		r.ok("POST "+space+"/recall", ask("dog")).has("evidence.*.text", `["I adopted a dog yesterday."]`)
	})
}

func TestARequestIsLimitedInMessages(t *testing.T) {
	const m = `{"content": "hello"}`
	r := newRig(t, setup{Config: Config{MaxMessages: 2}})
	r.do("POST /v1/spaces/s/messages", `{"messages": [`+m+`,`+m+`,`+m+`]}`).refused(413, "messages")
	r.ok("POST /v1/spaces/s/messages", `{"messages": [`+m+`,`+m+`]}`).has("stored", `2`)
}
