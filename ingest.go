package recollect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
)

// ErrBadRecords means that [Memory.Ingest] or [Space.ImportEpisodes] refused
// some records or files, and took in all the others.
var ErrBadRecords = errors.New("some records could not be read")

// listedFaults is how many refusals, and warnings, a report lists.
const listedFaults = 100

// badRecords returns the error for a number of refusals, or nil for none.
func badRecords(refused int, listed []string) error {
	if refused == 0 {
		return nil
	}
	return fmt.Errorf("%w (%d in all), the first being %s", ErrBadRecords, refused, listed[0])
}

// IngestOptions say how histories are read.
type IngestOptions struct {
	// Space, if set, takes all messages, whatever space their records name. A
	// file that names several is then refused whole.
	Space string
	// DateOrder says how to read 01/02/2024: "dmy" or "mdy". If it is empty,
	// each file's other dates decide, and a file that they leave open is refused.
	DateOrder string
	// Encoding names the encoding of text that is not UTF-8 and has no
	// byte-order mark, such as "windows-1252" or "shift_jis".
	Encoding string
	// Zone is the zone of times that have no offset. Nil means UTC.
	Zone *time.Location
	// Restore stores messages again that had been forgotten.
	Restore bool
	// DryRun stores nothing, and reports what would be stored and spent.
	DryRun bool
	// MaxRecordBytes bounds one JSON record, such as a conversation, which is
	// held in memory whole. Zero means 256 MiB.
	MaxRecordBytes int64
	// Stdin is read for the path "-". Nil means os.Stdin.
	Stdin io.Reader
	// Progress is given the report so far, without Spaces.
	Progress func(IngestReport)
	// OnError is given each refusal, which names its file and line.
	OnError func(error)
}

// IngestReport says what became of the messages that were read.
type IngestReport struct {
	Stored    int      `json:"stored"`           // new or edited
	Unchanged int      `json:"unchanged"`        // there already
	Forgotten int      `json:"forgotten"`        // passed over, having been forgotten
	Refused   int      `json:"refused"`          // records, or whole files
	Errors    []string `json:"errors,omitempty"` // the first refusals
	Warnings  []string `json:"warnings,omitempty"`
	Spaces    []string `json:"spaces,omitempty"` // that the messages belong to, by name
	// Estimated is what distilling the stored messages with a model will cost.
	Estimated  Cost  `json:"estimated"`
	BytesRead  int64 `json:"bytes_read"`
	BytesTotal int64 `json:"bytes_total"` // 0 if unknown
}

// Ingest stores the histories in files and folders, of any format that it
// knows, and queues the work on them for [Memory.Work]. Reading a file again
// stores only what is new. Bad records do not stop it: it stores the rest, and
// then fails with [ErrBadRecords]. The report is valid with any error.
func (m *Memory) Ingest(ctx context.Context, paths []string, opts IngestOptions) (IngestReport, error) {
	return m.ingest(ctx, opts, formats.Size(paths), func(ctx context.Context, o formats.Options) iter.Seq2[formats.Batch, error] {
		return formats.Read(ctx, paths, o)
	})
}

// IngestReader is [Memory.Ingest] for one stream. The name serves as a file's would.
func (m *Memory) IngestReader(ctx context.Context, name string, r io.Reader, opts IngestOptions) (IngestReport, error) {
	return m.ingest(ctx, opts, 0, func(ctx context.Context, o formats.Options) iter.Seq2[formats.Batch, error] {
		return formats.ReadStream(ctx, name, r, o)
	})
}

type batchSource func(context.Context, formats.Options) iter.Seq2[formats.Batch, error]

