package trajectory

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// Recorded says what became of some episodes.
type Recorded struct {
	Stored    int // new or changed
	Unchanged int
	Forgotten int      // passed over, since they were forgotten
	IDs       []string // of all, in order
}

// RecordOptions say how episodes are recorded.
type RecordOptions struct {
	// FromFile leaves a missing time unknown. Without it the time is the present.
	FromFile bool
	// KeepForgotten skips episodes that were forgotten. Without it they are stored again.
	KeepForgotten bool
	// NoForget refuses an episode that would replace a stored one.
	NoForget bool
}

// Check returns the error with which Record would refuse an episode, or nil.
func (t *Traces) Check(e Episode) error {
	_, err := t.checked("", e)
	return err
}

func (t *Traces) checked(prefix string, e Episode) (run, error) {
	c := checker{cfg: &t.cfg, prefix: prefix}
	c.required("task", e.Task, "say what the agent was asked to do")
	r := c.run(e)
	return r, c.err
}

// Record stores whole episodes, all or none.
//
// An episode whose id is known is the same run if its task is the same and its
// steps and the stored ones agree as far as both go. Then further steps are
// added, and a reward, time or metadata is taken if given. Any other episode
// replaces the stored one.
func (t *Traces) Record(ctx context.Context, episodes []Episode, opts RecordOptions) (Recorded, error) {
	runs, ids, keys := make([]run, len(episodes)), make([]string, len(episodes)), make([]graph.ID, len(episodes))
	for i, e := range episodes {
		r, err := t.checked(fmt.Sprintf("episodes[%d].", i), e)
		if err != nil {
			return Recorded{}, err
		}
		runs[i], ids[i], keys[i] = r, r.ID, r.Key
	}
	var result Recorded
	err := t.cfg.Update(ctx, t.cfg.Space, func(tx storage.Tx) error {
		result = Recorded{IDs: ids}
		forgotten, err := tx.Tombstoned(ctx, keys)
		if err != nil {
			return err
		}
		drafts, err := loadDrafts(ctx, tx, keys)
		if err != nil {
			return err
		}
		var changed []*draft
		for _, r := range runs {
			d := drafts[r.Key]
			switch {
			case opts.KeepForgotten && slices.Contains(forgotten, r.Key):
				result.Forgotten++
			case opts.NoForget && d.exists() && !d.sameRun(r):
				return invalid.Erasing("id", "would replace the stored episode %.80q", r.ID)
			case d.merge(r, t.now(), !opts.FromFile):
				result.Stored++
				changed = append(changed, d)
			default:
				result.Unchanged++
			}
		}
		if !opts.KeepForgotten && len(forgotten) > 0 {
			if err := tx.DeleteTombstones(ctx, forgotten); err != nil {
				return err
			}
		}
		return t.save(ctx, tx, changed...)
	})
	if err != nil {
		return Recorded{}, err
	}
	return result, nil
}

func (t *Traces) now() time.Time { return t.cfg.Now().UTC().Truncate(time.Microsecond) }

// draft is an episode as a transaction is changing it.
type draft struct {
	storage.Episode
	known   []storage.Step // its steps, where they were read
	unsaved []storage.Step
}

func (d *draft) exists() bool { return d.Key != "" }

// loadDrafts reads episodes with all their steps. One that is absent gets an empty draft.
func loadDrafts(ctx context.Context, tx storage.Tx, keys []graph.ID) (map[graph.ID]*draft, error) {
	stored, err := tx.Episodes(ctx, keys)
	if err != nil {
		return nil, err
	}
	drafts := make(map[graph.ID]*draft, len(keys))
	for _, key := range keys {
		drafts[key] = &draft{}
	}
	spans := make([]storage.StepSpan, len(stored))
	for i, e := range stored {
		drafts[e.Key].Episode, spans[i] = e, storage.StepSpan{Episode: e.Key, To: e.Steps}
	}
	steps, err := tx.Steps(ctx, spans)
	for _, s := range steps {
		drafts[s.Episode].known = append(drafts[s.Episode].known, s)
	}
	return drafts, err
}

// sameRun reports whether a run has the draft's task, and its steps as far as both go.
func (d *draft) sameRun(r run) bool {
	shared := min(len(d.known), len(r.steps))
	return d.exists() && d.Task == r.Task && slices.EqualFunc(d.known[:shared], r.steps[:shared], sameStep)
}

// merge extends the draft with a run that continues it, or else replaces it.
// It reports whether anything changed.
func (d *draft) merge(r run, now time.Time, defaultToNow bool) bool {
	if !d.sameRun(r) {
		d.start(r, now, defaultToNow)
		d.known = d.extend(r.steps)
		return true
	}
	shared := min(len(d.known), len(r.steps))
	d.known = append(d.known, d.extend(r.steps[shared:])...)
	return d.amend(r.Episode) || len(r.steps) > shared
}

// start makes the draft a new run with no steps.
func (d *draft) start(r run, now time.Time, defaultToNow bool) {
	*d = draft{Episode: r.Episode}
	d.StoredAt, d.Revision = now, graph.NewID("revision", rand.Text())
	if d.Time.IsZero() && len(r.steps) > 0 {
		d.Time = r.steps[0].Time
	}
	if d.Time.IsZero() && defaultToNow {
		d.Time = now
	}
}

// extend appends steps, and returns them as they will be stored.
func (d *draft) extend(steps []storage.Step) []storage.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Episode, steps[i].Index = d.Key, d.Steps
		d.Steps++
	}
	d.unsaved = append(d.unsaved, steps...)
	return steps
}

// amend takes the reward, time and metadata that are given, and reports whether any is new.
func (d *draft) amend(e storage.Episode) (changed bool) {
	if e.Reward != nil && (d.Reward == nil || *d.Reward != *e.Reward) {
		d.Reward, changed = e.Reward, true
	}
	if !e.Time.IsZero() && !e.Time.Equal(d.Time) {
		d.Time, changed = e.Time, true
	}
	if e.Metadata != nil && !sameJSON(e.Metadata, d.Metadata) {
		d.Metadata, changed = e.Metadata, true
	}
	return changed
}

func sameStep(a, b storage.Step) bool {
	return a.State == b.State && a.Action == b.Action && a.Observation == b.Observation &&
		a.Time.Equal(b.Time) && sameJSON(a.Metadata, b.Metadata)
}

// save writes drafts, and queues the embedding of what is new in them. It does
// so with no embedder too, since another process may have one.
func (t *Traces) save(ctx context.Context, tx storage.Tx, drafts ...*draft) error {
	var episodes []storage.Episode
	var steps []storage.Step
	saved, unembedded := map[*draft]bool{}, false
	for _, d := range drafts {
		if !saved[d] {
			saved[d] = true
			episodes, steps = append(episodes, d.Episode), append(steps, d.unsaved...)
			unembedded = unembedded || len(d.unsaved) > 0 || d.Model == ""
		}
	}
	if len(episodes) == 0 {
		return nil
	}
	if err := put(ctx, tx, episodes, steps); err != nil || !unembedded {
		return err
	}
	return queue.Ensure(ctx, tx, storage.EpisodeJob, time.Now())
}

func put(ctx context.Context, tx storage.Tx, episodes []storage.Episode, steps []storage.Step) error {
	if err := tx.PutEpisodes(ctx, episodes); err != nil {
		return err
	}
	return tx.PutSteps(ctx, steps)
}
