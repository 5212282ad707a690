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

// polar are the function words that turn an action or a state into its opposite.
var polar = []string{"no", "not", "off", "out", "up", "down"}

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
		if word.Stop && !slices.Contains(polar, word.Term) {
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

// pool numbers the keys in use densely, and reuses the numbers of those that go.
type pool[K comparable] struct {
	ids  map[K]int32
	keys []K
	refs []int32
	free []int32
}

func (p *pool[K]) hold(key K) (id int32, fresh bool) {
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

func (p *pool[K]) release(id int32) (gone bool) {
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
	texts   pool[digest]
	terms   [][]int32 // by text: numbers in the index's vocabulary
	vectors vec.Matrix
	counts  []int32 // by term: the texts that hold it
	size    int     // terms in all texts

	// Set by weigh.
	weights []float32 // by term
	masses  []float32 // by text: the sum of its terms' weights
}

// hold returns the number of a text, and keeps the text until it is released as often.
func (c *corpus) hold(vocabulary *pool[term], s string) (id int32, fresh bool) {
	if id, fresh = c.texts.hold(digestOf(s)); !fresh {
		return id, false
	}
	terms := termsOf(s)
	numbers := make([]int32, len(terms))
	for i, t := range terms {
		numbers[i], _ = vocabulary.hold(t)
		c.counts = grow(c.counts, int(numbers[i])+1)
		c.counts[numbers[i]]++
	}
	c.terms = grow(c.terms, int(id)+1)
	c.terms[id] = numbers
	c.size += len(numbers)
	return id, true
}

func (c *corpus) release(vocabulary *pool[term], id int32) {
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
	if c.vectors.Row(int(id)) == nil && sound(v) {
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

// weigh brings the weights up to date after texts came or went.
func (c *corpus) weigh(vocabulary *pool[term]) {
	c.counts = grow(c.counts, len(vocabulary.keys))
	c.weights = grow(c.weights, len(vocabulary.keys))
	for id, t := range vocabulary.keys {
		c.weights[id] = c.weight(t, c.counts[id])
	}
	c.masses = grow(c.masses, len(c.terms))
	for id, terms := range c.terms {
		var mass float32
		for _, t := range terms {
			mass += c.weights[t]
		}
		c.masses[id] = mass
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

// probe is a query's text, set against one corpus.
type probe struct {
	corpus  *corpus
	known   []int32   // those of its terms that are in the vocabulary
	weights []float32 // by term; 0 for those that it lacks
	mass    float32
	same    int32 // the text that it equals, or -1
	vector  vec.Vector
	family  family.Family // of the model that made it
}

func (x *Index) probe(c *corpus, vector vec.Vector, texts ...string) *probe {
	p := &probe{corpus: c, weights: make([]float32, len(c.weights)), same: -1, vector: vector, family: family.Of(x.model)}
	var terms []term
	for _, s := range texts {
		terms = append(terms, termsOf(s)...)
	}
	slices.Sort(terms)
	for _, t := range slices.Compact(terms) {
		if id, ok := x.vocabulary.ids[t]; ok {
			p.known, p.weights[id] = append(p.known, id), c.weights[id]
			p.mass += c.weights[id]
		} else {
			p.mass += c.weight(t, 0)
		}
	}
	if len(texts) == 1 {
		if id, ok := c.texts.ids[digestOf(texts[0])]; ok {
			p.same = id
		}
	}
	return p
}

func (p *probe) has(t int32) bool { return p.weights[t] > 0 }

// cosine compares the probe with a set of terms of a given mass.
func (p *probe) cosine(terms []int32, mass float32) float32 {
	var shared float32
	for _, t := range terms {
		shared += p.weights[t]
	}
	if shared == 0 {
		return 0
	}
	return shared / float32(math.Sqrt(float64(mass*p.mass)))
}

// similarity compares the probe with a text, from 0 to 1: by terms, and by
// meaning as well where both have vectors. Only the same text scores 1.
func (p *probe) similarity(id int32) float32 {
	const almost = 0.99
	if id == p.same {
		return 1
	}
	score := p.cosine(p.corpus.terms[id], p.corpus.masses[id])
	if p.vector != nil {
		if row := p.corpus.vectors.Row(int(id)); row != nil {
			score += meaningShare * (max(0, p.family.Scale(vec.Cosine(p.vector, row))) - score)
		}
	}
	return almost * min(score, 1)
}

// similarities compares the probe with every text.
func (p *probe) similarities() []float32 {
	scores := make([]float32, len(p.corpus.terms))
	for id := range scores {
		scores[id] = p.similarity(int32(id))
	}
	return scores
}
