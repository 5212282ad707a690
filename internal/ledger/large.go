package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"math"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

// Passages are most of the work of storing text, and on SQLite all spaces wait
// for a writer. So a large batch commits only its messages, with jobs for their
// passages. The caller does those jobs itself, deriving outside the lock, and
// workers take them over if it dies.
const (
	largeMessages = 5000
	jobMessages   = 1000
	jobBytes      = 256 << 10
	// callerLease is how long the caller has for its first job, and jobLease for each further one.
	callerLease, jobLease = 10 * time.Second, 2 * time.Second
)

func isLarge(messages []storage.Message) bool {
	size := 0
	for _, m := range messages {
		size += m.Size()
	}
	return size >= storage.PageBytes || len(messages) > largeMessages
}

// appendDeferred is Append with the passages left to jobs.
func (l Ledger) appendDeferred(ctx context.Context, tx storage.Tx, state *State, messages []storage.Message) error {
	for _, m := range messages {
		state.Ordinal = max(state.Ordinal, m.Ordinal)
	}
	if err := putMessages(ctx, tx, messages); err != nil {
		return err
	}
	return l.queuePassages(ctx, tx, messages)
}

// queuePassages queues jobs that are leased to the caller.
func (l Ledger) queuePassages(ctx context.Context, tx storage.Tx, messages []storage.Message) error {
	var jobs []storage.Job
	size := 0
	for _, m := range messages {
		if size += m.Size(); jobs == nil || size > jobBytes || len(jobs[len(jobs)-1].Messages) == jobMessages {
			due := time.Now().Add(callerLease + time.Duration(len(jobs))*jobLease)
			jobs = append(jobs, storage.Job{ID: graph.NewID(rand.Text()), Kind: storage.PassageJob, Created: l.now(), Due: due, Fence: rand.Text()})
			size = m.Size()
		}
		last := &jobs[len(jobs)-1]
		last.Messages = append(last.Messages, m.Key())
	}
	return tx.PutJobs(ctx, jobs)
}

// finishPassages does all the PassageJobs of a space.
func (l Ledger) finishPassages(ctx context.Context, sp storage.Space) error {
	jobs, err := l.Store.Jobs(ctx, storage.JobQuery{Space: sp.Name(), Kind: storage.PassageJob, Limit: math.MaxInt32})
	for i := 0; i < len(jobs) && err == nil; i++ {
		err = l.DoPassageJob(ctx, sp, jobs[i])
	}
	return err
}

// DoPassageJob gives a job's messages the passages of their text as it is now,
// and deletes the job. Any number may do it at once, whoever holds its lease.
func (l Ledger) DoPassageJob(ctx context.Context, sp storage.Space, job storage.Job) error {
	messages, err := sp.Messages(ctx, job.Messages)
	if err != nil {
		return err
	}
	l, ids := l.Prepare(messages), []graph.ID{job.ID}
	return sp.Update(ctx, func(tx storage.Tx) error {
		if left, err := tx.Jobs(ctx, ids); err != nil || len(left) == 0 {
			return err
		}
		if err := tx.DeleteJobs(ctx, ids); err != nil {
			return err
		}
		if live, err := Live(ctx, tx); err != nil || !live {
			return err
		}
		messages, err := tx.Messages(ctx, job.Messages)
		if err != nil {
			return err
		}
		return l.derivePassages(ctx, tx, messages)
	})
}

// derivePassages makes the passages of stored messages, in place of any that they have.
func (l Ledger) derivePassages(ctx context.Context, tx storage.Tx, messages []storage.Message) error {
	dependents, err := tx.Dependents(ctx, keysOf(messages))
	if err != nil {
		return err
	}
	if err := l.refile(ctx, tx, messages, dependents); err != nil {
		return err
	}
	return queue.Ensure(ctx, tx, storage.IndexJob, l.now())
}

// prepared is a message with the passages that were derived from it ahead of a transaction.
type prepared struct {
	message  storage.Message
	passages []storage.Content
}

// Prepare returns a Ledger that has the passages of messages at hand.
func (l Ledger) Prepare(messages []storage.Message) Ledger {
	l.prepared = make(map[graph.ID]prepared, len(messages))
	for i, m := range messages {
		l.prepared[m.Key()] = prepared{m, passage.Derive(messages[i : i+1])}
	}
	return l
}

// passages returns what passage.Derive does.
func (l Ledger) passages(messages []storage.Message) (passages []storage.Content) {
	for i, m := range messages {
		p := l.prepared[m.Key()]
		if was := p.message; !readsAlike(was, m) || !bytes.Equal(was.Metadata, m.Metadata) || was.Ordinal != m.Ordinal {
			p.passages = passage.Derive(messages[i : i+1])
		}
		passages = append(passages, p.passages...)
	}
	return passages
}
