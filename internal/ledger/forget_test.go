package ledger_test

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/storage"
)

// traces counts the places in the store itself that hold a word in any case:
// SQLite's files, or the nodes and relationships of Neo4j.
func traces(t *testing.T, w *lt.World, word string) (n int) {
	t.Helper()
	word = strings.ToLower(word)
	if !strings.Contains(w.URL, "://") {
		files, err := filepath.Glob(w.URL + "*")
		require.NoError(t, err)
		for _, file := range files {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			n += bytes.Count(bytes.ToLower(data), []byte(word))
		}
		return n
	}
	u, err := url.Parse(w.URL)
	require.NoError(t, err)
	auth := neo4j.NoAuth()
	if password, ok := u.User.Password(); ok {
		auth = neo4j.BasicAuth(u.User.Username(), password, "")
	}
	driver, err := neo4j.NewDriverWithContext(u.Scheme+"://"+u.Host, auth)
	require.NoError(t, err)
	defer driver.Close(t.Context())
	result, err := neo4j.ExecuteQuery(t.Context(), driver,
		`MATCH (n) WHERE n.rc_space = $key RETURN properties(n), [(n)-[r]-() | properties(r)]`,
		map[string]any{"key": string(graph.NewID("space", w.Name()))}, neo4j.EagerResultTransformer, neo4j.ExecuteQueryWithDatabase(strings.Trim(u.Path, "/")))
	require.NoError(t, err)
	for _, record := range result.Records {
		n += strings.Count(strings.ToLower(fmt.Sprintf("%s", record.Values)), word)
	}
	return n
}

func TestAForgottenWordIsNowhere(t *testing.T) {
	const marker = "Xylofrump"
	for name, f := range map[string]recollect.Forget{
		"conversation": {Conversation: "about-" + marker}, "before": {Before: lt.Day("2025-01-15")}, "space": {All: true},
	} {
		t.Run(name, func(t *testing.T) {
			lt.Each(t, func(t *testing.T, w *lt.World) {
				ctx := t.Context()
				secret := []recollect.Message{
					lt.Said("about-"+marker+"/"+marker, "2025-01-01", "Ada likes tea and Ada lives in "+marker),
					lt.Said("about-"+marker+"/2", "2025-01-02", "Xy is short for "+marker+", Ada visited "+marker),
				}
				secret[0].Speaker, secret[0].Metadata = marker, map[string]any{marker: marker}
				w.Tell(lt.Said("kept/1", "2025-02-01", "Ada likes tea and Ada visited Oslo"))
				w.Put(lt.Said("kept/2", "2025-02-02", "Bo likes figs"))
				_, err := w.Add(ctx, secret, recollect.AddOptions{IdempotencyKey: marker})
				require.NoError(t, err)
				w.Drain(lt.Distil)
				require.Contains(t, w.Find("Bo likes figs").Context, marker, "the word strays into a note of another source")
				_, err = w.Correct(ctx, w.Find("Ada lives in "+marker).ID, "Ada lives near "+marker)
				require.NoError(t, err)
				require.NoError(t, w.Alias(ctx, "Frump", marker))
				recalled := func() int {
					result, err := w.Recall(ctx, recollect.Query{Question: marker, Explain: true})
					require.NoError(t, err)
					return strings.Count(fmt.Sprint(result.Evidence, result.Context), marker)
				}
				require.Positive(t, recalled())
				require.Positive(t, traces(t, w, marker))

				dry := f
				dry.DryRun = true
				before, foreseen := w.Exported(), w.Drop(dry)
				assert.Equal(t, before, w.Exported())
				assert.Equal(t, foreseen, w.Drop(f))
				assert.Zero(t, w.Drop(f))

				assert.Zero(t, traces(t, w, marker))
				assert.Zero(t, recalled())
				assert.NotContains(t, strings.ToLower(w.Exported()), strings.ToLower(marker))
				if !f.All {
					assert.Equal(t, []string{"Ada likes tea", "Bo likes figs"}, w.Current(), "what has another source remains, with no model")
				}
				w.Audit()

				added, err := w.Add(ctx, secret, recollect.AddOptions{History: true})
				require.NoError(t, err)
				assert.Equal(t, 2, added.Forgotten, "the next run over the same logs")
				assert.Zero(t, traces(t, w, marker))
				added, err = w.Add(ctx, secret[:1], recollect.AddOptions{History: true, Restore: true})
				require.NoError(t, err)
				assert.Equal(t, 1, added.Stored)
				assert.Equal(t, 1, w.Put(secret...).Forgotten, "a client resends both")
			})
		})
	}
}

