package rank

import (
	"context"
	"math"
	"slices"

	"github.com/recollect/recollect/internal/search/index"
)

// Trainer makes a fast recall rank by other weights, and show what it scored.
type Trainer struct {
	Weights Weights
	// Scored is set when the recall ends.
	Scored []Scored
}

// Scored is a candidate as a fit sees it.
type Scored struct {
	Signals  []float32
	Messages []index.Hash // the keys of the messages that it shows
}

type trainerKey struct{}

// WithTrainer returns a context for one recall that reports to t.
func WithTrainer(ctx context.Context, t *Trainer) context.Context {
	return context.WithValue(ctx, trainerKey{}, t)
}

func trainerOf(ctx context.Context) *Trainer {
	t, _ := ctx.Value(trainerKey{}).(*Trainer)
	return t
}

// Report shows a recall's candidates to its Trainer, if it has one.
func (m *Match) Report(candidates func() []*Candidate) {
	if m.trainer == nil {
		return
	}
	for _, c := range candidates() {
		scored := Scored{Signals: make([]float32, len(signals)), Messages: c.doc.Shows()}
		for i, s := range signals {
			scored.Signals[i] = s.value(m, c)
		}
		m.trainer.Scored = append(m.trainer.Scored, scored)
	}
}

// StartingWeights are those of the rough score. They owe nothing to an earlier fit.
func StartingWeights() Weights {
	return named(map[string]float32{
		"terms": roughTerms, "meaning": roughMeaning, "named speaker": roughSpeaker, "in the window": roughWindow, "asker's side": roughSide,
	})
}

// Example is a question with known evidence, as the signals of its candidates.
type Example struct {
	// Gold has, for each message or conversation that should be found, the
	// candidates that show it. It is enough that one of them ranks high.
	Gold   [][][]float32
	Others [][]float32
	// Weight is what each item of Gold counts for in the fit.
	Weight float64
}

// Fit returns the weights under which gold ranks highest. For each item of gold
// it minimises log(1 + the others' odds / (fitPlaces × its own odds)), with a
// penalty on the squares of the weights, by Newton's method.
func Fit(examples []Example) Weights {
	w := make([]float64, len(signals))
	for range fitSteps {
		gradient, curvature := make([]float64, len(w)), make([][]float64, len(w))
		for i := range w {
			gradient[i], curvature[i] = fitPenalty*w[i], make([]float64, len(w))
			curvature[i][i] = fitPenalty
		}
		for _, e := range examples {
			e.addSlopes(w, gradient, curvature)
		}
		step, longest := solve(curvature, gradient), 0.0
		for _, x := range step {
			longest = max(longest, math.Abs(x))
		}
		for i := range w {
			w[i] -= step[i] / max(1, longest) // far from the minimum, a whole step overshoots
		}
		if longest < fitRounding/100 {
			break
		}
	}
	rounded := make(Weights, len(w))
	for i := range w {
		rounded[i] = float32(int(math.Round(w[i]/fitRounding))) / (1 / fitRounding)
	}
	return rounded
}

// addSlopes adds the first and second derivatives of the example's loss. Of the
// second it leaves out the part that can be negative, so every step leads downhill.
func (e Example) addSlopes(w, gradient []float64, curvature [][]float64) {
	if len(e.Others) == 0 {
		return
	}
	othersScore, othersMean, shares := softmax(w, e.Others)
	missed := 0.0
	for _, candidates := range e.Gold {
		score, mean, _ := softmax(w, candidates)
		miss := 1 / (1 + fitPlaces*math.Exp(score-othersScore))
		for i := range mean {
			mean[i] = othersMean[i] - mean[i]
			gradient[i] += e.Weight * miss * mean[i]
		}
		addSquare(curvature, mean, e.Weight*miss*(1-miss))
		missed += e.Weight * miss
	}
	deviation := make([]float64, len(w))
	for c, values := range e.Others {
		if shares[c] < 1e-4 { // which saves most of the time, and only makes a step less exact
			continue
		}
		for i, x := range values {
			deviation[i] = float64(x) - othersMean[i]
		}
		addSquare(curvature, deviation, missed*shares[c])
	}
}

// softmax returns the joint score of some candidates, the mean of their signals
// weighted by their odds, and each one's share of the odds.
func softmax(w []float64, candidates [][]float32) (score float64, mean, shares []float64) {
	mean, shares = make([]float64, len(w)), make([]float64, len(candidates))
	for c, values := range candidates {
		for i, x := range values {
			shares[c] += w[i] * float64(x)
		}
	}
	best, total := slices.Max(shares), 0.0
	for c := range shares {
		shares[c] = math.Exp(shares[c] - best)
		total += shares[c]
	}
	for c, values := range candidates {
		shares[c] /= total
		for i, x := range values {
			mean[i] += shares[c] * float64(x)
		}
	}
	return best + math.Log(total), mean, shares
}

// addSquare adds factor × v × vᵀ to the upper triangle of a symmetric matrix.
func addSquare(matrix [][]float64, v []float64, factor float64) {
	for i, row := range matrix {
		scaled := factor * v[i]
		for j := i; j < len(v); j++ {
			row[j] += scaled * v[j]
		}
	}
}

// solve returns x such that a × x = b, given the upper triangle of a symmetric,
// positive definite a. It overwrites both.
func solve(a [][]float64, b []float64) []float64 {
	for i := range b {
		for row := i + 1; row < len(b); row++ {
			factor := a[i][row] / a[i][i]
			for j := row; j < len(b); j++ {
				a[row][j] -= factor * a[i][j]
			}
			b[row] -= factor * b[i]
		}
	}
	for i := len(b) - 1; i >= 0; i-- {
		for j := i + 1; j < len(b); j++ {
			b[i] -= a[i][j] * b[j]
		}
		b[i] /= a[i][i]
	}
	return b
}
