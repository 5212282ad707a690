package recollect_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

// openForIngest opens a store with no embedder. An empty one is a new SQLite file.
func openForIngest(t *testing.T, opts recollect.Options) *recollect.Memory {
	if opts.Embedder.Source = "none"; opts.Store == "" {
		opts.Store = filepath.Join(t.TempDir(), "memory.db")
	}
	memory, err := recollect.Open(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, memory.Close()) })
	return memory
}

// ferryLog is a native log whose records name these spaces in turn.
func ferryLog(conversation string, messages int, spaces ...string) string {
	var log strings.Builder
	for i := range messages {
		fmt.Fprintf(&log, `{"space":%q,"conversation":%q,"id":"m%d","time":"2023-03-10T09:00:00+01:00","content":"Ferry %d."}`+"\n",
			spaces[i%len(spaces)], conversation, i, i)
	}
	return log.String()
}

func logFolder(t *testing.T, files ...string) []string {
	dir := t.TempDir()
	for i, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.log", i)), []byte(content), 0o600))
	}
	return []string{dir}
}

func TestIngestStoresOnlyWhatIsNew(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		memory := openForIngest(t, recollect.Options{Store: url})
		name := storetest.SpaceName(t)
		a, b := name+"-a", name+"-b"
		report, err := memory.Ingest(t.Context(), logFolder(t, ferryLog("c", 10, a, b)), recollect.IngestOptions{})
		require.NoError(t, err)
		assert.Equal(t, 10, report.Stored)
		assert.Equal(t, []string{a, b}, report.Spaces)
		assert.Equal(t, report.BytesTotal, report.BytesRead)

		grown := strings.Replace(ferryLog("c", 12, a, b), "Ferry 0.", "Barge 0.", 1)
		report, err = memory.Ingest(t.Context(), []string{"-"}, recollect.IngestOptions{Stdin: strings.NewReader(grown)})
		require.NoError(t, err)
		assert.Equal(t, []int{3, 1, 9}, []int{report.Stored, report.Edited, report.Unchanged})
	})
}

func TestIngestReportsBadRecordsAndStoresTheRest(t *testing.T) {
	memory := openForIngest(t, recollect.Options{Limits: recollect.Limits{MetadataBytes: 20}})
	var refusals []string
	report, err := memory.IngestReader(t.Context(), "log.jsonl", strings.NewReader(`{"id":"1","content":"One."}
{"id":"2","content":}
{"id":"3","content":"Three.","metadata":{"note":"far past the limit of twenty bytes"}}
{"id":"4","content":"Four.","space":"no/such"}
{"id":"5","content":"Five."}
{"id":"6","content":"Si`), recollect.IngestOptions{OnError: func(err error) { refusals = append(refusals, err.Error()) }})
	require.ErrorIs(t, err, recollect.ErrBadRecords)
	assert.Equal(t, []int{2, 3, 1}, []int{report.Stored, report.Refused, len(report.Warnings)})
	assert.Equal(t, refusals, report.Errors)
	for _, want := range []string{"log.jsonl:2: ", "log.jsonl:3: metadata: ", "log.jsonl:4: space: "} {
		assert.Contains(t, strings.Join(refusals, "\n"), want)
	}
}

func TestIngestRefusesAFileOfSeveralSpacesWhole(t *testing.T) {
	memory := openForIngest(t, recollect.Options{})
	mixed := ferryLog("mixed", 5200, "ada") + ferryLog("mixed", 1, "bo") // many batches
	paths := logFolder(t, ferryLog("before", 3, "ada"), mixed, ferryLog("after", 4, "bo"))
	report, err := memory.Ingest(t.Context(), paths, recollect.IngestOptions{Space: "mine"})
	require.ErrorIs(t, err, recollect.ErrBadRecords)
	assert.ErrorContains(t, err, `1.log:5201: the file names several spaces ("ada" and "bo")`)
	assert.Equal(t, 7, report.Stored)
	assert.Equal(t, []string{"mine"}, report.Spaces)
}

func TestIngestRefusesAnExportOfSeveralSpaces(t *testing.T) {
	const chat = `{"space":%[1]q,"uuid":%[1]q,"chat_messages":[{"sender":"human","text":"I am %[1]s."}]}` + "\n"
	paths := logFolder(t, fmt.Sprintf(chat, "ada")+fmt.Sprintf(chat, "bo"))
	report, err := openForIngest(t, recollect.Options{}).Ingest(t.Context(), paths, recollect.IngestOptions{Space: "mine"})
	assert.ErrorContains(t, err, "names several spaces")
	assert.Zero(t, report.Stored)
}

