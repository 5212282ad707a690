package httpapi

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAlsoNeverReturnsWhatTheKeyCannotRead(t *testing.T) {
	r := newRig(t, setup{model: helpful})
	names := []string{"ada", "ada2", "team", "team:ops", "Team"}
	for i, name := range names {
		r.ok("POST /v1/spaces/"+name+"/messages", fmt.Sprintf(`{"wait": true, "messages": [{"content": "The locker code is word%d."}]}`, i))
	}
	rng := rand.New(rand.NewPCG(1, 15))
	some := func(from []string) []string {
		return slices.DeleteFunc(slices.Clone(from), func(string) bool { return rng.IntN(3) > 0 })
	}
	served := 0
	for range 40 {
		patterns, also := append(some([]string{"ada*", "team", "team*", "team:*", "Team"}), "ada"), some(names)
		readable := func(name string) bool {
			return slices.ContainsFunc(patterns, func(p string) bool {
				prefix, open := strings.CutSuffix(p, "*")
				return name == p || open && strings.HasPrefix(name, prefix)
			})
		}
		allowed := !slices.ContainsFunc(also, func(name string) bool { return !readable(name) })
		_, key := r.key(false, patterns...)
		body, err := json.Marshal(map[string]any{"question": "locker code", "also": also, "explain": true, "mode": []string{"fast", "deep"}[rng.IntN(2)]})
		require.NoError(t, err)
		tool := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "recall", "arguments": {"question": "locker code"}}}`
		query := ""
		for _, name := range also {
			query += "&also=" + name
		}
		for _, got := range []reply{
			r.do("POST /v1/spaces/ada/recall", string(body), key), r.do("POST /v1/spaces/ada/recall/stream", string(body), key),
			r.do("POST /mcp/ada?"+query, tool, asMCP(key)...),
		} {
			assert.Equal(t, map[bool]int{true: 200, false: 403}[allowed], got.status, "%v %v", patterns, also)
			for i, name := range names {
				assert.Equal(t, allowed && (name == "ada" || slices.Contains(also, name)), strings.Contains(got.body, fmt.Sprint("word", i)), "%v %v", patterns, also)
			}
		}
		if allowed && len(also) > 0 {
			served++
		}
	}
	require.Greater(t, served, 5)
	_, key := r.key(false, "*")
	r.do("POST /v1/spaces/ada/recall", `{"question": "locker", "also": ["team", ""]}`, key).refused(422, "also[1]")
}
