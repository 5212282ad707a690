package ledger_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
)

// entry is a message as the reference model knows it.
type entry struct {
	recollect.Message
	who, verb, what string
	struck          map[string]bool // the cities that a person has retracted from it
}

func (e *entry) name() string { return e.Conversation + "/" + e.ID }

// reference is a memory with no graph: the messages, in order of arrival.
type reference struct {
	*lt.World
	messages  []*entry
	forgotten []recollect.Message
	serial    int
}

// facts works out every fact with its sources from the messages alone.
func (r *reference) facts(merged bool) (facts []string) {
	lines := map[string][]*entry{}
	for _, e := range r.messages {
		line := e.who
		if merged {
			line = strings.TrimSuffix(line, "anie")
		}
		if e.verb != "lives in" {
			line += " likes " + e.what
		}
		if e.verb != "visited" && !e.struck[e.what] {
			lines[line] = append(lines[line], e)
		}
	}
	for _, line := range lines {
		slices.SortStableFunc(line, func(a, b *entry) int { return a.Time.Compare(b.Time) })
		for i, e := range line {
			if i == 0 || e.verb != line[i-1].verb || e.what != line[i-1].what {
				facts = append(facts, e.Content+":")
			}
			facts[len(facts)-1] += " " + e.name()
		}
		facts[len(facts)-1] += " (current)"
	}
	return facts
}

func (r *reference) verify(t *rapid.T) {
	r.Drain(lt.Distil)
	aliases, err := r.Aliases(t.Context())
	require.NoError(t, err)
	var facts, visits, events []string
	for _, n := range r.Notes(graph.Fact) {
		shown := n.Text + ":"
		for _, s := range n.Sources {
			shown += " " + s.Conversation + "/" + s.Message
		}
		if !n.Outdated {
			shown += " (current)"
		}
		if !n.Retracted {
			facts = append(facts, shown)
		}
	}
	require.ElementsMatch(t, r.facts(len(aliases) > 0), facts)
	for _, e := range r.messages {
		if e.verb == "visited" {
			visits = append(visits, e.Content)
		}
	}
	events = textsOf(r.Notes(graph.Event))
	require.ElementsMatch(t, visits, events)
	if topics := r.Notes(graph.Topic); assert.Len(t, topics, min(len(visits), 1)) && len(visits) > 0 {
		require.Len(t, topics[0].Sources, len(visits))
	}
	require.Len(t, r.Notes(graph.Passage), len(r.messages))
}

func (e *entry) draw(t *rapid.T) {
	e.verb = rapid.SampledFrom([]string{"lives in", "lives in", "likes", "no longer likes", "visited"}).Draw(t, "verb")
	things := []string{"Paris", "Rome"}
	if strings.HasSuffix(e.verb, "likes") {
		things = []string{"tea", "jam"}
	}
	e.what = rapid.SampledFrom(things).Draw(t, "what")
	e.Content = e.who + " " + e.verb + " " + e.what
}

func day(t *rapid.T) string { return fmt.Sprint("2025-01-0", rapid.IntRange(1, 6).Draw(t, "day")) }

func (r *reference) pick(t *rapid.T) *entry {
	if len(r.messages) == 0 {
		t.Skip("no message")
	}
	return r.messages[rapid.IntRange(0, len(r.messages)-1).Draw(t, "message")]
}

func (r *reference) add(t *rapid.T) {
	var batch []recollect.Message
	for range rapid.IntRange(1, 6).Draw(t, "count") {
		r.serial++
		e := &entry{who: rapid.SampledFrom([]string{"Ada", "Mel", "Melanie"}).Draw(t, "who"), struck: map[string]bool{}}
		e.Message = lt.Said(fmt.Sprintf("c%d/%d", rapid.IntRange(0, 3).Draw(t, "conversation"), r.serial), day(t), "")
		e.draw(t)
		r.messages, batch = append(r.messages, e), append(batch, e.Message)
	}
	require.Equal(t, len(batch), r.Put(batch...).Stored)
}

