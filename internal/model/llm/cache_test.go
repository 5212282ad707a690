package llm_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func cached(t *testing.T, m llm.Model, dir string) llm.Model {
	t.Helper()
	c, err := llm.Cached(m, dir)
	require.NoError(t, err)
	return c
}

func TestCacheReplaysRepliesAndUsage(t *testing.T) {
	server := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: good} })
	g, err := llm.New(server.Config())
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "new")
	paid := mustCall(t, cached(t, g, dir))
	assert.Equal(t, paid, mustCall(t, cached(t, g, dir)))
	require.Len(t, server.Requests(), 1)
	sent := server.Requests()[0]
	assert.Equal(t, request(), llm.Request{Name: sent.Name, System: sent.System, User: sent.User, Schema: sent.Schema, MaxTokens: sent.MaxTokens})

	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.NoError(t, os.WriteFile(files[0], []byte(`{"reply":`), 0o600))
	mustCall(t, cached(t, g, dir))
	assert.Len(t, server.Requests(), 2, "a damaged entry is a miss")

	other := request()
	other.User += " And hens."
	_, err = cached(t, g, dir).Call(t.Context(), other, new(notes))
	require.NoError(t, err)
	assert.Len(t, server.Requests(), 3)
}

func TestCacheKeepsTruncationButNoOtherFailure(t *testing.T) {
	s := play(t, llm.Config{}, turn{status: 401}, chat("{", "length"))
	c := cached(t, s, t.TempDir())
	_, err := call(t, c)
	require.ErrorIs(t, err, llm.ErrDenied)
	for range 2 {
		used, err := call(t, c)
		require.ErrorIs(t, err, llm.ErrTruncated)
		assert.Equal(t, llm.Usage{Calls: 1, InputTokens: 40, OutputTokens: 10}, used)
	}
	assert.Len(t, s.sent(), 2)
}

func TestCachedRepliesAreChecked(t *testing.T) {
	m := replying(good, good, `{"facts":[]}`)
	c := cached(t, m, t.TempDir())
	mustCall(t, c)
	var got notes
	req := request()
	req.Check = func() error {
		if len(got.Facts) > 0 {
			return errors.New("no facts, please")
		}
		return nil
	}
	_, err := c.Call(t.Context(), req, &got)
	require.NoError(t, err)
	assert.Equal(t, notes{Facts: []fact{}}, got)
	assert.Len(t, m.Requests(), 3)
}
