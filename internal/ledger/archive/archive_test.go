package archive_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/archive"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/reconstruct"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var embedder = &embeddingtest.Fake{Dim: 32}

func onSQLite(t testing.TB) *lt.World { return lt.New(t, filepath.Join(t.TempDir(), "recollect.db")) }

// furnish gives a space something of every kind of record.
func furnish(t *testing.T, w *lt.World) {
	ctx := t.Context()
	odd := lt.Said("旅行/<1>", "", "Ada visited Köln \x00\u2028 <b>& 我的猫叫团子")
	odd.Speaker, odd.Time = "Ada", time.Date(2025, 1, 3, 9, 0, 0, 123456789, time.FixedZone("", 5*3600+1800))
	odd.Metadata = map[string]any{"channel": "<home>", "id": json.Number("9007199254740993")}
	w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris and Ada likes figs"), odd, recollect.Message{Role: "system", Content: "Be brief"})
	w.Tell(lt.Said("b/1", "2025-02-01", "Ada lives in Rome"), lt.Said("b/2", "2025-02-01", "Mel is short for Melanie, Bo is short for Boris"))
	w.Tell(lt.Said("gone/1", "2025-02-02", "Ada likes jam"))
	w.Drop(recollect.Forget{Conversation: "gone"})
	w.Drop(recollect.Forget{Conversation: "default", Message: w.Put(recollect.Message{Content: "My PIN is secret"}).IDs[0]})
	_, err := w.Correct(ctx, w.Find("Ada likes figs").ID, "Ada likes dates")
	require.NoError(t, err)
	require.NoError(t, w.Unalias(ctx, "Bo"))
	_, err = w.Add(ctx, []recollect.Message{lt.Said("c/1", "", "Ada lives in Oslo")}, recollect.AddOptions{History: true})
	require.NoError(t, err)
	_, err = w.RecordEpisodes(ctx, recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{
		{ID: "tea", Task: "make tea", Reward: new(0.0), Steps: []recollect.Step{{State: "cold", Action: "boil"}, {State: "hot", Action: "pour", Observation: "steam"}}},
		{ID: "idle", Task: "wait"},
	}})
	require.NoError(t, err)
	contents, err := w.Graph.Unembedded(ctx, embedder.Model(), 100)
	require.NoError(t, err)
	var embeddings []storage.Embedding
	for _, c := range contents {
		vectors, err := embedder.Embed(ctx, []string{index.VectorText(c)})
		require.NoError(t, err)
		embeddings = append(embeddings, storage.Embedding{Content: c.ID, Of: c.VectorOf, Model: embedder.Model(), Vector: vec.Pack(vectors[0])})
	}
	require.NoError(t, w.Graph.Update(ctx, func(tx storage.Tx) error { return tx.PutEmbeddings(ctx, embeddings) }))
}

func fixture(t testing.TB) string {
	data, err := os.ReadFile("../../dev/compat/testdata/format1/export.jsonl")
	require.NoError(t, err)
	return string(data)
}

// seal gives the records of an export the last line that they need.
func seal(export string) string {
	lines := strings.SplitAfter(export, "\n")
	records := slices.DeleteFunc(lines[1:], func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, `{"type":"end"`)
	})
	body := strings.Join(records, "")
	return fmt.Sprintf("%s%s{\"type\":\"end\",\"records\":%d,\"sha256\":\"%x\"}\n", lines[0], body, len(records), sha256.Sum256([]byte(body)))
}

func zipped(t *testing.T, s string) string {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, err := z.Write([]byte(s))
	require.NoError(t, err)
	require.NoError(t, z.Close())
	return out.String()
}

