package formats_test

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/ingest/formats"
)

func TestFoldersAndArchivesPassOverWhatIsNoHistory(t *testing.T) {
	files := map[string]string{
		"b/log.jsonl": lineB, "a.jsonl": lineA, "empty.jsonl": "",
		".hidden.jsonl": `{"content":"x"}`, ".git/HEAD": "ref: x\n", "README.md": "Ada: x\n", "config.yaml": "user: x\n",
		"notes.txt": "Some prose.\nMore of it.\nRemember: x\n", "server.log": "2025-03-10 09:00:00 INFO server: x\n",
		"package.json": `{"name":"x"}`, "blob": "\x00\x01\x02\x03\x04\x05\x06",
		"export/conversations.json": fixture(t, "claude.json"), "export/message_feedback.json": `[{"id":"f","content":"{}"}]`,
	}
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	require.NoError(t, w.AddFS(os.DirFS(folder(t, files))))
	require.NoError(t, w.Close())
	archives := folder(t, map[string]string{
		"a.zip": zipped(t, files), "a.tgz": gzipped(packed.String()), "b.zip": zipped(t, map[string]string{"in.zip": zipped(t, files)}),
	})
	dir := folder(t, files)
	require.NoError(t, os.Symlink(dir, filepath.Join(dir, "loop")))
	for _, path := range []string{dir, archives + "/a.zip", archives + "/a.tgz", archives + "/b.zip"} {
		var progress int64
		r := collect(formats.Read(t.Context(), []string{path}, formats.Options{Progress: func(n int64) { progress = n }}))
		assert.Empty(t, r.errs, path)
		assert.Equal(t, []string{"a", "b", "Rye or spelt?", "Rye."}, r.texts(), path)
		assert.Equal(t, formats.Options{}.Size([]string{path}), progress, path)
	}
}

func TestReadingGoesOnAfterAFileFails(t *testing.T) {
	dir := folder(t, map[string]string{"a.csv": "x,y\n1,2\n", "b.jsonl": lineB})
	r := collect(formats.Read(t.Context(), []string{dir + "/missing", "-", dir}, formats.Options{Stdin: strings.NewReader(gzipped(lineA))}))
	assert.Equal(t, []string{"a", "b"}, r.texts())
	require.Len(t, r.errs, 2)
	assert.ErrorIs(t, r.errs[0], fs.ErrNotExist)
	assert.ErrorContains(t, r.errs[1], "a.csv: no history in a known format")
}

func TestBatchesAreBoundedAndTheCallerCanStop(t *testing.T) {
	content := strings.Repeat(lineA, 1200)
	var sizes []int
	for _, b := range clean(t, "f", content).batches {
		sizes = append(sizes, len(b.Messages))
	}
	assert.Equal(t, []int{500, 500, 200}, sizes)
	assert.Len(t, clean(t, "f", strings.Repeat(fmt.Sprintf("{\"content\":%q}\n", strings.Repeat("x", 1<<20)), 5)).batches, 2)

	assert.NotPanics(t, func() {
		for _, err := range formats.ReadStream(t.Context(), "f", strings.NewReader(content), formats.Options{}) {
			require.NoError(t, err)
			break
		}
	})
}

func TestCancellingInterruptsAWaitingRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stdin, w := io.Pipe()
	defer w.Close()
	go func() {
		_, _ = io.WriteString(w, lineA)
		cancel()
	}()
	assert.Equal(t, []error{context.Canceled}, collect(formats.Read(ctx, []string{"-"}, formats.Options{Stdin: stdin})).errs)
}

func TestALogIsReadWhateverItIsCalled(t *testing.T) {
	r := readPaths(t, folder(t, map[string]string{"notice.jsonl": lineA, "NOTICE.txt": "Al: x\nBo: y\n"}))
	assert.Equal(t, []string{"a"}, r.texts())
}
