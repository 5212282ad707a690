package stepindex

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/lru"
	"github.com/recollect/recollect/internal/storage"
)

const (
	changePage = 256
	// stepPage is about how many steps are read from the store at once.
	stepPage = 2000
	// allReaders is the semaphore weight of a write lock. A reader takes 1.
	allReaders = 1 << 30
)

// Cache keeps the indexes of the spaces that were searched last. The zero
// value is ready for use, and safe for concurrent use.
type Cache struct{ entries lru.Cache[entry] }

type entry struct {
	lock  *semaphore.Weighted // a read-write lock that a context can cancel
	index Index
}

// Request says which index a search needs.
type Request struct {
	Space    storage.Space
	Model    string // the embedding model whose vectors are used; empty for none
	Noise    bool   // the search filters by noise
	MaxBytes int64  // of all indexes; the latest one stays whatever its size
}

// Read calls fn with the index of a space as of now or later. The index is
// empty if the space is absent or being erased, and is valid until fn returns.
func (c *Cache) Read(ctx context.Context, req Request, fn func(*Index)) error {
	head, err := req.Space.Head(ctx)
	if err != nil {
		return err
	}
	if head.Epoch == "" || head.Erasing {
		c.Drop(req.Space.Name())
		fn(&Index{})
		return nil
	}
	e := c.entries.Get(req.Space.Name(), func() *entry { return &entry{lock: semaphore.NewWeighted(allReaders)} })
	if done, err := e.readIfCurrent(ctx, head, req, fn); done || err != nil {
		return err
	}
	if err := e.lock.Acquire(ctx, allReaders); err != nil {
		return err
	}
	err = e.index.catchUp(ctx, req)
	if err == nil && req.Noise {
		err = e.index.computeNoise(ctx, req.Space)
	}
	c.entries.Resize(req.Space.Name(), e, e.index.bytes(), req.MaxBytes)
	e.lock.Release(allReaders - 1)
	defer e.lock.Release(1)
	if err == nil {
		fn(&e.index)
	}
	return err
}

func (e *entry) readIfCurrent(ctx context.Context, head storage.Head, req Request, fn func(*Index)) (bool, error) {
	if err := e.lock.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer e.lock.Release(1)
	x := &e.index
	if x.epoch != head.Epoch || x.seq < head.Seq || x.model != req.Model || req.Noise && !x.noiseCurrent {
		return false, nil
	}
	fn(x)
	return true, nil
}

// Drop forgets the index of a space.
func (c *Cache) Drop(space string) { c.entries.Drop(space) }

// catchUp applies the changes that the index has not seen. If it fails, the
// next call goes on from where it stopped.
func (x *Index) catchUp(ctx context.Context, req Request) error {
	changed := false
	defer func() {
		if changed {
			x.updateWeights()
		}
	}()
	for {
		head, changes, err := req.Space.EpisodeChanges(ctx, x.seq, changePage)
		if err != nil {
			return err
		}
		if head.Epoch == "" || head.Erasing {
			*x = Index{}
			return nil
		}
		if head.Epoch != x.epoch || req.Model != x.model || head.Seq < x.seq {
			fromStart := x.seq == 0
			*x = Index{epoch: head.Epoch, model: req.Model}
			if !fromStart {
				continue
			}
		}
		changed = changed || len(changes) > 0
		if err := x.apply(ctx, req.Space, changes); err != nil {
			return err
		}
		if len(changes) < changePage {
			x.seq = head.Seq
			return nil
		}
		x.seq = changes[len(changes)-1].Seq
	}
}

func (x *Index) apply(ctx context.Context, space storage.Space, changes []storage.EpisodeChange) error {
	var spans []storage.StepSpan
	vectors := map[graph.ID]int{}
	for _, change := range slices.Backward(changes) {
		if _, superseded := vectors[change.Key]; superseded {
			continue
		}
		if change.Episode == nil {
			vectors[change.Key] = 0
			x.remove(change.Key)
			continue
		}
		vectors[change.Key] = Embedded(change.Episode, x.model)
		spans = append(spans, x.put(change.Episode))
	}
	return readSteps(ctx, space, spans, func(steps []storage.Step) {
		for _, s := range steps {
			x.putStep(s, s.Index < vectors[s.Episode])
		}
	})
}

// computeNoise finds the [Noise] of the episodes that changed since it last ran. It
// reads their steps again, so that only searches that filter by noise pay for it.
func (x *Index) computeNoise(ctx context.Context, space storage.Space) error {
	var spans []storage.StepSpan
	for _, e := range x.episodes {
		if !e.noiseCurrent {
			spans = append(spans, storage.StepSpan{Episode: e.key, To: len(e.steps)})
		}
	}
	err := readSteps(ctx, space, spans, func(steps []storage.Step) {
		for _, run := range ByEpisode(steps) {
			e := x.episodes[run[0].Episode]
			points, _ := Points(run, e.embedded)
			e.noise, e.noiseCurrent = Noise(Velocity(points)), true
		}
	})
	x.noiseCurrent = err == nil
	return err
}

// readSteps reads whole spans, a page's worth at a time.
func readSteps(ctx context.Context, space storage.Space, spans []storage.StepSpan, fn func([]storage.Step)) error {
	spans = slices.DeleteFunc(spans, func(s storage.StepSpan) bool { return s.From >= s.To })
	for len(spans) > 0 {
		n := 0
		for size := 0; n < len(spans) && size < stepPage; n++ {
			size += spans[n].To - spans[n].From
		}
		steps, err := space.Steps(ctx, spans[:n])
		if err != nil {
			return err
		}
		fn(steps)
		spans = spans[n:]
	}
	return nil
}

// ByEpisode groups steps by their episode's key, keeping their order.
func ByEpisode(steps []storage.Step) map[graph.ID][]storage.Step {
	groups := map[graph.ID][]storage.Step{}
	for _, s := range steps {
		groups[s.Episode] = append(groups[s.Episode], s)
	}
	return groups
}
