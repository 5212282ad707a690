package eval_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	// labels match the fixtures' answers, summaries, sample and session ids.
	labels = regexp.MustCompile(`(?i)secret|\b7007\b`)
	// benchmarkWords match the sets' names, categories and markers.
	benchmarkWords = regexp.MustCompile(`(?i)locomo|longmemeval|multi-hop|single-hop|open-domain|temporal|adversarial|abstention|` +
		`knowledge-update|single-session|multi-session|has_answer|answer_|_abs\b`)
	turnIDs = regexp.MustCompile(`\bD\d+:\d`)
)

func TestNoLabelReachesMemoryOrAPrompt(t *testing.T) {
	for _, benchmark := range []string{"locomo", "longmemeval"} {
		t.Run(benchmark, func(t *testing.T) {
			o := runOptions(t, benchmark)
			server := serveModel(t, &o, nil)
			o.Arms, o.Judge, o.Memory.Store = []string{"all"}, true, filepath.Join(t.TempDir(), "memory.db")
			mustRun(t, o)

			references := 0
			for _, req := range server.Requests() {
				prompt := req.System + req.User + string(req.Schema)
				assert.Empty(t, benchmarkWords.FindString(prompt), req.Name)
				assert.Empty(t, turnIDs.FindString(prompt), req.Name)
				if req.Name != "judge" {
					assert.Empty(t, labels.FindString(prompt), req.Name)
				} else if assert.NotRegexp(t, `SECRET(\d|_|-| trap)`, prompt); labels.MatchString(prompt) {
					references++
				}
			}
			assert.Positive(t, references, "the judge does see references, so labels can be seen")
			for _, name := range []string{"distill", "navigate", "answer"} {
				assert.Positive(t, callsNamed(server, name), name)
			}

			stored, err := os.ReadFile(o.Memory.Store)
			require.NoError(t, err)
			assert.NotEmpty(t, regexp.MustCompile(`Gustav|Porto`).Find(stored), "messages are in the file as text")
			assert.Empty(t, string(labels.Find(stored)))
			assert.Empty(t, string(benchmarkWords.Find(stored)))
			assert.Empty(t, string(regexp.MustCompile(`instruments|Suggest a tea`).Find(stored)), "nor are questions stored")
		})
	}
}
