package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	addExample = `{"conversation": "c1", "wait": false,
		"messages": [{"id": "m1", "role": "user", "speaker": "Ada", "time": "2025-03-10T09:00:00+01:00",
		"content": "I adopted a dog yesterday.", "metadata": {"channel": "home"}}]}`
	recallExample = `{"question": "When did Ada get her dog?", "mode": "fast", "limit": 10, "max_tokens": 2000,
		"now": "2025-06-01T12:00:00+01:00", "as_of": null, "explain": false,
		"filter": {"conversations": [], "speakers": [], "after": null, "before": null, "metadata": {}}}`
)

func TestAddRecallForget(t *testing.T) {
	require.NoError(t, conforms("AddRequest", addExample))
	require.NoError(t, conforms("Query", recallExample))
	onBothStores(t, setup{}, func(t *testing.T, r *rig, space string) {
		r.ok("POST "+space+"/recall", recallExample).has("status", `"not_found"`, "evidence", `[]`)
		assert.JSONEq(t, `{"stored": 1, "unchanged": 0, "ids": ["m1"], "distillation": {"state": "pending", "error": null}}`,
			r.ok("POST "+space+"/messages", addExample).body)
		r.ok("POST "+space+"/recall", recallExample).has(
			"status", `"ok"`, "answer", `null`, "warnings", `[]`, "usage.llm_calls", `0`,
			"evidence.*.text", `["I adopted a dog yesterday."]`, "evidence.0.said_at", `"2025-03-10T09:00:00+01:00"`,
			"evidence.0.happened", `{"from": "2025-03-09", "to": "2025-03-09"}`, "evidence.0.sources", `[{"conversation": "c1", "message": "m1"}]`)
		r.ok("POST "+space+"/messages", strings.Replace(addExample, "false", "true", 1)).has("stored", `0`, "unchanged", `1`, "distillation.state", `"done"`)
		r.ok("POST "+space+"/recall", `{"question": "dog", "explain": true, "filter": null}`).has("rounds.0.number", `1`)
		r.ok("POST "+space+"/recall", `{"question": "dog", "filter": {"metadata": {"channel": "work"}}}`).has("evidence", `[]`)

		r.ok("DELETE "+space+"?dry_run=true", "").has("messages", `1`)
		r.do("DELETE "+space+"?dryrun=true", "").refused(422, "dryrun")
		r.do("POST "+space+"/forget", `{"conversation": "c1", "before": "0001-01-01T00:00:00Z"}`).refused(422, "before")
		r.ok("POST "+space+"/forget", `{"before": "2025-01-01T00:00:00Z"}`).has("messages", `0`)
		r.ok("POST "+space+"/messages", say("The dog is called Pico."))
		r.ok("POST "+space+"/forget", `{"before": "2025-04-01T00:00:00Z"}`).has("messages", `1`)
		r.ok("POST "+space+"/recall", ask("dog")).has("evidence.*.text", `["The dog is called Pico."]`)
		r.ok("DELETE "+space, "").has("messages", `1`)
		r.ok("POST "+space+"/recall", ask("dog")).has("evidence", `[]`)
	})
}

func TestIDsInPaths(t *testing.T) {
	r := newRig(t, setup{})
	const space = "/v1/spaces/ada%40example.org:a+b"
	for _, id := range []string{"a/b/messages/c", "100%", "%2F", "a%2Fb/c", "x y+z?#", "猫", "..", "export"} {
		r.ok("POST "+space+"/messages", fmt.Sprintf(`{"conversation": %q, "messages": [{"id": %q, "content": "one"}, {"content": "two"}]}`, id, id))
		conversation := space + "/conversations/" + url.PathEscape(id)
		assert.Equal(t, id, r.ok("GET "+conversation+"/messages", "").text("items.0.id"))
		r.ok("DELETE "+conversation+"/messages/"+url.PathEscape(id), "").has("messages", `1`)
		r.ok("DELETE "+conversation, "").has("messages", `1`)
	}
	r.ok("GET /v1/spaces", "").has("items.*.name", `["ada@example.org:a+b"]`)
}

