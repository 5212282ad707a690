package distill_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/storage"
)

// workerVariable makes the test binary a worker. It holds a deployment as JSON.
const workerVariable = "RECOLLECT_TEST_WORKER"

func TestMain(m *testing.M) {
	if spec := os.Getenv(workerVariable); spec != "" {
		if err := runWorker(spec); err != nil {
			fmt.Fprintln(os.Stderr, "worker:", err)
			os.Exit(1)
		}
		return
	}
	storetest.Main(m)
}

// deployment is what the processes of a test share.
type deployment struct {
	Store, Space, Chat, Embeddings string
	Attempts                       int
	Obeys                          bool // the worker follows, and runs the commands on its standard input
}

func (d deployment) open(ctx context.Context) (*recollect.Memory, error) {
	return recollect.Open(ctx, recollect.Options{
		Store: d.Store, LLM: recollect.LLMOptions{Model: "mock", URL: d.Chat},
		Embedder: recollect.EmbedderOptions{Source: d.Embeddings, Model: "fake"},
		Distill:  recollect.DistillOptions{WindowTokens: 45, Lease: 2 * time.Second, Attempts: d.Attempts},
	})
}

func runWorker(spec string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*patience) // an orphan ends too
	defer cancel()
	var d deployment
	if err := json.Unmarshal([]byte(spec), &d); err != nil {
		return err
	}
	memory, err := d.open(ctx)
	if err != nil {
		return err
	}
	if d.Obeys {
		return obey(ctx, memory, d.Space)
	}
	report, err := memory.Work(ctx, recollect.WorkOptions{Space: d.Space, Parallel: 2})
	if report.Failed > 0 {
		err = nil // the test retries parked work
	}
	return errors.Join(err, memory.Close())
}

// deploy opens a new space with a chat model and an embedder on loopback.
func deploy(t *testing.T, url string, chat func(llmtest.Request) llmtest.Reply) (deployment, *recollect.Memory) {
	embeddings := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&req) != nil {
			return // its worker was killed
		}
		vectors, _ := new(embeddingtest.Fake).Embed(r.Context(), req.Input)
		data := make([]map[string]any, len(vectors))
		for i, v := range vectors {
			data[i] = map[string]any{"index": i, "embedding": v}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	t.Cleanup(embeddings.Close)
	d := deployment{Store: url, Space: storetest.SpaceName(t), Chat: llmtest.NewServer(t, chat).URL, Embeddings: embeddings.URL + "/v1"}
	memory, err := d.open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, memory.Close()) })
	return d, memory
}

// ingest stores conversations in which three people travel and move house, out of order.
func (d deployment) ingest(ctx context.Context, memory *recollect.Memory, messages int) error {
	var log strings.Builder
	for i := range messages {
		content := fmt.Sprintf("I visited harbour %d by ferry.", i%17)
		if i%4 == 0 {
			content = "I live in " + []string{"Porto", "Lisbon", "Faro", "Braga", "Porto"}[i%5] + "."
		}
		fmt.Fprintf(&log, `{"conversation":"c%d","id":"m%d","speaker":%q,"time":%q,"content":%q}`+"\n",
			i/7, i, []string{"Ada", "Bo", "Cy"}[i%3], day("2023-01-01").AddDate(0, 0, i*37%101).Format(time.RFC3339), content)
	}
	_, err := memory.IngestReader(ctx, "log.jsonl", strings.NewReader(log.String()), recollect.IngestOptions{Space: d.Space})
	return err
}

// picture is the graph of a space.
type picture struct {
	Contents []storage.Content
	Links    []graph.Link
	Vectors  []storage.Embedding
}

func (d deployment) picture(t *testing.T) (p picture) {
	space := storetest.Open(t, d.Store).Space(d.Space)
	var err error
	p.Contents, err = space.ListContents(t.Context(), storage.ContentQuery{Limit: 100_000})
	require.NoError(t, err)
	var ids []graph.ID
	for i, c := range p.Contents {
		ids = append(ids, c.ID)
		if c.Kind == graph.Passage { // its group depends on how many others had arrived
			require.NotContains(t, c.Tags, passage.Unsorted)
			p.Contents[i].Tags = nil
		}
	}
	p.Links, err = space.Links(t.Context(), ids)
	require.NoError(t, err)
	p.Vectors, err = space.Embeddings(t.Context(), ids)
	require.NoError(t, err)
	require.Len(t, p.Vectors, len(ids))
	return p
}

// assertUndisturbed compares a space with what one quiet worker makes of the same messages.
func (d deployment) assertUndisturbed(t *testing.T, messages int) {
	calm, memory := deploy(t, t.TempDir()+"/calm.db", faithful)
	require.NoError(t, calm.ingest(t.Context(), memory, messages))
	report, err := memory.Work(t.Context(), recollect.WorkOptions{Parallel: 1})
	require.NoError(t, err)
	require.Equal(t, messages, report.Notes)
	require.NotZero(t, report.Superseded)
	want, got := calm.picture(t), d.picture(t)
	require.Len(t, got.Contents, len(want.Contents))
	for i := range want.Contents {
		require.Equal(t, fmt.Sprintf("%+v", want.Contents[i]), fmt.Sprintf("%+v", got.Contents[i]))
	}
	assert.Equal(t, want.Links, got.Links)
	assert.Equal(t, want.Vectors, got.Vectors)
}

