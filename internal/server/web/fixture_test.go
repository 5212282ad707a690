package web_test

import (
	"context"
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/server/httpapi"
	"github.com/recollect/recollect/internal/server/web"
)

const (
	markup   = `<img src=x onerror=alert(1)><script>alert(2)</script>`
	oddName  = `<i>a/b</i> & c?d#e%`
	question = "Which instrument can my sister's husband teach me?"
)

// site is a server with its worker, and a scripted model behind it.
type site struct {
	*tab
	mem       *recollect.Memory
	space     *recollect.Space
	model     *llmtest.Server
	modelDown atomic.Bool
	// mayAnswer is closed to let the model answer a question.
	mayAnswer chan struct{}
}

func newSite(t *testing.T, refusals ...string) *site {
	t.Helper()
	browser(t)
	s := &site{mayAnswer: make(chan struct{})}
	s.model = llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
		if s.modelDown.Load() {
			return llmtest.Reply{Status: http.StatusBadRequest, Text: "out of order"}
		}
		if req.Name == "distill" {
			return distilled(req.User)
		}
		select {
		case <-s.mayAnswer:
		case <-t.Context().Done():
		}
		return answered(req.User)
	})
	var err error
	s.mem, err = recollect.Open(t.Context(), recollect.Options{
		Store:    filepath.Join(t.TempDir(), "memory.db"),
		Embedder: recollect.EmbedderOptions{Source: "none"},
		LLM:      recollect.LLMOptions{Model: "scripted", URL: s.model.URL},
		Distill:  recollect.DistillOptions{Gather: time.Millisecond, Attempts: 1},
	})
	require.NoError(t, err)
	s.space, err = s.mem.Space("ada")
	require.NoError(t, err)

	ctx, stop := context.WithCancel(context.Background())
	address, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- httpapi.Serve(ctx, s.mem, httpapi.Config{Addr: "127.0.0.1:0", Inspector: web.Handler()}, func(a string) { address <- a })
		close(address)
	}()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-ended)
		assert.NoError(t, s.mem.Close())
	})
	s.tab = newTab(t, "http://"+<-address, refusals...)
	return s
}

// remember fills the space with the example history, two homes and some markup.
func (s *site) remember() *site {
	ctx := s.t.Context()
	_, err := s.mem.Ingest(ctx, []string{"../../../examples/history.jsonl"}, recollect.IngestOptions{Space: "ada"})
	require.NoError(s.t, err)
	on := func(month time.Month) time.Time {
		return time.Date(2024, month, 1, 23, 30, 0, 0, time.FixedZone("", -8*3600))
	}
	_, err = s.space.Add(ctx, []recollect.Message{
		{Conversation: "home", ID: "1", Speaker: "Ada", Time: on(1), Content: "I live in Bremen."},
		{Conversation: "home", ID: "2", Speaker: "Ada", Time: on(6), Content: "I live in Utrecht."},
		{Conversation: oddName, ID: oddName, Speaker: markup, Time: on(7), Content: "My widget is " + markup, Metadata: map[string]any{"note": markup}},
	}, recollect.AddOptions{})
	require.NoError(s.t, err)
	done, err := s.space.Wait(ctx)
	require.NoError(s.t, err)
	require.Equal(s.t, recollect.DistillationDone, done.State)
	return s
}

type object = map[string]any

func reply(v object) llmtest.Reply {
	text, _ := json.Marshal(v) // strings and numbers always encode
	return llmtest.Reply{Text: string(text)}
}

var (
	homeLine     = regexp.MustCompile(`(?m)^(\d+) .*"I live in (\w+)\."`)
	evidenceLine = regexp.MustCompile(`(?m)^(e\d+) .*Tomasz`)
)

// distilled notes where Ada lives, and nothing else.
func distilled(prompt string) llmtest.Reply {
	facts := []object{}
	for _, line := range homeLine.FindAllStringSubmatch(prompt, -1) {
		source, _ := strconv.Atoi(line[1])
		facts = append(facts, object{
			"src": []int{source}, "text": "Ada lives in " + line[2] + ".", "subject": "Ada", "attribute": "city", "value": line[2],
			"single": true, "ended": false, "replaces": "", "when": "", "tag": "home", "cues": []string{line[2]}, "context": "", "links": []any{},
		})
	}
	return reply(object{"facts": facts, "events": []any{}, "topics": []any{}, "revisions": []any{}, "aliases": []any{}})
}

// answered cites what speaks of Tomasz, and answers with markup.
func answered(prompt string) llmtest.Reply {
	cited := []string{}
	for _, line := range evidenceLine.FindAllStringSubmatch(prompt, -1) {
		cited = append(cited, line[1])
	}
	return reply(object{
		"finding": markup, "evidence": cited, "status": "answered", "answer": "The oboe. " + markup,
		"paths": []any{}, "cues": []any{}, "moves": []any{},
	})
}

func (s *site) questionsPut() (n int) {
	for _, req := range s.model.Requests() {
		if req.Name == "navigate" {
			n++
		}
	}
	return n
}

func (s *site) exported() string {
	var export strings.Builder
	require.NoError(s.t, s.space.Export(s.t.Context(), &export))
	return export.String()
}
