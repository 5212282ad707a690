package httpapi

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATimeWithNoOffsetIsInUTC(t *testing.T) {
	r := newRig(t, setup{})
	const messages = `{"messages": [
		{"content": "tea <1>", "time": "2025-03-09", "metadata": {"order": 12345678901234567890, "time": "2025-03-09"}},
		{"content": "tea 2", "time": "2025-03-10T09:00:00.250000"},
		{"content": "tea 3", "Time": "2025-03-11 09:00:00+01:00"},
		{"content": "tea 4", "time": "2025-03-12T09:00:00-08:00"}]}`
	const query = `{"question": "tea", "now": "2025-06-01", "as_of": "2025-06-01T12:00:00", "filter": {"after": "2025-03-10", "before": "2025-03-11"}}`
	require.NoError(t, conforms("AddRequest", messages))
	r.ok("POST /v1/spaces/s/messages", messages)
	stored := r.ok("GET /v1/spaces/s/conversations/default/messages", "")
	stored.has("items.*.time", `["2025-03-09T00:00:00Z", "2025-03-10T09:00:00.25Z", "2025-03-11T09:00:00+01:00", "2025-03-12T09:00:00-08:00"]`,
		"items.0.content", `"tea <1>"`, "items.0.metadata.time", `"2025-03-09"`)
	assert.Contains(t, stored.body, "12345678901234567890")
	r.ok("POST /v1/spaces/s/recall", query).has("evidence.*.text", `["tea 2"]`)
	assert.Contains(t, r.ok("POST /v1/spaces/s/recall/stream", query).body, "event: result")
	r.ok("POST /v1/spaces/s/forget", `{"before": "2025-03-10"}`).has("messages", `1`)

	r.ok("POST /v1/spaces/s/episodes", `{"episodes": [{"id": "e", "task": "tea", "time": "2025-03-09", "steps": [{"action": "boil", "time": "2025-03-09T08:00:00"}]}]}`)
	r.ok("POST /v1/spaces/s/episodes/e/steps", `{"steps": [{"action": "pour", "time": "2025-03-09T08:05"}]}`)
	r.ok("GET /v1/spaces/s/episodes/e", "").has("time", `"2025-03-09T00:00:00Z"`, "steps.*.time", `["2025-03-09T08:00:00Z", "2025-03-09T08:05:00Z"]`)
	r.ok("POST /v1/spaces/s/episodes/similar", `{"task": "tea", "time": "2025-03-09", "filter": {"after": "2025-03-09"}}`).has("episodes.*.id", `["e"]`)
	r.ok("POST /v1/spaces/s/episodes/next", `{"task": "tea", "filter": {"after": "2025-03-10"}}`).has("matches", `[]`)
}

func TestWhatIsNoTimeIsRefusedByName(t *testing.T) {
	r := newRig(t, setup{})
	for _, bad := range []string{`"soon"`, `""`, `"none"`, `"2025-02-30"`, `"2025-03-10T25:00:00"`, `"01/02/2025"`, `"09:00"`, `1741593600`, `["soon"]`} {
		if !slices.Contains([]string{`""`, `"none"`, `1741593600`}, bad) { // in a message, as in a file, these are no time and a Unix time
			r.do("POST /v1/spaces/s/messages", fmt.Sprintf(`{"messages": [{"content": "a", "time": "2025-03-10"}, {"content": "b", "time": %s}]}`, bad)).
				refused(422, "messages[1].time")
		}
		r.do("POST /v1/spaces/s/recall", fmt.Sprintf(`{"question": "a", "filter": {"after": %s}}`, bad)).refused(422, "filter.after")
		r.do("POST /v1/spaces/s/forget", fmt.Sprintf(`{"before": %s}`, bad)).refused(422, "before")
	}
	r.do("POST /v1/spaces/s/recall", `{"question": "a", "now": "2025-03-10", "limit": 201}`).refused(422, "limit")
	r.ok("GET /v1/spaces", "").has("items", `[]`)
}

func TestOnlyRepliesPromiseRFC3339(t *testing.T) {
	format := func(schema, field string) any {
		return dig(document(), "components", "schemas", schema, "properties", field, "format")
	}
	assert.Nil(t, format("NewMessage", "time"))
	assert.Nil(t, format("ForgetRequest", "before"))
	assert.Equal(t, "date-time", format("Message", "time"))
}
