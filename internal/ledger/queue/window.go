package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// recordKind is the kind of the record that numbers a space's windows. It
// describes the queue, and has no place in an export.
const recordKind = "queue"

// maxMessages bounds a window of very short messages, whose reply would
// otherwise be far longer than its prompt.
const maxMessages = 160

// Windows says how messages are gathered.
type Windows struct {
	Tokens int           // the size of a window, by PromptTokens
	Gather time.Duration // how long one that is not full waits for more
}

// Fits reports whether a message of a size joins a window that holds some
// messages and tokens already. An empty window takes any message.
func (w Windows) Fits(messages, tokens, size int) bool {
	return messages == 0 || messages < maxMessages && tokens+size <= w.Tokens
}

// Enqueue queues messages, in order, for the model: into the open window
// while there is room, then into new ones. So the boundaries do not depend on
// how the messages were batched. It passes over those that are never distilled.
func (w Windows) Enqueue(ctx context.Context, tx storage.Tx, messages []storage.Message, now time.Time) error {
	if !slices.ContainsFunc(messages, Distillable) {
		return nil
	}
	n, err := readNumbers(ctx, tx)
	if err != nil {
		return err
	}
	jobs, err := tx.Jobs(ctx, []graph.ID{windowID(n.Open)})
	if err != nil {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(j storage.Job) bool { return !Fresh(j) })
	before := n
	for _, m := range messages {
		size, key, last := PromptTokens(m), m.Key(), len(jobs)-1
		if size == 0 || last >= 0 && slices.Contains(jobs[last].Messages, key) {
			continue
		}
		if last < 0 || !w.Fits(len(jobs[last].Messages), jobs[last].Tokens, size) {
			if last >= 0 && jobs[last].Due.After(now) {
				jobs[last].Due = now
			}
			n.Last++
			n.Open = n.Last
			jobs = append(jobs, storage.Job{ID: windowID(n.Open), Kind: storage.WindowJob, Created: now, Due: now.Add(w.Gather)})
			last++
		}
		jobs[last].Messages = append(jobs[last].Messages, key)
		jobs[last].Tokens += size
	}
	if n != before {
		if err := n.write(ctx, tx); err != nil {
			return err
		}
	}
	return tx.PutJobs(ctx, jobs)
}

// Split replaces a claimed window by two that are due now: one of the first
// messages, one of the rest. Neither gathers more.
func Split(ctx context.Context, tx storage.Tx, job storage.Job, first, rest []storage.Message, now time.Time) error {
	job, err := Held(ctx, tx, job)
	if err != nil {
		return err
	}
	if err := tx.DeleteJobs(ctx, []graph.ID{job.ID}); err != nil {
		return err
	}
	n, err := readNumbers(ctx, tx)
	if err != nil {
		return err
	}
	var halves []storage.Job
	for _, messages := range [][]storage.Message{first, rest} {
		n.Last++
		// Being due since its creation, a half keeps the whole's place in line.
		half := storage.Job{ID: windowID(n.Last), Kind: storage.WindowJob, Created: job.Created, Due: now}
		if job.Created.Before(now) {
			half.Due = job.Created
		}
		for _, m := range messages {
			if slices.Contains(job.Messages, m.Key()) { // else it was removed meanwhile
				half.Messages = append(half.Messages, m.Key())
				half.Tokens += PromptTokens(m)
			}
		}
		if len(half.Messages) > 0 {
			halves = append(halves, half)
		}
	}
	if err := n.write(ctx, tx); err != nil {
		return err
	}
	return tx.PutJobs(ctx, halves)
}

