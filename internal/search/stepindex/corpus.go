package stepindex

import (
	"crypto/sha256"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/recollect/recollect/internal/model/embedding/family"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/text"
)

const (
	// termBytes is how much of a text gives terms. A tool's result can be megabytes long.
	termBytes = 4096
	// numberWeight discounts bare numbers, which mostly tell instances of one
	// thing apart and seldom carry over from one run to another.
	numberWeight = 0.3
)

// polarityWords are the function words that turn an action or a state into its opposite.
var polarityWords = []string{"no", "not", "off", "out", "up", "down"}

// digest identifies a text.
type digest [16]byte

func digestOf(s string) digest {
	sum := sha256.Sum256([]byte(s))
	return digest(sum[:16])
}

// term is the hash of a word. Its lowest bit is set for a bare number.
type term uint64

func (t term) isNumber() bool { return t&1 == 1 }

func hash(s string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(s))
	return h.Sum64()
}

// termsOf returns the distinct terms of a text, in an order that depends on it alone.
func termsOf(s string) []term {
	var terms []term
	for _, word := range text.Words(text.Head(s, termBytes)) {
		if word.Stop && !slices.Contains(polarityWords, word.Term) {
			continue
		}
		t := term(hash(word.Term) << 1)
		if !strings.ContainsFunc(word.Term, unicode.IsLetter) {
			t |= 1
		}
		terms = append(terms, t)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// interner gives each key a small number and counts its references. The number
// of a key whose last reference is released is used again.
type interner[K comparable] struct {
	ids  map[K]int32
	keys []K
	refs []int32
	free []int32
}

func (p *interner[K]) acquire(key K) (id int32, fresh bool) {
	id, known := p.ids[key]
	if !known {
		if last := len(p.free) - 1; last >= 0 {
			id, p.free = p.free[last], p.free[:last]
		} else {
			id, p.keys, p.refs = int32(len(p.keys)), append(p.keys, key), append(p.refs, 0)
		}
		if p.ids == nil {
			p.ids = map[K]int32{}
		}
		p.ids[key], p.keys[id] = id, key
	}
	p.refs[id]++
	return id, !known
}

func (p *interner[K]) release(id int32) (gone bool) {
	if p.refs[id]--; p.refs[id] > 0 {
		return false
	}
	var none K
	delete(p.ids, p.keys[id])
	p.keys[id], p.free = none, append(p.free, id)
	return true
}

// corpus holds the distinct texts of one field (tasks, states or actions) as
// terms and vectors. Agents repeat themselves, and each text is scored once.
type corpus struct {
	texts   interner[digest]
	terms   [][]int32 // by text: numbers in the index's vocabulary
	vectors vec.Matrix
	counts  []int32 // by term: the texts that hold it
	size    int     // terms in all texts

	// Set by updateWeights.
	weights    []float32 // by term
	weightSums []float32 // by text: the sum of its terms' weights
}

// acquire adds a reference to a text, and returns its number and whether it is new.
func (c *corpus) acquire(vocabulary *interner[term], s string) (id int32, fresh bool) {
	if id, fresh = c.texts.acquire(digestOf(s)); !fresh {
		return id, false
	}
	terms := termsOf(s)
	numbers := make([]int32, len(terms))
	for i, t := range terms {
		numbers[i], _ = vocabulary.acquire(t)
		c.counts = grow(c.counts, int(numbers[i])+1)
		c.counts[numbers[i]]++
	}
	c.terms = grow(c.terms, int(id)+1)
	c.terms[id] = numbers
	c.size += len(numbers)
	return id, true
}

func (c *corpus) release(vocabulary *interner[term], id int32) {
	if !c.texts.release(id) {
		return
	}
	for _, t := range c.terms[id] {
		c.counts[t]--
		vocabulary.release(t)
	}
	c.size -= len(c.terms[id])
	c.terms[id] = nil
	c.vectors.Set(int(id), nil)
}

func (c *corpus) setVector(id int32, v vec.Vector) {
	if c.vectors.Row(int(id)) == nil && validVector(v) {
		c.vectors.Set(int(id), v)
	}
}

// vectorOf returns a copy of the vector of a text that is held, or nil.
func (c *corpus) vectorOf(s string) vec.Vector {
	if id, ok := c.texts.ids[digestOf(s)]; ok {
		return slices.Clone(c.vectors.Row(int(id)))
	}
	return nil
}

// updateWeights computes the weights again, after texts were added or removed.
func (c *corpus) updateWeights(vocabulary *interner[term]) {
	c.counts = grow(c.counts, len(vocabulary.keys))
	c.weights = grow(c.weights, len(vocabulary.keys))
	for id, t := range vocabulary.keys {
		c.weights[id] = c.weight(t, c.counts[id])
	}
	c.weightSums = grow(c.weightSums, len(c.terms))
	for id, terms := range c.terms {
		var weightSum float32
		for _, t := range terms {
			weightSum += c.weights[t]
		}
		c.weightSums[id] = weightSum
	}
}

// weight is the inverse document frequency of a term that count texts hold.
func (c *corpus) weight(t term, count int32) float32 {
	w := float32(math.Log1p(float64(len(c.texts.ids)) / float64(1+count)))
	if t.isNumber() {
		return w * numberWeight
	}
	return w
}

func (c *corpus) bytes() int {
	const perText, perTerm = 96, 8
	return len(c.terms)*perText + len(c.counts)*perTerm + c.size*4 + c.vectors.Bytes()
}

func grow[T any](s []T, length int) []T {
	if len(s) >= length {
		return s
	}
	return append(s, make([]T, length-len(s))...)
}

// queryField is a query's task, state or actions, prepared for comparison with
// the texts of one corpus.
type queryField struct {
	corpus    *corpus
	known     []int32   // those of its terms that are in the vocabulary
	weights   []float32 // by term; 0 for those that it lacks
	weightSum float32
	same      int32 // the text that it equals, or -1
	vector    vec.Vector
	family    family.Family // of the model that made it
}

func (x *Index) queryField(c *corpus, vector vec.Vector, texts ...string) *queryField {
	p := &queryField{corpus: c, weights: make([]float32, len(c.weights)), same: -1, vector: vector, family: family.Of(x.model)}
	var terms []term
	for _, s := range texts {
		terms = append(terms, termsOf(s)...)
	}
	slices.Sort(terms)
	for _, t := range slices.Compact(terms) {
		if id, ok := x.vocabulary.ids[t]; ok {
			p.known, p.weights[id] = append(p.known, id), c.weights[id]
			p.weightSum += c.weights[id]
		} else {
			p.weightSum += c.weight(t, 0)
		}
	}
	if len(texts) == 1 {
		if id, ok := c.texts.ids[digestOf(texts[0])]; ok {
			p.same = id
		}
	}
	return p
}

func (p *queryField) has(t int32) bool { return p.weights[t] > 0 }

// cosine compares the field with a set of terms whose weights add up to weightSum.
func (p *queryField) cosine(terms []int32, weightSum float32) float32 {
	var shared float32
	for _, t := range terms {
		shared += p.weights[t]
	}
	if shared == 0 {
		return 0
	}
	return shared / float32(math.Sqrt(float64(weightSum*p.weightSum)))
}

// similarity compares the field with a text, from 0 to 1: by terms, and by
// meaning as well where both have vectors. Only the same text scores 1.
func (p *queryField) similarity(id int32) float32 {
	const almost = 0.99
	if id == p.same {
		return 1
	}
	score := p.cosine(p.corpus.terms[id], p.corpus.weightSums[id])
	if p.vector != nil {
		if row := p.corpus.vectors.Row(int(id)); row != nil {
			score += meaningShare * (max(0, p.family.Scale(vec.Cosine(p.vector, row))) - score)
		}
	}
	return almost * min(score, 1)
}

// similarities compares the field with every text.
func (p *queryField) similarities() []float32 {
	scores := make([]float32, len(p.corpus.terms))
	for id := range scores {
		scores[id] = p.similarity(int32(id))
	}
	return scores
}
