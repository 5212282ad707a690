// Package ingest stores the histories that package formats reads. It checks
// their messages, gathers them into batches of one transaction each, and
// reports what became of them.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/storage"
)

// Job is one import.
type Job struct {
	Ledger ledger.Ledger
	Limits ledger.Limits
	Log    *slog.Logger
	Open   func(space string) (storage.Space, error) // fails for a bad name
	Cost   func(windows, tokens int) distill.Cost
	Wake   func() // tells the workers of new work

	Reading formats.Options
	// Space, if set, takes all messages. Otherwise DefaultSpace takes those that name none.
	Space, DefaultSpace string
	Restore, DryRun     bool
	NoForget            bool
	Progress            func(Report) // may be nil
	OnError             func(error)  // may be nil
}

// Input is files and folders, or else one stream with its name.
type Input struct {
	Paths  []string
	Name   string
	Stream io.Reader
}

// Report says what became of the messages that were read.
type Report struct {
	Stored          int                  `json:"stored" doc:"New or edited."`
	Edited          int                  `json:"edited" doc:"Those of stored that changed a message of the same id."`
	Facts           int                  `json:"facts,omitempty" doc:"Those of stored that are new facts from another memory."`
	Removed         int                  `json:"removed,omitempty" doc:"Sections that a document has lost."`
	Unchanged       int                  `json:"unchanged" doc:"There already."`
	Forgotten       int                  `json:"forgotten" doc:"Passed over, having been forgotten."`
	Refused         int                  `json:"refused" doc:"Records, or whole files."`
	Errors          []string             `json:"errors,omitempty" doc:"The first 100 refusals, as file:line: cause."`
	Warnings        []string             `json:"warnings,omitempty"`
	Spaces          []string             `json:"spaces,omitempty" doc:"That the messages belong to."`
	Files           []formats.FileReport `json:"files,omitempty" doc:"The first 1,000 files that were read."`
	Formats         map[string]int       `json:"formats,omitempty" doc:"All files that were read, counted by format."`
	PassedOver      []formats.FileReport `json:"passed_over,omitempty" doc:"The first 1,000 files in folders and archives that were not read."`
	FilesPassedOver int                  `json:"files_passed_over"`
	LeftOut         map[string]int       `json:"left_out,omitempty" doc:"Records that hold no message to store, counted by reason."`
	Estimated       distill.Cost         `json:"estimated" doc:"What distilling the stored messages with a model will cost."`
	BytesRead       int64                `json:"bytes_read"`
	BytesTotal      int64                `json:"bytes_total" doc:"0 if unknown."`
}

const listedFiles = 1000

func (r *Report) addFile(f formats.FileReport) {
	if f.PassedOver != "" {
		if r.FilesPassedOver++; r.FilesPassedOver <= listedFiles {
			r.PassedOver = append(r.PassedOver, f)
		}
		return
	}
	if len(r.Files) == 0 {
		r.Formats, r.LeftOut = map[string]int{}, map[string]int{}
	}
	if r.Formats[f.Format]++; len(r.Files) < listedFiles {
		r.Files = append(r.Files, f)
	}
	for reason, records := range f.LeftOut {
		r.LeftOut[reason] += records
	}
}

// run is the state of a job.
type run struct {
	Job
	report   Report
	refusals formats.Refusals
	file     currentFile
	open     openBatches
	edits    deferredEdits
	estimate estimate
}

// Run reads and stores the input. Bad records do not stop it: it stores the
// rest, and then fails with formats.ErrBadRecords. The report is valid with any error.
func (j Job) Run(ctx context.Context, in Input) (Report, error) {
	if err := j.Reading.Validate(); err != nil {
		return Report{}, err
	}
	r := &run{Job: j, report: Report{BytesTotal: j.Reading.Size(in.Paths)}, estimate: estimate{last: map[string]window{}}}
	defer r.file.held.Discard()
	j.Reading.Progress = func(read int64) { r.report.BytesRead = read }
	j.Reading.OnFile = r.report.addFile
	batches := formats.Read(ctx, in.Paths, j.Reading)
	if in.Stream != nil {
		batches = formats.ReadStream(ctx, in.Name, in.Stream, j.Reading)
	}
	var err error
	for b, fault := range batches {
		if fault == nil {
			err = r.add(ctx, b)
		} else if err = ctx.Err(); err == nil {
			r.refuse(fault)
		}
		if err != nil {
			break
		}
	}
	for _, finish := range []func(context.Context) error{r.endFile, r.storeOpen, r.storeEdits} {
		if err == nil {
			err = finish(ctx)
		}
	}
	r.report.Spaces = slices.Sorted(maps.Keys(r.estimate.last))
	return r.report, cmp.Or(err, r.refusals.Err())
}

func (r *run) refuse(fault error) {
	if errors.Is(fault, formats.ErrUnfinished) {
		if len(r.report.Warnings) < formats.Listed {
			r.report.Warnings = append(r.report.Warnings, fault.Error())
		}
		return
	}
	r.refusals.Add(fault)
	r.report.Refused, r.report.Errors = r.refusals.Refused, r.refusals.Errors
	if r.OnError != nil {
		r.OnError(fault)
	}
}
