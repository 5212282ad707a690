package embedding_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// ownPart is a store that other tests share, narrowed to one name for spaces and records.
type ownPart struct {
	storage.Store
	storage.SharedRecords
	name string
}

func (p ownPart) Shared() storage.SharedRecords { return p }

func (p ownPart) Spaces(ctx context.Context, _, after string, limit int) ([]storage.Head, error) {
	return p.Store.Spaces(ctx, p.name, after, limit)
}

func (p ownPart) Records(ctx context.Context, _ string, ids []graph.ID) ([]storage.Record, error) {
	return p.SharedRecords.Records(ctx, p.name, ids)
}

func (p ownPart) PutRecords(ctx context.Context, records []storage.Record) error {
	records[0].Kind = p.name
	return p.SharedRecords.PutRecords(ctx, records)
}

// eachStore runs test with a way to start a process on a new store.
func eachStore(t *testing.T, test func(t *testing.T, store storage.Store, start func(embedding.Config) embedding.Embedder)) {
	storetest.Each(t, func(t *testing.T, url string) {
		whole := storetest.Open(t, url)
		store := ownPart{whole, whole.Shared(), storetest.SpaceName(t)}
		test(t, store, func(c embedding.Config) embedding.Embedder {
			e, err := embedding.Open(c)
			require.NoError(t, err)
			e, err = embedding.Remember(t.Context(), store, c, e)
			require.NoError(t, err)
			return e
		})
	})
}

// sizedServer answers with vectors of a size that a test can change.
func sizedServer(t *testing.T) (url string, size *atomic.Int32) {
	size = new(atomic.Int32)
	size.Store(8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		vector := slices.Repeat([]float32{1}, int(size.Load()))
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"data": []any{map[string]any{"embedding": vector}}}))
	}))
	t.Cleanup(server.Close)
	return server.URL, size
}

func TestOnlyANamedEmbedderThatWorksBecomesTheStores(t *testing.T) {
	eachStore(t, func(t *testing.T, store storage.Store, start func(embedding.Config) embedding.Embedder) {
		url, size := sizedServer(t)
		early := start(embedding.Config{})
		server := start(embedding.Config{Spec: url + "?token=hush", Model: "one", Key: "hush"})
		embed(t, server, "kayak")
		follower := start(embedding.Config{})
		assert.Equal(t, "api:one", follower.Model())
		assert.Len(t, embed(t, follower, "kayak")[0], 8)
		_, err := early.Embed(t.Context(), []string{"kayak"})
		require.ErrorIs(t, err, embedding.ErrChanged, "its caller has read the stamp of the default")
		assert.Equal(t, "api:one", early.Model())

		records, err := store.Shared().Records(t.Context(), "", []graph.ID{graph.NewID("embedder")})
		require.NoError(t, err)
		assert.NotContains(t, string(records[0].Data), "hush")

		other := start(embedding.Config{Spec: url, Model: "two"})
		_, err = other.EmbedQuery(t.Context(), "kayak")
		require.NoError(t, err)
		size.Store(0)
		_, err = start(embedding.Config{Spec: url + "/typo", Model: "three"}).Embed(t.Context(), []string{"kayak"})
		require.Error(t, err)
		size.Store(8)
		assert.Equal(t, "api:one", start(embedding.Config{}).Model())

		embed(t, other, "kayak")
		assert.Equal(t, "api:two", start(embedding.Config{}).Model())
		_, err = server.Embed(t.Context(), []string{"kayak"})
		require.ErrorContains(t, err, "changed the store's embedder to api:two")
	})
}

func TestAChangeOfSizeGivesANewStamp(t *testing.T) {
	eachStore(t, func(t *testing.T, _ storage.Store, start func(embedding.Config) embedding.Embedder) {
		url, size := sizedServer(t)
		c := embedding.Config{Spec: url, Model: "m"}
		embed(t, start(c), "kayak")
		size.Store(16)
		asker := start(c)
		_, err := asker.EmbedQuery(t.Context(), "kayak")
		require.ErrorContains(t, err, "from 8 dimensions to 16")
		for _, e := range []embedding.Embedder{asker, start(c), start(embedding.Config{})} {
			assert.Equal(t, "api:m@16", e.Model())
			assert.Len(t, embed(t, e, "kayak")[0], 16)
		}

		size.Store(8)
		_, err = asker.Embed(t.Context(), []string{"kayak"})
		require.ErrorContains(t, err, "answers in both")
		assert.Equal(t, "api:m@16", asker.Model())
	})
}

func TestVectorsTellTheEmbedderOfAStoreThatNamesNone(t *testing.T) {
	eachStore(t, func(t *testing.T, store storage.Store, start func(embedding.Config) embedding.Embedder) {
		ctx, id := t.Context(), graph.NewID("content")
		require.NoError(t, store.Space(store.(ownPart).name).Update(ctx, func(tx storage.Tx) error {
			return errors.Join(
				tx.PutContents(ctx, []storage.Content{{ID: id, Kind: graph.Passage, Text: "kayak", Entry: []byte{1}, VectorOf: id}}),
				tx.PutEmbeddings(ctx, []storage.Embedding{{Content: id, Of: id, Model: "api:m", Vector: vec.Pack([]float32{1, 2, 3})}}))
		}))
		follower := start(embedding.Config{})
		_, err := follower.Embed(ctx, []string{"kayak"})
		require.ErrorContains(t, err, "those of api:m: name it")

		url, _ := sizedServer(t)
		health, err := embedding.Check(ctx, store, start(embedding.Config{Spec: url, Model: "m"}))
		require.NoError(t, err)
		assert.Equal(t, embedding.Health{Model: "api:m@8", Dimensions: 8, Behind: 1}, health)
	})
}
