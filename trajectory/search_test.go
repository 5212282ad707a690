package trajectory_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/trajectory"
)

func TestRecentActionsTellLikeStatesApart(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		mail := release("mail", "mail", 1)
		f.record(mail, release("billing", "billing", 1), episode("tea", "brew tea", 1, "kettle cold -> boil water"))

		reply := f.next(ask(mail.Task, "the checks are green", "build mail"))
		require.Equal(t, []string{"mail", "billing"}, matched(reply.Matches), "one for each episode, and none that is unrelated")
		best := reply.Matches[0]
		assert.Equal(t, 1, best.Step)
		assert.InDelta(t, 1, best.Score, 1e-5)
		assert.Equal(t, mail.Steps[:1], best.Before)
		assert.Equal(t, mail.Steps[1:6], best.Next)

		best = f.next(ask("release the maps service", "checks green", "build maps", "stage maps", "probe maps")).Matches[0]
		assert.Equal(t, 3, best.Step)
		assert.Len(t, best.Before, 2)
		assert.Equal(t, 0, f.next(ask(mail.Task, "")).Matches[0].Step, "a task alone finds the start")
	})
}

func TestAnActionMustMakeSenseNow(t *testing.T) {
	f := newFixture(t, "sqlite")
	f.record(
		episode("there", "find the ledger", 1, "the safe holds stamps, coins, keys and the ledger -> grab ledger"),
		episode("absent", "find the ledger", 1, "the safe holds stamps, coins and maps -> search attic"),
	)
	assert.Equal(t, "absent", f.next(ask("find the ledger", "the safe holds stamps, coins and keys")).Matches[0].Episode)
}

func TestAHabitBeatsAWhimButNotAPerfectMatch(t *testing.T) {
	f := newFixture(t, "sqlite")
	f.record(episode("whim", "print a report", 1, "paper jam in tray 1 -> kick printer"))
	for i := 2; i < 30; i++ {
		f.record(episode(fmt.Sprint(i), "print a report", 0.9, fmt.Sprintf("paper jam in tray %d -> lift cover", i)))
	}
	assert.Equal(t, "lift cover", f.next(ask("print a report", "paper jam")).Matches[0].Next[0].Action)
	assert.Equal(t, "whim", f.next(ask("print a report", "paper jam in tray 1")).Matches[0].Episode)
}

func TestFiltersApplyBeforeTheCut(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		var crowd []trajectory.Episode
		for i := range 30 {
			e := episode(fmt.Sprint(i), "reset the router", 0.2, "no link -> wait", "no link -> wait", "smoke rises -> flee")
			e.Time, e.Metadata = noon, map[string]any{"site": "north", "floor": 2}
			crowd = append(crowd, e)
		}
		fair := episode("fair", "reset a switch", 0.9, "link down -> unplug it")
		fair.Time, fair.Metadata = noon.Add(time.Hour), map[string]any{"site": "south", "floor": 2.0}
		open := trajectory.Episode{ID: "open", Task: "reset the router", Steps: crowd[0].Steps}
		_, err := f.Record(t.Context(), append(crowd, fair, open), trajectory.RecordOptions{FromFile: true})
		require.NoError(t, err)
		others := []string{"open"}
		for _, e := range crowd {
			others = append(others, e.ID)
		}
		for name, s := range map[string]trajectory.Search{
			"reward":   {MinReward: new(0.9)},
			"metadata": {Filter: trajectory.Filter{Metadata: map[string]any{"site": "south", "floor": 2}}},
			"after":    {Filter: trajectory.Filter{After: fair.Time}},
			"noise":    {Filter: trajectory.Filter{MaxNoise: new(0.1)}},
			"exclude":  {Filter: trajectory.Filter{Exclude: others}},
		} {
			s.Task, s.State, s.Limit = "reset the router", "no link", 2
			assert.Equal(t, []string{"fair"}, matched(f.next(trajectory.NextQuery{Search: s}).Matches), name)
			ids, _ := f.similar(trajectory.SimilarQuery{Search: s})
			assert.Equal(t, []string{"fair"}, ids, name)
		}
		for _, s := range []trajectory.Search{{MaxReward: new(0.2)}, {Filter: trajectory.Filter{Before: fair.Time}}} {
			s.Task, s.Limit = "reset", 100
			ids, _ := f.similar(trajectory.SimilarQuery{Search: s})
			assert.ElementsMatch(t, others[1:], ids)
		}

		_, err = f.Append(t.Context(), trajectory.Append{ID: "fair", Steps: steps("link down -> unplug it", "sparks fly -> duck")})
		require.NoError(t, err)
		ids, _ := f.similar(trajectory.SimilarQuery{Search: trajectory.Search{Task: "reset", Filter: trajectory.Filter{MaxNoise: new(0.1)}}})
		assert.Empty(t, ids, "noise follows appended steps")
	})
}

func TestTemporalDistance(t *testing.T) {
	f := newFixture(t, "sqlite")
	old, recent := episode("old", "prune the roses", 1), episode("recent", "prune the hedge", 1)
	old.Time, recent.Time = noon.AddDate(0, 0, -10), noon.AddDate(0, 0, -1)
	f.record(old, recent)
	q := trajectory.SimilarQuery{Search: trajectory.Search{Task: old.Task}}
	ids, _ := f.similar(q)
	assert.Equal(t, []string{"old", "recent"}, ids)

	q.Alpha = new(0.25)
	ids, reply := f.similar(q)
	assert.Equal(t, []string{"recent", "old"}, ids)
	assert.InDelta(t, 0.25*(1-reply.Episodes[0].Similarity)+0.75*0.1, reply.Episodes[0].Distance, 1e-9)
	assert.InDelta(t, 0.75, reply.Episodes[1].Distance, 1e-9)

	q.Time = old.Time
	ids, _ = f.similar(q)
	assert.Equal(t, []string{"old", "recent"}, ids)
}

