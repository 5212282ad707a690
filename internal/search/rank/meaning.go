package rank

import (
	"math"

	"github.com/recollect/recollect/internal/search/vec"
)

// matchVector scores contents by how much nearer they are to the question than
// the space's contents usually are.
func (m *Match) matchVector(q vec.Vector) {
	if q != nil {
		m.cosine = m.view.Cosines(q)
	} else {
		m.cosine = make([]float32, m.view.Len())
	}
	n, sum, squares := float64(priorTexts), priorTexts*priorMean, priorTexts*(priorMean*priorMean+priorDeviation*priorDeviation)
	for _, c := range m.cosine {
		if c != 0 {
			n, sum, squares = n+1, sum+float64(c), squares+float64(c*c)
		}
	}
	mean := float32(sum / n)
	deviation := max(minDeviation, float32(math.Sqrt(max(0, squares/n-sum*sum/n/n))))

	m.near = make([]float32, len(m.cosine))
	for i, c := range m.cosine {
		if z := (c - mean) / deviation; c != 0 {
			m.near[i] = min(z, (nearEnough+z)/2)
		} else {
			m.near[i] = nearPerTerms * m.lexical[i]
		}
	}
}
