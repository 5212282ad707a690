package reconstruct_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/prompts"
	"github.com/recollect/recollect/reconstruct"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var newYear = time.Date(2024, time.January, 1, 9, 0, 0, 0, time.UTC)

// memory is one space, which records the contents that are fetched from it.
type memory struct {
	storage.Space
	t        *testing.T
	ledger   ledger.Ledger
	indexes  *index.Cache
	embedder embedding.Embedder
	fetched  []string
	also     []*memory // further spaces to read
	said     int
}

func newMemory(t *testing.T, url string) *memory {
	store := storetest.Open(t, url)
	return &memory{
		Space: store.Space(storetest.SpaceName(t)), t: t, indexes: index.NewCache(1 << 30),
		ledger: ledger.Ledger{Store: store, Now: time.Now, Windows: queue.Windows{Tokens: 100_000}},
	}
}

func eachMemory(t *testing.T, test func(t *testing.T, m *memory)) {
	storetest.Each(t, func(t *testing.T, url string) { test(t, newMemory(t, url)) })
}

func (m *memory) Contents(ctx context.Context, ids []graph.ID) ([]storage.Content, error) {
	contents, err := m.Space.Contents(ctx, ids)
	for _, c := range contents {
		m.fetched = append(m.fetched, c.Text)
	}
	return contents, err
}

// message returns what the user says some days into the year.
func (m *memory) message(conversation string, day int, words string) storage.Message {
	m.said++
	return storage.Message{
		Source: graph.Source{Conversation: conversation, Message: fmt.Sprint("m", m.said)},
		Role:   graph.RoleUser, Text: words, SaidAt: newYear.AddDate(0, 0, day),
	}
}

func (m *memory) add(messages ...storage.Message) {
	_, err := m.ledger.Add(m.t.Context(), m.Space, messages, ledger.AddOptions{History: true})
	require.NoError(m.t, err)
}

// say adds a conversation of its own.
func (m *memory) say(day int, words ...string) []storage.Message {
	conversation := fmt.Sprint("c", m.said)
	var messages []storage.Message
	for _, w := range words {
		messages = append(messages, m.message(conversation, day, w))
	}
	m.add(messages...)
	return messages
}

// chatter adds n everyday messages in conversations of eight, some of which
// use the words that the tests' questions do.
func (m *memory) chatter(n int) {
	openings := []string{"I finally sorted out", "We argued again about", "Remind me to look into", "My neighbour complained about", "I spent the evening on", "The office is obsessed with", "I read a long piece on", "Nobody can teach me to enjoy"}
	subjects := []string{"the gutter", "tax forms", "sourdough", "the parking permit", "quarterly targets", "a leaking tap", "train delays", "the compost heap", "spreadsheet macros", "winter tyres", "the dishwasher", "recycling rules", "the loft ladder", "printer ink", "jet lag", "the hedge", "password managers", "curtain rails", "meal planning", "the boiler"}
	endings := []string{"and it took ages.", "before breakfast.", "with no result.", "despite the rain.", "and now I need a nap.", "which was oddly calming.", "for the third time."}
	rng := rand.New(rand.NewPCG(7, 7))
	pick := func(list []string) string { return list[rng.IntN(len(list))] }
	var messages []storage.Message
	for i := range n {
		messages = append(messages, m.message(fmt.Sprint("chat", i/8), i/2, pick(openings)+" "+pick(subjects)+" "+pick(endings)))
	}
	m.add(messages...)
}

func (m *memory) embed(e embedding.Embedder) {
	ctx := m.t.Context()
	m.embedder = e
	contents, err := m.Unembedded(ctx, e.Model(), 10_000)
	require.NoError(m.t, err)
	texts := make([]string, len(contents))
	for i, c := range contents {
		texts[i] = index.VectorText(c)
	}
	vectors, err := e.Embed(ctx, texts)
	require.NoError(m.t, err)
	embeddings := make([]storage.Embedding, len(contents))
	for i, c := range contents {
		embeddings[i] = storage.Embedding{Content: c.ID, Of: c.VectorOf, Model: e.Model(), Vector: vec.Pack(vectors[i])}
	}
	require.NoError(m.t, m.Update(ctx, func(tx storage.Tx) error { return tx.PutEmbeddings(ctx, embeddings) }))
}

