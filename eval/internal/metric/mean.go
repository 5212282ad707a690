package metric

import (
	"math"
	"slices"
)

// z95 is the normal quantile of a two-sided 95% interval.
const z95 = 1.959964

// Figure is a mean over N questions with its 95% interval.
type Figure struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	N    int     `json:"n"`
}

// Share sums up scores between 0 and 1. Where each is 0 or 1, or all are equal,
// the interval is Wilson's, which stays honest at the ends of the scale.
func Share(scores []float64) Figure {
	f := mean(scores, 0)
	graded := slices.ContainsFunc(scores, func(x float64) bool { return x != 0 && x != 1 })
	if f.N == 0 || graded && slices.Min(scores) != slices.Max(scores) {
		return f
	}
	n, p, zz := float64(f.N), f.Mean, z95*z95
	centre, half := p+zz/(2*n), z95*math.Sqrt(p*(1-p)/n+zz/(4*n*n))
	f.Low, f.High = max((centre-half)/(1+zz/n), 0), min((centre+half)/(1+zz/n), 1)
	return f
}

// Difference sums up the differences of paired scores.
func Difference(differences []float64) Figure { return mean(differences, -1) }

// mean gives Student's interval, kept between floor and 1.
func mean(values []float64, floor float64) Figure {
	f := Figure{N: len(values), Low: floor, High: 1}
	n := float64(f.N)
	var sum, squares float64
	for _, x := range values {
		sum += x
	}
	if f.Mean = sum / max(n, 1); f.N < 2 {
		return f
	}
	for _, x := range values {
		squares += (x - f.Mean) * (x - f.Mean)
	}
	half := student(f.N-1) * math.Sqrt(squares/(n-1)/n)
	f.Low, f.High = max(f.Mean-half, floor), min(f.Mean+half, 1)
	return f
}

// student returns the t quantile that matches z95: from a table for the fewest
// degrees of freedom, and then by its series in their inverse.
func student(freedom int) float64 {
	if few := []float64{12.706, 4.303, 3.182, 2.776, 2.571}; freedom <= len(few) {
		return few[freedom-1]
	}
	v := float64(freedom)
	return z95 + 2.3723/v + 2.8225/(v*v) + 2.5558/(v*v*v)
}

// Quantile returns the value of nearest rank, or 0 if there are none.
func Quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(int(math.Ceil(q*float64(len(sorted))))-1, 0)]
}
