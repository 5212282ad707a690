package trajectory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
)

// Append adds steps to an episode as an agent runs.
type Append struct {
	ID   string `json:"id"`
	Task string `json:"task,omitempty"` // needed to start the episode
	// From is the number of the first of Steps, counted from 0. With it any
	// retry is safe. Without it the steps go at the end, unless they have times
	// and equal the steps that are last already.
	From     *int           `json:"from,omitempty"`
	Steps    []Step         `json:"steps,omitempty"`
	Reward   *float64       `json:"reward,omitempty"`
	Time     time.Time      `json:"time,omitzero"`
	Metadata map[string]any `json:"metadata,omitempty"`
}

// Appended says what became of some steps.
type Appended struct {
	Stored    int `json:"stored"`
	Unchanged int `json:"unchanged"`
	StepCount int `json:"step_count"` // of the episode by now
}

// Append adds steps to an episode, and starts it if it is new and has a task.
// Steps that contradict stored ones, or would leave a gap, are a conflict.
func (t *Traces) Append(ctx context.Context, a Append) (Appended, error) {
	c := checker{cfg: &t.cfg}
	c.id(a.ID)
	r := c.run(Episode{ID: a.ID, Task: a.Task, Reward: a.Reward, Time: a.Time, Metadata: a.Metadata, Steps: a.Steps})
	if a.From != nil && *a.From < 0 {
		c.refuse("from", "is %d: steps count from 0", *a.From)
	}
	if c.err != nil {
		return Appended{}, c.err
	}
	var result Appended
	err := t.cfg.Update(ctx, t.cfg.Space, func(tx storage.Tx) error {
		d, started, err := t.open(ctx, tx, r)
		if err != nil {
			return err
		}
		repeats, err := d.repeats(ctx, tx, r.steps, a.From)
		if err != nil {
			return err
		}
		added := len(d.extend(r.steps[repeats:]))
		result = Appended{Stored: added, Unchanged: repeats, StepCount: d.Steps}
		if d.amend(r.Episode) || started || added > 0 {
			return t.save(ctx, tx, d)
		}
		return nil
	})
	if err != nil {
		return Appended{}, err
	}
	return result, nil
}

// open returns the episode that a run belongs to, and whether it had to be started.
func (t *Traces) open(ctx context.Context, tx storage.Tx, r run) (d *draft, started bool, err error) {
	stored, err := tx.Episodes(ctx, []graph.ID{r.Key})
	switch {
	case err != nil:
		return nil, false, err
	case len(stored) > 0 && !blank(r.Task) && r.Task != stored[0].Task:
		return nil, false, fmt.Errorf("%w: episode %q has another task: use a new id for a new run", invalid.ErrConflict, r.ID)
	case len(stored) > 0:
		return &draft{Episode: stored[0]}, false, nil
	case blank(r.Task):
		return nil, false, fmt.Errorf("%w: record it, or append steps with a task to start it", notFound(r.ID))
	}
	d = &draft{}
	d.start(r, t.now(), true)
	return d, true, tx.DeleteTombstones(ctx, []graph.ID{r.Key})
}

// repeats returns how many leading steps of a request are stored already, as after a retry.
func (d *draft) repeats(ctx context.Context, tx storage.Tx, steps []storage.Step, from *int) (int, error) {
	start := d.Steps - len(steps)
	if from != nil {
		start = *from
	} else if slices.ContainsFunc(steps, func(s storage.Step) bool { return s.Time.IsZero() }) {
		return 0, nil // an agent can do the same thing twice
	}
	if start > d.Steps {
		return 0, fmt.Errorf("%w: episode %q has %d steps, so from cannot be %d: send the steps between first", invalid.ErrConflict, d.ID, d.Steps, start)
	}
	if start < 0 || start == d.Steps {
		return 0, nil
	}
	stored, err := tx.Steps(ctx, []storage.StepSpan{{Episode: d.Key, From: start, To: min(d.Steps, start+len(steps))}})
	switch {
	case err != nil:
		return 0, err
	case slices.EqualFunc(stored, steps[:len(stored)], sameStep):
		return len(stored), nil
	case from == nil:
		return 0, nil
	}
	return 0, fmt.Errorf("%w: episode %q has other steps from %d on: record it whole to rewrite them", invalid.ErrConflict, d.ID, start)
}
