package recollect_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
)

func TestAddRefusesABadMessageAndStoresNothing(t *testing.T) {
	w := lt.New(t, filepath.Join(t.TempDir(), "recollect.db"))
	deep := map[string]any{"a": 1}
	for range 7 {
		deep = map[string]any{"a": deep}
	}
	good := recollect.Message{ID: "1", Content: strings.Repeat("x", 1<<20), Role: "Developer", Metadata: deep}
	for _, c := range []struct {
		bad         recollect.Message
		field, says string
		tooLarge    bool
	}{
		{recollect.Message{Content: " \n"}, "content", "empty", false},
		{recollect.Message{Content: good.Content + "x"}, "content", "1048576", true},
		{recollect.Message{Content: "caf\xe9"}, "content", "UTF-8", false},
		{recollect.Message{Content: "x", Role: "Ada"}, "role", "speaker", false},
		{recollect.Message{Content: "x", ID: "1"}, "id", "messages[0]", false},
		{recollect.Message{Content: "x", Conversation: strings.Repeat("c", 1025)}, "conversation", "1024", true},
		{recollect.Message{Content: "x", Time: time.UnixMilli(1 << 50)}, "time", "year", false},
		{recollect.Message{Content: "x", Metadata: map[string]any{"a": deep}}, "metadata", "limit of 8", false},
		{recollect.Message{Content: "x", Metadata: map[string]any{"a": strings.Repeat("x", 16<<10)}}, "metadata", "16384", true},
		{recollect.Message{Content: "x", Metadata: map[string]any{"a": func() {}}}, "metadata", "JSON", false},
	} {
		_, err := w.Add(t.Context(), []recollect.Message{good, c.bad}, recollect.AddOptions{})
		var refusal *recollect.InputError
		require.ErrorAs(t, err, &refusal, c.says)
		assert.Equal(t, "messages[1]."+c.field, refusal.Field)
		assert.Contains(t, refusal.Reason, c.says)
		assert.Equal(t, c.tooLarge, refusal.TooLarge, c.says)
	}
	foreseen, err := w.Add(t.Context(), []recollect.Message{good, good}, recollect.AddOptions{DryRun: true})
	require.NoError(t, err)
	assert.Equal(t, recollect.Added{Stored: 1, Unchanged: 1, IDs: []string{"1", "1"}, Changed: []int{0}}, foreseen)
	w.Put()
	w.Drop(recollect.Forget{All: true})
	spaces, err := w.Memory.Spaces(t.Context(), recollect.SpaceQuery{})
	require.NoError(t, err)
	assert.Empty(t, spaces.Items)
	assert.Equal(t, foreseen, w.Put(good, good))
}

func TestAnUnclearRequestChangesNothing(t *testing.T) {
	w, ctx := lt.New(t, filepath.Join(t.TempDir(), "recollect.db")), t.Context()
	w.Tell(lt.Said("a/1", "", "Ada visited Oslo and Ada likes tea"))
	before := w.Exported()
	var refusal *recollect.InputError
	for _, f := range []recollect.Forget{{}, {DryRun: true}, {Message: "1"}, {All: true, Conversation: "a"}, {Episode: "e", Conversation: "a"}} {
		_, err := w.Forget(ctx, f)
		assert.ErrorAs(t, err, &refusal, f)
	}
	_, err := w.Correct(ctx, w.Find("Ada likes tea").ID, " ")
	assert.ErrorAs(t, err, &refusal)
	assert.ErrorAs(t, w.Retract(ctx, w.Find("Ada visited Oslo").ID), &refusal)
	assert.ErrorIs(t, w.Retract(ctx, ""), recollect.ErrNotFound)
	_, err = w.Note(ctx, "absent")
	assert.ErrorIs(t, err, recollect.ErrNotFound)
	for _, names := range [][2]string{{"Gate 14", "Gate 15"}, {"ADA", "Ada"}, {"", "Ada"}} {
		assert.ErrorAs(t, w.Alias(ctx, names[0], names[1]), &refusal, names)
	}
	for _, p := range []recollect.Paging{{Limit: -1}, {Limit: 1001}, {Cursor: "!"}, {Cursor: "YWJj"}} {
		_, err = w.Messages(ctx, recollect.MessageQuery{Conversation: "a", Paging: p})
		assert.ErrorAs(t, err, &refusal, p)
	}
	assert.Equal(t, before, w.Exported())
}

// everyPage follows a list's cursors, two items at a time.
func everyPage[T any](t *testing.T, list func(recollect.Paging) (recollect.Page[T], error)) (all []T) {
	t.Helper()
	for p := (recollect.Paging{Limit: 2}); ; {
		page, err := list(p)
		require.NoError(t, err)
		require.NotEmpty(t, page.Items)
		if all, p.Cursor = append(all, page.Items...), page.Next; page.Next == "" {
			return all
		}
		require.Len(t, page.Items, 2)
	}
}

