package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/storage"
)

func TestPeopleWhoseNamesAreAlikeStayApart(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		for _, pair := range [][2]string{{"Nicola", "Nicolas"}, {"Dũng", "Dung"}} {
			w := w.In(t, storetest.SpaceName(t))
			for i, city := range []string{"Turin", "Bonn"} {
				m := lt.Said(fmt.Sprint(i, "/1"), "2025-01-01", "I live in "+city)
				m.Speaker = pair[i]
				w.Put(m)
				w.Drain(says(func(m storage.Message) ledger.Statement {
					s := lt.Fact(m, m.Speaker, "city", city, m.Speaker+" lives in "+city)
					s.Single = true
					return s
				}))
			}
			assert.Len(t, w.Current(), 2)
			facts, err := w.Facts(ctx, recollect.FactQuery{Subject: strings.ToUpper(pair[0])})
			require.NoError(t, err)
			assert.Equal(t, []string{pair[0] + " lives in Turin"}, textsOf(facts.Items))
			result, err := w.Recall(ctx, recollect.Query{Question: "Where do I live?", Filter: recollect.Filter{Speakers: []string{strings.ToUpper(pair[0])}}})
			require.NoError(t, err)
			assert.Contains(t, result.Context, "Turin")
			assert.NotContains(t, result.Context, "Bonn")

			require.NoError(t, w.Alias(ctx, pair[0], pair[1]))
			assert.Equal(t, []string{pair[1] + " lives in Bonn"}, w.Current(), "a person may still join them")
			require.NoError(t, w.Unalias(ctx, pair[0]))
			assert.Len(t, w.Current(), 2)
		}
	})
}

func TestNamesakesStayApart(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/1", "2025-01-01", "My cousin Robin lives in Leeds"))
		w.Tell(lt.Said("b/1", "2025-01-02", "I saw Robin, my dentist, today. Robin lives in York"))
		assert.Equal(t, []string{"Robin lives in Leeds", "Robin lives in York"}, w.Current())
		w.Tell(lt.Said("c/1", "2025-01-03", "My cousin Robin lives in Hull"))
		assert.Equal(t, []string{"Robin lives in Hull", "Robin lives in York"}, w.Current())
	})
}

func TestValuesThatDifferInCaseOrSpellingAreTwo(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for i, c := range []struct {
			first, second string
			facts         int
		}{{"10 Mb", "10 MB", 2}, {"kQxz", "kqXz", 2}, {"Luca", "Lucas", 2}, {"sunflower", "Sunflower", 1}} {
			w := w.In(t, storetest.SpaceName(t))
			for j, value := range []string{c.first, c.second} {
				w.Put(lt.Said(fmt.Sprint(i, "/", j), "2025-01-01", "It is "+value))
				w.Drain(says(func(m storage.Message) ledger.Statement {
					s := lt.Fact(m, "Ada", "setting", value, m.Text)
					s.Single = true
					return s
				}))
			}
			assert.Equal(t, []string{"It is " + c.second}, w.Current())
			assert.Len(t, w.Notes(graph.Fact), c.facts, c.second)
		}
	})
}

func TestAFactsFirstSourceStatesIt(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Put(lt.Said("a/1", "2025-01-01", "My monthly rent is 995"), lt.Said("a/2", "2025-01-01", "Sorry, 965"), lt.Said("a/3", "2025-01-01", "Rent!"))
		w.Drain(func(window []storage.Message) ledger.Proposal {
			s := lt.Fact(window[0], "Ada", "rent", "965", "Ada's monthly rent is 965")
			s.Sources = lt.Keys(window)
			return ledger.Proposal{Statements: []ledger.Statement{s}}
		})
		assert.Equal(t, "Sorry, 965", w.Find("Ada's monthly rent is 965").Messages[0].Content)
	})
}
