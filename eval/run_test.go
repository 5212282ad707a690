package eval_test

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func TestRunWithoutAModel(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store string) {
		o := runOptions(t, "longmemeval")
		data, err := os.ReadFile(o.File)
		require.NoError(t, err)
		// Ids of its own give this run spaces of its own in a shared store.
		o.File, o.Memory.Store, o.Discard = filepath.Join(t.TempDir(), "set.json"), store, true
		require.NoError(t, os.WriteFile(o.File, []byte(strings.ReplaceAll(string(data), "SECRET", rand.Text())), 0o600))
		var done []int
		o.Progress = func(n, total int) { done = append(done, n, total) }

		s := mustRun(t, o)
		assert.Equal(t, []int{0, 2, 1, 2, 2, 2}, done, "the question with no answer is left out")
		for _, name := range []string{"fast", "bm25", "no-links"} {
			all := armOf(t, s, name).Figures["all"]
			assert.Equal(t, []float64{0.5, 1, 1}, []float64{all["recall_all@1"].Mean, all["recall_all@5"].Mean, all["newest_first"].Mean}, name)
		}
		assert.Contains(t, strings.Join(s.Notes, "\n"), "no-evolution is left out")
		assert.FileExists(t, filepath.Join(o.Dir, "report.html"))
		assert.NoFileExists(t, filepath.Join(o.Dir, "hypotheses.jsonl"))
		assert.NotContains(t, settingOf(mustRun(t, o), "store"), "kept", "the spaces were discarded")
	})
}

func TestRunWithAModel(t *testing.T) {
	o := runOptions(t, "locomo")
	server := serveModel(t, &o, nil)
	o.Judge = true
	s := mustRun(t, o)

	for _, name := range []string{"deep", "bm25", "full"} {
		arm := armOf(t, s, name)
		all := arm.Figures["all"]
		assert.InDeltaSlice(t, []float64{0.2, 0.2, 0}, []float64{all["f1"].Mean, all["correct"].Mean, all["abstained"].Mean}, 1e-9, name)
		assert.Equal(t, 1.0, arm.Figures["adversarial"]["abstained"].Mean, name)
		assert.InDelta(t, 1, arm.Cost.Calls, 1e-9, name)
	}
	fast := armOf(t, s, "fast")
	assert.Equal(t, 4, fast.Figures["all"]["recall@10"].N)
	assert.Zero(t, fast.Cost.Calls)
	assert.InDelta(t, callsNamed(server, "distill"), s.Distillation[0].Calls*2, 1e-9)

	hypotheses := linesOf[map[string]string](t, o.Dir, "hypotheses.jsonl")
	require.Len(t, hypotheses, 6)
	assert.Equal(t, map[string]string{"question_id": "locomo_0_qa0", "hypothesis": "Gustav"}, hypotheses[0])
	assert.Contains(t, hypotheses[4]["hypothesis"], "cannot be answered")
	records := linesOf[report.Record](t, o.Dir, "questions.jsonl")
	assert.NotEmpty(t, records[0].Miss.Rounds)
	assert.Nil(t, records[3].Miss)

	spent := len(server.Requests())
	again := mustRun(t, o)
	assert.Len(t, server.Requests(), spent, "all is cached")
	assert.Equal(t, s.Distillation, again.Distillation, "and still reported")
	assert.Equal(t, s.Arms[0].Cost.InputTokens, again.Arms[0].Cost.InputTokens)
}

func TestSpacesAreReusedOnlyUnderTheSameSettings(t *testing.T) {
	o := runOptions(t, "locomo")
	server := serveModel(t, &o, nil)
	o.Memory.Store, o.Mode, o.NoCache, o.Arms = filepath.Join(t.TempDir(), "memory.db"), recollect.Fast, true, []string{"none"}
	distilled := func() int {
		before := len(server.Requests())
		mustRun(t, o)
		return len(server.Requests()) - before
	}
	assert.Equal(t, 2, distilled())
	assert.Equal(t, 0, distilled())
	o.Memory.Distill.Guidance = "Keep music."
	assert.Equal(t, 2, distilled())
	o.Memory.LLM.DistillModel = "other"
	assert.Equal(t, 2, distilled())
	o.Arms = []string{"no-evolution"}
	assert.Equal(t, 2, distilled(), "its own, beside the product's")
	o.Fresh, o.Arms = true, []string{"none"}
	assert.Equal(t, 2, distilled())
	o.Fresh, o.LocalDistillation = false, true
	assert.Equal(t, 0, distilled())
	assert.Len(t, storedSpaces(t, o.Memory.Store, "eval-"), 10)
	assert.Len(t, storedSpaces(t, o.Memory.Store, ""), 10)

	// Another worker distils what was to stay local.
	worker, err := recollect.Open(t.Context(), o.Memory)
	require.NoError(t, err)
	_, err = worker.Work(t.Context(), recollect.WorkOptions{})
	require.NoError(t, err)
	require.NoError(t, worker.Close())
	assert.NotContains(t, settingOf(mustRun(t, o), "store"), "kept")
}

