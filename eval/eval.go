// Package eval measures Recollect through the same API that any program uses.
// [Run] takes LoCoMo, LongMemEval, BEAM or anyone's history and questions, with
// baselines and ablations beside the product. [Episodes] measures the search of episodes.
//
// An arm is one method under test: the product, a baseline or an ablation.
//
// Memory is given a sample's messages, and then each question's text and date.
// Answers, categories and gold ids stay with the scoring; only a judge is shown
// a reference.
package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Report is the summary of an evaluation.
type Report struct {
	// Dir is the folder with questions.jsonl, summary.json, report.html and, if
	// a model answered, a hypotheses file for each arm. [Episodes] writes none.
	Dir string

	summary interface{ WriteTable(io.Writer) error }
}

// WriteTable writes the summary as tables for a terminal.
func (r *Report) WriteTable(w io.Writer) error { return r.summary.WriteTable(w) }

// MarshalJSON returns the summary, as summary.json holds it.
func (r *Report) MarshalJSON() ([]byte, error) { return json.Marshal(r.summary) }

// Run evaluates a benchmark file. It reads the file twice: first to check it
// and to estimate the cost, and then to measure, a few samples at a time.
//
// If some model calls failed, it returns both a report that counts them and an
// error. If the run was cut short, or was a dry run, there is no report.
func Run(ctx context.Context, opts Options) (_ *Report, err error) {
	r, err := newRun(opts)
	if err != nil {
		return nil, err
	}
	if err := r.openModels(); err != nil {
		return nil, err
	}
	if r.plan, err = r.makePlan(ctx); err != nil {
		return nil, err
	}
	if r.printPlan(); opts.DryRun {
		return nil, nil
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := r.openJournal(); err != nil {
		return nil, err
	}
	if err := r.openMemories(ctx); err != nil {
		return nil, err
	}
	if err := r.measure(ctx); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("interrupted: %w", ctx.Err())
		}
		return nil, fmt.Errorf("%w (%d of %d questions are saved: run it again with --resume to go on)", err, r.journal.count(), len(r.plan.questions))
	}
	summary := r.summarise()
	if err := r.writeResults(summary); err != nil {
		return nil, err
	}
	if summary.Failed > 0 {
		err = fmt.Errorf("%d of %d questions rest on a failed model call: run it again with --resume to retry them", summary.Failed, summary.Questions)
	}
	return &Report{Dir: r.journal.dir, summary: summary}, err
}
