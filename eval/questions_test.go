package eval_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/eval"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

const (
	ownHistory = `{"conversation": "c1", "id": "1", "time": "2025-01-05T09:00:00Z", "content": "My tortoise is called Gustav."}
{"conversation": "c2", "id": "1", "time": "2025-02-05T09:00:00Z", "content": "We moved to Porto."}
`
	ownQuestions = `{"kind": "name", "question": "What is my tortoise called?", "answer": "Gustav", "evidence": [{"conversation": "c1", "message": 1}]}
{"kind": "half", "question": "Tortoise?", "evidence": [{"conversation": "c1", "message": "1"}, {"conversation": "c2", "message": "1"}]}
{"question": "How many canaries have I?", "answer": null}
`
)

func ownOptions(t *testing.T, history, questions string) eval.Options {
	o, dir := runOptions(t, "questions"), t.TempDir()
	o.File, o.QuestionsFile = filepath.Join(dir, "history.jsonl"), filepath.Join(dir, "questions.jsonl")
	require.NoError(t, os.WriteFile(o.File, []byte(history), 0o600))
	require.NoError(t, os.WriteFile(o.QuestionsFile, []byte(questions), 0o600))
	return o
}

func TestOwnQuestionsOnAHistoryAndOnItsExport(t *testing.T) {
	o := ownOptions(t, ownHistory, ownQuestions)
	o.Memory.Store = filepath.Join(t.TempDir(), "memory.db")
	check := func(s report.Summary) {
		assert.Equal(t, 2, s.Questions)
		for _, arm := range []string{"fast", "bm25"} {
			for _, score := range []string{"recall@10", "recall_in_700"} {
				assert.InDelta(t, 1, armOf(t, s, arm).Figures["name"][score].Mean, 0, arm)
				assert.InDelta(t, 0.5, armOf(t, s, arm).Figures["half"][score].Mean, 0, "the same id in another conversation is another message")
			}
		}
	}
	check(mustRun(t, o))

	var export bytes.Buffer
	require.NoError(t, storedSpaces(t, o.Memory.Store, "eval-")[0].Export(t.Context(), &export))
	o = ownOptions(t, export.String(), ownQuestions)
	check(mustRun(t, o))
	again := mustRun(t, o)
	check(again)
	assert.Contains(t, settingOf(again, "store"), "kept from an earlier run: 1")
}

func TestFaultyQuestionsAreRefusedByLine(t *testing.T) {
	for line, cause := range map[string]string{
		`{"question": "Who?", "evidence": [{"conversation": "c9", "message": "1"}]}`: `no message "1" in conversation "c9"`,
		`{"question": "Who?", "now": "soon"}`:                                        "now",
		`{"answer": "Gustav"}`:                                                       "needs a question",
	} {
		_, err := eval.Run(t.Context(), ownOptions(t, ownHistory, ownQuestions+line+"\n"))
		require.ErrorContains(t, err, cause)
		assert.Regexp(t, `questions.jsonl\D+4`, err.Error())
	}
	_, err := eval.Run(t.Context(), ownOptions(t, `{"space": "ada", "content": "Hello."}`+"\n", `{"space": "bob", "question": "Who?"}`+"\n"))
	require.ErrorContains(t, err, `space is "bob"`)
}

func TestBEAMIsGradedByTheShareOfItsRubric(t *testing.T) {
	o := runOptions(t, "beam")
	o.File, o.Judge, o.Arms = filepath.Join("testdata", "beam"), true, []string{"none"}
	server := serveModel(t, &o, func(req llmtest.Request) *llmtest.Reply {
		if req.Name != "rubric" {
			return nil
		}
		return &llmtest.Reply{Text: `{"finding": "No place.", "verdicts": ["met", "partly"]}`}
	})
	deep := armOf(t, mustRun(t, o), "deep")
	assert.InDelta(t, 0.75, deep.Figures["knowledge-update"][report.Correct].Mean, 0)
	assert.InDelta(t, 1, deep.Figures["knowledge-update"]["recall@10"].Mean, 0)
	assert.InDelta(t, 1, deep.Figures["abstention"][report.Correct].Mean, 0)
	for _, req := range server.Requests() {
		assert.NotContains(t, req.User, "->->")
		assert.Equal(t, req.Name == "rubric", labels.MatchString(req.User), req.Name)
	}
}
