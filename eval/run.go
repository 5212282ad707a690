package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
)

// run is one call of Run.
type run struct {
	opts     Options
	bench    dataset.Benchmark
	disputed dataset.Disputed
	arms     []arm // the first is the product
	notes    []string
	plan     *plan

	embedder        embedding.Embedder // the baselines'; nil if it is off
	answerer, judge llm.Model
	memories        map[string]*memory
	journal         *journal
	closers         []func() error

	// slots bound the distillations and questions in progress, and so the model calls.
	slots  *semaphore.Weighted
	reused atomic.Int32 // spaces that were found in the store
}

func newRun(opts Options) (r *run, err error) {
	r = &run{}
	if r.opts, err = opts.withDefaults(); err != nil {
		return nil, err
	}
	if r.arms, r.notes, err = chooseArms(r.opts); err != nil {
		return nil, err
	}
	r.bench, _ = dataset.Named(opts.Benchmark)
	r.slots = semaphore.NewWeighted(int64(r.opts.Parallel))
	r.disputed, err = dataset.ReadDisputed(opts.Disputed)
	return r, err
}

func (r *run) hasArm(names ...string) bool {
	return slices.ContainsFunc(r.arms, func(a arm) bool { return slices.Contains(names, a.name) })
}

func (r *run) armNames() (names []string) {
	for _, a := range r.arms {
		names = append(names, a.name)
	}
	return names
}

// requestShare divides the allowed rate among the separate rate limiters: one for
// each memory, and one for the baselines and the judge.
func (r *run) requestShare() int {
	rate, callers := r.opts.Memory.LLM.RequestsPerMinute, len(r.memoryNames())
	if r.opts.Judge || slices.ContainsFunc(r.arms, func(a arm) bool { return a.group == baselines && a.answers() }) {
		callers++
	}
	return max(rate/callers, min(rate, 1))
}

// openModels checks the settings of the models. It contacts and writes nothing.
func (r *run) openModels() (err error) {
	e := r.opts.Memory.Embedder
	if r.embedder, err = embedding.Open(embedding.Config{Spec: e.Source, Model: e.Model, Key: e.Key, Progress: e.Progress}); err != nil {
		return err
	}
	o, limiter := r.opts.Memory.LLM, llm.NewLimiter(r.requestShare())
	open := func(name string) (llm.Model, error) {
		if name == "" {
			return nil, nil
		}
		return llm.New(llm.Config{
			Provider: o.Provider, Model: name, URL: o.URL, Key: o.Key, Effort: o.Effort, Headers: o.Headers, Timeout: o.Timeout, Limiter: limiter, ContextTokens: o.ContextTokens,
		})
	}
	if r.answerer, err = open(o.RecallModel); err == nil {
		r.judge, err = open(r.opts.JudgeModel)
	}
	return err
}

// openCaches puts the caches that a Memory uses in front of the baselines' and the judge's models.
func (r *run) openCaches() (err error) {
	if r.opts.NoCache {
		return nil
	}
	for _, model := range []*llm.Model{&r.answerer, &r.judge} {
		if *model != nil && err == nil {
			*model, err = llm.Cached(*model, filepath.Join(r.opts.Memory.CacheDir, "replies"))
		}
	}
	if err != nil || !r.hasArm(vectorsArm, fusionArm) {
		return err
	}
	cache, err := embedding.Cached(r.embedder, filepath.Join(r.opts.Memory.CacheDir, "embeddings"))
	if err == nil {
		r.embedder, r.closers = cache, append(r.closers, cache.Close)
	}
	return err
}

func (r *run) close() (err error) {
	for _, release := range slices.Backward(r.closers) {
		err = errors.Join(err, release())
	}
	return err
}

// measure streams the file again, and scores the questions that the journal lacks.
func (r *run) measure(ctx context.Context) error {
	if err := r.openCaches(); err != nil {
		return err
	}
	pending := map[string]*plannedSample{}
	for _, q := range r.plan.questions {
		if r.journal.records[q.id] == nil {
			pending[q.id] = q.sample
		}
	}
	r.journal.report()
	if len(pending) == 0 {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.opts.Parallel)
	for s, err := range r.bench.Samples(ctx, r.opts.files()) {
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		if s.Questions = slices.DeleteFunc(s.Questions, func(q dataset.Question) bool { return pending[q.ID] == nil }); len(s.Questions) == 0 {
			continue
		}
		digest := pending[s.Questions[0].ID].digest
		for _, q := range s.Questions {
			delete(pending, q.ID)
		}
		group.Go(func() error {
			if err := r.sample(ctx, s, digest); err != nil {
				return fmt.Errorf("sample %q: %w", s.ID, err)
			}
			return nil
		})
		if len(pending) == 0 {
			break
		}
	}
	if err := group.Wait(); err != nil || len(pending) == 0 {
		return err
	}
	return fmt.Errorf("%s changed during the run, or cannot be read twice", r.opts.File)
}

// sample builds what the arms search, and asks the questions.
func (r *run) sample(ctx context.Context, s *dataset.Sample, digest string) error {
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	t, err := r.prepare(ctx, s, digest)
	if r.slots.Release(1); err != nil {
		return err
	}
	group, asking := errgroup.WithContext(ctx)
	for _, q := range s.Questions {
		if r.slots.Acquire(asking, 1) != nil {
			break
		}
		group.Go(func() error {
			defer r.slots.Release(1)
			record, err := t.ask(asking, q)
			if err != nil {
				return fmt.Errorf("question %q: %w", q.ID, err)
			}
			return r.journal.add(record)
		})
	}
	if err := group.Wait(); err != nil || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	return t.release(ctx)
}
