package distill_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// benchStores runs a benchmark on each store. Open gives it a new space, with the embedder off.
func benchStores(b *testing.B, opts recollect.Options, bench func(b *testing.B, open func() (*recollect.Memory, string))) {
	for _, store := range []string{"sqlite", "neo4j"} {
		b.Run(store, func(b *testing.B) {
			bench(b, func() (*recollect.Memory, string) {
				opts.Embedder.Source, opts.Store = "none", filepath.Join(b.TempDir(), "memory.db")
				if store == "neo4j" {
					opts.Store = storetest.Neo4jURL(b)
				}
				memory, err := recollect.Open(b.Context(), opts)
				require.NoError(b, err)
				b.Cleanup(func() { require.NoError(b, memory.Close()) })
				return memory, storetest.SpaceName(b)
			})
		})
	}
}

// chatLog writes conversations of 20 messages of about 25 words, whose
// frequencies fall off as a language's do.
func chatLog(b *testing.B, messages int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	rank := rand.NewZipf(random, 1.1, 4, 30_000)
	glue, syllables := strings.Fields("I the a to and my it was in of we that"), strings.Fields("ba ko mi tu ren sol va dor ne pi lam gu")
	var log strings.Builder
	for i := range messages {
		words := make([]string, 10+random.IntN(30))
		for j := range words {
			if words[j] = glue[random.IntN(len(glue))]; j%2 == 1 {
				words[j] = "k"
				for n := rank.Uint64() + 12; n > 0; n /= 12 {
					words[j] += syllables[n%12]
				}
			}
		}
		fmt.Fprintf(&log, `{"conversation":"c%d","id":"m%d","role":%q,"time":%d,"content":"%s."}`+"\n",
			i/20, i, []string{"user", "assistant"}[i%2], 1_700_000_000+60*i, strings.Join(words, " "))
	}
	path := filepath.Join(b.TempDir(), "log.jsonl")
	require.NoError(b, os.WriteFile(path, []byte(log.String()), 0o600))
	return []string{path}
}

// BenchmarkIngest stores a log with its passages, cues and tags, and queues its work.
func BenchmarkIngest(b *testing.B) {
	for _, messages := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			paths := chatLog(b, messages)
			benchStores(b, recollect.Options{}, func(b *testing.B, open func() (*recollect.Memory, string)) {
				for b.Loop() {
					b.StopTimer()
					memory, space := open()
					b.StartTimer()
					report, err := memory.Ingest(b.Context(), paths, recollect.IngestOptions{Space: space})
					require.NoError(b, err)
					require.Equal(b, messages, report.Stored)
				}
				b.ReportMetric(float64(messages*b.N)/b.Elapsed().Seconds(), "messages/s")
			})
		})
	}
}

// BenchmarkParallel distils a new space's 48 windows with a model that takes a second
// a call. Each gives a fact under a tag of its own, so there is something to reconcile.
func BenchmarkParallel(b *testing.B) {
	const windows = 48
	server := llmtest.NewServer(b, func(req llmtest.Request) llmtest.Reply {
		reply := `{"facts":[]}`
		for _, l := range shownIn(req.User) {
			word := strings.Fields(l.text)[1]
			reply = fact(l.text, word, word, fmt.Sprintf(`,"tag":%q`, word))
		}
		return llmtest.Reply{Text: reply, Delay: time.Second}
	})
	opts := recollect.Options{LLM: recollect.LLMOptions{Model: "mock", URL: server.URL}, Distill: recollect.DistillOptions{WindowTokens: 1}}
	paths := chatLog(b, windows)
	for _, parallel := range []int{1, 16} {
		b.Run(fmt.Sprint(parallel), func(b *testing.B) {
			benchStores(b, opts, func(b *testing.B, open func() (*recollect.Memory, string)) {
				for b.Loop() {
					b.StopTimer()
					memory, space := open()
					_, err := memory.Ingest(b.Context(), paths, recollect.IngestOptions{Space: space})
					require.NoError(b, err)
					b.StartTimer()
					report, err := memory.Work(b.Context(), recollect.WorkOptions{Space: space, Parallel: parallel})
					require.NoError(b, err)
					require.Equal(b, windows, report.Windows)
					b.ReportMetric(float64(report.Calls), "calls")
				}
			})
		})
	}
}