func TestFromSQLiteToEachStoreWithTheSameContentAndRecall(t *testing.T) {
	from := onSQLite(t)
	furnish(t, from)
	export := from.Exported()
	for _, kind := range []string{"space", "tombstone", "message", "note", "vector", "links", "correction", "alias", "undone_alias", "episode", "step", "end"} {
		require.Contains(t, export, `{"type":"`+kind+`"`)
	}
	lt.Each(t, func(t *testing.T, to *lt.World) {
		for range 2 {
			imported, err := to.Import(t.Context(), strings.NewReader(export))
			require.NoError(t, err)
			assert.Equal(t, recollect.Imported{Messages: 6, Notes: 6, Episodes: 2, Pending: 1}, imported)
			assert.Equal(t, lt.Body(export), lt.Body(to.Exported()))
		}
		to.Audit()
		for _, question := range []string{"Where does Ada live?", "What does Ada like?", "KÖLN", "猫", "Who is Mel?"} {
			recall := func(w *lt.World) []recollect.Evidence {
				result, err := reconstruct.Run(t.Context(), reconstruct.Config{Space: w.Graph, Indexes: index.NewCache(1 << 20), Embedder: embedder},
					recollect.Query{Question: question, Mode: recollect.Fast, Limit: 10, MaxTokens: 2000, Now: *w.Clock})
				require.NoError(t, err)
				return result.Evidence
			}
			want, err := json.Marshal(recall(from))
			require.NoError(t, err)
			got, err := json.Marshal(recall(to))
			require.NoError(t, err)
			assert.Contains(t, string(want), "sources", question)
			assert.JSONEq(t, string(want), string(got), question)
		}
		to.Drain(lt.Distil)
		assert.Equal(t, []string{"Ada likes dates", "Ada lives in Oslo"}, to.Current(), "the pending message is distilled here")
		assert.Equal(t, 1, to.Put(recollect.Message{Role: "system", Content: "Be brief"}, recollect.Message{Content: "My PIN is secret"}).Forgotten)
	})
}

// The fixture is a promise: it is never regenerated.
func TestVersionOneReadsHoweverItWasSaved(t *testing.T) {
	w, export := onSQLite(t), fixture(t)
	for name, saved := range map[string]string{
		"plain": export, "gzip": zipped(t, export), "no last line feed": strings.TrimSpace(export),
		"BOM, CRLF and blank lines": "\ufeff" + strings.ReplaceAll(export, "\n", "\r\n\r\n"),
	} {
		w := w.In(t, storetest.SpaceName(t))
		_, err := w.Import(t.Context(), strings.NewReader(saved))
		require.NoError(t, err, name)
		assert.Equal(t, []string{"Ada likes dates", "Ada lives in Rome"}, w.Current(), name)
		assert.Equal(t, lasting(t, export), lasting(t, w.Exported()), name)
	}
}

func TestAnUnsoundExportIsRefusedAndWritesNothing(t *testing.T) {
	w, export := onSQLite(t), fixture(t)
	without := func(part string) string {
		lines := strings.SplitAfter(export, "\n")
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, part) })
		return strings.Join(slices.Delete(lines, at, at+1), "")
	}
	packed := zipped(t, export)
	for name, c := range map[string]struct{ export, says string }{
		"empty":           {"", "is empty"},
		"a history":       {`{"content":"hello"}`, "recollect distill"},
		"newer":           {strings.Replace(export, `"version":1`, `"version":3`, 1), "upgrade"},
		"no end":          {without(`"type":"end"`), "cut off"},
		"cut in a line":   {export[:len(export)/2], "cut off"},
		"cut in the end":  {export[:len(export)-5], "cut off"},
		"cut gzip":        {packed[:len(packed)-3], "cut off"},
		"a line lost":     {without(`"type":"tombstone"`), "checksum"},
		"a word changed":  {strings.Replace(export, "Be brief", "Be blunt", 1), "checksum"},
		"two exports":     {export + export, "one export at a time"},
		"a lost source":   {seal(without(`"content":"Ada lives in Rome"`)), "does not hold"},
		"a lost step":     {seal(without(`"action":"pour"`)), "lacks some of its steps"},
		"an unknown type": {seal(strings.Replace(export, `"type":"tombstone"`, `"type":"ghost"`, 1)), "line 3"},
		"too long":        {seal(strings.Replace(export, "Be brief", strings.Repeat("x", 1<<20+1), 1)), "limit of 1048576"},
	} {
		_, err := w.Import(t.Context(), strings.NewReader(c.export))
		var refusal *recollect.InputError
		assert.ErrorAs(t, err, &refusal, name)
		assert.ErrorContains(t, err, c.says, name)
	}
	head, err := w.Graph.Head(t.Context())
	require.NoError(t, err)
	assert.Empty(t, head.Epoch)
}