// ingest parses in one goroutine while it stores in the caller's.
func (m *Memory) ingest(ctx context.Context, opts IngestOptions, size int64, read batchSource) (IngestReport, error) {
	reading := formats.Options{
		DateOrder: opts.DateOrder, Encoding: opts.Encoding, Zone: opts.Zone, Stdin: opts.Stdin,
		MaxMessageBytes: m.opts.Limits.MessageBytes, MaxRecordBytes: opts.MaxRecordBytes,
	}
	if err := reading.Validate(); err != nil {
		return IngestReport{}, err
	}
	if err := m.checkScope(opts.Space); err != nil {
		return IngestReport{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	packs := make(chan pack, 1)
	p := &packer{memory: m, space: opts.Space, open: map[string]*pack{}, out: packs}
	reading.Progress = p.bytesRead.Store
	var readErr error
	go func() {
		defer close(packs)
		readErr = p.run(ctx, read(ctx, reading))
	}()

	in := intake{memory: m, opts: opts, report: IngestReport{BytesTotal: size}, gathering: map[string]*gathering{}}
	err := in.takeAll(ctx, packs)
	in.report.Spaces = slices.Sorted(maps.Keys(in.gathering))
	switch {
	case err != nil:
		return in.report, err
	case readErr != nil:
		return in.report, readErr
	}
	return in.report, badRecords(in.report.Refused, in.report.Errors)
}

// intake stores packs and keeps the report.
type intake struct {
	memory          *Memory
	opts            IngestOptions
	report          IngestReport
	gathering       map[string]*gathering
	windows, tokens int
	edits           heldEdits
}

// gathering is the size of a space's last window, for the estimate.
type gathering struct{ messages, tokens int }

// takeAll does not wait for the reader when ctx ends, since that may be stuck on a pipe.
func (in *intake) takeAll(ctx context.Context, packs <-chan pack) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case p, ok := <-packs:
			if !ok {
				return in.makeEdits(ctx)
			}
			if err := in.takeHolding(ctx, p); err != nil {
				return err
			}
			in.report.BytesRead = max(in.report.BytesRead, p.BytesRead)
			if in.opts.Progress != nil {
				in.opts.Progress(in.report)
			}
		}
	}
}

func (in *intake) take(ctx context.Context, p pack, holdEdits bool) error {
	if p.fault != nil {
		in.refuse(p.fault)
	}
	if len(p.Messages) == 0 {
		return nil
	}
	m := in.memory
	var added ledger.Added
	waiting := func(err error) { m.log.Warn("waiting for the store", "cause", err) }
	err := queue.Persist(ctx, queue.Patience, waiting, func() (err error) {
		added, err = m.ledger().Add(ctx, m.store.Space(p.Space), p.Messages,
			ledger.AddOptions{History: true, Restore: in.opts.Restore, DryRun: in.opts.DryRun, HoldEdits: holdEdits})
		return err
	})
	if errors.Is(err, ErrConflict) { // this space takes no messages now; others may
		in.refuse(&formats.RecordError{File: p.File, Line: p.Line, Err: fmt.Errorf("%d messages from here on: %w", len(p.Messages), err)})
		return nil
	}
	if err != nil {
		return fmt.Errorf("store the messages from %s:%d on: %w", p.File, p.Line, err)
	}
	in.report.Stored += added.Stored
	in.report.Unchanged += added.Unchanged
	in.report.Forgotten += added.Forgotten
	in.estimate(p, added.Changed)
	in.edits.hold(p, added.Held)
	if added.Stored > 0 && !in.opts.DryRun {
		m.wake()
	}
	return nil
}

// estimate cuts the changed messages into windows as the queue does.
func (in *intake) estimate(p pack, changed []int) {
	if in.gathering[p.Space] == nil {
		in.gathering[p.Space] = &gathering{}
	}
	last, windows := in.gathering[p.Space], in.memory.ledger().Windows
	for _, i := range changed {
		size := queue.PromptTokens(p.Messages[i])
		if size == 0 {
			continue
		}
		if last.messages == 0 || !windows.Fits(last.messages, last.tokens, size) {
			*last = gathering{}
			in.windows++
		}
		last.messages, last.tokens, in.tokens = last.messages+1, last.tokens+size, in.tokens+size
	}
	in.report.Estimated = in.memory.runner().Cost(in.windows, in.tokens)
}

func (in *intake) refuse(fault error) {
	r := &in.report
	if errors.Is(fault, formats.ErrUnfinished) {
		if len(r.Warnings) < listedFaults {
			r.Warnings = append(r.Warnings, fault.Error())
		}
		return
	}
	if r.Refused++; len(r.Errors) < listedFaults {
		r.Errors = append(r.Errors, fault.Error())
	}
	if in.opts.OnError != nil {
		in.opts.OnError(fault)
	}
}
