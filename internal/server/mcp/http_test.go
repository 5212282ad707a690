package mcp_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func TestThePathOrTheKeyChoosesTheSpace(t *testing.T) {
	memory, url := serve(t, recollect.LLMOptions{})
	key := func(write bool, spaces ...string) string {
		_, secret, err := memory.CreateKey(t.Context(), recollect.KeyOptions{Spaces: spaces, Write: write})
		require.NoError(t, err)
		return secret
	}
	ada, team, reader := key(true, "ada"), key(true, "team-*"), key(false, "ada")
	own, red := connect(t, overHTTP(url, ada)), connect(t, overHTTP(url+"/team-red", team))
	stored := own.call("remember", args{"content": "My cat is Miso."})
	red.call("remember", args{"content": "My cat is Tofu."})
	red.call("forget", args{"conversation": "default", "whole_conversation": true})
	assert.Empty(t, red.recall("cat"))
	red.fails("read_messages", args{"conversation": stored.Conversation, "message": stored.Message})
	assert.Empty(t, connect(t, overHTTP(url, key(true, "*"))).recall("cat"), "a key to all spaces gets the default one")

	for name, transport := range map[string]sdk.Transport{
		"no key": overHTTP(url, ""), "another's space": overHTTP(url+"/ada", team),
		"a prefix is no space": overHTTP(url, team), "nor are two": overHTTP(url, key(true, "ada", "bo")),
	} {
		_, err := dial(t, transport)
		assert.Error(t, err, name)
	}

	s := connect(t, overHTTP(url+"/ada", reader))
	assert.Len(t, s.tools(), 9)
	for tool, a := range map[string]args{"remember": {"content": "My cat is gone."}, "forget": {"message": stored.Message}, "record_episode": {"task": "x"}} {
		_, err := s.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: a})
		assert.ErrorContains(t, err, "unknown tool", tool)
	}
	assert.Equal(t, []string{"My cat is Miso."}, s.recall("cat"))
}

func TestDeepRecallsShareTheServersCap(t *testing.T) {
	asked, release := make(chan struct{}, 8), make(chan struct{})
	model := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply {
		asked <- struct{}{}
		<-release
		return llmtest.Reply{Text: `{"finding":"","evidence":["e1"],"status":"answered","answer":"Miso","paths":[],"cues":[],"moves":[]}`}
	})
	_, url := serve(t, recollect.LLMOptions{Model: "mock", URL: model.URL})
	s := connect(t, overHTTP(url, ""))
	s.call("remember", args{"content": "My cat is Miso."})

	var first sync.WaitGroup
	defer first.Wait()
	defer close(release)
	first.Go(func() {
		r := s.call("recall", args{"question": "cat"})
		assert.Equal(t, "Miso", r.Answer)
		assert.True(t, r.Evidence[0].Cited)
	})
	<-asked
	assert.Contains(t, s.fails("recall", args{"question": "cat", "mode": "deep"}), "use fast mode")
	r := s.call("recall", args{"question": "cat"})
	assert.Equal(t, []string{"My cat is Miso."}, r.texts())
	assert.Equal(t, []string{"the memory's model is busy, so this was a fast recall"}, r.Warnings)
}

func TestRecallsCountInTheServersMetrics(t *testing.T) {
	model := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: `{"evidence":["e1"],"status":"answered","answer":"Miso"}`}
	})
	_, url := serve(t, recollect.LLMOptions{Model: "mock", URL: model.URL})
	s := connect(t, overHTTP(url, ""))
	s.call("remember", args{"content": "My cat is Miso."})
	s.recall("cat")

	resp, err := http.Get(strings.TrimSuffix(url, "/mcp") + "/metrics")
	require.NoError(t, err)
	defer resp.Body.Close()
	metrics, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Contains(t, string(metrics), `recollect_recalls_total{mode="deep",status="ok"} 1`)
	assert.Contains(t, string(metrics), `recollect_llm_calls_total{role="recall"} 1`)
	assert.Regexp(t, `recollect_llm_tokens_total\{direction="input",role="recall"\} [1-9]`, string(metrics))
}

// Clients give up after 60 seconds: github.com/modelcontextprotocol/python-sdk/issues/1374.
func TestADeepRecallReturnsWhatItHasBeforeTheClientGivesUp(t *testing.T) {
	model := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Delay: time.Hour} })
	command := commands(t, "RECOLLECT_LLM_MODEL=mock", "RECOLLECT_LLM_URL="+model.URL, "RECOLLECT_MCP_SECONDS=1")
	url, _ := listen(t, command("serve", "--addr", "127.0.0.1:0", "--parallel", "0"))
	connect(t, overHTTP(url, "")).call("remember", args{"content": "My cat is Miso."})
	for _, transport := range []sdk.Transport{overHTTP(url, ""), overStdio(command("mcp", "--read-only"))} {
		r := connect(t, transport).call("recall", args{"question": "cat"})
		assert.Equal(t, "partial", r.Status)
		assert.Equal(t, []string{"My cat is Miso."}, r.texts())
		assert.Contains(t, strings.Join(r.Warnings, " "), "1 second")
	}
	for _, name := range []string{"mcp", "serve"} {
		help, err := command(name, "--help").Output()
		require.NoError(t, err)
		assert.Regexp(t, `--mcp-seconds .*\(default [1-4]\d\)`, string(help))
	}
}
