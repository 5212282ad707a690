package httpapi

import (
	"testing"

	"github.com/recollect/recollect"
)

func TestExpiryOnARequestAMessageAFactAndAFile(t *testing.T) {
	onBothStores(t, setup{}, func(_ *testing.T, r *rig, space string) {
		r.ok("POST "+space+"/messages", `{"expires_at": "2999-01-01", "messages": [{"content": "a"},
			{"content": "b", "expires_at": "2998-01-01T01:00:00+01:00"}, {"content": "gone", "expires_at": "2001-01-01"}]}`)
		r.ok("POST "+space+"/history", `{"id": "c", "content": "c", "expires_at": "2997-01-01"}`+"\n")
		r.ok("POST "+space+"/facts", `{"text": "d", "conversation": "default", "expires_at": "2996-01-01"}`)
		r.ok("GET "+space+"/conversations/default/messages", "").has("items.*.expires_at",
			`["2999-01-01T00:00:00Z", "2998-01-01T00:00:00Z", "2997-01-01T00:00:00Z", "2996-01-01T00:00:00Z"]`)

		r.do("POST "+space+"/messages", `{"messages": [{"content": "e", "expires_at": "soon"}]}`).refused(422, "messages[0].expires_at")
		r.do("POST "+space+"/messages", `{"messages": [{"content": "e", "expires_at": true}]}`).refused(422, "messages[0].expires_at")
		r.do("POST "+space+"/facts", `{"text": "e", "expires_at": "2001-01-01"}`).refused(422, "expires_at")
		r.do("PUT "+space+"/retention", `{}`).refused(422, "days")
		r.do("PUT "+space+"/retention", `{"days": -1}`).refused(422, "days")
		r.ok("PUT "+space+"/retention", `{"days": 30}`)
		r.ok("GET "+space+"/retention", "").has("days", `30`)
	})
}

func TestAKeyThatMayNotForgetShortensNoLife(t *testing.T) {
	const shortened = `{"conversation": "c", "id": "m", "content": "hello", "expires_at": "2001-01-01"}`
	r := newRig(t, setup{})
	_, key := r.keyWith(recollect.KeyOptions{Spaces: []string{"s"}, Write: true, NoForget: true})
	r.ok("POST /v1/spaces/s/messages", `{"conversation": "c", "messages": [{"id": "m", "content": "hello", "expires_at": "2999-01-01"}]}`, key)
	r.do("POST /v1/spaces/s/messages", `{"messages": [`+shortened+`]}`, key).refused(403, "expires_at")
	r.do("POST /v1/spaces/s/history", shortened+"\n", key).refused(422, "")
	r.do("PUT /v1/spaces/s/retention", `{"days": 1}`, key).refused(403, "")
	r.ok("GET /v1/spaces/s/conversations/c/messages", "", key).has("items.*.expires_at", `["2999-01-01T00:00:00Z"]`)
}
