package distill_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/storage"
)

func down(llmtest.Request) llmtest.Reply {
	return llmtest.Reply{Status: http.StatusServiceUnavailable, Text: "overloaded"}
}

func TestARepeatCostsNothingAndATailOneSmallCall(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.replies(`{"events":[]}`)
		r.add("c", trips(200)...)
		assert.Equal(r, 2, r.work().Calls)
		r.add("c", trips(200)...)
		assert.Zero(r, r.work().Calls)
		r.add("c", trips(202)...)
		assert.Equal(r, 1, r.work().Calls)
		assert.Equal(r, `# Conversation, Fri 2023-03-10
(earlier) Ada: "I visited harbour 198 by ferry."
(earlier) Ada: "I visited harbour 199 by ferry."
1 Ada: "I visited harbour 200 by ferry."
2 Ada: "I visited harbour 201 by ferry."`, r.lastPrompt())
	})
}

func TestABadWindowIsParkedBehindAGoodOneAndRetried(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.singly()
		r.add("bad", ada("2023-03-10", "I sold my kayak."))
		r.add("good", trips(1)...)
		r.answers(func(req llmtest.Request) llmtest.Reply {
			if strings.Contains(req.User, "kayak") {
				return llmtest.Reply{Text: "kayak kayak"}
			}
			return faithful(req)
		})
		report, err := r.run(distill.Options{Parallel: 1})
		require.ErrorContains(r, err, "no usable reply")
		assert.NotContains(r, err.Error(), "kayak")
		assert.Equal(r, []int{1, 2, 1}, []int{report.Windows, report.Retries, report.Failed})
		assert.Len(r, r.notes(graph.Passage), 2)
		require.Len(r, report.Failures, 1)
		assert.Equal(r, report.Failures, r.status().Failures)

		r.answers(faithful)
		report, err = r.run(distill.Options{})
		require.Error(r, err, "it stays parked, and every run says so")
		assert.Zero(r, report.Calls)

		retried, err := distill.New(r.cfg).Retry(r.Context(), r.space.Name())
		require.NoError(r, err)
		assert.Equal(r, 1, retried)
		assert.Equal(r, 1, r.work().Windows)
		r.assertIdle()
	})
}

func TestAnOutageEndsTheRunAndTheNextRunCatchesUp(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.singly()
		r.cfg.Policy.Attempts = 1
		r.add("c", trips(10)...)
		r.answers(down)
		report, err := r.run(distill.Options{Parallel: 1})
		require.ErrorIs(r, err, llm.ErrUnavailable)
		assert.Equal(r, "model_unavailable", report.Stopped)
		assert.Equal(r, []int{8, 2}, []int{report.Failed, report.Pending})

		r.answers(faithful)
		assert.Equal(r, 10, r.work().Windows)
	})
}

func TestAnExpiredLeaseIsTakenOver(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.add("c", trips(2)...)
		id := r.windows()[0].ID
		var dead storage.Job
		require.NoError(r, r.space.Update(r.Context(), func(tx storage.Tx) (err error) {
			dead, _, err = r.cfg.Policy.Claim(r.Context(), tx, id, time.Now(), true)
			return err
		}))
		assert.Equal(r, 1, r.work().Windows)
		assert.False(r, time.Now().Before(dead.Due), "the lease was not waited out")
		assert.Len(r, r.notes(graph.Event), 2)
	})
}

func TestALateWorkerCommitsNothing(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.cfg.Policy.Lease = time.Hour // no heartbeat tells it
		r.add("c", ada("2023-03-10", "I sold my kayak."))
		asked, release := r.stall(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: `{"events":[{"src":[1],"text":"A late word on the kayak that Ada sold."}]}`}
		})
		stop := r.start(distill.New(r.cfg), distill.Options{})
		<-asked
		job := r.windows()[0]
		require.NoError(r, r.space.Update(r.Context(), func(tx storage.Tx) error {
			job.Due = time.Now() // as if the worker had been frozen for the hour
			return tx.PutJobs(r.Context(), []storage.Job{job})
		}))
		r.answers(faithful)
		r.work()

		release()
		r.eventually("the late call is counted", func() bool { return r.status().Spent.Calls == 2 })
		report, _ := stop()
		assert.Zero(r, report.Windows)
		assert.Equal(r, []string{"Ada said: I sold my kayak."}, r.current(graph.Event))
	})
}

func TestAHeartbeatKeepsTheLease(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.add("c", trips(1)...)
		asked, _ := r.stall(faithful)
		r.start(distill.New(r.cfg), distill.Options{})
		<-asked
		claimed := r.windows()[0]
		r.eventually("renewed", func() bool { return r.windows()[0].Due.After(claimed.Due) })
		assert.Equal(r, claimed.Fence, r.windows()[0].Fence)
	})
}

func TestCancellingHandsLeasesBack(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.add("c", trips(1)...)
		asked, _ := r.stall(faithful)
		stop := r.start(distill.New(r.cfg), distill.Options{})
		<-asked
		report, err := stop()
		require.ErrorIs(r, err, context.Canceled)
		assert.Equal(r, "cancelled", report.Stopped)
		job := r.windows()[0]
		assert.True(r, queue.Fresh(job) && queue.Ready(job, time.Now(), false), "%+v", job)
	})
}

