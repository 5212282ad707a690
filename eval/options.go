package eval

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/reconstruct"
)

// Options configure [Run]. Only Benchmark and File are required.
type Options struct {
	Benchmark string // "locomo", "longmemeval", "beam" or "questions"
	// File is in the authors' layout, plain or gzipped; for "beam" it is a folder.
	// For "questions" it is a history, an export or a folder of either, and
	// QuestionsFile holds the questions.
	File, QuestionsFile string

	// Memory holds the settings under test. An empty CacheDir is recollect/eval
	// in the user's cache folder, and an empty Store is a file in there, never
	// the user's own. In any store, only spaces named "eval-…" are touched.
	Memory recollect.Options
	// NoCache keeps no embeddings or model replies, and uses none that were kept.
	NoCache bool
	// Fresh distils samples again that an earlier run has left in the store.
	Fresh bool
	// Discard forgets each sample once it is scored. Histories of more than
	// 400 MB in all are always discarded.
	Discard bool

	// Mode defaults to deep where a model is configured. In a fast run no arm answers.
	Mode reconstruct.Mode
	// LocalDistillation keeps the model for recall alone.
	LocalDistillation bool
	// Arms are run beside the product: bm25, vectors, fusion and full, or
	// "baselines" for those; no-tags, one-round, no-neighbours, no-vectors,
	// no-links and no-evolution, or "ablations" for those; "all"; or "none".
	// The default is all where no model is called, and else the baselines.
	Arms []string
	// ContextTokens bounds the evidence of each arm but full; 2,000 by default.
	ContextTokens int
	// Budget bounds each deep recall.
	Budget reconstruct.Budget
	// Judge has answers graded by JudgeModel or, with none, by the recall model.
	Judge      bool
	JudgeModel string

	// Samples, by id or by position from 1, and Categories narrow the run down.
	Samples, Categories []string
	// Questions, unless 0, is the size of a sample of questions, drawn by Seed.
	Questions int
	Seed      uint64
	// Disputed is a JSON file that lists questions with doubtful labels.
	// Figures are then given without them too.
	Disputed string

	// Dir receives the results. By default it is a folder in the cache that
	// is named after the settings.
	Dir string
	// Resume keeps the questions that Dir holds, and retries those that failed.
	// Results of other settings, data or another build are refused.
	Resume bool
	// DryRun stops after the estimate.
	DryRun bool
	// Parallel is how many samples, and questions, are worked on at once; 4 by default.
	Parallel int
	// Log is told the plan and its estimated cost, before anything is spent.
	Log io.Writer
	// Progress is told how many questions are done, by one goroutine at a time.
	Progress func(done, total int)
}

// withDefaults checks the options, and fills in their defaults. Afterwards the
// models are named by role, and a role that is not played has none.
func (o Options) withDefaults() (Options, error) {
	models := &o.Memory.LLM
	models.DistillModel, models.RecallModel = cmp.Or(models.DistillModel, models.Model), cmp.Or(models.RecallModel, models.Model)
	if models.Model = ""; o.LocalDistillation {
		models.DistillModel = ""
	}
	if o.Mode == "" && models.RecallModel != "" {
		o.Mode = recollect.Deep
	}
	o.Mode = cmp.Or(o.Mode, recollect.Fast)
	if err := o.check(); err != nil {
		return o, err
	}
	if o.Mode == recollect.Fast {
		models.RecallModel = ""
	}
	if o.JudgeModel = cmp.Or(o.JudgeModel, models.RecallModel); !o.Judge {
		o.JudgeModel = ""
	}
	if o.Memory.CacheDir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return o, fmt.Errorf("no folder for the evaluation's cache, so name one with --cache-dir: %w", err)
		}
		o.Memory.CacheDir = filepath.Join(dir, "recollect", "eval")
	}
	if o.Log == nil {
		o.Log = io.Discard
	}
	o.Parallel, o.ContextTokens = cmp.Or(o.Parallel, 4), cmp.Or(o.ContextTokens, 2000)
	return o, nil
}

func (o Options) files() dataset.Files {
	return dataset.Files{Data: o.File, Questions: o.QuestionsFile}
}

func (o Options) check() error {
	const needsModel = "needs a model: set RECOLLECT_LLM_MODEL (or --llm-model), and RECOLLECT_LLM_URL for a local server"
	_, known := dataset.Named(o.Benchmark)
	switch {
	case !known:
		return invalid.Field("benchmark", "is %q: use locomo, longmemeval, beam or questions", o.Benchmark)
	case o.File == "" || o.File == "-":
		return invalid.Field("file", "must name a file, since it is read twice")
	case o.Benchmark == dataset.OwnQuestions && (o.QuestionsFile == "" || o.QuestionsFile == "-"):
		return invalid.Field("questions", "must name a file, since it is read twice")
	case o.Mode != recollect.Fast && o.Mode != recollect.Deep:
		return invalid.Field("mode", "must be fast or deep")
	case o.Mode == recollect.Deep && o.Memory.LLM.RecallModel == "":
		return invalid.Field("mode", "deep "+needsModel)
	case o.Judge && o.Mode != recollect.Deep:
		return invalid.Field("judge", "has no answers to grade outside deep mode, which "+needsModel)
	case o.Questions < 0:
		return invalid.Field("questions", "must be positive")
	case o.Parallel < 0:
		return invalid.Field("parallel", "must be positive")
	case o.ContextTokens < 0:
		return invalid.Field("context-tokens", "must be positive")
	case o.Budget.Rounds < 0 || o.Budget.Rounds > 12:
		return invalid.Field("budget-rounds", "must be from 1 to 12")
	case o.Budget.Tokens < 0 || o.Budget.Seconds < 0:
		return invalid.Field("budget", "must be positive")
	case o.Fresh && o.Resume:
		return invalid.Field("fresh", "would mix new memories with old results: leave out --resume")
	}
	return nil
}
