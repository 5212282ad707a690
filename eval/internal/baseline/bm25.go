package baseline

import (
	"math"
	"slices"
)

// The textbook parameters.
const k1, b = 1.2, 0.75

// BM25 is an Okapi BM25 index of numbered documents.
type BM25 struct {
	postings map[string][]posting
	lengths  []int
	total    int
}

type posting struct{ doc, count int }

// NewBM25 returns an index of so many empty documents.
func NewBM25(docs int) BM25 {
	return BM25{postings: map[string][]posting{}, lengths: make([]int, docs)}
}

// Add appends terms to a document.
func (x *BM25) Add(doc int, terms []string) {
	x.lengths[doc] += len(terms)
	x.total += len(terms)
	for _, term := range terms {
		list := x.postings[term]
		// Postings are by document, and nearly always added in that order.
		at := len(list)
		for at > 0 && list[at-1].doc > doc {
			at--
		}
		if at > 0 && list[at-1].doc == doc {
			list[at-1].count++
		} else {
			x.postings[term] = slices.Insert(list, at, posting{doc, 1})
		}
	}
}

// Scores returns the score of each document for the terms of a query.
func (x *BM25) Scores(terms []string) []float64 {
	scores, docs := make([]float64, len(x.lengths)), float64(len(x.lengths))
	for _, term := range terms {
		list := x.postings[term]
		idf := math.Log(1 + (docs-float64(len(list))+0.5)/(float64(len(list))+0.5))
		for _, p := range list {
			count, length := float64(p.count), float64(x.lengths[p.doc])*docs/float64(x.total)
			scores[p.doc] += idf * count * (k1 + 1) / (count + k1*(1-b+b*length))
		}
	}
	return scores
}
