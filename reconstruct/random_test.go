package reconstruct_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
	"github.com/recollect/recollect/reconstruct"
)

var randomRecalls = flag.Int("recalls", 80, "how many randomly steered recalls TestRandomSteering makes on each store")

// secret is said only in messages that the random filters hide.
const secret = "zanzibar"

var (
	people   = []string{"Noor", "Ravi", "Osvaldo", "Ozzie", "Marta", "Tomasz", "Wren", "Yusuf"}
	things   = strings.Fields("oven kiln ferry oboe invoice garden ladder visa recipe bicycle dentist choir mortgage puppy harvest violin tent passport fence lecture canoe")
	someTags = []string{"work", "work", "work", "home", "health", "travel plans", "music", "money"}
)

// dice makes the choices of one seed.
type dice struct{ *rand.Rand }

func roll(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 12))} }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) sentence() string {
	return fmt.Sprintf("%s talked to %s about the %s and the %s.", pick(d, people...), pick(d, people...), pick(d, things...), pick(d, things...))
}

// addRandomYear fills a space with messages, some of them long or private, and
// with notes of each kind, links, replaced and retracted facts, and an alias.
func (m *memory) addRandomYear(d dice) {
	var messages []storage.Message
	for i := range 150 {
		msg := m.message(fmt.Sprint("c", i/6), 2*i, d.sentence())
		msg.Metadata = json.RawMessage(`{"channel":"work","level":1}`)
		switch d.IntN(10) {
		case 0, 1:
			msg.Text, msg.Metadata = msg.Text+" It is in "+secret+".", json.RawMessage(`{"channel":"home","level":2}`)
		case 2:
			msg.Role, msg.Text = graph.RoleAssistant, msg.Text+strings.Repeat(" Here is some more advice on it.", 120)
		}
		messages = append(messages, msg)
	}
	m.add(messages...)
	var notes []storage.Content
	var links []graph.Link
	for i := range 120 {
		source, tag := pick(d, messages...), pick(d, someTags...)
		words := text.Head(source.Text, 90)
		if strings.Contains(words, secret) {
			tag = pick(d, tag, secret)
		}
		c := storage.Content{
			ID: graph.NewID("note", fmt.Sprint(m.said, i)), Kind: pick(d, graph.Fact, graph.Fact, graph.Event, graph.Event, graph.Topic),
			Text: words, Role: source.Role, SaidAt: source.SaidAt, Sources: []graph.Source{source.Source},
			Tags: slices.Compact([]graph.Label{text.Tag(tag), text.Tag(pick(d, tag, "work"))}), Cues: text.Cues(words, 5),
		}
		if i > 0 {
			older := &notes[d.IntN(i)]
			links = append(links, graph.Link{From: c.ID, To: older.ID, Kind: pick(d, graph.Related, graph.InTopic)})
			if c.Kind == graph.Fact && older.Kind == graph.Fact {
				older.SupersededBy, older.Retracted = c.ID, d.IntN(4) == 0
			}
		}
		notes = append(notes, c)
	}
	var ids []graph.ID
	for i := range notes {
		index.FinishNote(&notes[i], 1, false)
		ids = append(ids, notes[i].ID)
	}
	alias, err := json.Marshal(map[string]graph.Label{"name": text.Cue("Ozzie"), "of": text.Cue("Osvaldo")})
	require.NoError(m.t, err)
	ctx := m.t.Context()
	require.NoError(m.t, m.Update(ctx, func(tx storage.Tx) error {
		return cmp.Or(tx.PutContents(ctx, notes), tx.SetLinks(ctx, ids, links),
			tx.PutRecords(ctx, []storage.Record{{Kind: index.AliasKind, ID: graph.NewID("alias"), Data: alias}}))
	}))
	m.embed(&embeddingtest.Fake{Name: "fake"})
}

func (d dice) query() reconstruct.Query {
	return reconstruct.Query{
		Question: fmt.Sprintf(pick(d, "What did %s say about the %s?", "When did %s get the %s in March 2024?", "Summarize %s's %s over time."), pick(d, people...), pick(d, things...)),
		Limit:    pick(d, 1, 10, 200), MaxTokens: pick(d, 100, 2000),
		Budget: reconstruct.Budget{Rounds: pick(d, 1, 3, 3, 8), Tokens: pick(d, 1200, 4000, 8000, 40_000, 40_000)},
		Filter: pick(d, reconstruct.Filter{}, reconstruct.Filter{}, reconstruct.Filter{Metadata: map[string]any{"channel": "work"}}, where("level", "lt", 2)),
	}
}

