package queue_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var (
	now    = time.Date(2025, 3, 10, 9, 0, 0, 0, time.UTC)
	policy = queue.Policy{Lease: 15 * time.Second, Attempts: 2}
	// threes holds three of the messages below.
	threes = queue.Windows{Tokens: 3 * queue.PromptTokens(messages(1)[0]), Gather: time.Minute}
)

func messages(n int) []storage.Message {
	all := make([]storage.Message, n)
	for i := range all {
		all[i] = storage.Message{Source: graph.Source{Conversation: "c", Message: strconv.Itoa(i)}, Role: graph.RoleUser, Text: "hello"}
	}
	return all
}

type fixture struct {
	*testing.T
	store storage.Store
	space storage.Space
}

func eachStore(t *testing.T, test func(context.Context, fixture)) {
	storetest.Each(t, func(t *testing.T, url string) {
		store := storetest.Open(t, url)
		test(t.Context(), fixture{t, store, store.Space(storetest.SpaceName(t))})
	})
}

func (f fixture) do(fn func(storage.Tx) error) {
	f.Helper()
	require.NoError(f, f.space.Update(f.Context(), fn))
}

func (f fixture) enqueue(batch ...storage.Message) {
	f.do(func(tx storage.Tx) error { return threes.Enqueue(f.Context(), tx, batch, now) })
}

func (f fixture) claim(id graph.ID, at time.Time, flush bool) (job storage.Job, ok bool) {
	f.do(func(tx storage.Tx) (err error) {
		job, ok, err = policy.Claim(f.Context(), tx, id, at, flush)
		return err
	})
	return job, ok
}

func (f fixture) jobs() []storage.Job {
	jobs, err := f.store.Jobs(f.Context(), storage.JobQuery{Space: f.space.Name(), Kind: storage.WindowJob, Limit: 100})
	require.NoError(f, err)
	return jobs
}

func (f fixture) sizes() (sizes []int) {
	for _, job := range f.jobs() {
		sizes = append(sizes, len(job.Messages))
	}
	return sizes
}

func TestBoundariesDoNotDependOnBatches(t *testing.T) {
	eachStore(t, func(_ context.Context, f fixture) {
		all := messages(8)
		all[2].Role = graph.RoleSystem
		for _, size := range []int{1, 2, 8} {
			f.space = f.store.Space(storetest.SpaceName(f))
			for batch := range slices.Chunk(all, size) {
				f.enqueue(batch...)
			}
			assert.Equal(f, []int{3, 3, 1}, f.sizes())
			jobs := f.jobs()
			assert.Equal(f, []graph.ID{all[0].Key(), all[1].Key(), all[3].Key()}, jobs[0].Messages)
			assert.Equal(f, []bool{true, false}, []bool{queue.Ready(jobs[1], now, false), queue.Ready(jobs[2], now, false)})
		}
	})
}

func TestAClaimedWindowTakesNoMoreMessages(t *testing.T) {
	eachStore(t, func(_ context.Context, f fixture) {
		all := messages(2)
		f.enqueue(all[0])
		_, ok := f.claim(f.jobs()[0].ID, now, false)
		assert.False(f, ok, "it is gathering")
		_, ok = f.claim(f.jobs()[0].ID, now, true)
		assert.True(f, ok)
		f.enqueue(all[1])
		assert.Equal(f, []int{1, 1}, f.sizes())
	})
}

