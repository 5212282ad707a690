package rank

import (
	"slices"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
)

// matchVector scores contents by how much nearer they are to the question than
// the space's contents usually are.
func (m *Match) matchVector(q vec.Vector) {
	if q != nil {
		m.cosine = m.view.Cosines(q)
		m.findCentre()
	} else {
		m.cosine = make([]float32, m.view.Len())
	}
	usual := statistics{priorTexts, priorTexts * priorMean, priorTexts * (priorMean*priorMean + priorDeviation*priorDeviation)}
	for _, c := range m.cosine {
		if c != 0 {
			usual.add(c)
		}
	}
	mean, deviation := usual.mean(), max(minDeviation, usual.deviation())
	m.near = make([]float32, len(m.cosine))
	for i, c := range m.cosine {
		if z := (c - mean) / deviation; c != 0 {
			m.near[i] = min(z, (nearEnough+z)/2)
		} else {
			m.near[i] = nearPerTerms * m.lexical[i]
		}
	}
}

// findCentre takes the mean vector of the sample of passages, and how near to it they are.
func (m *Match) findCentre() {
	m.sample = slices.DeleteFunc(m.sample, func(ref index.Ref) bool { return m.cosine[ref] == 0 })
	var sum []float64
	for _, ref := range m.sample {
		floats := m.view.Vector(ref).Floats()
		sum = append(sum, make([]float64, max(0, len(floats)-len(sum)))...)
		for i, x := range floats {
			sum[i] += float64(x)
		}
	}
	mean := make([]float32, len(sum))
	for i, x := range sum {
		mean[i] = float32(x)
	}
	m.centre = vec.Pack(mean)
	for _, ref := range m.sample {
		m.centrality.add(m.view.Cosine(m.centre, ref))
	}
}

// typical is how much nearer than others a content is to the centre of its
// space, in standard deviations. A typical content is near to every question.
func (m *Match) typical(ref index.Ref) float32 {
	if m.centrality.n == 0 || m.cosine[ref] == 0 {
		return 0
	}
	z := (m.view.Cosine(m.centre, ref) - m.centrality.mean()) / max(minDeviation, m.centrality.deviation())
	return z * float32(m.centrality.n/(m.centrality.n+priorTexts))
}
