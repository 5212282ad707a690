package embedding

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/recollect/recollect/internal/model/embedding/bert"
)

// miniLM is the built-in model.
var miniLM = release{
	repository: "sentence-transformers/all-MiniLM-L6-v2",
	files: []pinnedFile{
		{bert.ConfigFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
		{bert.VocabularyFile, 231508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
		{bert.WeightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	},
}

// miniLMFingerprint lets a copy of the built-in model share its stamp.
const miniLMFingerprint = "6e223903873bb333"

// local runs a model in process.
type local struct {
	stamp string
	model lazy
}

func openBuiltIn(c Config) Embedder {
	return &local{miniLM.repository, lazy{load: func() (*bert.Model, error) { return miniLM.load(c) }}}
}

func openFolder(dir string) (Embedder, error) {
	id, err := fingerprint(dir)
	if err != nil {
		return nil, fmt.Errorf("RECOLLECT_EMBEDDER must be local, none, an http(s) URL, or a folder with %s, %s and %s: %w",
			bert.ConfigFile, bert.VocabularyFile, bert.WeightsFile, err)
	}
	stamp := "bert-" + id
	if id == miniLMFingerprint {
		stamp = miniLM.repository
	}
	return &local{stamp, lazy{load: func() (*bert.Model, error) {
		model, err := bert.Load(dir)
		if err != nil {
			return nil, fmt.Errorf("loading %s: %w", dir, err)
		}
		return model, nil
	}}}, nil
}

func (l *local) Model() string { return l.stamp }

func (l *local) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	model, err := l.model.get(ctx)
	if err != nil {
		return nil, err
	}
	inputs := make([]bert.Input, len(texts))
	for i, text := range texts {
		inputs[i] = model.Tokenize(text)
	}
	vectors, err := processors().run(ctx, inputs, model.Embed)
	if err == nil {
		err = normalise(vectors)
	}
	if err != nil {
		return nil, err
	}
	return vectors, nil
}

// fingerprint identifies the model in dir, wherever that is. It hashes the
// settings, the vocabulary, and the weights. A large file of weights is sampled,
// closely enough to meet every matrix: hashing it all would slow each start.
func fingerprint(dir string) (string, error) {
	const sample, wideGap, largeFile = 1 << 10, 256 << 10, 32 << 20
	c, err := bert.ReadConfig(dir)
	if err != nil {
		return "", err
	}
	vocabulary, err := os.ReadFile(filepath.Join(dir, bert.VocabularyFile))
	if err != nil {
		return "", err
	}
	weights, err := os.Open(filepath.Join(dir, bert.WeightsFile))
	if err != nil {
		return "", err
	}
	defer weights.Close()
	gap := int64(sample)
	if info, err := weights.Stat(); err == nil && info.Size() >= largeFile {
		gap = wideGap
	}
	hash := sha256.New()
	fmt.Fprintln(hash, c.Heads, c.Layers, c.Epsilon, c.MaxTokens, c.PoolFirst)
	hash.Write(vocabulary)
	buffer := make([]byte, sample)
	for offset := int64(0); ; offset += gap {
		n, err := weights.ReadAt(buffer, offset)
		hash.Write(buffer[:n])
		if errors.Is(err, io.EOF) {
			return fmt.Sprintf("%x", hash.Sum(nil)[:8]), nil
		}
		if err != nil {
			return "", err
		}
	}
}