// steer returns a valid reply to a prompt, which mostly goes on.
func (d dice) steer(p prompt, moves []string) reply {
	evidence := append(p.handles("e", ""), "e999")
	r := reply{Status: pick(d, proceed, proceed, proceed, proceed, proceed, prompts.Answered, prompts.NotFound), Answer: "something"}
	for range d.IntN(4) {
		r.Evidence = append(r.Evidence, pick(d, evidence...))
		r.Cues = append(r.Cues, pick(d, pick(d, people...), pick(d, things...)))
	}
	for range d.IntN(8) {
		r.Paths = append(r.Paths, prompts.PathScore{Path: pick(d, append(p.handles("p", ""), "p999")...), Score: pick(d, 0.0, 4, 6, 9)})
	}
	for range d.IntN(4) {
		month := fmt.Sprintf("2024-%02d", 1+d.IntN(12))
		move := prompts.Move{Move: pick(d, moves...), Target: pick(d, evidence...)}
		switch move.Move {
		case "time":
			move.Target = pick(d, month, month+"-01..2024-06-30", "soon")
		case "search", "timeline", "aspects", "facts":
			move.Target = pick(d, people...) + pick(d, "", ": work", ": "+pick(d, things...))
		}
		r.Moves = append(r.Moves, move)
	}
	return r
}

// schemaMoves returns the moves that the model is offered.
func schemaMoves(t *testing.T) (moves []string) {
	req, err := prompts.Navigate{}.Request()
	require.NoError(t, err)
	for _, name := range gjson.GetBytes(req.Schema, "properties.moves.items.properties.move.enum").Array() {
		moves = append(moves, name.Str)
	}
	require.NotEmpty(t, moves)
	return moves
}

// Each space serves 200 recalls. For a long run, pass -recalls=10000.
func TestRandomSteering(t *testing.T) {
	moves := schemaMoves(t)
	storetest.Each(t, func(t *testing.T, url string) {
		made := map[string]bool{}
		for first := 0; first < *randomRecalls; first += 200 {
			t.Run(fmt.Sprint("from ", first), func(t *testing.T) {
				m, other := newMemory(t, url), newMemory(t, url)
				m.addRandomYear(roll(first))
				other.said = 1000 // so that its messages have other ids
				other.addRandomYear(roll(first + 1))
				for seed := first; seed < min(first+200, *randomRecalls); seed++ {
					m.also = []*memory{other}[:seed%4/3]
					for _, round := range m.checkRandomRecall(seed, moves).Rounds {
						for _, move := range round.Moves {
							made[strings.Split(move, ":")[0]] = true
						}
					}
				}
			})
		}
		require.Len(t, made, len(moves), "every move was made")
	})
}

func (m *memory) checkRandomRecall(seed int, moves []string) reconstruct.Result {
	t, d := m.t, roll(seed)
	q, model := d.query(), scripted(func(_ int, p prompt) reply { return d.steer(p, moves) })
	r := m.ask(q, model)
	about := fmt.Sprintf("seed %d: %+v", seed, q)

	require.NoError(t, r.ModelError, about)
	require.LessOrEqual(t, r.Usage.LLMCalls, q.Budget.Rounds, about)
	require.LessOrEqual(t, r.Usage.InputTokens+r.Usage.OutputTokens, q.Budget.Tokens, about)
	require.LessOrEqual(t, len(r.Evidence), q.Limit, about)
	require.LessOrEqual(t, tokens.Estimate(r.Context), q.MaxTokens, about)
	require.Equal(t, r.Status == reconstruct.Partial, strings.Contains(strings.Join(r.Warnings, " "), "model asked for more") || strings.Contains(strings.Join(r.Warnings, " "), "budget"), about)

	// All text passes the gate, once, and the explanation shows it.
	var read, returned []string
	for _, round := range r.Rounds {
		for _, reading := range round.Read {
			require.NotContains(t, read, reading.ID, about)
			read = append(read, reading.ID)
		}
	}
	for _, e := range r.Evidence {
		returned = append(returned, e.ID)
	}
	require.Len(t, m.fetched, r.Usage.ContentsRead, about)
	require.Subset(t, read, returned, about)
	require.Subset(t, returned, r.Citations, about)

	if q.Filter.Metadata != nil || q.Filter.Where != nil {
		whole, err := json.Marshal(r)
		require.NoError(t, err)
		require.NotContains(t, prompted(model)+string(whole)+strings.Join(m.fetched, " "), secret, about)
	}
	return r
}
