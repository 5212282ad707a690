package distill_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/storage"
)

func TestOnlyTheMessageThatTheServerRefusesGoesWithoutNotes(t *testing.T) {
	for name, refusal := range map[string]llmtest.Reply{
		"by a filter": {Status: http.StatusBadRequest, Body: `{"error":{"code":"content_filter","message":"The prompt was filtered."}}`},
		"by failing":  {Status: http.StatusInternalServerError},
	} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(r *rig) {
				messages := trips(16)
				messages[5].Text = "I brewed a poison."
				r.add("c", messages...)
				r.answers(func(req llmtest.Request) llmtest.Reply {
					if strings.Contains(req.User, "poison") {
						return refusal
					}
					return faithful(req)
				})
				report, err := r.run(distill.Options{Parallel: 1})
				require.ErrorContains(r, err, `message "m5" of conversation "c" was refused`)
				assert.NotContains(r, err.Error(), "poison")
				assert.Len(r, r.notes(graph.Event), 15, "also of those that have it as their context")
				assert.Equal(r, 1, report.Failed)
				assert.Less(r, report.Splits, 8)
				assert.Equal(r, 1, report.Retries, "no window is tried twice")
				if refusal.Status == http.StatusInternalServerError {
					return // which is retried
				}
				assert.ErrorContains(r, err, "content_filter")
				seen := map[string]bool{}
				for _, req := range r.server.Requests() {
					if req.User != "Hello." { // the probe after each refusal
						assert.False(r, seen[string(req.Body)], "a request was repeated")
						seen[string(req.Body)] = true
					}
				}
				assert.Less(r, len(seen), 16)
			})
		})
	}
}

// ofTenants is a store that lists only the work of one test's spaces, so that a
// run over all spaces can share a server with other tests.
type ofTenants struct {
	storage.Store
	prefix string
}

func (s ofTenants) Spaces(ctx context.Context, _, after string, limit int) ([]storage.Head, error) {
	return s.Store.Spaces(ctx, s.prefix, after, limit)
}

func (s ofTenants) Jobs(ctx context.Context, q storage.JobQuery) (jobs []storage.Job, err error) {
	if q.Space != "" {
		return s.Store.Jobs(ctx, q)
	}
	heads, err := s.Spaces(ctx, "", "", 100)
	for _, head := range heads {
		q.Space = head.Name
		more, err := s.Store.Jobs(ctx, q)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, more...)
	}
	return jobs, err
}

// neighbours gives the rig's space some neighbours, each with a first window done
// and more queued, which the model meets with trouble.
func (r *rig) neighbours(spaces, windows int, trouble func(llmtest.Request) llmtest.Reply) {
	r.singly()
	r.cfg.Store = ofTenants{r.cfg.Store, r.space.Name()}
	for i := range spaces {
		space := r.cfg.Store.Space(fmt.Sprint(r.space.Name(), "-", i))
		r.addTo(space, "first", ada("2023-03-10", "I sold a raft."))
		_, err := distill.New(r.cfg).Run(r.Context(), distill.Options{Space: space.Name()})
		require.NoError(r, err)
		r.addTo(space, "c", trips(windows)...)
	}
	r.answers(func(req llmtest.Request) llmtest.Reply {
		if strings.Contains(req.User, "ferry") {
			return trouble(req)
		}
		return faithful(req)
	})
}

// serve follows all spaces until the test ends.
func (r *rig) serve() *distill.Runner {
	runner, ended := distill.New(r.cfg), make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = runner.Run(r.Context(), distill.Options{Follow: true})
	}()
	r.Cleanup(func() { <-ended })
	return runner
}

func TestANeighboursModelErrorsFailNoWait(t *testing.T) {
	for name, size := range map[string][2]int{"one": {1, 20}, "many": {8, 3}} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(r *rig) {
				r.cfg.Policy.Lease, r.cfg.Policy.Attempts = time.Hour, 1 // a suspension outlasts the test
				r.neighbours(size[0], size[1], down)
				runner := r.serve()
				r.eventually("the neighbour is suspended", func() bool {
					state, err := runner.State(r.Context(), r.space.Name()+"-0")
					return err == nil && state.State == distill.Failed
				})
				r.add("c", ada("2023-03-10", "I sold my kayak."))
				assert.Equal(r, distill.Done, r.wait(runner).State)
				assert.Len(r, r.notes(graph.Event), 1)
			})
		})
	}
}

func TestANeighboursHangingCallsLeaveASlot(t *testing.T) {
	eachStore(t, func(r *rig) {
		var hanging atomic.Int32
		r.cfg.Policy.Lease = time.Minute
		r.neighbours(1, 12, func(llmtest.Request) llmtest.Reply {
			hanging.Add(1)
			return llmtest.Reply{Delay: time.Hour}
		})
		runner := r.serve()
		r.eventually("calls hang", func() bool { return hanging.Load() >= 3 })
		r.add("c", ada("2023-03-10", "I sold my kayak."))
		assert.Equal(r, distill.Done, r.wait(runner).State)
		assert.EqualValues(r, 3, hanging.Load())
	})
}

func TestNeighboursWhoseCallsHangInEverySlotHoldUpNoWait(t *testing.T) {
	eachStore(t, func(r *rig) {
		var hanging atomic.Int32
		r.cfg.Policy.Lease = time.Minute
		r.neighbours(6, 3, func(llmtest.Request) llmtest.Reply {
			hanging.Add(1)
			return llmtest.Reply{Delay: time.Hour}
		})
		runner := r.serve()
		r.eventually("calls hang", func() bool { return hanging.Load() >= 4 })
		r.add("c", ada("2023-03-10", "I sold my kayak."))
		assert.Equal(r, distill.Done, r.wait(runner).State)
		assert.EqualValues(r, 4, hanging.Load())
	})
}

func TestARunGoesOnPastASpaceThatTheModelFails(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.cfg.Policy.Attempts = 1
		r.neighbours(1, 20, down)
		for i := range 12 {
			r.add(fmt.Sprint("c", i), ada("2023-03-10", fmt.Sprintf("I sold kayak %d.", i)))
		}
		report, err := distill.New(r.cfg).Run(r.Context(), distill.Options{Parallel: 1})
		require.ErrorIs(r, err, llm.ErrUnavailable)
		assert.Equal(r, []int{12, 8}, []int{report.Windows, report.Retries})
	})
}