func (r *reference) forget(t *rapid.T) {
	e := r.pick(t)
	f := rapid.SampledFrom([]recollect.Forget{
		{Conversation: e.Conversation, Message: e.ID}, {Conversation: e.Conversation, Message: e.ID},
		{Conversation: e.Conversation}, {Before: e.Time}, {All: true},
	}).Draw(t, "forget")
	had := len(r.messages)
	r.messages = slices.DeleteFunc(r.messages, func(m *entry) bool {
		goes := cmp.Or(f.Conversation, m.Conversation) == m.Conversation && cmp.Or(f.Message, m.ID) == m.ID && (f.Before.IsZero() || m.Time.Before(f.Before))
		if goes {
			r.forgotten = append(r.forgotten, m.Message)
		}
		return goes
	})
	require.Equal(t, had-len(r.messages), r.Drop(f).Messages)
}

func (r *reference) retract(t *rapid.T) {
	r.verify(t)
	cities := slices.DeleteFunc(r.Notes(graph.Fact), func(n recollect.Note) bool { return n.Attribute != "city" })
	if len(cities) == 0 {
		return
	}
	fact := cities[rapid.IntRange(0, len(cities)-1).Draw(t, "fact")]
	require.NoError(t, r.Retract(t.Context(), fact.ID))
	for _, e := range r.messages {
		if slices.Contains(fact.Sources, graph.Source{Conversation: e.Conversation, Message: e.ID}) {
			e.struck[e.what] = true
		}
	}
}

// TestAgainstAReference takes random steps. Use -rapid.seed=0 -rapid.checks=N for other and more cases.
func TestAgainstAReference(t *testing.T) {
	lt.Each(t, func(outer *testing.T, w *lt.World) {
		rapid.Check(outer, func(t *rapid.T) {
			r := &reference{World: w.In(t, storetest.SpaceName(outer))}
			r.add(t)
			t.Repeat(map[string]func(*rapid.T){
				"": func(*rapid.T) { r.Audit() }, "add": r.add, "add more": r.add, "forget": r.forget, "retract": r.retract, "verify": r.verify,
				"edit": func(t *rapid.T) {
					e := r.pick(t)
					e.draw(t)
					r.Put(e.Message)
				},
				"distil one window": func(t *rapid.T) {
					if jobs := r.Windows(); len(jobs) > 0 {
						job := jobs[rapid.IntRange(0, len(jobs)-1).Draw(t, "window")]
						_, err := r.Commit(job, r.Read(job, lt.Distil))
						require.NoError(t, err)
					}
				},
				"rebuild": func(t *rapid.T) { require.NoError(t, r.Ledger.Rebuild(t.Context(), r.Graph)) },
				"alias": func(t *rapid.T) {
					if err := r.Unalias(t.Context(), "Mel"); err != nil {
						require.ErrorIs(t, err, recollect.ErrNotFound)
						require.NoError(t, r.Alias(t.Context(), "Mel", "Melanie"))
					}
				},
				"read the logs again": func(t *rapid.T) {
					logs := slices.Clone(r.forgotten)
					for _, e := range r.messages {
						logs = append(logs, e.Message)
					}
					added, err := r.Add(t.Context(), logs, recollect.AddOptions{History: true})
					require.NoError(t, err)
					require.Equal(t, []int{0, len(r.messages), len(r.forgotten)}, []int{added.Stored, added.Unchanged, added.Forgotten})
				},
				"restart": func(t *rapid.T) {
					if r.Memory != w.Memory {
						require.NoError(t, r.Memory.Close())
					}
					r.Memory = r.Open()
					r.World = r.In(t, r.Name())
				},
				"move to another space": func(t *rapid.T) {
					export := r.Exported()
					r.World = r.In(t, storetest.SpaceName(outer))
					_, err := r.Import(t.Context(), strings.NewReader(export))
					require.NoError(t, err)
					require.Subset(t, strings.Split(r.Exported(), "\n"), slices.DeleteFunc(strings.Split(lt.Body(export), "\n"), func(line string) bool {
						return strings.HasPrefix(line, `{"type":"end"`)
					}))
				},
			})
			r.verify(t)
			if r.Memory != w.Memory {
				require.NoError(t, r.Memory.Close())
			}
		})
	})
}
