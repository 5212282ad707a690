package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval"
)

const cacheDirUsage = "the `folder` for caches, stores and results (default: recollect/eval in your cache folder)"

func (a *app) evalCommand() *cobra.Command {
	return group("eval", "Measure recall on a public benchmark, or on your own questions",
		a.benchmarkCommand("questions HISTORY QUESTIONS", "your own history and questions", "history.jsonl questions.jsonl"),
		a.benchmarkCommand("locomo FILE", "LoCoMo", "locomo10.json"),
		a.benchmarkCommand("longmemeval FILE", "LongMemEval", "longmemeval_s.json"),
		a.benchmarkCommand("beam FOLDER", "BEAM", "chats/100K"),
		a.evalEpisodesCommand(),
		a.evalFitCommand(),
	)
}

func (a *app) benchmarkCommand(use, title, file string) *cobra.Command {
	name, _, _ := strings.Cut(use, " ")
	cmd := &cobra.Command{
		Use: use, Short: "Measure on " + title + ", beside baselines and ablations", Args: cobra.ExactArgs(strings.Count(use, " ")),
		Long: `Measures evidence recall and, with a model, answers. It prints tables, and writes
JSON for each question and an HTML report. Samples go into a store of its own in
the cache folder or, if a store is named, into spaces that start with "eval-".`,
		Example: "  recollect eval " + name + " " + file + "\n" +
			"  recollect eval " + name + " " + file + " --llm-model gpt-5-mini --judge --dry-run\n" +
			"  recollect eval " + name + " " + file + " --llm-model gpt-5-mini --questions 50 --arms fusion --out results",
	}
	opts := eval.Options{Benchmark: name}
	f, out := cmd.Flags(), a.printer(cmd)
	declareEvalFlags(f, &opts)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cacheDir := opts.Memory.CacheDir
		opts.File, opts.Memory, opts.Log = args[0], a.options(), a.Stderr
		if len(args) > 1 {
			opts.QuestionsFile = args[1]
		}
		opts.Memory.CacheDir, opts.Judge = cacheDir, opts.Judge || f.Changed("judge-model")
		// A store that only the environment names is likely the one in daily
		// use, whose workers would go on to distil the samples at a cost.
		if opts.Memory.Store != "" && !f.Changed("store") && !opts.Discard {
			opts.Discard = true
			a.notef("Using RECOLLECT_STORE, and forgetting each sample once it is scored. To keep them, name it with --store.")
		}
		var finish func()
		opts.Progress, finish = a.evalProgress("questions")
		report, err := eval.Run(cmd.Context(), opts)
		if finish(); report == nil {
			return asUsage(err)
		}
		unprinted := out.printReport(report)
		a.notef("\nReport: %s", filepath.Join(report.Dir, "report.html"))
		return errors.Join(err, unprinted)
	}
	return cmd
}

func (p *printer) printReport(report *eval.Report) error {
	var unwritten error
	unprinted := p.print(report, func() { unwritten = report.WriteTable(p.app.Stdout) })
	return errors.Join(unprinted, unwritten)
}

func declareEvalFlags(f *pflag.FlagSet, o *eval.Options) {
	f.StringSliceVar(&o.Arms, "arms", nil, `what to run beside the product: baselines (bm25, vectors, fusion, full), ablations
(no-tags, one-round, no-neighbours, no-vectors, no-links, no-evolution), context, all or none
(default: all, or baselines if a model is called)`)
	f.StringVar((*string)(&o.Mode), "mode", "", "deep, or fast, in which no arm answers (default: deep with a model)")
	f.BoolVar(&o.LocalDistillation, "local-distill", false, "distil without the model, and use it for recall alone")
	f.BoolVar(&o.Judge, "judge", false, "have a model grade the answers")
	f.IntVar(&o.ContextTokens, "context-tokens", 2000, "the budget for evidence of every arm but full")
	f.IntVar(&o.Budget.Rounds, "budget-rounds", 0, "the most model rounds of a deep recall (default: recall's own)")
	f.IntVar(&o.Budget.Tokens, "budget-tokens", 0, "the most tokens of a deep recall (default: recall's own)")
	f.IntVar(&o.Budget.Seconds, "budget-seconds", 0, "the longest that a deep recall may take (default: recall's own)")
	f.StringSliceVar(&o.Samples, "samples", nil, "only these samples, by id or by position from 1")
	f.StringSliceVar(&o.Categories, "categories", nil, "only questions of these categories")
	f.IntVar(&o.Questions, "questions", 0, "only a random sample of so many questions")
	f.Uint64Var(&o.Seed, "seed", 1, "the seed of that sample")
	f.StringVar(&o.Disputed, "disputed", "", "a JSON `file` of questions with doubtful labels, to report without them too")
	f.StringVar(&o.Dir, "out", "", "the `folder` for the results (default: one in the cache folder)")
	f.BoolVar(&o.Resume, "resume", false, "keep the questions that the same run has finished, and retry those that failed")
	f.BoolVar(&o.DryRun, "dry-run", false, "check the file, and estimate calls and tokens")
	f.BoolVar(&o.Fresh, "fresh", false, "distil samples again that an earlier run left in the store")
	f.BoolVar(&o.Discard, "discard", false, "forget each sample once it is scored")
	f.BoolVar(&o.NoCache, "no-cache", false, "neither use nor keep cached embeddings and model replies")
	asSettings(f, func(f *pflag.FlagSet) {
		f.StringVar(&o.JudgeModel, "judge-model", "", "another model for the judge")
		f.StringVar(&o.Memory.CacheDir, "cache-dir", "", cacheDirUsage)
		f.IntVar(&o.Parallel, "parallel", 4, "samples, and questions, that are worked on at once")
	})
}

