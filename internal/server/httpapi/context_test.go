package httpapi

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestContextTakesRecentTurnsAsTextsOrMessagesAndKeepsToTheKey(t *testing.T) {
	r := newRig(t, setup{})
	r.ok("POST /v1/spaces/ada/messages", `{"messages": [{"content": "Never book me a window seat."}]}`)
	r.ok("POST /v1/spaces/team/messages", `{"messages": [{"content": "The Alpenhof hotel has a company rate."}]}`)
	const route = "POST /v1/spaces/ada/context"
	for _, recent := range []string{`"The Alpenhof hotel is free."`, `{"role": "assistant", "content": "The Alpenhof hotel is free."}`} {
		got := r.ok(route, `{"message": "book that one", "also": ["team"], "recent": [`+recent+`]}`)
		assert.Equal(t, []string{"standing", "ada", "recalled", "team"},
			[]string{got.text("evidence.0.why"), got.text("evidence.0.space"), got.text("evidence.1.why"), got.text("evidence.1.space")})
	}
	r.do(route, `{"message": "hi", "recent": [{"content": "x", "role": "boss"}]}`).refused(422, "recent[0]")
	_, key := r.key(false, "ada")
	r.do(route, `{"message": "hotel", "also": ["team"]}`, key).refused(403, "also[0]")
}