func TestWhatIsForgottenWhileTheModelReadsIsNotCommitted(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for name, c := range map[string]struct {
			meanwhile func(*lt.World)
			want      error
		}{
			"a message of the window": {func(w *lt.World) { w.Drop(recollect.Forget{Conversation: "c", Message: "2"}) }, ledger.ErrStale},
			"an edit":                 {func(w *lt.World) { w.Put(lt.Said("c/2", "", "Bo likes jam")) }, ledger.ErrStale},
			"a note that was shown":   {func(w *lt.World) { w.Drop(recollect.Forget{Conversation: "a"}) }, ledger.ErrStale},
			"something else":          {func(w *lt.World) { w.Drop(recollect.Forget{Conversation: "b"}) }, nil},
		} {
			w := w.In(t, storetest.SpaceName(t))
			w.Tell(lt.Said("a/1", "", "Ada lives in Paris"))
			w.Tell(lt.Said("b/1", "", "Hello"))
			w.Put(lt.Said("c/1", "", "Ada likes figs"), lt.Said("c/2", "", "Bo likes tea"))
			job := w.Windows()[0]
			p := w.Read(job, lt.Distil)
			var err error
			p.Shown.Contents, err = w.Graph.Contents(t.Context(), []graph.ID{graph.ID(w.Find("Ada lives in Paris").ID)})
			require.NoError(t, err)
			c.meanwhile(w)
			_, err = w.Commit(job, p)
			assert.ErrorIs(t, err, c.want, name)
			w.Drain(lt.Distil)
			assert.Contains(t, w.Current(), "Ada likes figs", name)
			w.Audit()
		}
	})
}

// failing is a space whose connection breaks after some transactions.
type failing struct {
	storage.Space
	left int
}

func (f *failing) Update(ctx context.Context, fn func(storage.Tx) error) error {
	if f.left--; f.left < 0 {
		return storage.ErrUnavailable
	}
	return f.Space.Update(ctx, fn)
}

func TestAnInterruptedErasureHidesTheSpaceAndResumes(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for name, resume := range map[string]func(*lt.World){
			"a worker": func(w *lt.World) {
				_, err := w.Memory.Work(t.Context(), recollect.WorkOptions{Space: w.Name()})
				require.NoError(t, err)
				head, err := w.Graph.Head(t.Context())
				require.NoError(t, err)
				assert.Empty(t, head.Epoch)
			},
			"forgetting a part": func(w *lt.World) {
				w.Drop(recollect.Forget{Conversation: "a"})
				assert.Zero(t, traces(t, w, "Ada lives in Paris"))
			},
			"the next write": func(w *lt.World) {
				w.Tell(lt.Said("new/1", "", "Ada likes figs"))
				assert.Equal(t, []string{"Ada likes figs"}, w.Current())
			},
		} {
			w := w.In(t, storetest.SpaceName(t))
			old := lt.Said("a/1", "", "Ada lives in Paris")
			w.Tell(old)
			_, err := w.Ledger.Forget(t.Context(), &failing{w.Graph, 1}, ledger.Selection{All: true})
			require.ErrorIs(t, err, storage.ErrUnavailable)

			result, err := w.Recall(t.Context(), recollect.Query{Question: "Where does Ada live? Paris"})
			require.NoError(t, err)
			assert.Empty(t, result.Evidence)
			assert.Empty(t, w.Notes(""))
			assert.NotContains(t, w.Exported(), "Paris")
			spaces, err := w.Memory.Spaces(t.Context(), recollect.SpaceQuery{Prefix: w.Name()})
			require.NoError(t, err)
			assert.Empty(t, spaces.Items)

			resume(w)
			added, err := w.Add(t.Context(), []recollect.Message{old}, recollect.AddOptions{History: true})
			require.NoError(t, err)
			assert.Equal(t, 1, added.Forgotten, name)
		}
	})
}