func TestListsPageThroughEverythingOnce(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		var messages []recollect.Message
		for i := range 12 {
			day := "2025-03-01"
			if i > 0 && i < 8 {
				day = "2025-01-01"
			}
			messages = append(messages, lt.Said(fmt.Sprint("long/", i), day, fmt.Sprint([]string{"Mel", "Melanie"}[i%2], " likes thing", i)))
		}
		w.Put(append(messages, lt.Said("a/1", "2025-03-01", "Mel lives in Paris"), lt.Said("b/1", "2025-04-01", "Melanie lives in Rome"), lt.Said("b/2", "", "Bo likes tea"))...)
		w.Drop(recollect.Forget{Before: lt.Day("2025-02-01")})
		w.Drain(lt.Distil)
		require.NoError(t, w.Alias(ctx, "Mel", "Melanie"))
		for _, suffix := range []string{"-a", "-b"} {
			w.In(t, w.Name()+suffix).Put(recollect.Message{Content: "hello"})
		}

		assert.Len(t, everyPage(t, func(p recollect.Paging) (recollect.Page[recollect.SpaceInfo], error) {
			return w.Memory.Spaces(ctx, recollect.SpaceQuery{Prefix: w.Name(), Paging: p})
		}), 3)
		sizes := map[string]int{}
		for _, c := range everyPage(t, func(p recollect.Paging) (recollect.Page[recollect.Conversation], error) {
			return w.Conversations(ctx, p)
		}) {
			sizes[c.ID] += c.Messages
		}
		assert.Equal(t, map[string]int{"a": 1, "b": 2, "long": 5}, sizes)
		assert.ElementsMatch(t, w.Notes(""), everyPage(t, func(p recollect.Paging) (recollect.Page[recollect.Note], error) {
			return w.Contents(ctx, recollect.ContentQuery{Paging: p})
		}))
		idsOf := func(messages []recollect.Message) (ids []string) {
			for _, m := range messages {
				ids = append(ids, m.ID)
			}
			return ids
		}
		assert.Equal(t, []string{"0", "8", "9", "10", "11"}, idsOf(everyPage(t, func(p recollect.Paging) (recollect.Page[recollect.Message], error) {
			return w.Messages(ctx, recollect.MessageQuery{Conversation: "long", Paging: p})
		})))
		assert.Equal(t, []string{"10", "9", "8", "0"}, idsOf(everyPage(t, func(p recollect.Paging) (recollect.Page[recollect.Message], error) {
			return w.Messages(ctx, recollect.MessageQuery{Conversation: "long", Before: "11", Paging: p})
		})))
		around, err := w.Messages(ctx, recollect.MessageQuery{Conversation: "long", Around: "9", Paging: recollect.Paging{Limit: 3}})
		require.NoError(t, err)
		assert.Equal(t, []string{"8", "9", "10"}, idsOf(around.Items))
		_, err = w.Messages(ctx, recollect.MessageQuery{Conversation: "long", Around: "3"})
		assert.ErrorIs(t, err, recollect.ErrNotFound)

		for q, want := range map[recollect.FactQuery]int{{}: 7, {Subject: "mel"}: 6, {Subject: "Melanie", Outdated: true}: 7, {Subject: "Bo"}: 1} {
			assert.Len(t, everyPage(t, func(p recollect.Paging) (recollect.Page[recollect.Note], error) {
				q.Paging = p
				return w.Facts(ctx, q)
			}), want, q)
		}
		profile, err := w.Profile(ctx, "Mel")
		require.NoError(t, err)
		assert.Equal(t, []string{"Melanie"}, profile.Aliases)
		require.Len(t, profile.Aspects, 2)
		assert.Equal(t, recollect.Aspect{Name: "home", Facts: []recollect.Note{w.Find("Melanie lives in Rome").Note}}, profile.Aspects[0])
		assert.Len(t, profile.Aspects[1].Facts, 5)
	})
}

func TestRecallFollowsFactsOverTime(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris"), lt.Said("b/1", "2025-03-01", "Ada lives in Rome"))
		current := func(asOf time.Time) (texts []string) {
			result, err := w.Recall(t.Context(), recollect.Query{Question: "Which city does Ada live in?", AsOf: asOf})
			require.NoError(t, err)
			for _, e := range result.Evidence {
				if e.Kind == graph.Fact && !e.Outdated {
					texts = append(texts, e.Text)
				}
			}
			return texts
		}
		assert.Equal(t, []string{"Ada lives in Rome"}, current(time.Time{}))
		assert.Equal(t, []string{"Ada lives in Paris"}, current(lt.Day("2025-02-01")))
		_, err := w.Correct(t.Context(), w.Find("Ada lives in Rome").ID, "Ada lives in Milan")
		require.NoError(t, err)
		assert.Equal(t, []string{"Ada lives in Milan"}, current(time.Time{}))
	})
}

func TestACrowdedSpaceTakesNothingFromAQuietOne(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		memory := openForIngest(t, recollect.Options{Store: url})
		fill := func(n int, format string) *recollect.Space {
			space, err := memory.Space(storetest.SpaceName(t))
			require.NoError(t, err)
			messages := make([]recollect.Message, n)
			for i := range messages {
				messages[i] = recollect.Message{Conversation: fmt.Sprint("c", i%50), Content: fmt.Sprintf(format, i)}
			}
			_, err = space.Add(t.Context(), messages, recollect.AddOptions{History: true})
			require.NoError(t, err)
			return space
		}
		quiet := fill(3, "We waited at pier %d for the ferry.")
		ask := func() []recollect.Evidence {
			result, err := quiet.Recall(t.Context(), recollect.Query{Question: "When does the Oslo ferry leave?"})
			require.NoError(t, err)
			return result.Evidence
		}
		alone := ask()
		require.Len(t, alone, 3)

		crowd := 5000
		if strings.Contains(url, "://") {
			crowd = 500 // still more than any recall reads, and far quicker to store
		}
		fill(crowd, "The Oslo ferry leaves at %d.")
		memory = openForIngest(t, recollect.Options{Store: url}) // with no index in hand
		quiet, err := memory.Space(quiet.Name())
		require.NoError(t, err)
		assert.Equal(t, alone, ask())
	})
}