// Remove takes messages, as they were queued, out of all windows, leased and
// parked ones too, and deletes the windows that this empties. A parked window
// gets new attempts, since what it lost may be what made it fail.
func Remove(ctx context.Context, tx storage.Tx, messages []storage.Message) error {
	if len(messages) == 0 {
		return nil
	}
	sizes := make(map[graph.ID]int, len(messages))
	for _, m := range messages {
		sizes[m.Key()] = PromptTokens(m)
	}
	return eachPage(ctx, tx, func(jobs []storage.Job) error {
		var changed []storage.Job
		var emptied []graph.ID
		for _, job := range jobs {
			had := len(job.Messages)
			job.Messages = slices.DeleteFunc(job.Messages, func(key graph.ID) bool {
				size, gone := sizes[key]
				job.Tokens = max(job.Tokens-size, 0)
				return gone
			})
			if len(job.Messages) == 0 {
				emptied = append(emptied, job.ID)
			} else if len(job.Messages) < had {
				if job.Parked {
					job = unparked(job, job.Created)
				}
				changed = append(changed, job)
			}
		}
		if err := tx.DeleteJobs(ctx, emptied); err != nil {
			return err
		}
		return tx.PutJobs(ctx, changed)
	})
}

// Clear deletes all windows, before everything is queued afresh.
func Clear(ctx context.Context, tx storage.Tx) error {
	if _, err := changeNumbers(ctx, tx, func(n *numbers) { n.Seeded = false }); err != nil {
		return err
	}
	return eachPage(ctx, tx, func(jobs []storage.Job) error {
		ids := make([]graph.ID, len(jobs))
		for i, job := range jobs {
			ids[i] = job.ID
		}
		return tx.DeleteJobs(ctx, ids)
	})
}

// eachPage visits all windows of a space, and notes where the first of them
// is, so that the next visit skips the numbers that are done with.
func eachPage(ctx context.Context, tx storage.Tx, visit func([]storage.Job) error) error {
	const page = 1000
	n, err := readNumbers(ctx, tx)
	if err != nil {
		return err
	}
	done, found := n.Done, false
	for from := n.Done + 1; from <= n.Last; from += page {
		var ids []graph.ID
		for i := from; i < from+page && i <= n.Last; i++ {
			ids = append(ids, windowID(i))
		}
		jobs, err := tx.Jobs(ctx, ids)
		if err != nil {
			return err
		}
		if len(jobs) == 0 {
			if !found {
				done += int64(len(ids))
			}
			continue
		}
		if !found {
			done, found = done+int64(slices.Index(ids, jobs[0].ID)), true
		}
		if err := visit(jobs); err != nil {
			return err
		}
	}
	if done == n.Done {
		return nil
	}
	n.Done = done
	return n.write(ctx, tx)
}

// numbers lets a transaction, which finds jobs by ID only, find all windows.
type numbers struct {
	Done int64 `json:"done"` // no window up to this one exists any more
	Last int64 `json:"last"` // the latest that was made
	Open int64 `json:"open"` // the one that takes new messages

	Seeded bool  `json:"seeded,omitempty"` // a window has been committed since the last Clear
	Moves  int64 `json:"moves,omitempty"`  // how often one was claimed or committed
}

var numbersID = graph.NewID(recordKind)

// windowID sorts as n does, so windows that are due together run in order.
func windowID(n int64) graph.ID { return graph.ID(fmt.Sprintf("%024x", n)) }

func readNumbers(ctx context.Context, r storage.Reader) (n numbers, err error) {
	records, err := r.Records(ctx, recordKind, []graph.ID{numbersID})
	if err != nil || len(records) == 0 {
		return n, err
	}
	err = json.Unmarshal(records[0].Data, &n)
	return n, err
}

func changeNumbers(ctx context.Context, tx storage.Tx, change func(*numbers)) (numbers, error) {
	was, err := readNumbers(ctx, tx)
	n := was
	if change(&n); err != nil || n == was {
		return n, err
	}
	return n, n.write(ctx, tx)
}

func (n numbers) write(ctx context.Context, tx storage.Tx) error {
	data, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return tx.PutRecords(ctx, []storage.Record{{Kind: recordKind, ID: numbersID, Data: data}})
}