func TestForgettingByDateCoversEpisodesAndUndatedMessages(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		_, err := w.Add(t.Context(), []recollect.Message{lt.Said("a/1", "", "undated"), lt.Said("a/2", "2025-01-01", "old"), lt.Said("b/1", "2025-01-01", "old")}, recollect.AddOptions{History: true})
		require.NoError(t, err)
		_, err = w.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{
			{ID: "old", Task: "sweep", Time: lt.Day("2025-01-01")}, {ID: "new", Task: "mop"}, {ID: "newer", Task: "dust"},
		}})
		require.NoError(t, err)
		one := recollect.Forgotten{Messages: 1, Passages: 1}
		assert.Equal(t, one, w.Drop(recollect.Forget{Conversation: "b", Before: lt.Day("2025-02-01")}))
		assert.Equal(t, recollect.Forgotten{Episodes: 1}, w.Drop(recollect.Forget{Episode: "newer"}))
		one.Episodes = 1
		assert.Equal(t, one, w.Drop(recollect.Forget{Before: *w.Clock}), "the time itself is not before")
		assert.Equal(t, one, w.Drop(recollect.Forget{Before: w.Clock.Add(time.Second)}))
		assert.Empty(t, w.Windows())
	})
}

func TestForgettingTakesOnlyWhatCitesAMessageOrCarriesItsWords(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Put(lt.Said("a/1", "2025-01-01", "Got opal earrings for Wendeline"), lt.Said("a/2", "2025-01-01", "She turns forty"), lt.Said("a/3", "2025-01-01", "Teo has a sesame allergy"))
		w.Drain(func(window []storage.Message) ledger.Proposal {
			p := ledger.Proposal{Statements: []ledger.Statement{
				lt.Fact(window[0], "Ada", "earrings", "opal", "Ada got opal earrings"),
				lt.Fact(window[1], "Wendeline", "age", "forty", "Wendeline turns forty"),
				lt.Fact(window[2], "Teo", "allergy", "sesame", "Teo has a sesame allergy"),
			}}
			for i := range p.Statements {
				p.Statements[i].Influences, p.Statements[i].Context = lt.Keys(window), "While shopping for opal"
			}
			return p
		})
		w.Put(lt.Said("b/1", "2025-02-01", "Bo wears silver hoops"))
		w.Drain(says(func(m storage.Message) ledger.Statement { return lt.Fact(m, "Bo", "earrings", "hoops", m.Text) })) // reuses the tag

		assert.Equal(t, 2, w.Drop(recollect.Forget{Conversation: "a", Message: "1"}).Notes)
		assert.Equal(t, []string{"Bo wears silver hoops", "Teo has a sesame allergy"}, w.Current())
		for _, word := range []string{"opal", "earring", "Wendeline"} {
			assert.Zero(t, traces(t, w, word), word)
		}
		require.Len(t, w.Windows(), 1)
		assert.Equal(t, []graph.ID{graph.Source{Conversation: "a", Message: "2"}.Key()}, w.Windows()[0].Messages)
		w.Audit()
	})
}

func TestAForgottenRareWordLeavesTheCuesAndContextOfLaterNotes(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada likes figs, despite the funeral and the accessibility audit"))
		w.Put(lt.Said("b/1", "2025-06-01", "Bo needs step-free access to the chapel"))
		w.Drain(says(func(m storage.Message) ledger.Statement {
			s := lt.Fact(m, "Bo", "needs", "accessibility", m.Text)
			s.Context = "For a funeral"
			return s
		}))
		assert.Equal(t, 1, w.Drop(recollect.Forget{Conversation: "a"}).Notes)
		assert.Equal(t, []string{"Bo needs step-free access to the chapel"}, w.Current())
		for _, word := range []string{"funeral", "accessibility"} {
			assert.Zero(t, traces(t, w, word), word)
		}
		w.Audit()
	})
}
