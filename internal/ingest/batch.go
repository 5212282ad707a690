package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/spool"
	"github.com/recollect/recollect/internal/storage"
)

const (
	smallestBatch, largestBatch = 500, 4000 // messages
	// Where spaces alternate, so many can fill a batch each before all are stored.
	openSpaces = 20
	openBytes  = 4 << 20
)

// batch is checked messages of one space. Its fields are exported for the spool.
type batch struct {
	Space    string
	File     string // where its first message is
	Line     int
	Messages []storage.Message
	Doubts   []doubt           // one for each message
	Facts    []ledger.HandFact // in place of messages
}

// currentFile is the file being read. Under Job.Space, a file that can name
// spaces is held back until its end shows that it names at most one.
type currentFile struct {
	name, space string
	refused     bool
	held        spool.Queue[batch]
}

// openBatches are the messages that wait for a transaction, by space.
type openBatches struct {
	bySpace         map[string]batch
	messages, bytes int
}

// add checks the messages that were read, and passes on the good ones.
func (r *run) add(ctx context.Context, read formats.Batch) error {
	f := &r.file
	if read.File != f.name {
		if err := r.endFile(ctx); err != nil {
			return err
		}
		f.name, f.space, f.refused = read.File, "", false
	}
	if f.refused {
		return nil
	}
	b := batch{Space: cmp.Or(r.Space, read.Space, r.DefaultSpace), File: read.File}
	if len(read.Messages) > 0 {
		b.Line = read.Messages[0].Line
	}
	if f.space = cmp.Or(f.space, read.Space); r.Space != "" && read.Space != "" && read.Space != f.space {
		f.refused = true
		f.held.Discard()
		r.refuse(&formats.RecordError{File: b.File, Line: b.Line, Err: fmt.Errorf(
			"the file names several spaces (%.40q and %.40q), so none of it goes into %q: read it without --space", f.space, read.Space, r.Space)})
		return nil
	}
	_, badSpace := r.Open(b.Space)
	for _, m := range read.Messages {
		checked, err := r.Limits.CheckOne(graph.Message{
			ID: m.ID, Conversation: read.Conversation, Role: m.Role, Speaker: m.Speaker, Content: m.Text, Time: m.Time, Metadata: m.Metadata,
			ExpiresAt: m.ExpiresAt,
		})
		var fact ledger.HandFact
		if err == nil && m.Subject != "" {
			fact, err = factOf(checked, m.Subject)
		}
		switch err = cmp.Or(badSpace, err); {
		case err != nil:
			r.refuse(&formats.RecordError{File: b.File, Line: m.Line, Err: err})
		case m.Subject != "":
			b.Facts = append(b.Facts, fact)
		default:
			b.Messages, b.Doubts = append(b.Messages, checked), append(b.Doubts, doubt{m.Origin, m.Resent})
		}
	}
	if read.Format == formats.FormatDocument {
		return r.replaceDocument(ctx, b, read.Conversation)
	}
	if r.Space != "" && (f.space != "" || f.held.Len() > 0 || formats.NamesSpaces(read.Format)) {
		r.showProgress()
		return f.held.Push(b)
	}
	return r.gather(ctx, b)
}

func (r *run) endFile(ctx context.Context) error {
	return r.file.held.Drain(func(b batch) error { return r.gather(ctx, b) })
}

// gather adds to the open batches, and stores them once they are full.
//
// Batches grow with the import. A small transaction keeps other writers waiting
// less. But IDs are hashes, so the larger the indexes on them, the more pages
// it rewrites for each message, and a long import would slow down.
func (r *run) gather(ctx context.Context, b batch) error {
	if b.Facts != nil {
		return r.storeFacts(ctx, b)
	}
	o := &r.open
	for _, m := range b.Messages {
		o.messages, o.bytes = o.messages+1, o.bytes+len(m.Text)+len(m.Metadata)
	}
	if o.bySpace == nil {
		o.bySpace = map[string]batch{}
	}
	if earlier, ok := o.bySpace[b.Space]; ok {
		earlier.Messages, earlier.Doubts = append(earlier.Messages, b.Messages...), append(earlier.Doubts, b.Doubts...)
		b = earlier
	}
	o.bySpace[b.Space] = b
	size := min(max((r.report.Stored+r.report.Unchanged)/8, smallestBatch), largestBatch)
	if len(b.Messages) < size && o.messages < size*openSpaces && o.bytes < openBytes {
		return nil
	}
	return r.storeOpen(ctx)
}

func (r *run) storeOpen(ctx context.Context) error {
	open := r.open.bySpace
	r.open = openBatches{}
	for _, space := range slices.Sorted(maps.Keys(open)) {
		if err := r.storeNew(ctx, open[space]); err != nil {
			return err
		}
	}
	r.showProgress()
	return nil
}

func (r *run) showProgress() {
	if r.Progress != nil {
		r.Progress(r.report)
	}
}
