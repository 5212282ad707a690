package trajectory_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/trajectory"
)

func TestRecordingAgain(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		e := release("r", "billing", 1)
		e.Metadata = map[string]any{"team": "a<b", "try": 2}
		e.Steps[1].Time = time.Date(2025, 3, 10, 9, 0, 0, 123456789, time.FixedZone("", 3600))
		e.Steps[1].Observation, e.Steps[1].Metadata = "staged", map[string]any{"host": "猫"}
		start := e
		start.Steps, start.Reward = e.Steps[:3], nil

		assert.Equal(t, trajectory.Recorded{Stored: 2, Unchanged: 1, IDs: []string{"r", "r", "r"}}, f.record(start, e, e))
		page := f.page("r")
		assert.Len(t, page.Steps, 8)
		assert.True(t, noon.Equal(page.Time))
		assert.Equal(t, "2025-03-10T09:00:00.123456+01:00", page.Steps[1].Time.Format(time.RFC3339Nano))
		assert.Equal(t, e.Steps[1].Metadata, page.Steps[1].Metadata)

		before := f.head()
		later := f.with(func(c *trajectory.Config) { c.Now = time.Now })
		assert.Equal(t, 2, later.record(e, start).Unchanged, "a late retry of the start takes nothing away")
		assert.Equal(t, before, f.head())
		assert.Equal(t, page, f.page("r"))

		f.record(episode("r", e.Task, 0, "the branch is broken -> give up"))
		assert.Equal(t, steps("the branch is broken -> give up"), f.page("r").Steps)

		won, lost := release("", "mail", 1), release("", "mail", 0)
		first := f.record(won, lost)
		assert.NotEqual(t, first.IDs[0], first.IDs[1])
		assert.Equal(t, trajectory.Recorded{Unchanged: 2, IDs: first.IDs}, f.record(won, lost))
	})
}

// If this id changed, every import of a file with no ids would store it again,
// and bring back what was forgotten of it.
func TestADerivedIDNeverChanges(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		metadata := map[string]any{"team": "a<b", "try": 2}
		assert.Equal(t, []string{"00dfe3c6aea4e769835609f8", "7776fd5dc0d2940660931cfd"}, f.record(
			trajectory.Episode{Task: "make tea", Steps: []trajectory.Step{{Action: "pour"}}},
			trajectory.Episode{Task: "make tea", Reward: new(0.5), Time: noon, Metadata: metadata, Steps: []trajectory.Step{
				{State: "steam", Action: "pour", Observation: "full", Time: noon, Metadata: metadata},
			}},
		).IDs)
	})
}

func TestAppend(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		for i, c := range []struct {
			trajectory.Append
			want trajectory.Appended
			err  error
		}{
			{Append: trajectory.Append{Steps: steps("a -> 1")}, err: invalid.ErrNotFound},
			{Append: trajectory.Append{Task: "count", From: new(1), Steps: steps("b -> 2")}, err: invalid.ErrConflict},
			{Append: trajectory.Append{Reward: new(1.0)}, err: invalid.ErrNotFound},
			{Append: trajectory.Append{Task: "count"}},
			{Append: trajectory.Append{Task: "count", Steps: steps("a -> 1")}, want: trajectory.Appended{Stored: 1, StepCount: 1}},
			{Append: trajectory.Append{Steps: steps("a -> 1")}, want: trajectory.Appended{Stored: 1, StepCount: 2}},
			{Append: trajectory.Append{From: new(1), Steps: steps("a -> 1")}, want: trajectory.Appended{Unchanged: 1, StepCount: 2}},
			{Append: trajectory.Append{From: new(1), Steps: steps("a -> 1", "b -> 2")}, want: trajectory.Appended{Stored: 1, Unchanged: 1, StepCount: 3}},
			{Append: trajectory.Append{From: new(0), Steps: steps("a -> 1")}, want: trajectory.Appended{Unchanged: 1, StepCount: 3}},
			{Append: trajectory.Append{From: new(2), Steps: steps("x -> 9")}, err: invalid.ErrConflict},
			{Append: trajectory.Append{From: new(4), Steps: steps("x -> 9")}, err: invalid.ErrConflict},
			{Append: trajectory.Append{Task: "sing", Steps: steps("x -> 9")}, err: invalid.ErrConflict},
			{Append: trajectory.Append{Steps: steps("c -> 3"), Reward: new(0.75)}, want: trajectory.Appended{Stored: 1, StepCount: 4}},
		} {
			c.ID = "run"
			got, err := f.Append(t.Context(), c.Append)
			require.ErrorIs(t, err, c.err, "request %d", i)
			assert.Equal(t, c.want, got, "request %d", i)
		}
		assert.Equal(t, steps("a -> 1", "a -> 1", "b -> 2", "c -> 3"), f.page("run").Steps)
		assert.Equal(t, new(0.75), f.page("run").Reward)
	})
}

func TestConcurrentAppendsLandOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		want := release("r", "search", 1)
		var agents errgroup.Group
		for range 4 {
			agents.Go(func() error {
				for i, s := range want.Steps {
					if _, err := f.Append(t.Context(), trajectory.Append{ID: "r", Task: want.Task, From: &i, Steps: want.Steps[i : i+1]}); err != nil {
						return err
					}
					reply, err := f.Next(t.Context(), ask(want.Task, s.State))
					if err != nil || len(reply.Matches) != 1 || reply.Matches[0].Next[0].State != s.State {
						return fmt.Errorf("step %d is not found at once: %v, %w", i, reply, err)
					}
				}
				return nil
			})
		}
		require.NoError(t, agents.Wait())
		assert.Equal(t, want.Steps, f.page("r").Steps)
	})
}

func TestBadEpisodesAreRefusedByName(t *testing.T) {
	f := newFixture(t, "sqlite")
	for field, spoil := range map[string]func(*trajectory.Episode){
		"task":                 func(e *trajectory.Episode) { e.Task = " " },
		"id":                   func(e *trajectory.Episode) { e.ID = strings.Repeat("x", 1025) },
		"reward":               func(e *trajectory.Episode) { e.Reward = new(math.NaN()) },
		"time":                 func(e *trajectory.Episode) { e.Time = noon.AddDate(9000, 0, 0) },
		"metadata":             func(e *trajectory.Episode) { e.Metadata = map[string]any{"a": [][][]int{{{1}}}} },
		"steps[2].action":      func(e *trajectory.Episode) { e.Steps[2].Action = "\n" },
		"steps[0].state":       func(e *trajectory.Episode) { e.Steps[0].State = "\xff" },
		"steps[1].observation": func(e *trajectory.Episode) { e.Steps[1].Observation = strings.Repeat("x", 1<<17) },
		"steps[3].metadata":    func(e *trajectory.Episode) { e.Steps[3].Metadata = map[string]any{"a": math.Inf(1)} },
	} {
		bad := release("bad", "mail", 1)
		spoil(&bad)
		_, err := f.Record(t.Context(), []trajectory.Episode{release("good", "mail", 1), bad}, trajectory.RecordOptions{})
		var refusal *invalid.Error
		require.ErrorAs(t, err, &refusal, field)
		assert.Equal(t, "episodes[1]."+field, refusal.Field)
	}
	assert.Empty(t, f.head().Epoch, "nothing was stored")
}

func TestPaging(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		f.record(release("a", "mail", 1), release("b", "mail", 1), release("c", "mail", 1), release("d", "mail", 1))
		first, err := f.List(t.Context(), "", 2)
		require.NoError(t, err)
		second, err := f.List(t.Context(), first[1].ID, 3)
		require.NoError(t, err)
		var ids []string
		for _, e := range append(first, second...) {
			ids = append(ids, e.ID)
		}
		assert.ElementsMatch(t, []string{"a", "b", "c", "d"}, ids)

		var all []trajectory.Step
		for q := (trajectory.PageQuery{ID: "a", Limit: 3}); len(all) == 0 || q.From > 0; {
			page, err := f.Page(t.Context(), q)
			require.NoError(t, err)
			all, q.From = append(all, page.Steps...), page.NextFrom
		}
		assert.Equal(t, release("a", "mail", 1).Steps, all)

		beyond, err := f.Page(t.Context(), trajectory.PageQuery{ID: "a", From: 99})
		require.NoError(t, err)
		assert.Empty(t, beyond.Steps)
		_, err = f.Page(t.Context(), trajectory.PageQuery{ID: "e"})
		assert.ErrorIs(t, err, invalid.ErrNotFound)
	})
}
