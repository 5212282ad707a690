package stepindex

import (
	"math"
	"slices"

	"github.com/recollect/recollect/internal/search/pelt"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

// hashedDim is the length of a vector of hashed terms.
const hashedDim = 512

// JoinVector packs what is stored with a step: the vectors of its state and of
// its action, which are equally long. Kept apart, the first can be compared
// with a query's state, and a text that recurs is embedded once. A step with no
// state has zeros for it.
func JoinVector(state, action vec.Vector) []byte {
	if len(state) != len(action) {
		state = make(vec.Vector, len(action))
	}
	return slices.Concat(state, action)
}

func splitVector(stored []byte) (state, action vec.Vector) {
	return stored[:len(stored)/2], stored[len(stored)/2:]
}

// validVector reports whether v is a vector no longer than 1. One from an archive may be any bytes.
func validVector(v vec.Vector) bool { return v.Dim() > 0 && vec.Cosine(v, v) < 1.1 }

// Points returns a unit vector for each step, of its state and action together.
// They are embeddings if all steps are among the first embedded ones, and
// otherwise hashed terms.
func Points(steps []storage.Step, embedded int) (points [][]float32, fromEmbeddings bool) {
	fromEmbeddings = len(steps) > 0 && len(steps) <= embedded && !slices.ContainsFunc(steps, func(s storage.Step) bool {
		state, action := splitVector(s.Vector)
		return !validVector(state) || !validVector(action) || len(s.Vector) != len(steps[0].Vector)
	})
	for _, s := range steps {
		var point, action []float32
		if fromEmbeddings {
			a, b := splitVector(s.Vector)
			point, action = a.Floats(), b.Floats()
		} else {
			point, action = hashed(s.State), hashed(s.Action)
		}
		for i := range min(len(point), len(action)) {
			point[i] += action[i]
		}
		points = append(points, unit(point))
	}
	return points, fromEmbeddings
}

func hashed(s string) []float32 {
	v := make([]float32, hashedDim)
	terms := termsOf(s)
	if len(terms) == 0 && s != "" { // stop words or signs alone, such as "again" or "→"
		terms = []term{term(hash(s) << 1)}
	}
	for _, t := range terms {
		mixed, weight := uint64(t)*0x9E3779B97F4A7C15>>32, float32(1)
		if t.isNumber() {
			weight = numberWeight
		}
		if mixed&1 == 1 {
			weight = -weight
		}
		v[mixed>>1%hashedDim] += weight
	}
	return unit(v)
}

func unit(v []float32) []float32 {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	if squares > 0 {
		for i := range v {
			v[i] /= float32(math.Sqrt(squares))
		}
	}
	return v
}

// Velocity returns the distance from each point to the next.
func Velocity(points [][]float32) []float64 {
	velocity := []float64{}
	for i := 1; i < len(points); i++ {
		velocity = append(velocity, math.Sqrt(pelt.SquaredDistance(points[i-1], points[i])))
	}
	return velocity
}

// Mean returns the mean of values, or 0 if there are none.
func Mean(values []float64) (mean float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	return mean
}

// Noise returns the variance of a velocity.
func Noise(velocity []float64) (variance float64) {
	mean := Mean(velocity)
	for _, v := range velocity {
		variance += (v - mean) * (v - mean) / float64(len(velocity))
	}
	return variance
}
