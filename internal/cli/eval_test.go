package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

const benchmarkFile = "../../eval/testdata/locomo.json"

func TestEval(t *testing.T) {
	sh, out := newShell(t), t.TempDir()
	sh.env["RECOLLECT_CACHE_DIR"] = t.TempDir()

	stdout, stderr := sh.exits(0, "eval", "locomo", benchmarkFile, "--out", out)
	assert.Regexp(t, `(?s)4 questions on 2 samples.*recall@10.*fast +1\.000.*bm25.*no-links`, stdout)
	assert.Contains(t, stderr, filepath.Join(out, "report.html"))
	assert.NotContains(t, sh.run("spaces"), "eval-", "a store from the environment keeps nothing")

	summary := decode[struct{ Questions int }](t, sh.run("eval", "locomo", benchmarkFile, "--json", "--questions", "2", "--store", sh.env["RECOLLECT_STORE"]))
	assert.Equal(t, 2, summary.Questions)
	assert.Contains(t, sh.run("spaces"), "eval-")

	stdout, stderr = sh.exits(0, "eval", "locomo", benchmarkFile, "--dry-run", "--llm-model", "mock", "--judge-model", "other")
	assert.Empty(t, stdout)
	assert.Regexp(t, `(?s)distillation.*deep.*judge`, stderr)

	sh.exits(2, "eval")
	sh.exits(2, "eval", "locomo", benchmarkFile, "--arms", "nonsense")
	_, stderr = sh.exits(1, "eval", "longmemeval", benchmarkFile)
	assert.Contains(t, stderr, "recollect eval locomo")
}