func TestIngestKeepsAHeldFileInOrder(t *testing.T) {
	memory := openForIngest(t, recollect.Options{})
	paths := logFolder(t, strings.ReplaceAll(ferryLog("b", 2, "ada"), "Ferry", "Barge"), ferryLog("c", 4600, "ada"))
	report, err := memory.Ingest(t.Context(), paths, recollect.IngestOptions{Space: "mine"})
	require.NoError(t, err)
	assert.Equal(t, 4602, report.Stored)
	space, err := memory.Space("mine")
	require.NoError(t, err)
	var export strings.Builder
	require.NoError(t, space.Export(t.Context(), &export))
	places := []int{-1}
	for _, content := range []string{"Barge 1.", "Ferry 0.", "Ferry 3999.", "Ferry 4000.", "Ferry 4599."} {
		places = append(places, strings.Index(export.String(), content))
	}
	assert.IsIncreasing(t, places)
	assert.GreaterOrEqual(t, strings.Count(export.String(), "2023-03-10T09:00:00+01:00"), 4600, "times keep their offsets")
}

func TestIngestDryRunForetellsTheCost(t *testing.T) {
	server := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: `{"events":[]}`} })
	memory := openForIngest(t, recollect.Options{LLM: recollect.LLMOptions{Model: "mock", URL: server.URL}})
	paths := logFolder(t, ferryLog("c", 700, "ada", "bo"))
	dry, err := memory.Ingest(t.Context(), paths, recollect.IngestOptions{DryRun: true})
	require.NoError(t, err)
	queued, err := memory.Estimate(t.Context(), "")
	require.NoError(t, err)
	assert.Zero(t, queued)

	wet, err := memory.Ingest(t.Context(), paths, recollect.IngestOptions{})
	require.NoError(t, err)
	assert.Equal(t, dry, wet)
	queued, err = memory.Estimate(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, dry.Estimated, queued)

	worked, err := memory.Work(t.Context(), recollect.WorkOptions{})
	require.NoError(t, err)
	assert.Equal(t, queued.Calls, worked.Calls)
	const known = 1200 // tokens of notes and tags that a call is expected to show, and this model writes none
	assert.InEpsilon(t, worked.InputTokens+known*worked.Calls, queued.InputTokens, 0.2)
	status, err := memory.Status(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, worked.InputTokens, status.Spent.InputTokens)

	dry, err = memory.Ingest(t.Context(), paths, recollect.IngestOptions{DryRun: true})
	require.NoError(t, err)
	assert.Zero(t, dry.Estimated)
}

func TestIngestStopsWhileAPipeIsSilent(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(w, ferryLog("c", 1, "ada"))
		cancel()
	}()
	_, err := openForIngest(t, recollect.Options{}).IngestReader(ctx, "pipe", r, recollect.IngestOptions{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestWaitSaysHowTheWorkEnded(t *testing.T) {
	server := llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
		if strings.Contains(req.User, "kayak") {
			return llmtest.Reply{Text: "nonsense"}
		}
		return llmtest.Reply{Text: `{"events":[]}`}
	})
	memory := openForIngest(t, recollect.Options{LLM: recollect.LLMOptions{Model: "mock", URL: server.URL}, Distill: recollect.DistillOptions{Attempts: 1}})
	for content, want := range map[string]string{"ferry": recollect.DistillationDone, "kayak": recollect.DistillationFailed} {
		space, err := memory.Space(content)
		require.NoError(t, err)
		_, err = space.Add(t.Context(), []recollect.Message{{Content: "I sold my " + content}}, recollect.AddOptions{})
		require.NoError(t, err)
		state, err := space.Distillation(t.Context())
		require.NoError(t, err)
		assert.Equal(t, recollect.DistillationPending, state.State)
		state, err = space.Wait(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, state.State)
		assert.Equal(t, want == recollect.DistillationFailed, state.Error != nil)
		found, err := space.Recall(t.Context(), recollect.Query{Question: content, Mode: "fast"})
		require.NoError(t, err)
		assert.Len(t, found.Evidence, 1)
	}
	_, err := memory.Work(t.Context(), recollect.WorkOptions{Space: "no/such"})
	assert.ErrorAs(t, err, new(*recollect.InputError))
}

func TestIngestTakesLargerStepsAsItGoes(t *testing.T) {
	var steps []int
	stored := 0
	_, err := openForIngest(t, recollect.Options{}).Ingest(t.Context(), logFolder(t, ferryLog("c", 8000, "a")), recollect.IngestOptions{
		DryRun:   true,
		Progress: func(r recollect.IngestReport) { steps, stored = append(steps, r.Stored-stored), r.Stored },
	})
	require.NoError(t, err)
	assert.Equal(t, 8000, stored)
	assert.Equal(t, 500, steps[0])
	assert.Greater(t, slices.Max(steps), 750)
}
