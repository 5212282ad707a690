package recollect

import (
	"context"
	"io"
	"time"

	"github.com/recollect/recollect/internal/ingest"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/storage"
)

// ErrBadRecords means that [Memory.Ingest] or [Space.ImportEpisodes] refused
// some records or files, and took in all the others.
var ErrBadRecords = formats.ErrBadRecords

// IngestOptions say how histories are read.
type IngestOptions struct {
	// Space, if set, takes all messages, whatever space their records name. A
	// file that names several is then refused whole.
	Space string
	// Format names the files' format, as docs/formats.md lists them. If it is
	// empty, each file's content tells.
	Format string
	// Fields maps a message's fields to the columns of a table or the keys of
	// JSON Lines: text, reply, role, speaker, time, id, conversation and space.
	Fields map[string]string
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
	// NoForget is as in [AddOptions]. A document also keeps the sections that it has lost.
	NoForget bool
	// DryRun stores nothing, and reports what would be stored and spent.
	DryRun bool
	// MaxRecordBytes bounds one JSON record, such as a conversation, which is
	// held in memory whole. Zero means 256 MiB.
	MaxRecordBytes int64
	// Stdin is read for the path "-". Nil means os.Stdin.
	Stdin io.Reader
	// Progress is given the report so far.
	Progress func(IngestReport)
	// OnError is given each refusal, which names its file and line.
	OnError func(error)
}

// IngestReport counts the messages that were Stored (the Edited among them),
// Unchanged, passed over as Forgotten, or Refused. It lists the first Errors
// and Warnings, the Spaces, the Files with their formats and those PassedOver.
// It counts the records LeftOut by reason, and has the Estimated cost of distilling.
type IngestReport ingest.Report

// FileReport is a file's Name with its Format and the records LeftOut of it,
// or with the reason why it was PassedOver.
type FileReport = formats.FileReport

// Ingest stores the histories in files and folders, of any format that it
// knows, and queues the work on them for [Memory.Work]. Reading a file again
// stores only what is new. Bad records do not stop it: it stores the rest, and
// then fails with [ErrBadRecords]. The report is valid with any error.
func (m *Memory) Ingest(ctx context.Context, paths []string, opts IngestOptions) (IngestReport, error) {
	return m.ingest(ctx, opts, ingest.Input{Paths: paths})
}

// IngestReader is [Memory.Ingest] for one stream. The name serves as a file's would.
func (m *Memory) IngestReader(ctx context.Context, name string, r io.Reader, opts IngestOptions) (IngestReport, error) {
	return m.ingest(ctx, opts, ingest.Input{Name: name, Stream: r})
}

func (m *Memory) ingest(ctx context.Context, opts IngestOptions, input ingest.Input) (IngestReport, error) {
	if err := m.checkScope(opts.Space); err != nil {
		return IngestReport{}, err
	}
	job := ingest.Job{
		Ledger: m.ledger(), Limits: m.messageLimits(), Log: m.log, Cost: m.runner().Cost, Wake: m.wake,
		Space: opts.Space, DefaultSpace: DefaultSpace, Restore: opts.Restore, DryRun: opts.DryRun, OnError: opts.OnError,
		NoForget: opts.NoForget,
		Open: func(name string) (storage.Space, error) {
			return m.ledger().Unexpired(m.store.Space(name)), m.checkScope(name)
		},
		Reading: formats.Options{
			Format: opts.Format, Fields: opts.Fields, DateOrder: opts.DateOrder, Encoding: opts.Encoding, Zone: opts.Zone, Stdin: opts.Stdin,
			MaxMessageBytes: m.opts.Limits.MessageBytes, MaxRecordBytes: opts.MaxRecordBytes,
		},
	}
	if opts.Progress != nil {
		job.Progress = func(r ingest.Report) { opts.Progress(IngestReport(r)) }
	}
	report, err := job.Run(ctx, input)
	return IngestReport(report), err
}
