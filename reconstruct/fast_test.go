package reconstruct_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/tokens/bpe"
	"github.com/recollect/recollect/reconstruct"
)

func TestAnyTextIsAQuestion(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		var many []string
		for i := range 3000 {
			many = append(many, fmt.Sprint("w", i))
		}
		for _, words := range []string{"我的猫叫团子", "Ich wohne in Köln.", "I write C++ at work.", "Vitamin C helps.", "It is half done.", "Set x:y there.", "Only w2999 matters.", "Board at Gate 14.", "Board at Gate 15."} {
			m.say(1, words)
		}
		for question, first := range map[string]string{
			"猫": "我的猫叫团子", "团子是谁": "我的猫叫团子", "KÖLN": "Ich wohne in Köln.", "koln": "Ich wohne in Köln.",
			"C++": "I write C++ at work.", `"half`: "It is half done.", "x:y": "Set x:y there.",
			strings.Join(many, " "): "Only w2999 matters.", "gate 15": "Board at Gate 15.", "Gate 14?": "Board at Gate 14.",
		} {
			r := m.fast(question)
			require.NotEmpty(t, r.Evidence, first)
			assert.Equal(t, first, r.Evidence[0].Text)
		}
		for _, question := range []string{"AND", "*", "`) MATCH (n) DETACH DELETE n //", "\x00\xff", "What is the capital of Peru?"} {
			r := m.fast(question)
			assert.Equal(t, reconstruct.NotFound, r.Status, question)
			assert.Empty(t, r.Evidence)
			assert.Empty(t, m.fetched)
		}
	})
}

func TestSignals(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	by := func(speaker string, day int, words string) storage.Message {
		msg := m.message(fmt.Sprint("day", day), day, words)
		msg.Speaker = speaker
		return msg
	}
	m.chatter(80)
	m.add(
		by("Ada", 1, "I baked a lemon cake."), by("Ben", 2, "I baked a plum cake."),
		by("Ada", 70, "I went hiking in the hills."), by("Ada", 130, "I went hiking by the coast."),
		by("Ben", 200, "Which novel are you reading?"), by("Ada", 200, "Middlemarch, very slowly."),
	)
	for question, first := range map[string]string{
		"What cake did Ada bake?":                  "I baked a lemon cake.",
		"What was Ben's cake?":                     "I baked a plum cake.",
		"Where did Ada go hiking in March 2024?":   "I went hiking in the hills.",
		"Where did Ada go hiking on 10 May, 2024?": "I went hiking by the coast.",
		"Which novel is Ada reading?":              "Middlemarch, very slowly.",
		"Tell me about Ben":                        "I baked a plum cake.",
	} {
		assert.Equal(t, first, m.fast(question).Evidence[0].Text, question)
	}
}

func TestCurrentFactsComeFirst(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		old := m.note(graph.Fact, m.say(1, "I live in Porto.")[0], "The user lives in Porto.", "home", "user")
		current := m.note(graph.Fact, m.say(100, "Off to Graz for good!")[0], "The user has settled in Graz.", "home", "user")
		old.SupersededBy, old.Happened = current.ID, graph.Interval{From: "2024-01-02", To: "2024-04-10"}
		m.put(old)

		r := m.fast("Where do I live?")
		assert.Equal(t, current.Text, r.Evidence[0].Text)
		assert.Contains(t, r.Context, `"The user lives in Porto." (2024-01-02..2024-04-10; outdated)`)
		for _, e := range r.Evidence {
			assert.Equal(t, e.Text == old.Text, e.Outdated)
		}

		assert.Contains(t, m.fast("When did I live in Porto?").Evidence[0].Text, "Porto", "a question about the past")

		r = m.ask(reconstruct.Query{Question: "Where do I live?", AsOf: newYear.AddDate(0, 0, 1)}, nil)
		assert.ElementsMatch(t, []string{old.Text, "I live in Porto."}, texts(r.Evidence))
		assert.Contains(t, r.Context, `"The user lives in Porto." (since 2024-01-02)`)

		current.Retracted = true
		m.put(current)
		assert.NotContains(t, texts(m.fast("Graz").Evidence), current.Text)
	})
}

