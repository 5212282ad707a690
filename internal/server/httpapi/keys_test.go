package httpapi

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func (r *rig) keyWith(grant recollect.KeyOptions) (recollect.Key, string) {
	key, secret, err := r.mem.CreateKey(r.t.Context(), grant)
	require.NoError(r.t, err)
	return key, "Authorization: Bearer " + secret
}

func (r *rig) tools(path, key string) any {
	return r.ok("POST "+path, listTools, asMCP(key)...).at("result.tools.*.name")
}

func TestAKeyReadsSomeSpacesAndWritesOthers(t *testing.T) {
	r := newRig(t, setup{
		opts:  recollect.Options{Distill: recollect.DistillOptions{Attempts: 1}},
		model: func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "nonsense"} },
	})
	for _, space := range []string{"ada", "team-red", "other"} {
		r.ok("POST /v1/spaces/"+space+"/messages", lisbon).has("distillation.state", `"failed"`)
	}
	_, key := r.keyWith(recollect.KeyOptions{Spaces: []string{"ada"}, Write: true, ReadSpaces: []string{"team-*"}})
	r.ok("GET /v1/info", "", key).has("spaces", `["ada", "team-*"]`, "write_spaces", `["ada"]`, "forget", `true`, "admin", `false`)
	r.ok("GET /v1/spaces", "", key).has("items.*.name", `["ada", "team-red"]`)
	r.ok("POST /v1/spaces/team-red/recall", ask("Lisbon"), key).has("status", `"ok"`)
	r.do("POST /v1/spaces/team-red/messages", say("a"), key).refused(403, "space")
	r.do("DELETE /v1/spaces/team-red", "", key).refused(403, "space")
	r.do("POST /v1/spaces/other/recall", ask("Lisbon"), key).refused(403, "space")
	r.ok("GET /v1/status", "", key).has("failed", `2`)
	r.ok("POST /v1/retry", "", key).has("retried", `1`)
	r.ok("POST /v1/spaces/ada/messages", say("a"), key)
	assert.Contains(t, r.tools("/mcp", key), "remember")
	assert.NotContains(t, r.tools("/mcp/team-red", key), "remember")
}

func TestAKeyMayBeDeniedForgetting(t *testing.T) {
	r := newRig(t, setup{})
	_, key := r.keyWith(recollect.KeyOptions{Spaces: []string{"s"}, Write: true, NoForget: true})
	r.ok("POST /v1/spaces/s/messages", addExample, key)
	for _, path := range []string{"", "/conversations/c1", "/conversations/c1/messages/m1", "/episodes/e"} {
		r.do("DELETE /v1/spaces/s"+path, "", key).refused(403, "")
	}
	r.do("POST /v1/spaces/s/forget", `{"before": "2100-01-01"}`, key).refused(403, "")
	assert.Contains(t, r.tools("/mcp", key), "remember")
	assert.NotContains(t, r.tools("/mcp", key), "forget")
	r.ok("POST /v1/spaces/s/recall", ask("dog"), key).has("status", `"ok"`)
}

func TestAKeyThatMayNotForgetReplacesNothing(t *testing.T) {
	r := newRig(t, setup{})
	_, key := r.keyWith(recollect.KeyOptions{Spaces: []string{"s"}, Write: true, NoForget: true})
	const (
		post     = "POST /v1/spaces/s"
		message  = `{"conversation": "c", "id": "m", "content": "I keep bees.", "metadata": {"hives": "two"}}`
		episode  = `{"id": "e", "task": "tea", "steps": [{"action": "boil"}]}`
		document = "# Shed\n\nThe ladder is in the shed.\n"
	)
	for range 2 {
		r.ok(post+"/messages", `{"messages": [`+message+`]}`, key)
		r.ok(post+"/episodes", `{"episodes": [`+episode+`]}`, key)
	}
	r.ok(post+"/episodes", `{"episodes": [{"id": "e", "task": "tea", "steps": [{"action": "boil"}, {"action": "pour"}]}]}`, key).has("stored", `1`)
	r.ok(post+"/history?name=house.md&format=document", document+"\n# Attic\n\nThe sledge is in the attic.\n", key).has("stored", `2`)

	other := strings.NewReplacer("bees", "ants", "boil", "wait").Replace
	r.do(post+"/messages", `{"messages": [`+other(message)+`]}`, key).refused(403, "id")
	r.do(post+"/history", other(message)+"\n", key).refused(422, "")
	r.do(post+"/history", strings.Replace(message, "two", "no", 1)+"\n", key).refused(422, "")
	r.do(post+"/episodes", `{"episodes": [`+other(episode)+`]}`, key).refused(403, "id")
	r.do(post+"/episodes/import", other(episode)+"\n", key).refused(403, "id")
	r.ok(post+"/history?name=house.md&format=document", document, key)
	exported := r.ok("GET /v1/spaces/s/export", "", key).body
	for _, kept := range []string{"I keep bees.", `"two"`, "boil", "The sledge is in the attic."} {
		assert.Contains(t, exported, kept)
	}
}

