// Package embedding turns texts into unit vectors, with a model that runs in
// process or one behind an OpenAI-compatible URL.
package embedding

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/recollect/recollect/internal/model/embedding/bert"
)

// ErrUnavailable is wrapped by errors that mean the model cannot be had for
// now, whatever the text.
var ErrUnavailable = errors.New("the embedding model is unavailable")

// Embedder turns texts into vectors. It is safe for concurrent use.
type Embedder interface {
	// Model returns a stamp that differs whenever vectors are not comparable.
	// It needs no download or load.
	Model() string
	// Embed returns a unit vector for each text that is to be stored, in order.
	// A text that the model cannot embed, while it can others, gets all zeros.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
	// EmbedQuery returns the unit vector with which to search for stored texts.
	EmbedQuery(ctx context.Context, query string) ([]float32, error)
}

// Config chooses an Embedder. The zero value is the built-in model.
type Config struct {
	// Spec is "" or "local", "multilingual", "none", a model's folder, or a base URL.
	Spec string
	// Model and Key go with a base URL.
	Model, Key string
	// CacheDir holds downloads. The default is "recollect" in os.UserCacheDir.
	CacheDir string
	// Progress, if not nil, shows a bar during a download.
	Progress io.Writer
}

// Open returns the Embedder that c describes, or nil for "none". It is cheap:
// a model is downloaded and loaded by the first Embed.
func Open(c Config) (Embedder, error) {
	builtIn, isBuiltIn := builtIns[cmp.Or(c.Spec, "local")]
	switch {
	case c.Spec == "none":
		return nil, nil
	case isBuiltIn:
		return &local{stamp: builtIn.repository, model: lazy{load: func() (*bert.Model, error) { return builtIn.load(c) }}}, nil
	case strings.Contains(c.Spec, "://"):
		return openRemote(c)
	default:
		return openFolder(c.Spec)
	}
}

// only returns the one vector that was asked for.
func only(vectors [][]float32, err error) ([]float32, error) {
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// normalise scales each vector to length 1.
func normalise(vectors [][]float32) error {
	for _, v := range vectors {
		var squares float64
		for _, x := range v {
			squares += float64(x) * float64(x)
		}
		if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
			return errors.New("the model returned a vector that is empty, zero or not finite")
		}
		factor := 1 / math.Sqrt(squares)
		for i, x := range v {
			v[i] = float32(float64(x) * factor)
		}
	}
	return nil
}