func TestImportDoesNotMixButRestoresAForgottenSpace(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/1", "2025-01-01", "Ada lives in Paris"))
		backup := w.Exported()
		_, err := w.Import(t.Context(), strings.NewReader(fixture(t)))
		assert.ErrorIs(t, err, recollect.ErrConflict)
		w.Drop(recollect.Forget{All: true})
		_, err = w.Import(t.Context(), strings.NewReader(backup))
		require.NoError(t, err)
		assert.Equal(t, lt.Body(backup), lt.Body(w.Exported()))
		w.Put(lt.Said("a/2", "", "more"))
		_, err = w.Import(t.Context(), strings.NewReader(backup))
		assert.ErrorIs(t, err, recollect.ErrConflict)
	})
}

// watched is a space that calls hooks before its transactions and its listings of contents.
type watched struct {
	storage.Space
	update, list func() error
}

func (s watched) Update(ctx context.Context, fn func(storage.Tx) error) error {
	if err := s.update(); err != nil {
		return err
	}
	return s.Space.Update(ctx, fn)
}

func (s watched) ListContents(ctx context.Context, q storage.ContentQuery) ([]storage.Content, error) {
	if err := s.list(); err != nil {
		return nil, err
	}
	return s.Space.ListContents(ctx, q)
}

func TestAnInterruptedImportResumes(t *testing.T) {
	from := onSQLite(t)
	from.Put(lt.Said("a/1", "", "Ada lives in Paris"))
	steps := make([]recollect.Step, 1200)
	for i := range steps {
		steps[i].Action = fmt.Sprint("step ", i, strings.Repeat(" on", 2500)) // past what is spooled in memory
	}
	_, err := from.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{ID: "long", Task: "walk", Steps: steps}}})
	require.NoError(t, err)
	export := from.Exported()

	w, updates := from.In(t, storetest.SpaceName(t)), 0
	breaking := watched{Space: w.Graph, update: func() error {
		if updates++; updates > 1 {
			return storage.ErrUnavailable
		}
		return nil
	}}
	_, err = archive.Import(t.Context(), w.Ledger, ledger.Limits{MessageBytes: 100}, breaking, strings.NewReader(export))
	require.ErrorIs(t, err, storage.ErrUnavailable)
	assert.Empty(t, w.Windows())
	_, err = w.Add(t.Context(), []recollect.Message{{Content: "meanwhile"}}, recollect.AddOptions{})
	assert.ErrorContains(t, err, "has not finished")
	_, err = w.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{ID: "long", Task: "run"}}})
	assert.ErrorContains(t, err, "has not finished", "the rest of the import would overwrite it")
	assert.ErrorContains(t, w.Export(t.Context(), &bytes.Buffer{}), "has not finished")

	_, err = w.Import(t.Context(), strings.NewReader(export))
	require.NoError(t, err)
	assert.True(t, lt.Body(export) == lt.Body(w.Exported()))
}

func TestAnExportIsOfOneMomentWhileOthersWrite(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for name, writes := range map[string]int{"a quiet moment comes": 1, "the writers must wait": 100} {
			w, written := w.In(t, storetest.SpaceName(t)), 0
			w.Tell(lt.Said("a/0", "", "Ada lives in Paris"))
			// Each write lands after the messages were read, and before the notes are.
			busy := watched{Space: w.Graph, update: func() error { return nil }, list: func() error {
				if written++; written <= writes {
					w.Tell(lt.Said(fmt.Sprint("a/", written), "", fmt.Sprint("Ada lives in Town", written)))
				}
				return nil
			}}
			var out bytes.Buffer
			require.NoError(t, archive.Export(t.Context(), w.Ledger, busy, &out))
			assert.Equal(t, lt.Body(w.Exported()), lt.Body(out.String()), name)
		}
	})
}

// neighboured has another space write during a snapshot.
type neighboured struct {
	storage.Space
	write func()
}

func (s neighboured) Snapshot(ctx context.Context, fn func(storage.Reader) error) error {
	return s.Space.Snapshot(ctx, func(r storage.Reader) error {
		s.write()
		return fn(r)
	})
}

