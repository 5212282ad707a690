package bert

import (
	"fmt"
	"math"
	"slices"

	"github.com/recollect/recollect/internal/embedding/kernel"
)

// PairScorer is an encoder with a head that gives a pair of texts one score.
type PairScorer struct {
	model           *Model
	pooler          kernel.Linear
	weights, biases []float32
}

// LoadPairScorer reads the cross-encoder in dir.
func LoadPairScorer(dir string) (*PairScorer, error) {
	m, err := Load(dir)
	if err != nil {
		return nil, err
	}
	p, r, width := &PairScorer{model: m}, reader{model: m}, m.config.Width
	r.linear(&p.pooler, "pooler.dense", width, width)
	p.weights, p.biases = r.floats("classifier.weight", 1, width), r.floats("classifier.bias", 1)
	if r.err != nil {
		return nil, fmt.Errorf("%s: %w", WeightsFile, r.err)
	}
	return p, nil
}

// Tokenize prepares a pair. The query may fill half of the model's limit, and
// the text is cut to fit the rest.
func (p *PairScorer) Tokenize(query, text string) Input {
	t, room := p.model.tokenizer, p.model.config.MaxTokens-3
	first := t.Encode(query, room/2)
	return slices.Concat(Input{t.Start}, first, Input{t.Separator}, t.Encode(text, room-len(first)), Input{t.Separator})
}

// Score returns a logit for each input.
func (p *PairScorer) Score(inputs []Input) ([]float32, error) {
	var (
		scores  []float32
		scratch kernel.Scratch
		width   = len(p.weights)
		pooled  = make([]float32, kernel.TileRows*width)
	)
	err := p.model.forward(inputs, func(states []float32) {
		p.pooler.Apply(pooled, states[:width], &scratch)
		score := p.biases[0]
		for i, weight := range p.weights {
			score += weight * float32(math.Tanh(float64(pooled[i])))
		}
		scores = append(scores, score)
	})
	return scores, err
}
