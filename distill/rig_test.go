package distill_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/prompts"
)

// rig is a new space, and a model behind a real gateway whose replies the test sets.
type rig struct {
	*testing.T
	cfg    distill.Config
	space  storage.Space
	server *llmtest.Server

	mu     sync.Mutex
	answer func(llmtest.Request) llmtest.Reply
}

func eachStore(t *testing.T, test func(*rig)) {
	storetest.Each(t, func(t *testing.T, url string) { test(newRig(t, url)) })
}

func newRig(t *testing.T, url string) *rig {
	store := storetest.Open(t, url)
	r := &rig{T: t, space: store.Space(storetest.SpaceName(t)), answer: faithful}
	r.server = llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
		r.mu.Lock()
		answer := r.answer
		r.mu.Unlock()
		return answer(req)
	})
	model, err := llm.New(r.server.Config())
	require.NoError(t, err)
	r.cfg = distill.Config{
		Store: store, Indexes: index.NewCache(1 << 26), Model: model, Logger: slog.New(slog.DiscardHandler), Now: time.Now,
		Ledger: ledger.Ledger{Store: store, Windows: queue.Windows{Tokens: 3500, Gather: time.Hour}, Now: time.Now},
		Policy: queue.Policy{Lease: 1500 * time.Millisecond, Attempts: 2},
	}
	return r
}

func (r *rig) answers(answer func(llmtest.Request) llmtest.Reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *rig) replies(raw string) {
	r.answers(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: raw} })
}

// singly makes each message a window of its own.
func (r *rig) singly() { r.cfg.Ledger.Windows.Tokens = 1 }

func day(date string) time.Time {
	t, err := time.Parse(time.RFC3339, date+"T09:00:00+01:00")
	if err != nil {
		panic(err)
	}
	return t
}

func ada(date, text string) storage.Message {
	return storage.Message{Role: graph.RoleUser, Speaker: "Ada", SaidAt: day(date), Text: text}
}

func by(role, text string) storage.Message { return storage.Message{Role: role, Text: text} }

// trips returns messages that each make one event.
func trips(n int) []storage.Message {
	messages := make([]storage.Message, n)
	for i := range messages {
		messages[i] = ada("2023-03-10", fmt.Sprintf("I visited harbour %d by ferry.", i))
	}
	return messages
}

// add stores messages as the start of a conversation, with the ids m0, m1 and so on.
func (r *rig) add(conversation string, messages ...storage.Message) {
	r.addTo(r.space, conversation, messages...)
}

func (r *rig) addTo(space storage.Space, conversation string, messages ...storage.Message) {
	r.Helper()
	for i := range messages {
		messages[i].Source = graph.Source{Conversation: conversation, Message: "m" + strconv.Itoa(i)}
	}
	_, err := r.cfg.Ledger.Add(r.Context(), space, messages, ledger.AddOptions{History: true})
	require.NoError(r, err)
}

func (r *rig) run(opts distill.Options) (distill.Report, error) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	opts.Space = r.space.Name()
	return distill.New(r.cfg).Run(ctx, opts)
}

// patience is far more than anything takes, so that a hang fails its own test.
const patience = 2 * time.Minute

func (r *rig) work() distill.Report {
	r.Helper()
	report, err := r.run(distill.Options{Parallel: 1})
	require.NoError(r, err)
	return report
}

// distils adds a conversation and has the model give one reply to it.
func (r *rig) distils(conversation, reply string, messages ...storage.Message) distill.Report {
	r.Helper()
	r.add(conversation, messages...)
	r.replies(reply)
	return r.work()
}

// start runs in the background until the test ends or stop is called.
func (r *rig) start(runner *distill.Runner, opts distill.Options) (stop func() (distill.Report, error)) {
	ctx, cancel := context.WithCancel(r.Context())
	begun, ended := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	opts.Space, opts.Progress = r.space.Name(), func(distill.Report) { begin() }
	var report distill.Report
	var err error
	go func() {
		defer close(ended)
		defer begin()
		report, err = runner.Run(ctx, opts)
	}()
	<-begun
	r.Cleanup(func() { cancel(); <-ended })
	return func() (distill.Report, error) {
		cancel()
		<-ended
		return report, err
	}
}