func TestEmptyNamesNeverMeanAll(t *testing.T) {
	r := newRig(t, setup{})
	r.ok("POST /v1/spaces/s/messages", addExample)
	for _, line := range []string{
		"DELETE /v1/spaces/", "DELETE /v1/spaces//", "DELETE /v1/spaces/%20", "DELETE /v1/spaces/..", "DELETE /v1/spaces/*",
		"GET /v1/spaces//status", "POST /v1/spaces//retry", "POST /v1/spaces//rebuild", "GET /v1/spaces//export",
		"DELETE /v1/spaces/s/conversations/", "DELETE /v1/spaces/s/conversations/c1/messages/", "DELETE /v1/spaces/s/conversations//messages/m1",
		"DELETE /v1/spaces/s/episodes/",
	} {
		assert.Contains(t, []int{404, 422}, r.do(line, "").status, line)
	}
	r.ok("GET /v1/spaces/s/conversations", "").has("items.*.id", `["c1"]`, "items.0.messages", `1`)
}

func TestAMisplacedDryRunErasesNothing(t *testing.T) {
	r := newRig(t, setup{})
	r.ok("POST /v1/spaces/s/messages", addExample)
	r.do("DELETE /v1/spaces/s", `{"dry_run": true}`).refused(422, "body")
	r.do("DELETE /v1/spaces/s", `{"conversation": "other"}`).refused(422, "body")
	r.do("DELETE /v1/spaces/s?dry_run=", "").refused(422, "dry_run")
	r.do("DELETE /v1/spaces/s?dry_run=false&dry_run=true", "").refused(422, "dry_run")
	r.do("DELETE /v1/spaces/s?x;dry_run=true", "").refused(422, "query")
	r.ok("DELETE /v1/spaces/s?dry_run", "").has("messages", `1`)
	r.ok("DELETE /v1/spaces/s", "{}").has("messages", `1`)
}

func TestOpenAIMessages(t *testing.T) {
	r := newRig(t, setup{})
	const transcript = `{"messages": [
		{"id": "a", "role": "user", "name": "Ada", "metadata": {"order": 12345678901234567890},
		 "content": [{"type": "text", "text": "Is it raining?"}, {"type": "image_url", "image_url": {"url": "data:,"}}]},
		{"role": "assistant", "content": null, "refusal": null, "tool_calls": [{"id": "1", "type": "function", "function": {"name": "sky", "arguments": "{}"}}]},
		{"id": "b", "role": "%s", "tool_call_id": "1", "content": "Drizzle.", "time": null}]}`
	require.NoError(t, conforms("AddRequest", transcript))
	r.do("POST /v1/spaces/s/messages", fmt.Sprintf(transcript, "oracle")).refused(422, "messages[2].role")
	r.ok("POST /v1/spaces/s/messages", fmt.Sprintf(transcript, "tool")).has("stored", `2`, "skipped", `1`, "ids", `["a", "", "b"]`)
	stored := r.ok("GET /v1/spaces/s/conversations/default/messages", "")
	stored.has("items.*.content", `["Is it raining?", "Drizzle."]`, "items.0.speaker", `"Ada"`)
	assert.Contains(t, stored.body, "12345678901234567890")
	r.ok("POST /v1/spaces/s/messages", `{"messages": [{"role": "assistant", "tool_calls": []}]}`).has("stored", `0`, "ids", `[""]`)
}

func TestIdempotencyKey(t *testing.T) {
	r := newRig(t, setup{})
	first := r.ok("POST /v1/spaces/s/messages", say("ok"), "Idempotency-Key: k")
	assert.Equal(t, first.body, r.ok("POST /v1/spaces/s/messages", say("ok"), "Idempotency-Key: k").body)
	r.do("POST /v1/spaces/s/messages", say("other"), "Idempotency-Key: k").refused(409, "")
	r.ok("GET /v1/spaces/s/conversations", "").has("items.0.messages", `1`)
}

