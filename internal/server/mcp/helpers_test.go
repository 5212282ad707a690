package mcp_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/cli"
	"github.com/recollect/recollect/internal/server/httpapi"
)

// asCommand, in the environment, makes the test binary the recollect command.
const asCommand = "RECOLLECT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

type args = map[string]any

// reply has the fields of every tool's result.
type reply struct {
	Note, Status, Answer, Conversation, Message, Episode string
	Warnings                                             []string
	Evidence                                             []evidence
	Paths                                                []recollect.Branch
	Tags                                                 []recollect.Tag
	More                                                 bool
	NextCursor                                           string `json:"next_cursor"`
	Messages                                             json.RawMessage
	Aspects                                              []struct{ Facts []evidence }
	Matches                                              []struct {
		Episode, Outcome string
		Next             []recollect.Step
	}
	size int
}

type evidence struct {
	Text           string
	Clipped, Cited bool
	Sources        []graph.Source
}

func (r reply) texts() (texts []string) {
	for _, e := range r.Evidence {
		texts = append(texts, e.Text)
	}
	return texts
}

type session struct {
	*sdk.ClientSession
	t *testing.T
}

func dial(t *testing.T, transport sdk.Transport) (session, error) {
	s, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err == nil {
		t.Cleanup(func() { _ = s.Close() })
	}
	return session{s, t}, err
}

func connect(t *testing.T, transport sdk.Transport) session {
	t.Helper()
	s, err := dial(t, transport)
	require.NoError(t, err)
	return s
}

func (s session) text(tool string, a args, wantError bool) string {
	s.t.Helper()
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: a})
	require.NoError(s.t, err)
	text := result.Content[0].(*sdk.TextContent).Text
	require.Equal(s.t, wantError, result.IsError, "%s %v: %s", tool, a, text)
	return text
}

func (s session) call(tool string, a args) (r reply) {
	s.t.Helper()
	text := s.text(tool, a, false)
	require.NoError(s.t, json.Unmarshal([]byte(text), &r))
	r.size = len(text)
	return r
}

func (s session) fails(tool string, a args) string {
	s.t.Helper()
	return s.text(tool, a, true)
}

func (s session) recall(question string) []string {
	s.t.Helper()
	return s.call("recall", args{"question": question}).texts()
}

func (s session) tools() map[string]*sdk.Tool {
	s.t.Helper()
	list, err := s.ListTools(s.t.Context(), nil)
	require.NoError(s.t, err)
	tools := map[string]*sdk.Tool{}
	for _, tool := range list.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func overHTTP(url, key string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(key)}, MaxRetries: -1}
}

// serve starts the HTTP service on a new store, and returns the URL of MCP.
func serve(t *testing.T, llm recollect.LLMOptions) (*recollect.Memory, string) {
	t.Helper()
	memory, err := recollect.Open(t.Context(), recollect.Options{
		Store: filepath.Join(t.TempDir(), "memory.db"), Embedder: recollect.EmbedderOptions{Source: "none"}, LLM: llm,
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = memory.Close() })
	server := httptest.NewServer(httpapi.Handler(memory, httpapi.Config{MaxDeep: 1}))
	t.Cleanup(server.Close)
	return memory, server.URL + "/mcp"
}

func newSession(t *testing.T) session {
	t.Helper()
	_, url := serve(t, recollect.LLMOptions{})
	return connect(t, overHTTP(url, ""))
}