func TestWorkersShareWindowsAndEachLandsOnce(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.singly()
		r.cfg.Policy.Lease = time.Minute
		r.cfg.Embedder = &embeddingtest.Fake{}
		r.add("c", trips(16)...)
		r.answers(func(req llmtest.Request) llmtest.Reply {
			l, cues := shownIn(req.User)[0], `"ferry","harbour"`
			if len(l.text)%2 == 0 {
				cues = `"harbour","ferry"`
			}
			return llmtest.Reply{Text: fmt.Sprintf(`{"events":[{"src":[1],"text":%q,"cues":[%s]}]}`, l.text, cues)}
		})
		var workers sync.WaitGroup
		for range 4 {
			workers.Go(func() {
				_, err := r.run(distill.Options{Parallel: 4})
				assert.NoError(r, err)
			})
		}
		workers.Wait()
		assert.Equal(r, 16, r.calls())
		assert.Len(r, r.notes(graph.Event), 16)
		left, err := r.space.Unembedded(r.Context(), "fake", 1)
		require.NoError(r, err)
		assert.Empty(r, left)
		r.assertIdle()
	})
}

func TestWindowsRunInParallel(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.singly()
		r.cfg.Policy.Lease = time.Minute
		r.add("seed", trips(1)...)
		r.work()
		r.add("c", trips(16)...)
		asked, _ := r.stall(faithful)
		r.start(distill.New(r.cfg), distill.Options{Parallel: 16})
		r.eventually("16 calls at once", func() bool { return len(asked) == 16 })
	})
}

// This takes all spaces, so it cannot use the shared Neo4j.
func TestABacklogDoesNotStarveOtherSpaces(t *testing.T) {
	r := newRig(t, filepath.Join(t.TempDir(), "memory.db"))
	r.singly()
	r.add("c", trips(300)...)
	r.addTo(r.cfg.Store.Space("small"), "c", ada("2023-03-10", "I sold my kayak."))
	ctx, cancel := context.WithCancel(t.Context())
	r.answers(func(req llmtest.Request) llmtest.Reply {
		if r.calls() == 4 {
			cancel()
		}
		return faithful(req)
	})
	_, err := distill.New(r.cfg).Run(ctx, distill.Options{Parallel: 1})
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, slices.ContainsFunc(r.server.Requests(), func(req llmtest.Request) bool { return strings.Contains(req.User, "kayak") }))
}

func TestWindowsAwaitAModel(t *testing.T) {
	eachStore(t, func(r *rig) {
		model := r.cfg.Model
		r.cfg.Model = nil
		r.add("c", trips(3)...)
		assert.Equal(r, distill.Report{Stopped: "done"}, r.work())
		status := r.status()
		assert.Equal(r, []int{0, 1, 1}, []int{status.Pending, status.AwaitingModel, status.Estimated.Calls})

		r.cfg.Model = model
		assert.NotNil(r, r.status().Oldest)
		assert.Equal(r, 3, r.work().Notes)
	})
}

func TestAChangeOfEmbedderIsNoticedWithNoChatModel(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.cfg.Model = nil
		r.add("c", trips(5)...)
		r.work()
		for _, name := range []string{"first", "second"} {
			fake := &embeddingtest.Fake{Name: name}
			r.cfg.Embedder = fake
			fake.Fail(embedding.ErrUnavailable)
			report := r.work()
			require.Len(r, report.Warnings, 1)
			assert.Equal(r, "embedder_unavailable", report.Stopped)
			assert.Contains(r, r.status().Failures[0].Cause, "embedding model is unavailable")

			fake.Fail(nil)
			assert.Equal(r, 5, r.work().Embedded)
			assert.Zero(r, r.work().Embedded)
			left, err := r.space.Unembedded(r.Context(), name, 1)
			require.NoError(r, err)
			assert.Empty(r, left)
		}
	})
}

func TestPassagesLinkWithNoModel(t *testing.T) {
	for _, off := range []bool{false, true} {
		t.Run(fmt.Sprint("NoLinks=", off), func(t *testing.T) {
			eachStore(t, func(r *rig) {
				r.cfg.Model, r.cfg.Embedder, r.cfg.NoLinks = nil, &embeddingtest.Fake{}, off
				r.add("a", ada("2023-03-10", "Tomasz tuned his oboe in Gdansk."))
				r.add("b", ada("2023-04-10", "Tomasz sold his oboe in Gdansk."))
				r.work()
				passages := r.notes(graph.Passage)
				links, err := r.space.Links(r.Context(), []graph.ID{passages[0].ID})
				require.NoError(r, err)
				if off {
					assert.Empty(r, links)
				} else {
					assert.Equal(r, []graph.Link{{From: passages[0].ID, To: passages[1].ID, Kind: graph.Related, Relation: "similar"}}, links)
				}
			})
		})
	}
}

func TestAnInterruptedErasureIsFinished(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.add("c", trips(3)...)
		require.NoError(r, r.space.Update(r.Context(), func(tx storage.Tx) error {
			if err := queue.Ensure(r.Context(), tx, storage.EraseJob, time.Now()); err != nil {
				return err
			}
			return tx.BeginErase(r.Context())
		}))
		r.work()
		head, err := r.space.Head(r.Context())
		require.NoError(r, err)
		assert.Empty(r, head.Epoch)
		assert.Zero(r, r.calls())
		r.assertIdle()
	})
}

func TestForgettingWhatMadeAWindowFailFreesTheRest(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.cfg.Policy.Attempts = 1
		r.add("bad", ada("2023-03-10", "This is poison."))
		r.add("other", trips(2)...)
		r.replies("no")
		_, err := r.run(distill.Options{})
		require.ErrorContains(r, err, "failed too often")

		r.forget("bad")
		r.answers(faithful)
		assert.Equal(r, 2, r.work().Notes)
	})
}
