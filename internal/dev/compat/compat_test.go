package compat_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/server/access"
)

var record = flag.String("record", "", "a folder with an export, to which to add the two stores")

const (
	spaceName  = "ada"
	exportFile = "export.jsonl"
	sqliteFile = "sqlite.db.gz"
	neo4jFile  = "neo4j.json.gz"
)

func TestEveryFormatOpensWhole(t *testing.T) {
	if *record != "" {
		recordStores(t)
	}
	folders, err := filepath.Glob("testdata/format*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		fresh, _ := imported(t, folder, filepath.Join(t.TempDir(), "fresh.db"))
		want := exported(t, fresh)
		check := func(t *testing.T, space *recollect.Space) {
			if filepath.Base(folder) != "format1" {
				checkSinceFormat2(t, space)
			}
			checkSinceFormat1(t, space)
		}
		t.Run(folder+"/export", func(t *testing.T) { check(t, fresh) })

		stored := func(t *testing.T, store string) {
			memory, space := open(t, store)
			assert.Equal(t, want, exported(t, space))
			keys, err := memory.Keys(t.Context())
			require.NoError(t, err)
			require.Len(t, keys, 1)
			assert.True(t, keys[0].May(access.Write, spaceName))
			assert.Zero(t, keys[0].Revoked)
			assert.False(t, keys[0].Expired(time.Now()))
			check(t, space)
		}
		t.Run(folder+"/sqlite", func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "memory.db")
			require.NoError(t, os.WriteFile(path, unzipped(t, filepath.Join(folder, sqliteFile)), 0o600))
			stored(t, path)
		})
		t.Run(folder+"/neo4j", func(t *testing.T) {
			url := storetest.StartNeo4j(t).URL
			restoreGraph(t, url, unzipped(t, filepath.Join(folder, neo4jFile)))
			stored(t, url)
		})
	}
}

// checkSinceFormat2 uses the facts by hand, standing words, document and tombstone that format 2 added.
func checkSinceFormat2(t *testing.T, space *recollect.Space) {
	block, err := space.Context(t.Context(), recollect.Turn{Message: "Where does the spare key hang?"})
	require.NoError(t, err)
	for _, words := range []string{"never be given sesame", "prices with VAT", "behind the boiler"} {
		assert.Contains(t, block.Context, words)
	}
	added, err := space.Add(t.Context(), []recollect.Message{{Conversation: "c", ID: "gone", Content: "A wombat bit me."}}, recollect.AddOptions{})
	require.NoError(t, err)
	assert.Equal(t, 1, added.Forgotten)
}

// checkSinceFormat1 uses the stored terms, cues, notes, steps and tombstones, and then
// changes them, which needs their stored histories.
func checkSinceFormat1(t *testing.T, space *recollect.Space) {
	ctx := t.Context()
	first := func(question string) string {
		result, err := space.Recall(ctx, recollect.Query{Question: question})
		require.NoError(t, err)
		require.NotEmpty(t, result.Evidence, question)
		return result.Evidence[0].Text
	}
	facts := func() (texts []string) {
		page, err := space.Facts(ctx, recollect.FactQuery{Subject: "Ada"})
		require.NoError(t, err)
		for _, f := range page.Items {
			texts = append(texts, f.Text)
		}
		return texts
	}
	assert.Contains(t, first("KÖLN"), "Köln")
	assert.Contains(t, first("Who is visiting?"), "Ada visited")
	assert.ElementsMatch(t, []string{"Ada lives in Rome", "Ada likes dates"}, facts())

	filed, err := space.OpenTag(ctx, "Oslo", "", 0)
	require.NoError(t, err)
	require.Len(t, filed, 1)
	assert.Equal(t, "Ada lives in Oslo", filed[0].Text)

	next, err := space.NextSteps(ctx, recollect.NextStepsQuery{Search: recollect.EpisodeSearch{Task: "make tea", State: "hot"}, RecentActions: []string{"boil"}})
	require.NoError(t, err)
	require.NotEmpty(t, next.Matches)
	assert.Equal(t, "pour", next.Matches[0].Next[0].Action)

	added, err := space.Add(ctx, []recollect.Message{
		{Conversation: "b", ID: "1", Content: "Ada lives in Rome"}, {Conversation: "b", ID: "3", Content: "A newer message"},
	}, recollect.AddOptions{})
	require.NoError(t, err)
	assert.Equal(t, []int{1}, added.Changed)
	assert.Equal(t, "A newer message", first("newer"))

	added, err = space.Add(ctx, []recollect.Message{{Role: "system", Content: "Be brief"}, {Content: "My PIN is secret"}}, recollect.AddOptions{})
	require.NoError(t, err)
	assert.Equal(t, [2]int{1, 1}, [2]int{added.Unchanged, added.Forgotten})

	gone, err := space.Forget(ctx, recollect.Forget{Conversation: "b"})
	require.NoError(t, err)
	assert.Equal(t, 3, gone.Messages)
	assert.NotContains(t, exported(t, space), "Rome")
}

// recordStores writes the export of a folder into both stores, and keeps them beside it.
func recordStores(t *testing.T) {
	require.NoFileExists(t, filepath.Join(*record, sqliteFile), "a recorded format is never changed")
	path, url := filepath.Join(t.TempDir(), "memory.db"), storetest.StartNeo4j(t).URL
	for _, store := range []string{path, url} {
		_, memory := imported(t, *record, store)
		_, _, err := memory.CreateKey(t.Context(), recollect.KeyOptions{Name: "sample", Spaces: []string{spaceName}, Write: true})
		require.NoError(t, err)
		require.NoError(t, memory.Close())
	}
	require.NoFileExists(t, path+"-wal")
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	for name, data := range map[string][]byte{sqliteFile: file, neo4jFile: dumpGraph(t, url)} {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, err := w.Write(data)
		require.NoError(t, err)
		require.NoError(t, w.Close())
		require.NoError(t, os.WriteFile(filepath.Join(*record, name), zipped.Bytes(), 0o644))
	}
}

func open(t *testing.T, store string) (*recollect.Memory, *recollect.Space) {
	memory, err := recollect.Open(t.Context(), recollect.Options{Store: store, Embedder: recollect.EmbedderOptions{Source: "none"}})
	require.NoError(t, err)
	t.Cleanup(func() { _ = memory.Close() })
	space, err := memory.Space(spaceName)
	require.NoError(t, err)
	return memory, space
}

func imported(t *testing.T, folder, store string) (*recollect.Space, *recollect.Memory) {
	memory, space := open(t, store)
	export, err := os.ReadFile(filepath.Join(folder, exportFile))
	require.NoError(t, err)
	_, err = space.Import(t.Context(), bytes.NewReader(export))
	require.NoError(t, err)
	return space, memory
}

// exported returns an export without its first line, which holds the time.
func exported(t *testing.T, space *recollect.Space) string {
	var b strings.Builder
	require.NoError(t, space.Export(t.Context(), &b))
	_, records, _ := strings.Cut(b.String(), "\n")
	return records
}

func unzipped(t *testing.T, path string) []byte {
	zipped, err := os.ReadFile(path)
	require.NoError(t, err)
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	require.NoError(t, err)
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	return data
}
