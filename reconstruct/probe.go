package reconstruct

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
)

const (
	maxTerms = 64 // one bit each
	// embedWait bounds the wait for a model that is downloading, or a server that hangs.
	embedWait = 20 * time.Second
	// BM25, with weak length normalisation: in conversation a longer message
	// is more likely to hold something worth remembering, not less.
	saturation = 1.2
	lengthNorm = 0.3
)

// probe is a question matched against the whole index: the raw material of the
// signals. Its slices are by Ref, unless said otherwise.
type probe struct {
	question
	view       *index.View
	neighbours bool

	share   []float32 // by term: its part of the question's weight
	holds   []uint64  // which terms a content holds, a bit each
	lexical []float32 // BM25, as a share of the best
	cosine  []float32 // 0 where there is no vector
	near    []float32 // cosine in standard deviations above the space's mean
	threads []thread  // by conversation
}

// thread is how a conversation matches as a whole.
type thread struct {
	lexical float32
	near    float32 // of its nearest passage

	// Of the passages of those whom the question is about:
	holds       uint64
	nearSum     float32
	subjectSaid float32 // how many they are
}

func (r *run) newProbe(ctx context.Context, s string) *probe {
	p := &probe{question: parseQuestion(s, r.query.Now, r.view), view: r.view, neighbours: !r.query.Without.Neighbours}
	p.matchTerms()
	p.matchVector(r.embed(ctx, p.gist))
	p.sumUpThreads()
	return p
}

// embed returns the vector of s, or nil if there is none to be had or compared.
func (r *run) embed(ctx context.Context, s string) vec.Vector {
	if r.Embedder == nil || !r.view.HasVectors() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, embedWait)
	defer cancel()
	vector, err := r.Embedder.EmbedQuery(ctx, s)
	if err != nil {
		r.warn("recall went by terms alone, since the question could not be embedded: %v", err)
		r.Embedder = nil
		return nil
	}
	return vec.Pack(vector)
}

func (p *probe) matchTerms() {
	v := p.view
	p.holds, p.lexical = make([]uint64, v.Len()), make([]float32, v.Len())
	threads := 0
	for ref := range index.Ref(v.Len()) {
		threads = max(threads, v.Thread(ref)+1)
	}
	p.threads = make([]thread, threads)
	sizes := make([]float32, threads) // in terms
	for ref := range index.Ref(v.Len()) {
		if t := v.Thread(ref); t >= 0 && v.Visible(ref) {
			sizes[t] += float32(v.Doc(ref).Length)
		}
	}

	mean := float32(v.MeanLength())
	counts := make([]float32, threads)
	for i, weight := range p.weighTerms() {
		clear(counts)
		v.Postings(p.terms[i].hash, func(ref index.Ref, n int) {
			p.holds[ref] |= 1 << i
			p.lexical[ref] += weight * bm25(float32(n), float32(v.Doc(ref).Length)/mean, lengthNorm)
			if t := v.Thread(ref); t >= 0 {
				counts[t] += float32(n)
			}
		})
		p.matchThreads(i, counts, sizes)
	}
	scale(p.lexical, func(f *float32) *float32 { return f })
	scale(p.threads, func(t *thread) *float32 { return &t.lexical })
}

// weighTerms keeps the most telling terms that the space holds, and returns
// their weights.
func (p *probe) weighTerms() []float32 {
	var absent float32
	p.terms = slices.DeleteFunc(p.terms, func(t term) bool {
		if p.view.Frequency(t.hash) > 0 {
			return false
		}
		absent += t.weight * float32(p.view.Rarity(1))
		return true
	})
	rarity := map[index.Hash]float32{}
	for _, t := range p.terms {
		rarity[t.hash] = t.weight * float32(p.view.Rarity(p.view.Frequency(t.hash)))
	}
	slices.SortStableFunc(p.terms, func(a, b term) int { return cmp.Compare(rarity[b.hash], rarity[a.hash]) })
	p.terms = p.terms[:min(len(p.terms), maxTerms)]

	var weights []float32
	var present float32
	for _, t := range p.terms {
		weights, present = append(weights, rarity[t.hash]), present+rarity[t.hash]
	}
	for _, w := range weights {
		p.share = append(p.share, w/(present+absent))
	}
	return weights
}

// matchThreads scores one term against whole conversations.
func (p *probe) matchThreads(term int, counts, sizes []float32) {
	var all, holding, total float32
	for t, size := range sizes {
		if size > 0 {
			all, total = all+1, total+size
		}
		if counts[t] > 0 {
			holding++
		}
	}
	rarity := p.terms[term].weight * float32(math.Log(float64(1+(all-holding+0.5)/(holding+0.5))))
	for t, n := range counts {
		if n > 0 {
			p.threads[t].lexical += rarity * bm25(n, sizes[t]*all/total, 0.75)
		}
	}
}

func bm25(count, relativeLength, norm float32) float32 {
	return count * (saturation + 1) / (count + saturation*(1-norm+norm*relativeLength))
}

// scale divides a field of all items by its highest value.
func scale[T any](items []T, field func(*T) *float32) {
	var best float32
	for i := range items {
		best = max(best, *field(&items[i]))
	}
	for i := 0; i < len(items) && best > 0; i++ {
		*field(&items[i]) /= best
	}
}

func (p *probe) matchVector(q vec.Vector) {
	p.cosine = make([]float32, p.view.Len())
	if q != nil {
		p.cosine = p.view.Cosines(q)
	}
	// A few imagined unrelated texts steady the statistics of a small space.
	const prior, priorMean, priorDeviation = 20, 0.1, 0.1
	n, sum, squares := float64(prior), prior*priorMean, prior*(priorMean*priorMean+priorDeviation*priorDeviation)
	for _, c := range p.cosine {
		if c != 0 {
			n, sum, squares = n+1, sum+float64(c), squares+float64(c*c)
		}
	}
	mean := float32(sum / n)
	deviation := max(0.02, float32(math.Sqrt(max(0, squares/n-sum*sum/n/n))))

	p.near = make([]float32, len(p.cosine))
	for i, c := range p.cosine {
		if c != 0 {
			// Past a point, being nearer still says less and less.
			z := (c - mean) / deviation
			p.near[i] = min(z, 1.5+z/2)
		} else {
			// What has no vector yet must not lose to what has: take it to be
			// as near as contents with its terms usually are.
			p.near[i] = 3.5 * p.lexical[i]
		}
	}
}

// sumUpThreads adds what each passage says to its conversation.
func (p *probe) sumUpThreads() {
	for ref := range index.Ref(p.view.Len()) {
		if p.view.Thread(ref) < 0 || !p.view.Visible(ref) {
			continue
		}
		t := &p.threads[p.view.Thread(ref)]
		t.near = max(t.near, p.near[ref])
		if p.bySubject(p.view.Doc(ref)) {
			t.holds, t.nearSum, t.subjectSaid = t.holds|p.holds[ref], t.nearSum+p.near[ref], t.subjectSaid+1
		}
	}
}

// coverage returns the share of the question's weight that some terms carry.
func (p *probe) coverage(holds uint64) (share float32) {
	for i := 0; holds != 0; i, holds = i+1, holds>>1 {
		if holds&1 != 0 {
			share += p.share[i]
		}
	}
	return share
}
