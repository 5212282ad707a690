package web_test

import (
	"cmp"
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
	"github.com/recollect/recollect/internal/ledger/ledgertest"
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
	// browses has the model score the outline before it answers.
	browses atomic.Bool
	// mayAnswer is closed to let the model answer a question.
	mayAnswer chan struct{}
}

// newSite has the space "ada" in a new SQLite store.
func newSite(t *testing.T, refusals ...string) *site {
	t.Helper()
	return newSiteOn(t, recollect.Options{}, "ada", refusals...)
}

// newSiteOn takes the store and the embedder from opts, if they name any.
func newSiteOn(t *testing.T, opts recollect.Options, space string, refusals ...string) *site {
	t.Helper()
	browser(t)
	s := &site{mayAnswer: make(chan struct{})}
	s.model = llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
		if s.modelDown.Load() && (req.Name == "navigate" || strings.Contains(req.User, "Bremen")) { // a server that refuses every prompt fails no job
			return llmtest.Reply{Status: http.StatusBadRequest, Text: "out of order"}
		}
		if req.Name == "distill" {
			return distilled(req.User)
		}
		if req.Name != "navigate" {
			return reply(object{"events": []any{}})
		}
		if s.browses.Load() && !strings.Contains(req.User, "Found so far") {
			return browsed(req.User)
		}
		select {
		case <-s.mayAnswer:
		case <-t.Context().Done():
		}
		return answered(req.User)
	})
	var err error
	s.mem, err = recollect.Open(t.Context(), recollect.Options{
		Store:    cmp.Or(opts.Store, filepath.Join(t.TempDir(), "memory.db")),
		Embedder: cmp.Or(opts.Embedder, recollect.EmbedderOptions{Source: "none"}),
		LLM:      recollect.LLMOptions{Model: "scripted", URL: s.model.URL},
		Distill:  recollect.DistillOptions{Gather: time.Millisecond, Attempts: 1},
	})
	require.NoError(t, err)
	s.space, err = s.mem.Space(space)
	require.NoError(t, err)

	config := httpapi.Config{Addr: "127.0.0.1:0", Inspector: web.Handler()}
	if opts.Store != "" { // its other spaces and their work belong to other tests
		config.Workers = -1
	}
	ctx, stop := context.WithCancel(context.Background())
	address, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- httpapi.Serve(ctx, s.mem, config, func(a string) { address <- a })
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
	_, err := s.mem.Ingest(ctx, []string{"../../../examples/history.jsonl"}, recollect.IngestOptions{Space: s.space.Name()})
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

// say adds messages, and waits until they are distilled.
func (s *site) say(messages ...recollect.Message) {
	s.t.Helper()
	_, err := s.space.Add(s.t.Context(), messages, recollect.AddOptions{})
	require.NoError(s.t, err)
	_, err = s.space.Wait(s.t.Context())
	require.NoError(s.t, err)
}

// know adds a fact by hand, said on a day, and returns its id.
func (s *site) know(day string, fact recollect.NewFact) string {
	s.t.Helper()
	fact.Time = ledgertest.Day(day)
	added, err := s.space.AddFact(s.t.Context(), fact)
	require.NoError(s.t, err)
	return added.ID
}

func (s *site) forget(f recollect.Forget) {
	s.t.Helper()
	_, err := s.space.Forget(s.t.Context(), f)
	require.NoError(s.t, err)
}

type object = map[string]any

func reply(v object) llmtest.Reply {
	text, _ := json.Marshal(v) // strings and numbers always encode
	return llmtest.Reply{Text: string(text)}
}

var (
	homeLine     = regexp.MustCompile(`(?m)^(\d+) .*"I live in (\w+)\."`)
	rentLine     = regexp.MustCompile(`(?m)^(\d+) .*£9`)
	evidenceLine = regexp.MustCompile(`(?m)^(e\d+) .*Tomasz`)
	outlineLine  = regexp.MustCompile(`(?m)^(p\d+) "([^"]*)"`)
)

// distilled notes where Ada lives and what her rent is, and nothing else.
func distilled(prompt string) llmtest.Reply {
	facts := []object{}
	for _, line := range homeLine.FindAllStringSubmatch(prompt, -1) {
		source, _ := strconv.Atoi(line[1])
		facts = append(facts, object{
			"src": []int{source}, "text": "Ada lives in " + line[2] + ".", "subject": "Ada", "attribute": "city", "value": line[2],
			"single": true, "ended": false, "replaces": "", "when": "", "tag": "home", "cues": []string{line[2]}, "context": "", "links": []any{},
		})
	}
	var sources []int
	for _, line := range rentLine.FindAllStringSubmatch(prompt, -1) {
		source, _ := strconv.Atoi(line[1])
		sources = append(sources, source)
	}
	if sources != nil {
		facts = append(facts, object{
			"src": sources, "text": "The rent is £965.", "subject": "user", "attribute": "rent", "value": "£965", "single": true, "tag": "home", "cues": []string{"rent"},
		})
	}
	return reply(object{"facts": facts, "events": []any{}, "topics": []any{}, "revisions": []any{}, "aliases": []any{}})
}

// browsed opens the tag "diet", prunes "cars", and finds the others middling.
func browsed(prompt string) llmtest.Reply {
	paths := []object{}
	for _, line := range outlineLine.FindAllStringSubmatch(prompt, -1) {
		paths = append(paths, object{"path": line[1], "score": cmp.Or(map[string]int{"diet": 9, "cars": 1}[line[2]], 4)})
	}
	return reply(object{"finding": "Not yet.", "evidence": []any{}, "status": "continue", "answer": "", "paths": paths, "cues": []any{}, "moves": []any{}})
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