// note stores a note on a message, as a distiller would.
func (m *memory) note(kind graph.Kind, source storage.Message, words, tag string, cues ...string) storage.Content {
	c := storage.Content{
		ID: graph.NewID("note", words), Kind: kind, Text: words, Role: source.Role, SaidAt: source.SaidAt,
		Tags: []graph.Label{text.Tag(tag)}, Sources: []graph.Source{source.Source},
	}
	for _, cue := range cues {
		c.Cues = append(c.Cues, text.Cue(cue))
	}
	m.put(c)
	return c
}

func (m *memory) put(c storage.Content, links ...graph.Link) {
	ctx := m.t.Context()
	index.FinishNote(&c, 1, false)
	require.NoError(m.t, m.Update(ctx, func(tx storage.Tx) error {
		return cmp.Or(tx.PutContents(ctx, []storage.Content{c}), tx.SetLinks(ctx, []graph.ID{c.ID}, links))
	}))
}

func (m *memory) parts(model llm.Model) reconstruct.Config {
	return reconstruct.Config{Space: m, Indexes: m.indexes, Embedder: m.embedder, Model: model}
}

// ask runs a query in fast mode, or in deep mode if there is a model.
func (m *memory) ask(q reconstruct.Query, model llm.Model) reconstruct.Result {
	q.Mode, q.Explain = reconstruct.Fast, true
	if model != nil {
		q.Mode = reconstruct.Deep
	}
	q.Limit, q.MaxTokens, q.Now = cmp.Or(q.Limit, 10), cmp.Or(q.MaxTokens, 2000), newYear.AddDate(1, 0, 0)
	b := &q.Budget
	b.Rounds, b.Tokens, b.Seconds = cmp.Or(b.Rounds, 3), cmp.Or(b.Tokens, 8000), cmp.Or(b.Seconds, 300)
	m.fetched = nil
	var also []reconstruct.Config
	for _, other := range m.also {
		other.fetched, also = nil, append(also, other.parts(model))
	}
	result, err := reconstruct.Run(m.t.Context(), m.parts(model), q, also...)
	for _, other := range m.also {
		m.fetched = append(m.fetched, other.fetched...)
	}
	require.NoError(m.t, err)
	return result
}

func (m *memory) fast(question string) reconstruct.Result {
	return m.ask(reconstruct.Query{Question: question}, nil)
}

func texts(evidence []reconstruct.Evidence) []string {
	out := []string{}
	for _, e := range evidence {
		out = append(out, e.Text)
	}
	return out
}

// reading returns how a text came to be read.
func reading(t *testing.T, r reconstruct.Result, words string) reconstruct.Reading {
	for _, round := range r.Rounds {
		if at := slices.IndexFunc(round.Read, func(x reconstruct.Reading) bool { return x.Text == words }); at >= 0 {
			return round.Read[at]
		}
	}
	require.FailNow(t, "never read", words)
	return reconstruct.Reading{}
}

// prompt is what a scripted model is shown.
type prompt string

// handles returns the handles of the lines that start with a letter and hold some words.
func (p prompt) handles(letter, words string) []string {
	var out []string
	for _, line := range regexp.MustCompile(`(?m)^`+letter+`\d+ .*$`).FindAllString(string(p), -1) {
		if strings.Contains(line, words) {
			out = append(out, strings.Fields(line)[0])
		}
	}
	return out
}

type reply = prompts.NavigateReply

// scripted returns a model whose replies depend on the round, from 1, and on what it is shown.
func scripted(script func(round int, p prompt) reply) *llmtest.Model {
	round := 0
	return llmtest.Func(func(_ context.Context, req llm.Request) (string, error) {
		round++
		raw, err := json.Marshal(script(round, prompt(req.User)))
		return string(raw), err
	})
}

// answerIfShown answers once some words are in evidence, and else gives up.
func answerIfShown(p prompt, words string) reply {
	if found := p.handles("e", words); len(found) > 0 {
		return reply{Status: prompts.Answered, Answer: words, Evidence: found}
	}
	return reply{Status: prompts.NotFound}
}

func prompted(model *llmtest.Model) string {
	var all []string
	for _, req := range model.Requests() {
		all = append(all, req.System, req.User)
	}
	return strings.Join(all, "\n")
}
