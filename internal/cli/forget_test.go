package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

var firstLine = regexp.MustCompile(`(?m)^1 ([^:\n]+): "(.*)"$`)

// gossip notes the first message of a window, and works a word into every
// field that it can if the prompt shows that word anywhere.
func gossip(word string) func(llmtest.Request) llmtest.Reply {
	return func(req llmtest.Request) llmtest.Reply {
		line, extra := firstLine.FindStringSubmatch(req.User), "plain"
		if strings.Contains(strings.ToLower(req.User), strings.ToLower(word)) {
			extra = word
		}
		type object = map[string]any
		src, said, cues := []int{1}, line[2]+" "+extra, []string{extra, "ferry"}
		data, _ := json.Marshal(object{
			"events": []object{{"src": src, "text": said, "tag": extra, "cues": cues, "context": extra, "links": []object{{"note": "n1", "relation": extra}}}},
			"facts": []object{{
				"src": src, "text": said, "subject": line[1], "attribute": "boat " + extra, "value": line[2], "single": true, "replaces": "n1", "tag": extra, "cues": cues,
			}},
			"topics":    []object{{"src": src, "title": "Ferries", "text": said, "cues": cues}, {"src": src, "title": extra, "text": said}},
			"revisions": []object{{"src": src, "note": "n1", "context": said, "tag": extra}},
			"aliases":   []object{{"src": src, "name": extra, "of": "ferry"}},
		})
		return llmtest.Reply{Text: string(data)}
	}
}

func TestAWordThatTheModelSpreadIsForgottenForGood(t *testing.T) {
	const marker = "Xylofrump"
	storetest.Each(t, func(t *testing.T, url string) {
		server := llmtest.NewServer(t, gossip(marker))
		sh, space := newShell(t), storetest.SpaceName(t)
		sh.env["RECOLLECT_STORE"], sh.env["RECOLLECT_LLM_MODEL"], sh.env["RECOLLECT_LLM_URL"] = url, "mock", server.URL
		sh.env["RECOLLECT_WINDOW_TOKENS"], sh.env["RECOLLECT_PARALLEL"] = "1", "1"
		for i, said := range []string{"I took the ferry to Oslo.", "I named my ferry " + marker + ".", "I painted the ferry red.", "I sold the red ferry."} {
			sh.stdin += fmt.Sprintf(`{"conversation":"c%d","speaker":"Ada","time":"2025-01-0%d","content":%q}`+"\n", i, i+1, said)
		}
		traces := func() int {
			everything := sh.run("export", "--space", space) + sh.run("status", "--space", space) +
				sh.run("ask", "--space", space, "--mode", "fast", "--json", "--explain", "Ada's ferry")
			files, err := filepath.Glob(url + "*") // none for Neo4j
			require.NoError(t, err)
			for _, file := range files {
				data, err := os.ReadFile(file)
				require.NoError(t, err)
				everything += string(data)
			}
			return strings.Count(strings.ToLower(everything), strings.ToLower(marker))
		}

		sh.run("distill", "--space", space, "-")
		require.Contains(t, sh.run("facts", "list", "--space", space), "I sold the red ferry. "+marker)
		require.Contains(t, sh.run("aliases", "list", "--space", space), marker)
		calls := len(server.Requests())
		sh.run("forget", "--space", space, "--conversation", "c1")
		assert.Len(t, server.Requests(), calls)
		assert.Zero(t, traces())

		sh.run("distill", "--space", space, "-")
		assert.Zero(t, traces())
		assert.Contains(t, sh.run("facts", "list", "--space", space), "I sold the red ferry. plain")
	})
}