func TestExportingABusySpaceLetsOthersWrite(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		other, hello := w.In(t, storetest.SpaceName(t)), recollect.Message{Content: "hello"}
		w.Put(hello)
		busy := watched{
			Space: neighboured{w.Graph, func() { other.Put(hello) }}, update: func() error { return nil },
			list: func() error { w.Put(hello); return nil },
		}
		var out bytes.Buffer
		require.NoError(t, archive.Export(t.Context(), w.Ledger, busy, &out))
		assert.Equal(t, lt.Body(w.Exported()), lt.Body(out.String()))
		assert.Len(t, other.Notes(""), 1)
	})
}

// lagging shows readers a commit's data before its head, as Neo4j may.
type lagging struct {
	storage.Space
	head storage.Head
}

func (s lagging) Head(context.Context) (storage.Head, error) { return s.head, nil }

func TestAnExportIsNotFooledByACommitSeenInPart(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/0", "", "Ada lives in Paris"))
		head, err := w.Graph.Head(t.Context())
		require.NoError(t, err)
		write := sync.OnceFunc(func() { w.Tell(lt.Said("a/1", "", "Ada lives in Rome")) })
		busy := watched{Space: lagging{w.Graph, head}, update: func() error { return nil }, list: func() error {
			write()
			return nil
		}}
		var out bytes.Buffer
		require.NoError(t, archive.Export(t.Context(), w.Ledger, busy, &out))
		assert.Equal(t, lt.Body(w.Exported()), lt.Body(out.String()))
	})
}

// FuzzImport checks that an export is either refused as input, or makes a
// space that can be recalled from, exported and imported again.
func FuzzImport(f *testing.F) {
	export := fixture(f)
	f.Add(export, true)
	f.Add(export[:700], false)
	lines := strings.SplitAfter(export, "\n")
	for _, line := range lines {
		f.Add(lines[0]+lines[3]+line, true)
	}
	base := onSQLite(f)
	f.Fuzz(func(t *testing.T, export string, sealed bool) {
		if sealed {
			export = seal(export)
		}
		w := base.In(t, storetest.SpaceName(t))
		if _, err := w.Import(t.Context(), strings.NewReader(export)); err != nil {
			var refusal *recollect.InputError
			require.ErrorAs(t, err, &refusal)
			return
		}
		_, err := w.Recall(t.Context(), recollect.Query{Question: "Where does Ada live?"})
		require.NoError(t, err)
		var next recollect.NextStepsQuery
		next.Task, next.State = "make tea", "cold"
		_, err = w.NextSteps(t.Context(), next)
		require.NoError(t, err)
		_, err = w.In(t, storetest.SpaceName(t)).Import(t.Context(), strings.NewReader(w.Exported()))
		require.NoError(t, err)
	})
}

// lasting returns what no upgrade may change of an export: all but its hashes and vectors.
func lasting(t *testing.T, export string) (lines []string) {
	for line := range strings.Lines(lt.Body(export)) {
		var r struct {
			Type, ID, Text, Context string
			Retracted               bool
			SupersededBy            string `json:"superseded_by"`
			Sources                 any
			Cues, Tags              []struct{ Name string }
		}
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		switch r.Type {
		case "note", "correction", "alias":
			lines = append(lines, fmt.Sprint(r))
		case "vector", "gaps", "end":
		default:
			lines = append(lines, line)
		}
	}
	return lines
}

func TestVectorsOfTwoSizesDoNotBlockAnImport(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		ctx := t.Context()
		w.Put(lt.Said("a/1", "", "I play the oboe"), lt.Said("a/2", "", "And the harp"))
		passages, err := w.Graph.Unembedded(ctx, "mock", 2)
		require.NoError(t, err)
		require.NoError(t, w.Graph.Update(ctx, func(tx storage.Tx) error {
			return tx.PutEmbeddings(ctx, []storage.Embedding{
				{Content: passages[0].ID, Of: passages[0].VectorOf, Model: "mock", Vector: vec.Pack([]float32{1, 0})},
				{Content: passages[1].ID, Of: passages[1].VectorOf, Model: "mock", Vector: vec.Pack([]float32{1, 0, 0, 0})},
			})
		}))
		to := w.In(t, storetest.SpaceName(t))
		imported, err := to.Import(ctx, strings.NewReader(w.Exported()))
		require.NoError(t, err)
		assert.Equal(t, 2, imported.Messages)
		waiting, err := to.Graph.Unembedded(ctx, "mock", 9)
		require.NoError(t, err)
		assert.Len(t, waiting, 2, "both are embedded again")
	})
}