func TestBadRequestsNameTheField(t *testing.T) {
	r := newRig(t, setup{})
	for _, c := range []struct {
		route, body string
		status      int
		field       string
	}{
		{"messages", ``, 400, "body"},
		{"messages", `{"messages": [`, 400, "body"},
		{"messages", say("a") + "{}", 400, "body"},
		{"messages", "{\"messages\": [{\"content\": \"\xff\"}]}", 400, "body"},
		{"messages", `null`, 422, "body"},
		{"messages", `{"messages": []}`, 422, "messages"},
		{"messages", `{"messages": null}`, 422, "messages"},
		{"messages", `{"messages": [{"content": "a"}, {"role": "user"}]}`, 422, "messages[1].content"},
		{"messages", `{"messages": [{"content": 7}]}`, 422, "messages[0].content"},
		{"messages", `{"messages": [{"content": "a", "time": "soon"}]}`, 422, "messages[0].time"},
		{"recall", `{}`, 422, "question"},
		{"recall", `{"question": " "}`, 422, "question"},
		{"recall", `{"question": "a", "limit": 201}`, 422, "limit"},
		{"recall", `{"question": "a", "mode": "deep"}`, 422, "mode"},
		{"recall", `{"question": "a", "filter": {"speaker": "Ada"}}`, 422, "filter.speaker"},
		{"recall", `{"question": "a", "limit": 1.5}`, 422, "limit"},
		{"recall", `{"question": "a", "mode": "slow"}`, 422, "mode"},
		{"recall", `{"question": "a", "filter": {"speakers": ["Ada", 7]}}`, 422, "filter.speakers[1]"},
		{"recall", `[]`, 422, "body"},
		{"forget", `{"before": "2030-01-01", "dryrun": true}`, 422, "dryrun"},
		{"forget", `{"conversation": "c"}`, 422, "before"},
		{"aliases", `{"name": "Mel"}`, 422, "of"},
		{"facts/x/correct", `{}`, 422, "text"},
		{"episodes", `{"episodes": [{"task": "t", "extra": 1}], "wiat": true}`, 422, "wiat"},
		{"episodes/next", `{"task": "t", "limit": 201}`, 422, "limit"},
		{"episodes/similar", `{"task": "t", "alpha": 2}`, 422, "alpha"},
		{"recall/stream", `{"question": ""}`, 422, "question"},
		{"episodes", `{"episodes": null}`, 422, "episodes"},
		{"episodes", `{"episodes": [{"task": "t", "reward": "high"}]}`, 422, "episodes[0].reward"},
		{"episodes", `{"episodes": [{"task": "t", "steps": [{"state": "s"}]}]}`, 422, "episodes[0].steps[0].action"},
		{"history?zone=Atlantis", "Ada: hi", 422, "zone"},
		{"history?zone=+01:00", "Ada: hi", 422, "zone"},
		{"history", "\x00\x01\x02", 422, "body"},
		{"import", "", 400, "body"},
	} {
		r.do("POST /v1/spaces/s/"+c.route, c.body).refused(c.status, c.field)
	}
	r.do("PUT /v1/spaces/s/episodes/e/reward", `{}`).refused(422, "reward")
	r.do("GET /v1/spaces/s/timeline?kind=poem", "").refused(422, "kind[0]")
	r.do("GET /v1/spaces?limit=many", "").refused(422, "limit")
	r.do("GET /v1/spaces/s/contents?kind=fact&kind=passage", "").refused(422, "kind")
	r.do("GET /v1/nothing", "").refused(404, "")
	wrong := r.do("PUT /v1/spaces/s/episodes", "")
	wrong.refused(405, "")
	assert.Equal(t, "GET, POST", wrong.header.Get("Allow"))
	assert.Equal(t, "POST", r.do("PUT /v1/spaces/s/episodes/next", "").header.Get("Allow"))
	r.ok("GET /v1/spaces", "").has("items", `[]`)
}

