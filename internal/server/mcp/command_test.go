package mcp_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// commands returns a maker of recollect processes that share a new store.
func commands(t *testing.T, env ...string) func(args ...string) *exec.Cmd {
	env = append(env, asCommand+"=1", "RECOLLECT_EMBEDDER=none", "GORACE=atexit_sleep_ms=0", "RECOLLECT_STORE="+filepath.Join(t.TempDir(), "memory.db"))
	return func(args ...string) *exec.Cmd {
		cmd := exec.Command(os.Args[0], args...)
		cmd.Env = env
		return cmd
	}
}

func overStdio(cmd *exec.Cmd) sdk.Transport {
	return &sdk.CommandTransport{Command: cmd, TerminateDuration: time.Minute}
}

// listen starts a server, and returns the URL of MCP and a way to kill it.
func listen(t *testing.T, cmd *exec.Cmd) (url string, kill func()) {
	t.Helper()
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(kill)
	for lines := bufio.NewScanner(log); url == "" && lines.Scan(); {
		url = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}
	require.NotEmpty(t, url)
	return url + "/mcp", kill
}

func TestMemoryOutlastsProcessesOnBothTransports(t *testing.T) {
	command := commands(t, "RECOLLECT_MCP_SPACE=ada")
	s := connect(t, overStdio(command("mcp", "--space", "ada")))
	s.call("remember", args{"content": "My cat is Miso."})
	require.NoError(t, s.Close(), "it exits with 0 at the end of its input")

	url, kill := listen(t, command("serve", "--addr", "127.0.0.1:0"))
	s = connect(t, overHTTP(url, ""))
	assert.Equal(t, []string{"My cat is Miso."}, s.recall("cat"))
	s.call("remember", args{"content": "I keep bees.", "conversation": "garden"})
	kill()

	s = connect(t, overStdio(command("mcp", "--space", "ada", "--read-only")))
	assert.Equal(t, []string{"I keep bees."}, s.recall("bees"))
	assert.NotContains(t, s.tools(), "remember")
	assert.Empty(t, connect(t, overStdio(command("mcp", "--space", "bo"))).recall("bees"))
}

func TestStdioDistilsInTheBackground(t *testing.T) {
	model := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: `{"events":[],"topics":[],"revisions":[],"aliases":[],"facts":[{"src":[1],"text":"Ada lives in Porto.","subject":"Ada",
			"attribute":"city","value":"Porto","single":true,"ended":false,"replaces":"","when":"","tag":"home","cues":["Porto"],"context":"","links":[]}]}`}
	})
	s := connect(t, overStdio(commands(t)("mcp", "--llm-model", "mock", "--llm-url", model.URL, "--gather", "1ms")))
	stored := s.call("remember", args{"content": "I live in Porto.", "speaker": "Ada"})
	var r reply
	require.Eventually(t, func() bool {
		r = s.call("profile", args{"subject": "Ada", "aspect": "Home"})
		return len(r.Aspects) > 0
	}, time.Minute, 50*time.Millisecond)
	assert.Equal(t, "Ada lives in Porto.", r.Aspects[0].Facts[0].Text)
	assert.Equal(t, stored.Message, r.Aspects[0].Facts[0].Sources[0].Message)
	assert.Empty(t, s.call("profile", args{"subject": "Ada", "aspect": "work"}).Aspects)
}

func TestPipedRequestsAreAnsweredAndNothingElseIsWritten(t *testing.T) {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"remember","arguments":{"content":"I keep bees."}}}
`
	for ending, status := range map[string]int{"": 0, "not JSON\n": 1} {
		cmd := commands(t)("mcp", "--log-level", "debug")
		cmd.Stdin = strings.NewReader(requests + ending)
		out, err := cmd.Output()
		assert.Equal(t, status, cmd.ProcessState.ExitCode(), err)
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		require.Len(t, lines, 2)
		for _, line := range lines {
			assert.True(t, json.Valid([]byte(line)), line)
		}
		assert.Contains(t, lines[1], `"conversation":"default"`)
	}
}

func TestAnEmptySpaceNameIsWrongUsage(t *testing.T) {
	cmd := commands(t)("mcp", "--space", "")
	out, err := cmd.Output()
	assert.Equal(t, 2, cmd.ProcessState.ExitCode(), err)
	assert.Empty(t, out)
}

func TestASecondSpaceIsRefused(t *testing.T) {
	command := commands(t)
	for _, name := range []string{"mcp", "export", "status"} {
		out, err := command(name, "--space", "a", "--space", "b").CombinedOutput()
		assert.EqualError(t, err, "exit status 2", name)
		assert.Contains(t, string(out), "is given twice", name)
	}
	assert.NoError(t, command("keys", "create", "--space", "a", "--space", "b").Run())
}
