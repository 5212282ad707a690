package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/ingest/formats"
)

// distillJob is what one run of distill is asked to do.
type distillJob struct {
	paths          []string
	ingest         recollect.IngestOptions
	work           recollect.WorkOptions
	rebuild, retry bool
}

// distillSummary is what one run of distill did.
type distillSummary struct {
	Read      *recollect.IngestReport `json:"read,omitempty"`
	Work      *recollect.WorkReport   `json:"work,omitempty"`
	Estimated *recollect.Cost         `json:"estimated,omitempty"` // of a dry run: what is new, and what is queued
	Error     string                  `json:"error,omitempty"`
}

func (a *app) distillCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "distill [PATH...]",
		Short: "Read histories, then finish all pending work",
		Long: `Reads histories from files, folders and archives, or from standard input for "-".
The format is told from the content. Only what is new is stored and paid for, so
it is safe to run every night, and beside other runs and servers.`,
		Example: `  recollect distill --space ada chatgpt-export.zip
  recollect distill --space team --format document handbook/
  recollect distill --dry-run logs/
  recollect distill --rebuild --llm-model gpt-5-mini`,
	}
	var job distillJob
	f, out := cmd.Flags(), a.printer(cmd)
	f.StringVar(&job.ingest.Space, "space", "", `put all messages in this space, and work on it alone (default: each record's own, or "default")`)
	f.BoolVar(&job.ingest.DryRun, "dry-run", false, "store nothing, and estimate calls and tokens")
	f.BoolVar(&job.ingest.Restore, "restore", false, "store again what had been forgotten")
	f.BoolVar(&job.rebuild, "rebuild", false, "distil everything again, as after a change of model or guidance")
	f.BoolVar(&job.retry, "retry", false, "also try work that was parked after failing (see status)")
	f.IntVar(&job.work.BudgetTokens, "budget-tokens", 0, "stop before the model takes more tokens than this (default: no limit)")
	asSettings(f, func(f *pflag.FlagSet) { f.IntVar(&job.work.Parallel, "parallel", 4, "calls to the model at once") })
	reading := readingFlags(f)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "rebuild")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "retry")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if job.work.Parallel < 1 || job.work.BudgetTokens < 0 {
			return usagef("--parallel and --budget-tokens must be positive")
		}
		job.paths, job.work.Space = paths, job.ingest.Space
		reading(&job.ingest)
		return a.withMemory(cmd.Context(), a.options(), func(memory *recollect.Memory) error {
			if err := checkSpace(cmd, memory, job.ingest.Space); err != nil {
				return err
			}
			summary, err := a.distill(cmd.Context(), memory, job)
			if err != nil {
				summary.Error = err.Error()
			}
			return errors.Join(err, out.print(summary, func() { a.printSummary(summary) }))
		})
	}
	return cmd
}

// readingFlags declares how history files are read. The function that it
// returns sets the options, once the flags are parsed.
func readingFlags(flags *pflag.FlagSet) func(*recollect.IngestOptions) {
	var given recollect.IngestOptions
	var dateOrder *choiceValue
	asSettings(flags, func(f *pflag.FlagSet) {
		dateOrder = choiceFlag(f, "date-order", "how to read 01/02/2024 where a file leaves it open", "", "dmy", "mdy")
		zoneFlag(f, &given.Zone)
	})
	encodingFlag(flags, &given.Encoding)
	flags.Func("format", "the `name` of the format, in place of detection: "+strings.Join(formats.Names(), ", "), func(s string) error {
		given.Format = s
		return formats.Options{Format: s}.Validate()
	})
	var pairs []string
	flags.Func("map", "take a field from a column or key, as `field=name`: text, reply, role, speaker, time, id, conversation or space (repeatable)", func(s string) (err error) {
		pairs = append(pairs, s)
		given.Fields, err = formats.ParseFields(pairs)
		return err
	})
	return func(o *recollect.IngestOptions) {
		o.DateOrder, o.Zone, o.Encoding, o.Format, o.Fields = dateOrder.value, given.Zone, given.Encoding, given.Format, given.Fields
	}
}

func encodingFlag(flags *pflag.FlagSet, encoding *string) {
	flags.Func("encoding", "the `name` of the text's encoding if it is not UTF-8, such as windows-1252 or shift_jis", func(s string) error {
		*encoding = s
		return formats.Options{Encoding: s}.Validate()
	})
}

// distill runs a job. Bad records fail it, but only once the rest is done.
func (a *app) distill(ctx context.Context, memory *recollect.Memory, job distillJob) (summary distillSummary, err error) {
	var badRecords error
	if len(job.paths) > 0 {
		read, err := a.ingest(ctx, memory, job.paths, job.ingest)
		if summary.Read = &read; err != nil && !errors.Is(err, recollect.ErrBadRecords) {
			return summary, err
		}
		badRecords = err
	}
	if job.ingest.DryRun {
		c, err := memory.Estimate(ctx, job.work.Space)
		if read := summary.Read; read != nil {
			c.Calls += read.Estimated.Calls
			c.InputTokens += read.Estimated.InputTokens
			c.OutputTokens += read.Estimated.OutputTokens
		}
		summary.Estimated = &c
		return summary, errors.Join(badRecords, err)
	}
	if job.retry {
		_, err = memory.Retry(ctx, job.work.Space)
	}
	if job.rebuild && err == nil {
		err = memory.Rebuild(ctx, job.work.Space)
	}
	if err == nil {
		summary.Work = new(recollect.WorkReport)
		*summary.Work, err = a.work(ctx, memory, job.work)
	}
	return summary, errors.Join(badRecords, err)
}

