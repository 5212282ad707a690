package reconstruct_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/prompts"
	"github.com/recollect/recollect/reconstruct"
)

// In each chain the second message shares no word with the question.
var chains = []struct{ first, second, question, cue string }{
	{"My sister just married Tomasz", "Tomasz has played the oboe since school", "Which instrument can my sister's husband teach me?", "Tomasz"},
	{"Our new landlord is called Okonkwo.", "I hear that Okonkwo breeds racing pigeons.", "What hobby does the landlord have?", "Okonkwo"},
	{"I took a job at Brightwater in the spring.", "Brightwater is closing its Leeds site.", "Is my job in danger?", "Brightwater"},
	{"Ingrid is my dentist now.", "Ingrid grew up in Tromsø.", "Where does my dentist come from?", "Ingrid"},
	{"We named the puppy Waffles.", "Waffles cannot digest chicken.", "What should I not feed our puppy?", "Waffles"},
	{"my cousin lives with priyanka these days", "priyanka flies helicopters for the coastguard", "What is the profession of my cousin's flatmate?", "priyanka"},
}

func (m *memory) addChains() {
	m.chatter(400)
	for i, c := range chains {
		m.say(10+i, c.first)
		m.say(150+i, c.second)
	}
}

func (m *memory) checkChains(t *testing.T) {
	for _, c := range chains {
		r := m.fast(c.question)
		require.Subset(t, texts(r.Evidence), []string{c.first, c.second}, c.question)
		first, second, hop := reading(t, r, c.first), reading(t, r, c.second), r.Rounds[1]
		assert.Contains(t, hop.Cues, reconstruct.RoundCue{Name: c.cue, From: first.ID, Contents: 2})
		assert.True(t, slices.ContainsFunc(hop.Tags, func(p reconstruct.RoundTag) bool {
			return p.Cue == c.cue && slices.Contains(p.Reaches, second.ID)
		}), "the explanation shows the hop: %+v", hop)
	}
}

func TestTwoHopsByTermsAlone(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		m.addChains()
		m.checkChains(t)
		for _, without := range []reconstruct.Ablation{{Tags: true}, {Rounds: true}} {
			for _, c := range chains {
				r := m.ask(reconstruct.Query{Question: c.question, Without: without}, nil)
				assert.NotContains(t, texts(r.Evidence), c.second, "it is the walk that finds it")
			}
		}
	})
}

func TestTwoHopsWithTheRealEmbedder(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.addChains()
	m.embed(embeddingtest.Real(t))
	m.checkChains(t)
}

func TestThreeHopsInDeepMode(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		m.chatter(400)
		m.say(10, "My sister just married Tomasz")
		m.say(90, "Tomasz was hired by Halvorsen")
		m.say(170, "Halvorsen builds ferries in Bergen")
		model := scripted(func(round int, p prompt) reply {
			if len(p.handles("e", "Bergen")) == 0 && round < 3 {
				return reply{Status: "continue", Evidence: p.handles("e", "Tomasz")}
			}
			return reply{Status: prompts.Answered, Answer: "Bergen", Evidence: append(p.handles("e", "Bergen"), p.handles("e", "Tomasz")...)}
		})
		r := m.ask(reconstruct.Query{Question: "In which city is the employer of my sister's husband?"}, model)

		assert.Equal(t, reconstruct.OK, r.Status)
		assert.Len(t, r.Citations, 3)
		second, third := reading(t, r, "Tomasz was hired by Halvorsen"), reading(t, r, "Halvorsen builds ferries in Bergen")
		assert.Equal(t, reading(t, r, "My sister just married Tomasz").ID, second.From)
		assert.Equal(t, second.ID, third.From)
		assert.Equal(t, "Halvorsen", third.Cue)
	})
}

func TestLinksAreFollowed(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		m.chatter(80)
		cause := m.note(graph.Event, m.say(5, "ouch")[0], "A ligament tore while skiing.", "injury", "ligament")
		effect := m.note(graph.Event, m.say(60, "so be it")[0], "The marathon entry was cancelled.", "running", "marathon")
		m.put(effect, graph.Link{From: effect.ID, To: cause.ID, Kind: graph.Related, Relation: "caused by"})

		q := reconstruct.Query{Question: "Why no marathon?"}
		assert.Equal(t, "link", reading(t, m.ask(q, nil), cause.Text).Via)
		q.Without.Links = true
		assert.NotContains(t, texts(m.ask(q, nil).Evidence), cause.Text)
	})
}
