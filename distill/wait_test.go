package distill_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/storage"
)

func (r *rig) wait(runner *distill.Runner) distill.Distillation {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	state, err := runner.Wait(ctx, r.space.Name())
	require.NoError(r, err)
	return state
}

func TestWaitDoesTheWorkItself(t *testing.T) {
	eachStore(t, func(r *rig) {
		runner := distill.New(r.cfg)
		r.add("c", trips(2)...)
		state, err := runner.State(r.Context(), r.space.Name())
		require.NoError(r, err)
		assert.Equal(r, distill.Pending, state.State)
		assert.Equal(r, distill.Done, r.wait(runner).State)
		assert.Len(r, r.notes(graph.Event), 2)

		r.answers(down)
		r.add("c", trips(3)...)
		assert.Contains(r, *r.wait(runner).Error, "unavailable")
	})
}

func TestAFollowerGathersMessagesIntoOneCall(t *testing.T) {
	eachStore(t, func(r *rig) {
		runner := distill.New(r.cfg)
		r.start(runner, distill.Options{Follow: true})
		for n := range 4 {
			r.add("c", trips(n+1)...)
			runner.Wake()
			r.eventually("indexed", func() bool { return r.status().Pending == 1 })
		}
		assert.Zero(r, r.calls())
		assert.Equal(r, distill.Done, r.wait(runner).State)
		assert.Equal(r, 1, r.calls())

		r.cfg.Ledger.Windows.Gather = 50 * time.Millisecond
		r.add("c", trips(5)...)
		r.eventually("distilled unasked", func() bool { return len(r.notes(graph.Event)) == 5 })
	})
}

func TestAWaitThatTimesOutLosesNoCall(t *testing.T) {
	eachStore(t, func(r *rig) {
		runner := distill.New(r.cfg)
		r.start(runner, distill.Options{Follow: true})
		r.add("c", trips(1)...)
		asked, release := r.stall(faithful)
		ctx, cancel := context.WithCancel(r.Context())
		go func() { <-asked; cancel() }()
		state, err := runner.Wait(ctx, r.space.Name())
		require.NoError(r, err)
		assert.Equal(r, distill.Pending, state.State)

		release()
		assert.Equal(r, distill.Done, r.wait(runner).State)
		assert.Equal(r, 1, r.calls())
		assert.Len(r, r.notes(graph.Event), 1)
	})
}

func TestAFollowerOutlivesADeniedKey(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.answers(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Status: http.StatusUnauthorized, Text: "bad key"}
		})
		runner := distill.New(r.cfg)
		stop := r.start(runner, distill.Options{Follow: true})
		r.add("c", trips(1)...)
		assert.Contains(r, *r.wait(runner).Error, "denied")

		r.answers(faithful)
		r.eventually("distilled", func() bool { return len(r.notes(graph.Event)) == 1 })
		report, err := stop()
		require.NoError(r, err)
		assert.Zero(r, report.Retries, "a denial is not the window's fault")
	})
}

// flaky is a store that takes no writes, and lists no jobs, while outage is positive.
type flaky struct {
	storage.Store
	outage *atomic.Int32
}

func (f flaky) Jobs(ctx context.Context, q storage.JobQuery) ([]storage.Job, error) {
	if f.outage.Add(-1) >= 0 {
		return nil, storage.ErrUnavailable
	}
	return f.Store.Jobs(ctx, q)
}

func (f flaky) Space(name string) storage.Space { return flakySpace{f.Store.Space(name), f.outage} }

type flakySpace struct {
	storage.Space
	outage *atomic.Int32
}

func (f flakySpace) Update(ctx context.Context, fn func(storage.Tx) error) error {
	if f.outage.Add(-1) >= 0 {
		return storage.ErrUnavailable
	}
	return f.Space.Update(ctx, fn)
}

func TestAReplyOutlastsAStoreOutage(t *testing.T) {
	eachStore(t, func(r *rig) {
		var outage atomic.Int32
		r.cfg.Store = flaky{r.cfg.Store, &outage}
		r.add("c", trips(1)...)
		r.answers(func(req llmtest.Request) llmtest.Reply {
			outage.Store(4)
			return faithful(req)
		})
		outage.Store(2)
		report := r.work()
		assert.Equal(r, []int{1, 1, 0}, []int{report.Windows, report.Calls, report.Retries})
	})
}