func (a *app) ingest(ctx context.Context, memory *recollect.Memory, paths []string, opts recollect.IngestOptions) (recollect.IngestReport, error) {
	bar := a.progress("reading", progressbar.OptionShowBytes(true))
	opts.Stdin = a.Stdin
	opts.Progress = func(r recollect.IngestReport) { advance(bar, r.BytesRead, r.BytesTotal) }
	opts.OnError = func(err error) {
		_ = bar.Clear()
		a.notef("%v", err)
	}
	report, err := memory.Ingest(ctx, paths, opts)
	_ = bar.Finish()
	if err == nil && len(report.Spaces)+len(report.Warnings)+report.Removed == 0 {
		report.Warnings = []string{"no message was found in " + strings.Join(paths, ", ") + ": see docs/formats.md for what is read"}
	}
	a.warn(report.Warnings)
	return report, err
}

func (a *app) work(ctx context.Context, memory *recollect.Memory, opts recollect.WorkOptions) (recollect.WorkReport, error) {
	bar := a.progress("distilling")
	opts.Progress = func(r recollect.WorkReport) {
		bar.Describe(fmt.Sprintf("%d embedded, %s distilled", r.Embedded, count(r.Windows, "window")))
		advance(bar, int64(r.Windows), int64(r.Windows+r.Pending))
	}
	report, err := memory.Work(ctx, opts)
	_ = bar.Finish()
	a.warn(report.Warnings)
	if errors.Is(err, context.Canceled) {
		return report, errors.New("stopped on request; the next run goes on from here")
	}
	// The built-in embedder is only a default, so a machine that cannot download it goes on without.
	if source := a.memory.Embedder.Source; report.Stopped == "embedder_unavailable" && source != "" && source != "local" {
		err = errors.Join(err, errors.New("the embedder that RECOLLECT_EMBEDDER names cannot be used (see `recollect doctor`); the next run resumes embedding"))
	}
	return report, err
}

func (a *app) printSummary(s distillSummary) {
	if r := s.Read; r != nil {
		printFiles(*r, a.printf)
		verb := "Stored"
		if s.Estimated != nil {
			verb = "Would store"
		}
		where := count(len(r.Spaces), "space")
		if len(r.Spaces) > 0 && len(r.Spaces) <= 5 {
			where += " (" + strings.Join(r.Spaces, ", ") + ")"
		}
		what := count(r.Stored-r.Edited-r.Facts, "message")
		if r.Facts > 0 && r.Facts == r.Stored-r.Edited {
			what = count(r.Facts, "fact")
		} else if r.Facts > 0 {
			what += " and " + count(r.Facts, "fact")
		}
		a.printf("%s %s in %s: %d edited, %d unchanged, %d forgotten before, %d refused.",
			verb, what, where, r.Edited, r.Unchanged, r.Forgotten, r.Refused)
	}
	if r := s.Read; r != nil && r.Removed > 0 {
		a.printf("Gone from the documents: %s.", count(r.Removed, "section"))
	}
	if s.Estimated != nil {
		a.printf("Distilling with a model would take about %s.", cost(*s.Estimated))
	}
	w := s.Work
	if w == nil {
		return
	}
	a.printf("Embedded %s, made %s.", count(w.Embedded, "content"), count(w.Links, "link"))
	if w.Stopped == "embedder_unavailable" {
		a.printf("Still queued: embedding and linking (embedder unavailable).")
	}
	if w.Calls > 0 || w.Pending > 0 {
		spent := recollect.Cost{Calls: w.Calls, InputTokens: w.InputTokens, OutputTokens: w.OutputTokens}
		a.printf("Distilled %s into %s (%d superseded, %d revised) with %s.", count(w.Windows, "window"), count(w.Notes, "note"), w.Superseded, w.Revisions, cost(spent))
	}
	if len(w.Refused) > 0 {
		a.printf("Refused of what the model proposed: %s.", formatCounts(w.Refused))
	}
	if w.Pending > 0 {
		a.printf("Still queued: %s (%s).", count(w.Pending, "window"), strings.ReplaceAll(w.Stopped, "_", " "))
	}
	a.printFailures(w.Failures)
}

// shownFiles is how many files of a kind the summary names.
const shownFiles = 20

// printFiles names each file's format, and what was passed over or left out.
func printFiles(r recollect.IngestReport, printf func(string, ...any)) {
	for _, f := range r.Files[:min(len(r.Files), shownFiles)] {
		printf("Read %s as %s.", oneLine(f.Name), f.Format)
	}
	if len(r.Files) > shownFiles {
		printf("Read in all: %s (--json names more files).", formatCounts(r.Formats))
	}
	// Files that were opened and not recognised matter most, and have the longest reasons.
	passed := slices.SortedStableFunc(slices.Values(r.PassedOver), func(a, b recollect.FileReport) int { return len(b.PassedOver) - len(a.PassedOver) })
	for _, f := range passed[:min(len(passed), shownFiles)] {
		printf("Passed over %s: %s.", oneLine(f.Name), f.PassedOver)
	}
	if more := r.FilesPassedOver - shownFiles; more > 0 {
		printf("Passed over %s (--json names them).", count(more, "more file"))
	}
	if len(r.LeftOut) > 0 {
		printf("Records left out: %s.", formatCounts(r.LeftOut))
	}
}

// formatCounts lists counts by name.
func formatCounts(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}