func TestBrowsing(t *testing.T) {
	onBothStores(t, setup{}, func(t *testing.T, r *rig, space string) {
		var lines string
		for i := range 7 {
			lines += fmt.Sprintf(`{"conversation": "c", "id": "m%d", "time": "2025-03-0%dT09:00:00Z", "content": "I met Tomasz, time %d."}`+"\n", i, i+1, i)
		}
		r.ok("POST "+space+"/history?dry_run=true", lines).has("stored", `7`)
		r.ok("POST "+space+"/history?name=log.jsonl", lines+"{\"content\": 1,,}\n").has("stored", `7`, "refused", `1`)

		first := r.ok("GET "+space+"/conversations/c/messages?limit=4", "")
		r.ok("GET "+space+"/conversations/c/messages?cursor="+first.text("next_cursor"), "").has("items.*.id", `["m4", "m5", "m6"]`, "next_cursor", `null`)
		r.ok("GET "+space+"/conversations/c/messages?limit=3&around=m4", "").has("items.*.id", `["m3", "m4", "m5"]`)
		r.do("GET "+space+"/conversations/other/messages", "").refused(404, "")
		r.ok("GET "+space+"/timeline?from=2025-03-06&kind=passage&kind=event", "").has("items.*.sources.0.message", `["m5", "m6"]`)

		tag := r.ok("GET "+space+"/graph?cue=nobody&cue=Tomasz", "").text("items.0.tag")
		opened := r.ok("GET "+space+"/graph/contents?cue=Tomasz&tag="+url.QueryEscape(tag), "")
		r.ok("GET "+space+"/contents/"+opened.text("items.0.id"), "").has("kind", `"passage"`, "messages.0.conversation", `"c"`)
		assert.Len(t, r.ok("GET "+space+"/contents?kind=passage", "").at("items"), 7)
		fullest := r.ok("GET "+space+"/outline", "").text("items.0.tag")
		cursor := r.ok("GET "+space+"/graph/contents?limit=1&tag="+url.QueryEscape(fullest), "").text("next_cursor")
		assert.Len(t, r.ok("GET "+space+"/graph/contents?limit=1&cursor="+cursor+"&tag="+url.QueryEscape(fullest), "").at("items"), 1)
		r.do("GET "+space+"/graph/contents", "").refused(422, "cue")
		r.do("GET "+space+"/timeline?from=2025-03-06&to=2025-03-05", "").refused(422, "from")
		r.ok("POST "+space+"/recall", `{"question": "Tomasz", "filter": {"where": [{"key": "n", "op": "gt", "value": 1}]}}`).has("evidence", `[]`)
		r.do("POST "+space+"/recall", `{"question": "Tomasz", "filter": {"metadata": {"n": {"$gt": 1}}}}`).refused(422, "filter.metadata")
		for _, empty := range []string{"/outline", "/graph?cue=a", "/graph/contents?cue=a", "/timeline", "/contents", "/facts", "/aliases", "/conversations"} {
			r.ok("GET "+newSpace(t)+empty, "").has("items", `[]`)
		}
	})
}

func TestFactsAndBackup(t *testing.T) {
	onBothStores(t, setup{model: helpful}, func(t *testing.T, r *rig, space string) {
		r.ok("POST "+space+"/messages", lisbon).has("distillation.state", `"done"`)
		wrong := r.ok("GET "+space+"/facts?subject=Ada", "").text("items.0.id")
		right := r.ok("POST "+space+"/facts/"+wrong+"/correct", `{"text": "Ada lives in Porto."}`).text("id")
		assert.Equal(t, http.StatusNoContent, r.ok("POST "+space+"/aliases", `{"name": "Addie/A", "of": "Ada"}`).status)
		r.ok("GET "+space+"/aliases", "").has("items.*.by_person", `[true]`)
		r.ok("POST "+space+"/rebuild", "").has("windows", `1`)

		export, twin := r.ok("GET "+space+"/export", "").body, newSpace(t)
		r.do("POST "+twin+"/import", export[:strings.LastIndex(export, "\n{")+1]).refused(422, "")
		r.ok("POST "+twin+"/import", export).has("messages", `1`)
		r.ok("GET "+twin+"/profile?subject=Addie%2FA", "").has("aspects.0.facts.*.text", `["Ada lives in Porto."]`)

		r.ok("DELETE "+space+"/aliases/Addie%2FA", "")
		r.ok("GET "+space+"/profile?subject=Addie%2FA", "").has("aspects", `[]`)
		r.ok("POST "+space+"/facts/"+right+"/retract", "").has("retracted", `true`)
		r.ok("GET "+space+"/facts", "").has("items.*.text", `["Ada lives in Lisbon."]`)
		assert.NotEmpty(t, r.ok("GET "+space+"/facts?outdated=true", "").at("items"))
		r.do("GET "+newSpace(t)+"/contents/"+right, "").refused(404, "")
	})
}