func TestTheDefaultStoreIsNotTheUsers(t *testing.T) {
	data := t.TempDir()
	t.Setenv("XDG_DATA_HOME", data)
	o := runOptions(t, "locomo")
	stores := func() []string {
		found, err := filepath.Glob(filepath.Join(o.Memory.CacheDir, "stores", "*"))
		require.NoError(t, err)
		return found
	}
	o.Discard = true
	mustRun(t, o)
	assert.Empty(t, stores())
	o.Discard = false
	mustRun(t, o)
	assert.Len(t, stores(), 1)
	assert.Contains(t, settingOf(mustRun(t, o), "store"), "earlier run: 2")
	o.Fresh = true
	assert.NotContains(t, settingOf(mustRun(t, o), "store"), "kept")
	assert.NoDirExists(t, filepath.Join(data, "recollect"))
}

func TestFailedCallsAreCountedAndRetriedOnResume(t *testing.T) {
	o := runOptions(t, "locomo")
	var mended atomic.Bool
	server := serveModel(t, &o, func(req llmtest.Request) *llmtest.Reply {
		if mended.Load() || !strings.Contains(req.User, "tortoise called") && (req.Name != "judge" || !strings.Contains(req.User, "plant")) {
			return nil
		}
		return &llmtest.Reply{Text: "no JSON"}
	})
	o.LocalDistillation, o.NoCache, o.Judge, o.Arms = true, true, true, []string{"bm25"}
	r, err := eval.Run(t.Context(), o)
	require.ErrorContains(t, err, "3 of 6 questions rest on a failed model call")
	for _, name := range []string{"deep", "bm25"} {
		arm := armOf(t, summaryOf(t, r), name)
		assert.Equal(t, 3, arm.Cost.FailedCount, name)
		assert.Equal(t, []int{4, 3}, []int{arm.Figures["all"]["f1"].N, arm.Figures["all"]["correct"].N}, "%s: neither right nor wrong", name)
		assert.Empty(t, arm.Figures["adversarial"], "%s: no abstention", name)
	}
	assert.Len(t, linesOf[map[string]string](t, o.Dir, "hypotheses.jsonl"), 4)

	path := filepath.Join(o.Dir, "questions.jsonl")
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, append(saved, `{"id": "torn`...), 0o600))
	mended.Store(true)
	o.Resume = true
	before := callsNamed(server, "navigate")
	assert.Equal(t, 5, armOf(t, mustRun(t, o), "deep").Figures["all"]["correct"].N)
	assert.Equal(t, 3, callsNamed(server, "navigate")-before)
	assert.Zero(t, callsNamed(server, "distill"))

	other := o
	other.ContextTokens = 500
	_, err = eval.Run(t.Context(), other)
	require.ErrorContains(t, err, "other settings")
	records := linesOf[report.Record](t, o.Dir, "questions.jsonl")
	assert.Len(t, records, 6, "a refusal loses nothing")

	settings, build, _ := strings.Cut(records[0].Run, "-")
	assert.Equal(t, settingOf(summaryOf(t, r), "build"), build)
	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(saved), records[0].Run, settings+"-older")), 0o600))
	_, err = eval.Run(t.Context(), o)
	assert.ErrorContains(t, err, "another build")
}

func TestFailedWindowsAreCounted(t *testing.T) {
	o := runOptions(t, "locomo")
	serveModel(t, &o, func(llmtest.Request) *llmtest.Reply { return &llmtest.Reply{Text: "no JSON"} })
	o.Mode, o.Samples, o.Memory.Distill.Attempts = recollect.Fast, []string{"2"}, 1
	r, err := eval.Run(t.Context(), o)
	require.ErrorContains(t, err, "1 of 1 questions rest on a failed model call")
	assert.Positive(t, summaryOf(t, r).Distillation[0].FailedWindows)
}