func TestLeasesFenceAndPark(t *testing.T) {
	eachStore(t, func(ctx context.Context, f fixture) {
		f.enqueue(messages(1)...)
		id := f.jobs()[0].ID
		first, _ := f.claim(id, now, true)
		f.do(func(tx storage.Tx) error { return policy.Renew(ctx, tx, first, now.Add(10*time.Second)) })
		_, ok := f.claim(id, now.Add(20*time.Second), true)
		assert.False(f, ok, "the lease was renewed")

		second, ok := f.claim(id, now.Add(30*time.Second), true)
		require.True(f, ok)
		assert.Equal(f, 1, second.Attempts)
		assert.ErrorIs(f, f.space.Update(ctx, func(tx storage.Tx) error { return queue.Finish(ctx, tx, first) }), queue.ErrLost)

		third, ok := f.claim(id, now.Add(time.Hour), true)
		assert.True(f, !ok && third.Parked, "it has outlived two workers")
		f.do(func(tx storage.Tx) error { return queue.Retry(ctx, tx, []graph.ID{id}, now) })
		assert.True(f, queue.Fresh(f.jobs()[0]))
	})
}

func TestAFailedJobPausesEvenUnderFlush(t *testing.T) {
	eachStore(t, func(ctx context.Context, f fixture) {
		f.enqueue(messages(1)...)
		job, _ := f.claim(f.jobs()[0].ID, now, true)
		f.do(func(tx storage.Tx) error {
			_, err := policy.Fail(ctx, tx, job, "invalid", "nonsense", now)
			return err
		})
		_, ok := f.claim(job.ID, now, true)
		assert.False(f, ok)
		job, ok = f.claim(job.ID, now.Add(time.Second), false)
		require.True(f, ok)
		f.do(func(tx storage.Tx) error { return queue.Release(ctx, tx, job, "", now) })
		assert.Equal(f, []any{1, "nonsense"}, []any{f.jobs()[0].Attempts, f.jobs()[0].Error})
	})
}

func TestRemoveSplitAndClearFindEveryWindow(t *testing.T) {
	eachStore(t, func(ctx context.Context, f fixture) {
		all := messages(9)
		f.enqueue(all...)
		job, _ := f.claim(f.jobs()[1].ID, now, false)
		f.do(func(tx storage.Tx) error { return queue.Remove(ctx, tx, all[:4]) })
		f.do(func(tx storage.Tx) error { return queue.Split(ctx, tx, job, all[3:6], now) })
		assert.Equal(f, []int{1, 1, 3}, f.sizes())
		f.do(func(tx storage.Tx) error { return queue.Remove(ctx, tx, all[5:7]) })
		assert.Equal(f, []int{1, 2}, f.sizes())
		assert.Equal(f, 2*queue.PromptTokens(all[0]), f.jobs()[1].Tokens)
		f.do(func(tx storage.Tx) error { return queue.Clear(ctx, tx) })
		assert.Empty(f, f.jobs())
	})
}

func TestEnsureLeavesALeaseAlone(t *testing.T) {
	eachStore(t, func(ctx context.Context, f fixture) {
		ensure := func(tx storage.Tx) error { return queue.Ensure(ctx, tx, storage.IndexJob, now) }
		f.do(ensure)
		job, ok := f.claim(queue.SingleID(storage.IndexJob), now, false)
		require.True(f, ok)
		f.do(ensure)
		f.do(func(tx storage.Tx) error { return queue.Finish(ctx, tx, job) })
	})
}

func TestMachinesAreClippedHarderThanPeople(t *testing.T) {
	size := func(role string) int {
		return queue.PromptTokens(storage.Message{Role: role, Text: strings.Repeat("word ", 1000)})
	}
	assert.Zero(t, size(graph.RoleSystem))
	assert.Less(t, size(graph.RoleAssistant), 70)
	assert.Greater(t, size(graph.RoleUser), 1000)
}

func TestPersistRepeatsOnlyWhatMayPass(t *testing.T) {
	broken := errors.New("disk full")
	outcomes, waits := []error{storage.ErrUnavailable, storage.ErrUnavailable, broken}, 0
	err := queue.Persist(t.Context(), time.Minute, func(error) { waits++ }, func() (err error) {
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	})
	assert.Equal(t, broken, err)
	assert.Equal(t, 2, waits)
	assert.ErrorIs(t, queue.Persist(t.Context(), time.Millisecond, func(error) {}, func() error { return storage.ErrUnavailable }), storage.ErrUnavailable)
}