func TestFactsByHand(t *testing.T) {
	onBothStores(t, setup{}, func(_ *testing.T, r *rig, space string) {
		r.do("POST "+space+"/facts", `{"tag": "prices"}`).refused(422, "text")
		id := r.ok("POST "+space+"/facts", `{"text": "Prices include VAT.", "tag": "prices", "standing": true}`).text("id")
		r.ok("GET "+space+"/facts?standing=true&search=vat", "").has("items.*.subject", `["user"]`)
		r.do("POST "+space+"/facts/"+id+"/standing", `{}`).refused(422, "standing")
		r.ok("POST "+space+"/facts/"+id+"/standing", `{"standing": false}`)
		r.ok("GET "+space+"/facts?standing=true", "").has("items", `[]`)
		r.ok("POST "+space+"/facts/"+id+"/end", "").has("outdated", `true`)
	})
}

func TestEpisodes(t *testing.T) {
	onBothStores(t, setup{}, func(t *testing.T, r *rig, space string) {
		r.ok("POST "+space+"/episodes", `{"wait": true, "episodes": [{"id": "next", "task": "make tea", "reward": 1, "agent": "ignored",
			"steps": [{"state": "cold kettle", "action": "boil water"}, {"state": "hot kettle", "action": "pour"}, {"action": "sip"}]}]}`).
			has("stored", `1`, "embedding.state", `"done"`)
		r.ok("POST "+space+"/episodes/run%2F2/steps", `{"task": "make tea", "steps": [{"state": "hot kettle", "action": "wait"}]}`).has("step_count", `1`)
		r.do("POST "+space+"/episodes/run%2F2/steps", `{"from": 5, "steps": [{"action": "jump"}]}`).refused(409, "")
		r.ok("POST "+space+"/episodes/next", `{"task": "make tea", "state": "hot kettle", "recent_actions": ["boil water"], "min_reward": 0.5, "limit": 3}`).
			has("matches.*.episode", `["next"]`, "matches.0.step", `1`, "matches.0.next.*.action", `["pour", "sip"]`)
		assert.Len(t, r.ok("POST "+space+"/episodes/next", `{"task": "make tea", "state": "hot kettle", "recent_actions": [], "min_reward": null}`).at("matches"), 2)
		r.ok("PUT "+space+"/episodes/run%2F2/reward", `{"reward": 0}`)
		r.ok("POST "+space+"/episodes/similar", `{"task": "tea", "max_reward": 0}`).has("episodes.*.id", `["run/2"]`)
		r.ok("GET "+space+"/episodes/next?from=1&limit=1", "").has("steps.*.action", `["pour"]`, "next_from", `2`)
		assert.Len(t, r.ok("GET "+space+"/episodes/next/dynamics", "").at("velocity"), 2)
		r.ok("GET "+space+"/episodes/run%2F2/dynamics", "").has("velocity", `[]`)
		r.ok("DELETE "+space+"/episodes/next", "").has("episodes", `1`)
		r.do("GET "+space+"/episodes/next", "").refused(404, "")
		r.ok("POST "+space+"/episodes/import?wait=true", `{"id": "x", "task": "dust", "steps": [{"action": "wipe"}]}`+"\n").has("stored", `1`)
		assert.ElementsMatch(t, []any{"x", "run/2"}, r.ok("GET "+space+"/episodes", "").at("items.*.id"))
	})
}

func TestSpacesAreWalls(t *testing.T) {
	onBothStores(t, setup{}, func(t *testing.T, r *rig, _ string) {
		spaces := make([]string, 20)
		for i := range spaces {
			spaces[i] = newSpace(t)
		}
		var writes []<-chan reply
		for i, space := range spaces {
			other := strings.TrimPrefix(spaces[(i+1)%len(spaces)], "/v1/spaces/")
			writes = append(writes, r.begin(t.Context(), "POST "+space+"/messages",
				fmt.Sprintf(`{"messages": [{"space": %[2]q, "content": "Ada has locker %[1]d.", "metadata": {"space": %[2]q, "user_id": %[2]q}}]}`, i, other)))
		}
		for _, write := range writes {
			(<-write).has("stored", `1`)
		}
		for i, space := range spaces {
			r.ok("POST "+space+"/recall", ask("Which locker has Ada?")).has("evidence.*.text", fmt.Sprintf(`["Ada has locker %d."]`, i))
			assert.Equal(t, 1, strings.Count(r.ok("GET "+space+"/export", "").body, "Ada has locker"))
		}
	})
}
