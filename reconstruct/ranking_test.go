package reconstruct_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/reconstruct"
)

// byTermsAndByMeaning runs a check without vectors, and again with the real embedder's.
func (m *memory) byTermsAndByMeaning(check func()) {
	check()
	m.embed(embeddingtest.Real(m.t))
	check()
}

func TestRepeatsCountOnce(t *testing.T) {
	for _, repeats := range []int{12, 300} {
		m := newMemory(t, t.TempDir()+"/memory.db")
		m.chatter(40)
		const answer = "My usual order is a flat white with oat milk and a cinnamon bun."
		m.say(1, answer)
		var orders []storage.Message
		for i := range repeats {
			orders = append(orders, m.message(fmt.Sprint("morning", i), 2+i, "order the usual"))
		}
		m.add(orders...)
		m.byTermsAndByMeaning(func() {
			assert.Contains(t, texts(m.fast("What is my usual order?").Evidence)[:3], answer)
			if repeats > 12 {
				return // its words are then no rarer than "times"
			}
			counted := texts(m.fast("How many times did I order the usual?").Evidence)
			assert.GreaterOrEqual(t, len(slices.DeleteFunc(counted, func(s string) bool { return s != "order the usual" })), 9, "where they are counted, each is news")
		})
	}
}

func TestTheLatestWordOnAMatterComesFirst(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.chatter(120)
	changes := []struct{ question, before, after string }{
		{"What is my locker code?", "My locker code is 4471.", "They reset the lockers at the pool, so my code is 9035."},
		{"Where do I live now?", "I live in Porto.", "After a long search we found a flat, and I live in Graz."},
		{"Who is my landlord these days?", "My landlord is Odile.", "Farouk took over as my landlord."},
	}
	for i, c := range changes {
		m.say(10+i, c.before)
		m.say(20+i, c.after)
		m.say(30+i, c.question)
	}
	m.byTermsAndByMeaning(func() {
		for _, c := range changes {
			found := slices.DeleteFunc(texts(m.fast(c.question).Evidence), func(s string) bool { return s == c.question })
			assert.Equal(t, []string{c.after, c.before}, found[:2], c.question)
		}
		assert.Equal(t, changes[0].before, m.fast("What was my locker code at first?").Evidence[0].Text)
	})
}

func TestAListDrawsOnManyConversations(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.chatter(120)
	var talk []string
	for _, part := range []string{"hall", "stairs", "cafe", "garden", "roof", "shop", "queue", "guide", "tickets", "lift", "lights", "map"} {
		talk = append(talk, "I visited the glass museum and liked the "+part+".")
	}
	m.say(5, talk...)
	others := []string{"On a wet afternoon I visited the tram museum with my niece.", "I visited a tiny museum of clocks while waiting for the ferry."}
	m.say(50, others[0])
	m.say(90, others[1])
	m.byTermsAndByMeaning(func() { assert.Subset(t, texts(m.fast("Which museums have I visited?").Evidence), others) })
}

func TestATagThatStandsOutIsReadThrough(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		for i := range 12 {
			m.note(graph.Event, m.say(i, fmt.Sprint("aside ", i))[0], fmt.Sprint("Errand number ", i), fmt.Sprint("matter", i))
		}
		for i, words := range []string{"The mixer broke.", "The oven broke.", "The grinder broke."} {
			m.note(graph.Event, m.say(20+i, fmt.Sprint("sigh ", i))[0], words, "kitchen")
		}
		unworded := m.note(graph.Event, m.say(40, "oh dear")[0], "The dishwasher flooded.", "kitchen")

		q := reconstruct.Query{Question: "What broke?"}
		assert.Equal(t, "tag", reading(t, m.ask(q, nil), unworded.Text).Via)
		q.Without.Tags = true
		assert.NotContains(t, texts(m.ask(q, nil).Evidence), unworded.Text)
	})
}