func TestAKeyExpires(t *testing.T) {
	var passed atomic.Int64
	start := time.Now()
	r := newRig(t, setup{opts: recollect.Options{Now: func() time.Time { return start.Add(time.Duration(passed.Load())) }}})
	_, key := r.keyWith(recollect.KeyOptions{Spaces: []string{"s"}, ExpiresAt: start.Add(time.Hour)})
	assert.NotNil(t, r.ok("GET /v1/info", "", key).at("expires_at"))
	passed.Store(int64(time.Hour))
	got := r.do("GET /v1/spaces/s/conversations", "", key)
	got.refused(401, "Authorization")
	assert.Contains(t, got.body, "expired")
}

func TestAnAdminKeyMakesAndRevokesKeys(t *testing.T) {
	r := newRig(t, setup{})
	assert.Contains(t, r.do("POST /v1/keys", `{"spaces": ["*"]}`).text("detail"), "keys create --admin", "the first key is not made over HTTP")
	root, plain := r.key(true, "*")
	admin, bearer := r.keyWith(recollect.KeyOptions{Spaces: []string{"user-*"}, Write: true, ReadSpaces: []string{"docs"}, Admin: true})
	r.do("POST /v1/keys", `{"spaces": ["user-1"]}`, plain).refused(403, "")

	made := r.ok("POST /v1/keys", `{"name": "Ada", "spaces": ["user-1"], "write": true, "read_spaces": ["docs"], "expires_at": "2100-01-01"}`, bearer)
	id, user := made.text("id"), "Authorization: Bearer "+made.text("secret")
	r.ok("POST /v1/spaces/user-1/messages", say("a"), user)
	r.do("GET /v1/spaces/user-2/export", "", user).refused(403, "space")
	r.do("GET /v1/keys", "", user).refused(403, "")
	for _, wider := range []string{`{"spaces": ["*"]}`, `{"spaces": ["user*"]}`, `{"spaces": ["docs"], "write": true}`, `{"spaces": ["user-2"], "read_spaces": ["docs*"]}`} {
		r.do("POST /v1/keys", wider, bearer).refused(403, "spaces")
	}
	r.do("POST /v1/keys", `{}`, bearer).refused(422, "spaces")
	r.do("POST /v1/keys", `{"spaces": ["user-2"], "expires_at": "2001-01-01"}`, bearer).refused(422, "expires_at")

	listed := r.ok("GET /v1/keys", "", bearer)
	assert.ElementsMatch(t, []any{admin.ID, id}, listed.at("items.*.id"))
	assert.NotRegexp(t, `secret|hash`, listed.body)
	r.do("DELETE /v1/keys/"+root.ID, "", bearer).refused(404, "")
	r.ok("DELETE /v1/keys/"+id, "", bearer)
	r.do("GET /v1/info", "", user).refused(401, "Authorization")
	assert.Regexp(t, `"action":"revoke_key","key_id":"`+admin.ID+`".*"subject_key_id":"`+id, r.logs.String())
	assert.NotContains(t, r.logs.String(), made.text("secret"))

	_, limited := r.keyWith(recollect.KeyOptions{Spaces: []string{"*"}, Write: true, NoForget: true, Admin: true, ExpiresAt: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)})
	r.do("POST /v1/keys", `{"spaces": ["a"], "write": true, "expires_at": "2099-01-01"}`, limited).refused(403, "spaces")
	r.do("POST /v1/keys", `{"spaces": ["a"]}`, limited).refused(403, "expires_at")
	r.ok("POST /v1/keys", `{"spaces": ["a"], "write": true, "no_forget": true, "expires_at": "2100-01-01"}`, limited)
}

func TestTheLogSaysWhichKeyForgotExportedOrImportedWhichSpace(t *testing.T) {
	r := newRig(t, setup{})
	key, bearer := r.key(true, "*")
	r.ok("POST /v1/spaces/a/messages", addExample, bearer)
	r.ok("DELETE /v1/spaces/a?dry_run=true", "", bearer)
	r.ok("POST /v1/spaces/a/history?dry_run=true", "Ada: I keep bees.\n", bearer)
	r.ok("POST /v1/spaces/b/import", r.ok("GET /v1/spaces/a/export", "", bearer).body, bearer)
	r.ok("POST /v1/spaces/c/history", "Ada: I keep bees.\n", bearer)
	r.ok("POST /v1/spaces/d/episodes/import", `{"task": "tea", "steps": [{"action": "boil"}]}`+"\n", bearer)
	r.ok("DELETE /v1/spaces/a/conversations/c1", "", bearer)
	r.ok("POST /mcp/b", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "forget", "arguments": {"conversation": "c1"}}}`, asMCP(bearer)...)

	var lines []string
	for _, m := range regexp.MustCompile(`"msg":"audit","action":"(\w+)","key_id":"`+key.ID+`".*"ok":true,"space":"(\w+)"`).FindAllStringSubmatch(r.logs.String(), -1) {
		lines = append(lines, m[1]+" "+m[2])
	}
	assert.Equal(t, []string{"export a", "import b", "import c", "import d", "forget a", "forget b"}, lines)
	assert.NotRegexp(t, `adopted|bees|"c1"`, r.logs.String())
}
