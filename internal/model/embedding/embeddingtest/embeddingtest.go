// Package embeddingtest gives tests an embedder: a quick fake, or the real one.
package embeddingtest

import (
	"cmp"
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unicode"

	"github.com/recollect/recollect/internal/dev/testenv"
	"github.com/recollect/recollect/internal/model/embedding"
)

// Fake embeds a text as a hashed bag of its words, so that texts that share
// words are near. The zero value is ready for use, through a pointer.
type Fake struct {
	// Name is the model's stamp, "fake" by default. Vectors made under different
	// names are unrelated, as those of different models are.
	Name string
	// Dim is the number of dimensions, 384 by default.
	Dim int

	texts   atomic.Int64
	failure atomic.Pointer[error]
}

// Model returns the stamp.
func (f *Fake) Model() string { return cmp.Or(f.Name, "fake") }

// Fail makes Embed return err, until it is called with nil.
func (f *Fake) Fail(err error) { f.failure.Store(&err) }

// Texts returns how many texts have been embedded.
func (f *Fake) Texts() int { return int(f.texts.Load()) }

// Embed returns a unit vector for each text.
func (f *Fake) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := f.failure.Load(); err != nil && *err != nil {
		return nil, *err
	}
	f.texts.Add(int64(len(texts)))
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = f.vector(text)
	}
	return vectors, nil
}

// EmbedQuery returns the vector that Embed would.
func (f *Fake) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	vectors, err := f.Embed(ctx, []string{query})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// vector spreads each word over several dimensions, so that no collision makes
// two words alike.
func (f *Fake) vector(text string) []float32 {
	const spread = 16
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	if len(words) == 0 {
		words = []string{text}
	}
	v := make([]float32, cmp.Or(f.Dim, 384))
	for _, word := range words {
		hash := fnv.New64a()
		hash.Write([]byte(f.Model() + " " + word))
		random := rand.New(rand.NewPCG(hash.Sum64(), 0))
		for range spread {
			v[random.IntN(len(v))] += random.Float32() - 0.5
		}
	}
	var squares float64
	for _, x := range v {
		squares += float64(x * x)
	}
	length := float32(math.Sqrt(squares))
	for i := range v {
		v[i] /= length
	}
	return v
}

// MayDownload reports whether tests may download a model.
func MayDownload() bool {
	return os.Getenv("CI") == "true" || os.Getenv("RECOLLECT_TEST_DOWNLOAD") == "1"
}

var opened sync.Map // of embedding.Embedder, by name

// Real returns the default model: see BuiltIn.
func Real(t testing.TB) embedding.Embedder {
	t.Helper()
	return BuiltIn(t, "local")
}

// BuiltIn returns a built-in model, loaded. If it is not in the user's cache and
// may not be downloaded, the test ends.
func BuiltIn(t testing.TB, name string) embedding.Embedder {
	t.Helper()
	if !embedding.Downloaded(embedding.Config{Spec: name}) && !MayDownload() {
		testenv.Missing(t, "the embedding model "+name+"; set RECOLLECT_TEST_DOWNLOAD=1 to download it")
	}
	e, err := embedding.Open(embedding.Config{Spec: name})
	if err == nil {
		first, _ := opened.LoadOrStore(name, e)
		e = first.(embedding.Embedder)
		_, err = e.Embed(t.Context(), []string{""})
	}
	if err != nil {
		testenv.Missing(t, "the embedding model: "+err.Error())
	}
	return e
}
