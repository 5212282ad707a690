package index

import "math"

// How a passage's subject is put together. The weights were chosen for how well
// one group holds all the evidence of a question.
const (
	termDimensions  = 512 // that terms are hashed into
	termWeight      = 0.7 // beside the passage's vector
	neighbourWeight = 0.3 // of the passage before and the one after: "yes, twelve" is about what was asked
)

// Subjects returns for each passage a unit vector of what it is about, made of its
// terms, its vector if it has one, and those of its neighbours. What the passages
// have in common is taken away, so the vectors compare only with each other.
func (v *View) Subjects(passages []Ref) [][]float32 {
	size := termDimensions
	for _, ref := range passages {
		size = max(size, termDimensions+v.Vector(ref).Dim())
	}
	rarity := map[Hash]float32{}
	subjects, mean := make([][]float32, len(passages)), make([]float32, size)
	own := make([]float32, termDimensions)
	for i, ref := range passages {
		subjects[i] = make([]float32, size)
		around := v.Around(ref)
		for j, weight := range []float32{neighbourWeight, 1, neighbourWeight} {
			if near := around[Reach-1+j]; near != None {
				v.hashTerms(near, rarity, own)
				addScaled(subjects[i], own, weight*termWeight)
				addScaled(subjects[i][termDimensions:], v.Vector(near).Floats(), weight)
			}
		}
		addScaled(mean, subjects[i], 1/float32(len(passages)))
	}
	for _, subject := range subjects {
		addScaled(subject, mean, -1)
		normalise(subject)
	}
	return subjects
}

// hashTerms sets out to a unit vector of a content's terms, the rarer the heavier.
// A term that no other content has cannot group it, and is left out.
func (v *View) hashTerms(ref Ref, rarity map[Hash]float32, out []float32) {
	clear(out)
	for term := range v.docs[ref].list(termList).runs {
		if _, known := rarity[term]; !known {
			rarity[term] = 0
			if n := v.Frequency(term); n > 1 {
				rarity[term] = float32(math.Log(float64(v.Count()) / float64(n)))
			}
		}
		sign := float32(term>>32&1)*2 - 1 // so that terms which share a dimension tend to cancel
		out[term%termDimensions] += sign * rarity[term]
	}
	normalise(out)
}

func addScaled(sum, v []float32, weight float32) {
	for i := range min(len(sum), len(v)) {
		sum[i] += weight * v[i]
	}
}

func normalise(v []float32) {
	var squares float32
	for _, x := range v {
		squares += x * x
	}
	if squares > 0 {
		addScaled(v, v, 1/float32(math.Sqrt(float64(squares)))-1)
	}
}
