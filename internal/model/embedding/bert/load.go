// Package bert runs a BERT encoder from a folder in Hugging Face's layout.
//
// Only the layers are held in memory, as 16-bit integers. The table of word
// vectors, which is half of a small model or more, is read from the file a row at a time.
package bert

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/internal/model/embedding/kernel"
	"github.com/recollect/recollect/internal/model/embedding/unigram"
	"github.com/recollect/recollect/internal/model/embedding/wordpiece"
)

// Model is a loaded encoder. It is safe for concurrent use. Its weights file
// stays open until the Model is garbage.
type Model struct {
	config    Config
	tokenizer tokenizer
	tensors   *tensors

	words               tensor
	positions, segments []float32
	inputNorm           kernel.Norm
	layers              []layer

	workspaces sync.Pool
}

type tokenizer interface {
	Size() int
	Marks() (start, end int32)
	Encode(text string, limit int) []int32
}

type layer struct {
	queryKeyValue, mix, expand, contract kernel.Linear
	attentionNorm, outputNorm            kernel.Norm
}

// Load reads the model in dir.
func Load(dir string) (*Model, error) {
	config, err := ReadConfig(dir)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(filepath.Join(dir, WeightsFile))
	if err != nil {
		return nil, err
	}
	m := &Model{config: config, layers: make([]layer, config.Layers)}
	m.workspaces.New = func() any { return new(workspace) }
	var group errgroup.Group
	group.Go(func() error { return m.loadVocabulary(dir) })
	group.Go(func() error {
		if err := m.loadWeights(file); err != nil {
			return fmt.Errorf("%s: %w", WeightsFile, err)
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		file.Close()
		return nil, err
	}
	return m, nil
}

func (m *Model) loadVocabulary(dir string) error {
	name, data, err := ReadVocabulary(dir)
	if err != nil {
		return err
	}
	if name == VocabularyFile {
		m.tokenizer, err = wordpiece.New(string(data))
	} else {
		m.tokenizer, err = unigram.New(string(data))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if m.tokenizer.Size() > m.config.Words {
		return fmt.Errorf("%s has %d pieces, but the model knows %d", name, m.tokenizer.Size(), m.config.Words)
	}
	return nil
}

func (m *Model) loadWeights(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if m.tensors, err = openTensors(file, info.Size()); err != nil {
		return err
	}
	c, r := m.config, reader{model: m}
	m.words, r.err = m.tensors.find("embeddings.word_embeddings.weight", c.Words, c.Width)
	m.positions = r.floats("embeddings.position_embeddings.weight", c.Positions, c.Width)
	m.segments = r.floats("embeddings.token_type_embeddings.weight", c.Segments, c.Width)
	m.inputNorm = r.norm("embeddings.LayerNorm")
	if r.err != nil {
		return r.err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range m.layers {
		group.Go(func() error { return m.loadLayer(&m.layers[i], fmt.Sprintf("encoder.layer.%d.", i)) })
	}
	return group.Wait()
}

func (m *Model) loadLayer(l *layer, prefix string) error {
	c, r := m.config, reader{model: m}
	for _, part := range []string{"query", "key", "value"} {
		r.linear(&l.queryKeyValue, prefix+"attention.self."+part, c.Width, c.Width)
	}
	r.linear(&l.mix, prefix+"attention.output.dense", c.Width, c.Width)
	r.linear(&l.expand, prefix+"intermediate.dense", c.Inner, c.Width)
	r.linear(&l.contract, prefix+"output.dense", c.Width, c.Inner)
	l.attentionNorm = r.norm(prefix + "attention.output.LayerNorm")
	l.outputNorm = r.norm(prefix + "output.LayerNorm")
	return r.err
}

// reader reads named weights until the first error, which it keeps.
type reader struct {
	model  *Model
	buffer []float32
	err    error
}

func (r *reader) find(name string, shape ...int) (tensor, bool) {
	t, err := r.model.tensors.find(name, shape...)
	r.err = cmp.Or(r.err, err)
	return t, r.err == nil
}

func (r *reader) floats(name string, shape ...int) []float32 {
	t, ok := r.find(name, shape...)
	if !ok {
		return nil
	}
	values := make([]float32, t.data.Size()/floatBytes)
	r.err = t.read(values, 0)
	return values
}

func (r *reader) norm(name string) kernel.Norm {
	c := r.model.config
	return kernel.Norm{Weights: r.floats(name+".weight", c.Width), Biases: r.floats(name+".bias", c.Width), Epsilon: c.Epsilon}
}

// linear appends a dense layer's outputs to l, few enough at a time that the
// floats never leave the processor's cache.
func (r *reader) linear(l *kernel.Linear, name string, outputs, inputs int) {
	const step = 4 * kernel.TileCols
	biases := r.floats(name+".bias", outputs)
	weights, _ := r.find(name+".weight", outputs, inputs)
	for first := 0; first < outputs && r.err == nil; first += step {
		rows := min(step, outputs-first)
		r.buffer = sized(r.buffer, rows*inputs)
		if r.err = weights.read(r.buffer, first*inputs); r.err == nil {
			l.Append(r.buffer, biases[first:first+rows])
		}
	}
}

// sized returns a slice of n values, in buffer's memory if they fit.
func sized(buffer []float32, n int) []float32 { return slices.Grow(buffer[:0], n)[:n] }