func TestFilters(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	one, two, undated := m.message("a", 1, "tea one"), m.message("b", 2, "tea two"), m.message("b", 0, "tea undated")
	one.Speaker, one.Metadata = "Zoë", []byte(`{"n":2.0,"space":"other"}`)
	two.Role, undated.SaidAt = graph.RoleAssistant, time.Time{}
	m.add(one, two, undated)
	for _, c := range []struct {
		filter reconstruct.Filter
		want   []string
	}{
		{reconstruct.Filter{}, []string{"tea one", "tea two", "tea undated"}},
		{reconstruct.Filter{Conversations: []string{"b"}}, []string{"tea two", "tea undated"}},
		{reconstruct.Filter{Speakers: []string{"ZOË", "assistant"}}, []string{"tea one", "tea two"}},
		{reconstruct.Filter{After: two.SaidAt}, []string{"tea two"}},
		{reconstruct.Filter{Before: two.SaidAt}, []string{"tea one"}},
		{reconstruct.Filter{Metadata: map[string]any{"n": 2}}, []string{"tea one"}},
		{reconstruct.Filter{Metadata: map[string]any{"n": "2"}}, nil},
	} {
		assert.ElementsMatch(t, c.want, texts(m.ask(reconstruct.Query{Question: "tea", Filter: c.filter}, nil).Evidence), "%+v", c.filter)
	}
}

func TestContextKeepsToItsTokens(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.chatter(80)
	m.say(3, strings.Repeat("The boiler rattles through the night and nobody sleeps. ", 10))
	for _, limit := range []int{1, 70, 150, 400, 2000} {
		r := m.ask(reconstruct.Query{Question: "boiler rattles", MaxTokens: limit}, nil)
		assert.Len(t, r.Evidence, 10, "the limit bounds the context alone")
		assert.LessOrEqual(t, bpe.Count(r.Context), limit)
		assert.Equal(t, limit > 1, strings.Contains(r.Context, "rattles"))
		assert.Equal(t, 10-strings.Count(r.Context, "\n- "), r.LeftOut)
		assert.Equal(t, limit > 1 && r.LeftOut > 0, strings.HasSuffix(r.Context, fmt.Sprintf("(%d more did not fit.)\n", r.LeftOut)))
	}
}

func TestDegradedRecallSaysWhy(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.chatter(40)
	m.embed(&embeddingtest.Fake{Name: "first"})
	assert.Empty(t, m.fast("boiler").Warnings)

	m.say(1, "The boiler exploded.")
	broken := &embeddingtest.Fake{Name: "first"}
	broken.Fail(errors.New("no route to the model"))
	for warning, embedder := range map[string]embedding.Embedder{
		"1 of the contents must be matched by terms alone, until": m.embedder,
		`["first"] are never compared`:                            &embeddingtest.Fake{Name: "second"},
		"no route to the model":                                   broken,
	} {
		m.embedder = embedder
		r := m.fast("boiler exploded")
		assert.Equal(t, "The boiler exploded.", r.Evidence[0].Text)
		assert.Contains(t, strings.Join(r.Warnings, "\n"), warning)
	}
}

func TestSingleMoves(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		said := m.say(9, "one")[0]
		m.note(graph.Fact, said, "Noor is allergic.", "food `allergy`", "Noor")
		m.note(graph.Fact, said, "Ravi is allergic.", "food `allergy`", "Ravi")
		trip := m.note(graph.Event, m.say(20, "two")[0], "Noor flew home.", "travel", "Noor")
		trip.Happened = graph.Interval{From: "2023-06-01", To: "2023-08-31"}
		m.put(trip)
		moves, ctx := reconstruct.Explore(m.parts(nil), newYear), t.Context()

		branches, err := moves.Branches(ctx, []string{"noor's plans"}, 10)
		require.NoError(t, err)
		require.Len(t, branches, 2)
		assert.Equal(t, reconstruct.Branch{Cue: "noor", Tag: "food `allergy`", Contents: 1, Said: &graph.Interval{From: "2024-01-10", To: "2024-01-10"}}, branches[0])
		assert.Empty(t, m.fetched)

		opened, err := moves.Open(ctx, "Noor", "Food `Allergy`", 0, 10)
		require.NoError(t, err)
		assert.Equal(t, []string{"Noor is allergic."}, texts(opened))

		timeline, err := moves.Timeline(ctx, reconstruct.Period{Days: graph.Interval{From: "2023-06-01"}, Kinds: []graph.Kind{graph.Event, graph.Passage}}, 0, 2)
		require.NoError(t, err)
		assert.Equal(t, []string{"Noor flew home.", "one"}, texts(timeline))
	})
}
