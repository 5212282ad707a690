package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/storage"
)

func TestCorpusIsRepeatableAndSkewed(t *testing.T) {
	history := take(2000, newCorpus(historySeed).message)
	assert.Equal(t, history[:100], take(100, newCorpus(historySeed).message))
	counts, once := map[string]int{}, 0
	for _, m := range history {
		for word := range strings.FieldsSeq(m.Content) {
			counts[strings.TrimRight(word, ".,!?")]++
		}
	}
	for _, n := range counts {
		if n == 1 {
			once++
		}
	}
	assert.Greater(t, counts[nouns[0]], len(history)/10, "a hub")
	assert.Greater(t, once, len(counts)/3, "a long tail")
	assert.Zero(t, counts["N"])
}

func TestPercentile(t *testing.T) {
	var took timings
	for i := range 200 {
		took = append(took, time.Duration(200-i)*time.Millisecond)
	}
	assert.InDelta(t, 190, took.percentile(95), 1e-9)
	assert.InDelta(t, 200, took.percentile(100), 1e-9)
}

func TestLoadedSpaceIsWhatAddingMakes(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "memory.db")
	history := take(100, newCorpus(historySeed).message)
	l, err := newLoader(ctx, path, &embeddingtest.Fake{})
	require.NoError(t, err)
	defer l.store.Close()
	for range 2 {
		require.NoError(t, l.write(ctx, "loaded", l.derive(history), false))
	}

	memory, err := recollect.Open(ctx, recollect.Options{Store: path, Embedder: recollect.EmbedderOptions{Source: "none"}})
	require.NoError(t, err)
	defer memory.Close()
	space, err := memory.Space("added")
	require.NoError(t, err)
	_, err = space.Add(ctx, history, recollect.AddOptions{})
	require.NoError(t, err)

	all := storage.ContentQuery{Limit: 1000}
	added, err := l.store.Space("added").ListContents(ctx, all)
	require.NoError(t, err)
	loaded, err := l.store.Space("loaded").ListContents(ctx, all)
	require.NoError(t, err)
	assert.Len(t, loaded, len(history))
	assert.Equal(t, added, loaded)
	unembedded, err := l.store.Space("loaded").Unembedded(ctx, l.model, 1)
	require.NoError(t, err)
	assert.Empty(t, unembedded)
}

func TestTallyNoticesEachFault(t *testing.T) {
	reply := func(text string) recalled { return recalled{Evidence: []struct{ Text string }{{text}}} }
	for want, happen := range map[string]func(t *tally, mark string){
		"lost 1":                  func(*tally, string) {},
		"stored twice 1":          func(t *tally, mark string) { t.listed("a", mark); t.listed("a", mark) },
		"seen in another space 1": func(t *tally, mark string) { t.listed("a", mark); t.recalled("b", mark, reply(mark)) },
		"not recalled at once 1":  func(t *tally, mark string) { t.listed("a", mark); t.recalled("a", mark, recalled{}) },
		"":                        func(t *tally, mark string) { t.listed("a", mark); t.recalled("a", mark, reply(mark)) },
	} {
		var got tally
		mark := got.mark("a")
		got.acknowledge(mark)
		happen(&got, mark)
		assert.Contains(t, got.String(), want)
		assert.Equal(t, want == "", got.verdict() == nil, want)
	}
}