func TestATimeoutIsAFailureAndASpentBudgetIsNot(t *testing.T) {
	o := runOptions(t, "locomo")
	serveModel(t, &o, func(req llmtest.Request) *llmtest.Reply {
		if strings.Contains(req.User, "Cy plant") {
			return &llmtest.Reply{Delay: time.Minute}
		}
		return &llmtest.Reply{Text: `{"finding": "", "evidence": [], "status": "continue", "answer": "", "paths": [], "cues": [], "moves": []}`}
	})
	o.LocalDistillation, o.Judge, o.Arms, o.Categories = true, true, []string{"none"}, []string{"single-hop"}
	o.Samples = []string{"1"}
	deep := armOf(t, mustRun(t, o), "deep")
	all := deep.Figures["all"]
	assert.Equal(t, []any{1, 1, 0.0, 0.0}, []any{deep.Cost.PartialCount, all["correct"].N, all["correct"].Mean, all["abstained"].Mean})

	o.Samples, o.Budget.Seconds = []string{"2"}, 1
	r, err := eval.Run(t.Context(), o)
	require.ErrorContains(t, err, "failed model call")
	assert.Zero(t, armOf(t, summaryOf(t, r), "deep").Figures["all"]["correct"].N)
}

func TestADenialStopsTheRun(t *testing.T) {
	for _, name := range []string{"distill", "navigate", "answer", "judge"} {
		o := runOptions(t, "locomo")
		server := serveModel(t, &o, func(req llmtest.Request) *llmtest.Reply {
			if req.Name != name {
				return nil
			}
			return &llmtest.Reply{Status: http.StatusUnauthorized, Text: "wrong key"}
		})
		o.Judge, o.Parallel = true, 1
		r, err := eval.Run(t.Context(), o)
		require.ErrorContains(t, err, "denied", name)
		assert.Nil(t, r)
		assert.Equal(t, 1, callsNamed(server, name))
	}
}

func TestDryRunSpendsAndWritesNothing(t *testing.T) {
	o := runOptions(t, "longmemeval")
	server := serveModel(t, &o, nil)
	var log strings.Builder
	o.DryRun, o.Judge, o.Log = true, true, &log
	r, err := eval.Run(t.Context(), o)
	require.NoError(t, err)
	assert.Nil(t, r)
	assert.Regexp(t, `(?s)3 questions on 3 samples.*distillation +3 calls.*deep +6 calls.*judge +9 calls.*total`, log.String())
	assert.Empty(t, server.Requests())
	for _, dir := range []string{o.Dir, o.Memory.CacheDir} {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, entries)
	}
}

func TestChoosingQuestions(t *testing.T) {
	o := runOptions(t, "locomo")
	o.Arms = []string{"none"}
	ids := func(change func(*eval.Options)) (ids []string) {
		changed := o
		change(&changed)
		mustRun(t, changed)
		for _, r := range linesOf[report.Record](t, o.Dir, "questions.jsonl") {
			ids = append(ids, r.ID)
		}
		return ids
	}
	assert.Equal(t, []string{"locomo_1_qa0"}, ids(func(o *eval.Options) { o.Samples = []string{"SECRET-sample-two"} }))
	assert.Equal(t, []string{"locomo_0_qa3"}, ids(func(o *eval.Options) { o.Samples, o.Categories = []string{"1"}, []string{"single-hop"} }))
	drawn := func(n int, seed uint64) []string { return ids(func(o *eval.Options) { o.Questions, o.Seed = n, seed }) }
	two := drawn(2, 1)
	assert.Len(t, two, 2)
	assert.Equal(t, two, drawn(2, 1))
	assert.Subset(t, drawn(3, 1), two)
	assert.NotEqual(t, two, drawn(2, 2))
}

func TestRunRefusesBadOptions(t *testing.T) {
	for want, change := range map[string]func(*eval.Options){
		"use locomo, longmemeval": func(o *eval.Options) { o.Benchmark = "other" },
		"read twice":              func(o *eval.Options) { o.File = "-" },
		"absent.json":             func(o *eval.Options) { o.File = "absent.json" },
		"deep needs a model":      func(o *eval.Options) { o.Mode = recollect.Deep },
		"no answers to grade":     func(o *eval.Options) { o.Judge = true },
		`"bm26" is not one of`:    func(o *eval.Options) { o.Arms = []string{"bm26"} },
		"position from 1 to 2":    func(o *eval.Options) { o.Samples = []string{"3"} },
		"multi-hop, temporal":     func(o *eval.Options) { o.Categories = []string{"hard"} },
		"no such questions":       func(o *eval.Options) { o.Categories = []string{"adversarial"} },
		"disputed questions":      func(o *eval.Options) { o.Disputed = "absent.json" },
	} {
		o := runOptions(t, "locomo")
		change(&o)
		_, err := eval.Run(t.Context(), o)
		assert.ErrorContains(t, err, want)
	}
}
