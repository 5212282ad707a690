package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/reconstruct"
)

func (a *app) askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Recall what memory holds on a question",
		Long: `Prints the evidence that bears on a question, best first. With a model it also
answers, and cites its evidence.`,
		Example: `  recollect ask --space ada "When did Ada get her dog?"
  recollect ask --from chats/ --explain "Who married my sister?"`,
		Args: cobra.MinimumNArgs(1),
	}
	var q recollect.Query
	f, out := cmd.Flags(), a.printer(cmd)
	name := f.String("space", recollect.DefaultSpace, "the space to ask")
	from := f.StringArray("from", nil, "distil this `path` into a temporary store, and ask that (repeatable)")
	reading := readingFlags(f)
	f.StringArrayVar(&q.Also, "also", nil, "another `space` to read as well (repeatable)")
	mode := choiceFlag(f, "mode", "who steers: fast needs no model (default: deep if a model is set)", "", "fast", "deep")
	f.BoolVar(&q.Explain, "explain", false, "show each round: cues, scored tags, what was pruned and what was read")
	f.IntVar(&q.Limit, "limit", 10, "the most evidence to return, up to 200")
	f.Float64Var(&q.MinScore, "min-score", 0, "leave out evidence that scores less; 0.5 finds nothing for an unrelated question")
	f.IntVar(&q.MaxTokens, "max-tokens", 2000, "the size of the context block in the JSON")
	f.IntVar(&q.Budget.Rounds, "budget-rounds", 3, "the most rounds in which the model is asked")
	f.IntVar(&q.Budget.Tokens, "budget-tokens", 8000, "the most tokens that the model may take")
	f.IntVar(&q.Budget.Seconds, "budget-seconds", 300, "the longest that the model may take")
	f.StringArrayVar(&q.Filter.Conversations, "conversation", nil, "only this conversation (repeatable)")
	f.StringArrayVar(&q.Filter.Speakers, "speaker", nil, "only what this speaker said (repeatable)")
	metadataFlag(f, &q.Filter.Metadata)
	whereFlag(f, &q.Filter.Where)
	timeFlag(f, &q.Filter.After, "after", "only what was said from then on")
	timeFlag(f, &q.Filter.Before, "before", "only what was said before then")
	timeFlag(f, &q.AsOf, "as-of", "answer from what had been said by then")
	timeFlag(f, &q.Now, "now", `what "today" means in the question`)

	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		ctx, opts := cmd.Context(), a.options()
		q.Question, q.Mode = strings.Join(words, " "), reconstruct.Mode(mode.value)
		if strings.TrimSpace(q.Question) == "" {
			return usagef("the question is empty")
		}
		if len(*from) > 0 {
			dir, err := os.MkdirTemp("", "recollect-")
			if err != nil {
				return fmt.Errorf("make a temporary store: %w", err)
			}
			defer func() { _ = os.RemoveAll(dir) }()
			opts.Store = filepath.Join(dir, "memory.db")
		}
		return a.withMemory(ctx, opts, func(memory *recollect.Memory) error {
			space, err := memory.Space(*name)
			if err != nil {
				return asUsage(err)
			}
			var partly error
			if len(*from) > 0 {
				var files recollect.IngestOptions
				reading(&files)
				if space, partly = a.distillToAsk(ctx, memory, *from, files, *name); space == nil {
					return partly
				}
			}
			return errors.Join(partly, a.ask(ctx, space, q, out))
		})
	}
	return cmd
}

// distillToAsk fills a temporary store, and returns the space to ask. If it
// returns both a space and an error, only part of the history was stored.
func (a *app) distillToAsk(ctx context.Context, memory *recollect.Memory, paths []string, opts recollect.IngestOptions, name string) (*recollect.Space, error) {
	read, err := a.ingest(ctx, memory, paths, opts)
	printFiles(recollect.IngestReport{PassedOver: read.PassedOver, FilesPassedOver: read.FilesPassedOver}, a.notef)
	switch {
	case err != nil && (read.Stored == 0 || !errors.Is(err, recollect.ErrBadRecords)):
		return nil, err
	case len(read.Spaces) == 1:
		name = read.Spaces[0]
	case len(read.Spaces) > 1 && !slices.Contains(read.Spaces, name):
		return nil, usagef("the history has several spaces, so choose one with --space: %s", strings.Join(read.Spaces[:min(len(read.Spaces), 10)], ", "))
	}
	_, workErr := a.work(ctx, memory, recollect.WorkOptions{Space: name})
	space, nameErr := memory.Space(name)
	return space, errors.Join(err, workErr, nameErr)
}

func (a *app) ask(ctx context.Context, space *recollect.Space, q recollect.Query, out *printer) error {
	result, err := space.Recall(ctx, q)
	if err != nil {
		return asUsage(err)
	}
	err = out.print(result, func() {
		a.printRounds(result.Rounds)
		a.printResult(space.Name(), result)
		a.warn(result.Warnings)
	})
	// A budget that ends is the caller's own choice, and no failure.
	if result.ModelError != nil && !errors.Is(result.ModelError, reconstruct.ErrOutOfTime) {
		return errors.Join(err, fmt.Errorf("the model failed: %w", result.ModelError))
	}
	return err
}

func (a *app) printResult(space string, r recollect.Result) {
	switch {
	case r.Answer != nil:
		var cited []string
		for i, e := range r.Evidence {
			if slices.Contains(r.Citations, e.ID) {
				cited = append(cited, fmt.Sprintf(" [%d]", i+1))
			}
		}
		a.printf("%s%s\n", *r.Answer, strings.Join(cited, ""))
	case len(r.Evidence) == 0:
		a.printf("Not found: nothing in space %q bears on that.", space)
	case r.Status == reconstruct.NotFound:
		a.printf("Not found: the model saw no answer in this evidence.\n")
	}
	a.printEvidence(r.Evidence)
	if u := r.Usage; len(r.Rounds) > 0 || u.LLMCalls > 0 {
		a.printf("\nScored %s, read %d; %s.", count(u.ContentsScored, "content"), u.ContentsRead,
			cost(recollect.Cost{Calls: u.LLMCalls, InputTokens: u.InputTokens, OutputTokens: u.OutputTokens}))
	}
	if supplied := len(r.CitedFromTags()); supplied > 0 {
		a.printf("Opened tags supplied %d of %s.", supplied, count(len(r.Citations), "citation"))
	}
}

func (a *app) printEvidence(evidence []recollect.Evidence) {
	for i, e := range evidence {
		about := []string{"undated", oneLine(cmp.Or(e.Speaker, e.Role))}
		if e.SaidAt != nil {
			about[0] = day(*e.SaidAt)
		}
		if e.Space != "" {
			about = append(about, "in "+e.Space)
		}
		if e.Score > 0 {
			about = slices.Insert(about, 0, fmt.Sprintf("%.2f", e.Score))
		}
		if e.Kind != graph.Passage {
			about = append(about, string(e.Kind))
		}
		if e.Happened != nil {
			about = append(about, "when: "+dates.Brief(*e.Happened))
		}
		about = append(about, e.Remarks()...)
		a.printf("%2d. %s\n    %s", i+1, oneLine(e.Text), strings.Join(append(about, sources(e.Sources)), " · "))
	}
}