func (a *app) evalEpisodesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "episodes FILE", Short: "Measure how well trace memory predicts the next action", Args: cobra.ExactArgs(1),
		Long: `Takes episodes or tool-calling transcripts as JSON Lines. It uses a temporary
store, or leaves a space that starts with "eval-" in the one that --store names.`,
	}
	var opts eval.EpisodeOptions
	out := a.printer(cmd)
	cmd.Flags().IntVar(&opts.Limit, "limit", 0, "the most episodes to ask about (default: all)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if opts.Limit < 0 {
			return usagef("--limit must be positive")
		}
		settings := a.options()
		if !cmd.Flags().Changed("store") || settings.Store == "" {
			dir, err := os.MkdirTemp("", "recollect-eval-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			settings.Store = filepath.Join(dir, "memory.db")
		}
		return a.withMemory(cmd.Context(), settings, func(memory *recollect.Memory) error {
			var finish func()
			opts.Path = args[0]
			opts.Progress, finish = a.evalProgress("steps")
			report, err := eval.Episodes(cmd.Context(), memory, opts)
			if finish(); err != nil {
				return err
			}
			return out.printReport(report)
		})
	}
	return cmd
}

func (a *app) evalFitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "fit PLAN", Short: "Fit the weights of the ranking to questions with known evidence", Args: cobra.ExactArgs(1),
		Long: `PLAN is a JSON list of sets, as in eval/fit.json. Paths in it may hold $VARIABLES.
The weights are printed, and take effect when Recollect is built with them.`,
		Example: "  recollect eval fit eval/fit.json > internal/search/rank/weights.json",
	}
	var cacheDir string
	asSettings(cmd.Flags(), func(f *pflag.FlagSet) { f.StringVar(&cacheDir, "cache-dir", "", cacheDirUsage) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var sets []eval.FitSet
		plan, err := os.ReadFile(args[0])
		if err == nil {
			err = json.Unmarshal(plan, &sets)
		}
		if err != nil {
			return fmt.Errorf("read the plan %s: %w", args[0], err)
		}
		for i, set := range sets {
			sets[i].File, sets[i].QuestionsFile = os.Expand(set.File, a.Getenv), os.Expand(set.QuestionsFile, a.Getenv)
		}
		opts := eval.Options{Memory: a.options(), Log: a.Stderr}
		opts.Memory.Store, opts.Memory.CacheDir = "", cacheDir
		weights, err := eval.Fit(cmd.Context(), sets, opts)
		if err == nil {
			_, err = fmt.Fprintf(a.Stdout, "%s\n", weights)
		}
		return err
	}
	return cmd
}

// evalProgress shows a bar on a terminal, and elsewhere a line now and then,
// since a run can take hours.
func (a *app) evalProgress(what string) (report func(done, total int), finish func()) {
	bar, told := a.progress(what), time.Now()
	return func(done, total int) {
		advance(bar, int64(done), int64(total))
		if !a.onTerminal() && time.Since(told) >= 30*time.Second {
			told = time.Now()
			a.notef("%d of %d %s", done, total, what)
		}
	}, func() { _ = bar.Finish() } // a bar that cannot be drawn is no failure
}
