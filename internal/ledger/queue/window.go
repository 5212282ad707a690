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

// Split replaces a claimed window by its two halves, which keep its place in line
// and gather no more messages.
func Split(ctx context.Context, tx storage.Tx, job storage.Job, messages []storage.Message, now time.Time) error {
	job, err := Held(ctx, tx, job)
	if err != nil {
		return err
	}
	n, err := changeNumbers(ctx, tx, func(n *numbers) { n.Last += 2 })
	if err != nil {
		return err
	}
	halves := make([]storage.Job, 2)
	for i, m := range messages {
		if side := 2 * i / len(messages); slices.Contains(job.Messages, m.Key()) { // else it was removed meanwhile
			half := &halves[side]
			half.ID, half.Kind, half.Created, half.Due = windowID(n.Last-1+int64(side)), job.Kind, job.Created, Place(job, now)
			half.Messages, half.Tokens = append(half.Messages, m.Key()), half.Tokens+PromptTokens(m)
		}
	}
	if err := tx.DeleteJobs(ctx, []graph.ID{job.ID}); err != nil {
		return err
	}
	return tx.PutJobs(ctx, slices.DeleteFunc(halves, func(half storage.Job) bool { return half.ID == "" }))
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
	jobs, err := windowsWith(ctx, tx, sizes)
	if err != nil {
		return err
	}
	var changed []storage.Job
	var emptied []graph.ID
	for _, job := range jobs {
		job.Messages = slices.DeleteFunc(job.Messages, func(key graph.ID) bool {
			size, gone := sizes[key]
			job.Tokens = max(job.Tokens-size, 0)
			return gone
		})
		if len(job.Messages) == 0 {
			emptied = append(emptied, job.ID)
		} else {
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
}

// Clear deletes all windows, before everything is queued afresh.
func Clear(ctx context.Context, tx storage.Tx) error {
	var ids []graph.ID
	if _, err := changeNumbers(ctx, tx, func(n *numbers) { ids, n.Done, n.Seeded = n.windowIDs(), n.Last, false }); err != nil {
		return err
	}
	return tx.DeleteJobs(ctx, ids)
}

// Pending returns the keys of the messages in all windows of a space. It needs no lock.
func Pending(ctx context.Context, r storage.Reader) (map[graph.ID]bool, error) {
	keys := map[graph.ID]bool{}
	for read := int64(0); ; { // a window may be split into later ones meanwhile
		n, err := readNumbers(ctx, r)
		if n.Done = max(n.Done, read); err != nil || n.Done >= n.Last {
			return keys, err
		}
		jobs, err := r.Jobs(ctx, n.windowIDs())
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			for _, key := range job.Messages {
				keys[key] = true
			}
		}
		read = n.Last
	}
}

// windowsWith returns the windows that hold some messages. No message is in two,
// so it reads from the oldest until it has seen them all, and notes where they begin.
func windowsWith(ctx context.Context, tx storage.Tx, messages map[graph.ID]int) (found []storage.Job, err error) {
	const pageSize = 64
	n, err := readNumbers(ctx, tx)
	if err != nil || n.Done == n.Last {
		return nil, err
	}
	missing, begun := len(messages), false
	for ids := range slices.Chunk(n.windowIDs(), pageSize) {
		jobs, err := tx.Jobs(ctx, ids)
		if err != nil {
			return nil, err
		}
		if !begun && len(jobs) == 0 {
			n.Done += int64(len(ids))
		} else if !begun {
			n.Done, begun = n.Done+int64(slices.Index(ids, jobs[0].ID)), true
		}
		for _, job := range jobs {
			was := missing
			for _, key := range job.Messages {
				if _, sought := messages[key]; sought {
					missing--
				}
			}
			if missing < was {
				found = append(found, job)
			}
		}
		if missing <= 0 {
			break
		}
	}
	return found, n.write(ctx, tx)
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

func (n numbers) windowIDs() (ids []graph.ID) {
	for i := n.Done + 1; i <= n.Last; i++ {
		ids = append(ids, windowID(i))
	}
	return ids
}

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