// killCount returns RECOLLECT_TEST_KILLS, or else the usual number.
func killCount(usual int) int {
	if n, err := strconv.Atoi(os.Getenv("RECOLLECT_TEST_KILLS")); err == nil {
		return n
	}
	return usual
}

func TestKilledWorkersAndABadModelLeaveTheSameGraph(t *testing.T) {
	kills := killCount(3)
	messages := 30 + 27*kills
	storetest.Each(t, func(t *testing.T, url string) {
		// The model's answers are rationed, so that there is work left at every kill.
		ration, over := make(chan struct{}), make(chan struct{})
		var faults atomic.Int32
		d, memory := deploy(t, url, func(req llmtest.Request) llmtest.Reply {
			select {
			case <-ration:
			case <-over:
			}
			if rand.IntN(5) > 0 {
				return faithful(req)
			}
			faults.Add(1)
			return []llmtest.Reply{down(req), {Text: "As a large ferry, I"}, {Text: "{}"}, {Body: "<html>"}}[rand.IntN(4)]
		})
		endRationing := sync.OnceFunc(func() { close(over) })
		defer endRationing()
		require.NoError(t, d.ingest(t.Context(), memory, messages))

		d.Attempts = 1 // so that each window that a kill interrupts is parked
		spec, err := json.Marshal(d)
		require.NoError(t, err)
		spawn := func() *exec.Cmd {
			cmd := exec.CommandContext(t.Context(), os.Args[0])
			cmd.Env, cmd.Stderr = append(os.Environ(), workerVariable+"="+string(spec)), os.Stderr
			require.NoError(t, cmd.Start())
			return cmd
		}
		workers := []*exec.Cmd{spawn(), spawn(), spawn()}
		for range kills {
			for range 1 + rand.IntN(6) {
				select {
				case ration <- struct{}{}:
				case <-time.After(patience):
					require.FailNow(t, "no worker asks the model")
				}
			}
			time.Sleep(rand.N(40 * time.Millisecond))
			i := rand.IntN(len(workers))
			require.NoError(t, workers[i].Process.Kill())
			require.Error(t, workers[i].Wait(), "the worker had finished before it was killed")
			workers[i] = spawn()
		}
		endRationing()
		for _, worker := range workers {
			require.NoError(t, worker.Wait())
		}
		retried := 0
		for {
			parked, err := memory.Retry(t.Context(), d.Space)
			require.NoError(t, err)
			if parked == 0 {
				break
			}
			retried += parked
			require.NoError(t, spawn().Wait())
		}
		t.Logf("%d messages, %d kills, %d bad replies, %d parked jobs retried", messages, kills, faults.Load(), retried)
		d.assertUndisturbed(t, messages)
	})
}

func TestARunOutlastsARestartOfNeo4j(t *testing.T) {
	t.Parallel()
	server := storetest.StartNeo4j(t, "RECOLLECT_TEST_NEO4J_HEAP=384m", "RECOLLECT_TEST_NEO4J_PAGECACHE=32m")
	var calls atomic.Int32
	midway, gone := make(chan struct{}), make(chan struct{})
	// Without routing: when a server fails under concurrent requests, the driver
	// races on its own routing table. TestOwnServer has a restart with routing.
	d, memory := deploy(t, strings.Replace(server.URL, "neo4j://", "bolt://", 1), func(req llmtest.Request) llmtest.Reply {
		if n := calls.Add(1); n >= 5 { // these replies arrive while the store is away
			if n == 5 {
				close(midway)
			}
			select {
			case <-gone:
			case <-t.Context().Done():
			}
		}
		return faithful(req)
	})
	require.NoError(t, d.ingest(t.Context(), memory, 42))
	worked, restarted := make(chan error, 1), make(chan error, 1)
	go func() {
		_, err := memory.Work(t.Context(), recollect.WorkOptions{Parallel: 2})
		worked <- err
	}()
	select {
	case <-midway:
	case err := <-worked:
		require.FailNow(t, "the run ended early", err)
	}
	go func() { restarted <- server.Restart() }()
	for up := true; up; time.Sleep(20 * time.Millisecond) {
		require.Empty(t, restarted, "the store was never away")
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		up = memory.Ping(ctx) == nil
		cancel()
	}
	close(gone)
	require.NoError(t, d.ingest(t.Context(), memory, 42), "an import waits for the store too")
	require.NoError(t, <-restarted)
	require.NoError(t, <-worked)
	d.assertUndisturbed(t, 42)
}
