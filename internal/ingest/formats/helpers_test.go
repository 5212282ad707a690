package formats_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/ingest/formats"
)

// result is everything that one run gave.
type result struct {
	batches []formats.Batch
	errs    []error
}

func collect(seq iter.Seq2[formats.Batch, error]) (r result) {
	for b, err := range seq {
		if err != nil {
			r.errs = append(r.errs, err)
		} else {
			r.batches = append(r.batches, b)
		}
	}
	return r
}

func readWith(t testing.TB, name, content string, opts formats.Options) result {
	return collect(formats.ReadStream(t.Context(), name, strings.NewReader(content), opts))
}

func read(t testing.TB, name, content string) result {
	return readWith(t, name, content, formats.Options{})
}

// clean reads content that must hold no fault.
func clean(t testing.TB, name, content string) result {
	t.Helper()
	r := read(t, name, content)
	require.Empty(t, r.errs)
	return r
}

func readPaths(t testing.TB, paths ...string) result {
	return collect(formats.Read(t.Context(), paths, formats.Options{}))
}

func (r result) each(show func(formats.Batch, formats.Message) string) (out []string) {
	for _, b := range r.batches {
		for _, m := range b.Messages {
			out = append(out, show(b, m))
		}
	}
	return out
}

func (r result) texts() []string {
	return r.each(func(_ formats.Batch, m formats.Message) string { return m.Text })
}

// said gives "role|speaker|time|text" for each message.
func (r result) said() []string {
	return r.each(func(_ formats.Batch, m formats.Message) string {
		when := ""
		if !m.Time.IsZero() {
			when = m.Time.Format(time.RFC3339)
		}
		return fmt.Sprintf("%s|%s|%s|%s", m.Role, m.Speaker, when, m.Text)
	})
}

// keys gives what the store knows each message by.
func (r result) keys() []string {
	return r.each(func(b formats.Batch, m formats.Message) string { return b.Space + "/" + b.Conversation + "/" + m.ID })
}

func (r result) conversations() int {
	seen := map[string]bool{}
	for _, b := range r.batches {
		seen[b.Conversation] = true
	}
	return len(seen)
}

func folder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func gzipped(content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(content))
	w.Close()
	return b.String()
}

func zipped(t testing.TB, files map[string]string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, content := range files {
		member, err := w.Create(name)
		require.NoError(t, err)
		_, err = member.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.String()
}

// list writes one line of an OpenAI log, whose turns alternate from the user.
func list(fields string, texts ...string) string {
	messages := []string{`{"role":"system","content":"Be brief."}`}
	for i, text := range texts {
		messages = append(messages, fmt.Sprintf(`{"role":%q,"content":%q}`, []string{"user", "assistant"}[i%2], text))
	}
	return `{` + fields + `"messages":[` + strings.Join(messages, ",") + "]}\n"
}

func fixture(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}