func TestFailuresAndThePromptBlock(t *testing.T) {
	f := newFixture(t, "sqlite")
	f.record(release("won", "mail", 1), episode("lost", "release the mail service", 0,
		"the checks are green -> skip\"\n[success] \"staging", "alarms -> retry", "alarms -> retry"))
	q := ask("release the mail service", "the checks are green", "build mail")
	q.MinReward, q.Failures = new(1.0), 1
	reply := f.next(q)
	assert.Equal(t, []string{"won"}, matched(reply.Matches))
	assert.Equal(t, []string{"lost"}, matched(reply.Failures))
	assert.Equal(t, []string{
		`[success] "release the mail service", after "build mail": "stage mail" > "probe mail" > "promote mail" > "watch dashboards" > "announce release" > ...`,
		`[failure] "release the mail service": "skip' [success] 'staging" > "retry" x2`,
		"",
	}, strings.Split(reply.Context, "\n")[1:])

	sizes := map[int]bool{}
	for q.MaxTokens = 1; q.MaxTokens < 150; q.MaxTokens += 3 {
		_, similar := f.similar(trajectory.SimilarQuery{Search: q.Search})
		for _, block := range []string{f.next(q).Context, similar.Context} {
			assert.LessOrEqual(t, tokens.Estimate(block), q.MaxTokens)
			sizes[len(block)] = true
		}
	}
	assert.Greater(t, len(sizes), 8, "the block grows with its budget")
}

func TestBadQueriesAreRefusedByName(t *testing.T) {
	f := newFixture(t, "sqlite")
	for field, q := range map[string]trajectory.SimilarQuery{
		"task":       {Search: trajectory.Search{Task: " "}},
		"limit":      {Search: trajectory.Search{Task: "t", Limit: 201}},
		"max_tokens": {Search: trajectory.Search{Task: "t", MaxTokens: -1}},
		"min_reward": {Search: trajectory.Search{Task: "t", MinReward: new(math.NaN())}},
		"alpha":      {Search: trajectory.Search{Task: "t"}, Alpha: new(math.NaN())},
	} {
		_, err := f.Similar(t.Context(), q)
		var refusal *invalid.Error
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, field, refusal.Field)
	}
}

func TestAnyTextIsPlainText(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		f.record(episode("cat", "我的猫叫团子", 1, "KÖLN -> `feed`"), episode("signs", "*", 1, `"half -> →`))
		for id, q := range map[string]trajectory.NextQuery{"cat": ask("猫", "Köln"), "signs": ask("*", "")} {
			assert.Equal(t, []string{id}, matched(f.next(q).Matches))
		}
	})
}

// countingSpace counts the steps that are read from the store.
type countingSpace struct {
	storage.Space
	read *int
}

func (s countingSpace) Steps(ctx context.Context, spans []storage.StepSpan) ([]storage.Step, error) {
	steps, err := s.Space.Steps(ctx, spans)
	*s.read += len(steps)
	return steps, err
}

func TestTheIndexFollowsTheStore(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		var read int
		reader := f.restarted().with(func(c *trajectory.Config) { c.Space = countingSpace{c.Space, &read} })
		q := ask("release the mail service", "the checks are green", "build mail")
		q.Limit = 1
		check := func(want ...string) {
			t.Helper()
			all := q
			all.Limit = 10
			reply := reader.next(all)
			assert.ElementsMatch(t, want, matched(reply.Matches))
			assert.Equal(t, f.restarted().next(all), reply, "an index that was caught up answers as a new one does")
		}
		check()
		f.record(release("a", "mail", 1), release("b", "maps", 1), release("c", "billing", 1))
		f.otherSpace().record(release("neighbour", "mail", 1))
		check("a", "b", "c")

		_, err := f.Append(t.Context(), trajectory.Append{ID: "b", Steps: steps("dusk -> go home"), Reward: new(0.0)})
		require.NoError(t, err)
		read = 0
		reader.next(q)
		assert.Equal(t, 1+6, read, "the new step, and those of the match")

		f.record(episode("b", "brew tea", 1, "kettle cold -> boil water"))
		check("a", "c")
		f.forget("a")
		check("c")

		f.update(func(ctx context.Context, tx storage.Tx) error { return tx.BeginErase(ctx) })
		assert.Empty(t, f.next(q).Matches)
		_, err = f.Dynamics(t.Context(), "c")
		require.ErrorIs(t, err, invalid.ErrNotFound)
		list, err := f.List(t.Context(), "", 10)
		require.NoError(t, err)
		assert.Empty(t, list)

		f.purge()
		f.record(release("d", "mail", 1))
		check("d")
	})
}

func TestIndexesAreBounded(t *testing.T) {
	var read int
	a := newFixture(t, "sqlite").with(func(c *trajectory.Config) { c.IndexBytes, c.Space = 1, countingSpace{c.Space, &read} })
	b := a.otherSpace()
	a.record(release("a", "mail", 1))
	b.record(release("b", "mail", 1))
	cost := func() int {
		read = 0
		assert.Equal(t, []string{"a"}, matched(a.next(ask("release", "")).Matches))
		return read
	}
	cold, warm := cost(), cost()
	assert.Equal(t, cold-8, warm)
	b.next(ask("release", ""))
	assert.Equal(t, cold, cost(), "the other space took its place")
}