// stall makes the model hold its replies back until release is called.
func (r *rig) stall(then func(llmtest.Request) llmtest.Reply) (asked <-chan struct{}, release func()) {
	arrived, gate := make(chan struct{}, 100), make(chan struct{})
	r.answers(func(req llmtest.Request) llmtest.Reply {
		arrived <- struct{}{}
		<-gate
		return then(req)
	})
	release = sync.OnceFunc(func() { close(gate) })
	r.Cleanup(release)
	return arrived, release
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(r, time.Now().Before(end), what)
	}
}

// notes returns the contents of a kind, by text.
func (r *rig) notes(kind graph.Kind) []storage.Content {
	r.Helper()
	found, err := r.space.ListContents(r.Context(), storage.ContentQuery{Kind: kind, Limit: 10_000})
	require.NoError(r, err)
	slices.SortFunc(found, func(a, b storage.Content) int { return cmp.Compare(a.Text, b.Text) })
	return found
}

// current returns the texts of the notes of a kind that nothing has closed.
func (r *rig) current(kind graph.Kind) (texts []string) {
	r.Helper()
	for _, c := range r.notes(kind) {
		if c.SupersededBy == "" {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

func (r *rig) windows() []storage.Job {
	r.Helper()
	jobs, err := r.cfg.Store.Jobs(r.Context(), storage.JobQuery{Space: r.space.Name(), Kind: storage.WindowJob, Limit: 1000})
	require.NoError(r, err)
	return jobs
}

func (r *rig) status() distill.Status {
	r.Helper()
	status, err := distill.New(r.cfg).Status(r.Context(), r.space.Name())
	require.NoError(r, err)
	return status
}

func (r *rig) calls() int { return len(r.server.Requests()) }

func (r *rig) lastPrompt() string { return r.server.Requests()[r.calls()-1].User }

func (r *rig) assertIdle() {
	r.Helper()
	stats, err := r.cfg.Store.JobStats(r.Context(), r.space.Name())
	require.NoError(r, err)
	assert.Empty(r, stats)
}

// shownLine is a message that a prompt offers for citing.
type shownLine struct {
	handle        int
	speaker, text string
}

var linePattern = regexp.MustCompile(`(?m)^(\d+) ([^:\n]+): (".*")$`)

func shownIn(prompt string) (lines []shownLine) {
	for _, m := range linePattern.FindAllStringSubmatch(prompt, -1) {
		l := shownLine{speaker: m[2]}
		l.handle, _ = strconv.Atoi(m[1])
		if err := json.Unmarshal([]byte(m[3]), &l.text); err != nil {
			panic(err)
		}
		lines = append(lines, l)
	}
	return lines
}

var livesIn = regexp.MustCompile(`^I live in (\w+)`)

// faithful makes one note of each of a person's messages, from its text alone.
func faithful(req llmtest.Request) llmtest.Reply {
	reply := prompts.DistillReply{Events: []prompts.DistillNote{}}
	for _, l := range shownIn(req.User) {
		note := prompts.DistillNote{Sources: []int{l.handle}, Text: l.speaker + " said: " + l.text, Tag: "travel"}
		if city := livesIn.FindStringSubmatch(l.text); city != nil {
			note.Text, note.Tag = l.speaker+" lives in "+city[1]+".", "home"
			reply.Facts = append(reply.Facts, prompts.DistillFact{DistillNote: note, Subject: l.speaker, Attribute: "city", Value: city[1], Single: true})
		} else if l.speaker != graph.RoleAssistant {
			reply.Events = append(reply.Events, note)
		}
	}
	data, err := json.Marshal(reply)
	if err != nil {
		panic(err)
	}
	return llmtest.Reply{Text: string(data)}
}
