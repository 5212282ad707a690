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
	"github.com/recollect/recollect/internal/model/embedding/family"
)

// builtIns are the models that have a name in the settings.
var builtIns = map[string]release{
	"local": {
		repository: "sentence-transformers/all-MiniLM-L6-v2", revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		fingerprint: "6e223903873bb333",
		files: []pinnedFile{
			{bert.ConfigFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{bert.VocabularyFile, 231508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
			{bert.WeightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		},
	},
	"multilingual": {
		repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
		fingerprint: "4afaebbc548e8b30",
		files: []pinnedFile{
			{bert.ConfigFile, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{bert.LengthFile, 53, "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"},
			{bert.TokenizerFile, 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{bert.WeightsFile, 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		},
	},
}

// local runs a model in process.
type local struct {
	stamp  string
	family family.Family
	model  lazy
}

func openFolder(dir string) (Embedder, error) {
	id, err := fingerprint(dir)
	if err != nil {
		return nil, fmt.Errorf("RECOLLECT_EMBEDDER must be local, multilingual, none, an http(s) URL, or a folder with %s, %s, and %s or %s: %w",
			bert.ConfigFile, bert.WeightsFile, bert.VocabularyFile, bert.TokenizerFile, err)
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &local{stamp: "bert-" + id, family: family.Of(dir)}
	if l.family.Name != "" {
		l.stamp += "+" + l.family.Name
	}
	for _, r := range builtIns {
		if r.fingerprint == id {
			l.stamp, l.family = r.repository, family.Family{}
		}
	}
	l.model.load = func() (*bert.Model, error) {
		model, err := bert.Load(dir)
		if err != nil {
			return nil, fmt.Errorf("loading %s: %w", dir, err)
		}
		return model, nil
	}
	return l, nil
}

func (l *local) Model() string { return l.stamp }

func (l *local) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return l.embed(ctx, l.family.Passage, texts)
}

func (l *local) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	return only(l.embed(ctx, l.family.Query, []string{query}))
}

func (l *local) embed(ctx context.Context, prefix string, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	model, err := l.model.get(ctx)
	if err != nil {
		return nil, err
	}
	inputs := make([]bert.Input, len(texts))
	for i, text := range texts {
		inputs[i] = model.Tokenize(prefix + text)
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
	_, vocabulary, err := bert.ReadVocabulary(dir)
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
