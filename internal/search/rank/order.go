package rank

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
)

// Adjust returns what to add to the scores of candidates, given best first, for
// what stands beside them. What a better one has said already counts less, a
// list draws on many conversations, and the latest word on a matter goes first.
// It looks no further than is needed to fill so many places.
func (m *Match) Adjust(ranked []*Candidate, scores []float32, places int) []float32 {
	changes := make([]float32, len(ranked))
	var originals []*Candidate
	repeats, shown, inConversation := map[*Candidate]float32{}, map[index.Hash]graph.Kind{}, map[int]float64{}
	for i, c := range ranked {
		if at := slices.IndexFunc(originals, func(o *Candidate) bool { return m.repeats(c, o) }); at >= 0 {
			repeats[originals[at]]++
			changes[i] = -repeatCost * min(repeats[originals[at]], maxRepeats)
			continue
		}
		originals = append(originals, c)
		if restates(c, shown) || m.echoes(c) {
			changes[i] -= restatementCost
		}
		if m.asksList || m.AsksOverview {
			changes[i] -= crowdingCost * float32(math.Log1p(inConversation[c.thread]))
			inConversation[c.thread]++
		}
		if places -= int(is(changes[i] == 0)); places == 0 || len(originals) == maxOriginals {
			break
		}
	}
	if best, latest := m.latestWord(ranked, scores); latest != best {
		changes[latest] = scores[best] - scores[latest] + 0.01
	}
	return changes
}

// repeats reports whether a content only says again what its speaker said in
// another. Where they are counted or dated, each time is news.
func (m *Match) repeats(c, original *Candidate) bool {
	a, b := c.doc, original.doc
	if m.asksList || m.asksWhen || !sameVoice(a, b) {
		return false
	}
	return a.AddsNoTermTo(b) || !a.Is(index.Counts) && m.centre != nil && m.view.Cosine(m.view.Vector(c.ref), original.ref) >= repeatCosine
}

// echoes reports whether a content only asks the question too.
func (m *Match) echoes(c *Candidate) bool {
	return !m.asksList && !m.asksWhen && c.doc.Is(index.EndsAsking) && int(c.doc.Length) <= bits.OnesCount64(uint64(m.holds[c.ref]))
}

// restates reports whether all messages behind a content are shown already, by
// a note or, if it is a note itself, by anything. It then adds them to shown.
func restates(c *Candidate, shown map[index.Hash]graph.Kind) bool {
	messages := c.doc.Shows()
	all := len(messages) > 0
	for _, message := range messages {
		by, known := shown[message]
		all = all && known && (by != graph.Passage || c.doc.Kind != graph.Passage)
		shown[message] = cmp.Or(by, c.doc.Kind)
	}
	return all
}

// latestWord returns, for a question about what holds now, the places of the best
// statement and of the latest one by its speaker on the same matter. They are
// the same if there is no later one.
func (m *Match) latestWord(ranked []*Candidate, scores []float32) (best, latest int) {
	best = slices.IndexFunc(ranked, func(c *Candidate) bool { return !c.doc.Is(index.EndsAsking) })
	if !m.asksCurrent || best < 0 || ranked[best].doc.Kind != graph.Passage {
		return best, best // among notes, a fact that replaces another says so
	}
	first := ranked[best]
	vector, terms := m.view.Vector(first.ref), m.holds[first.ref]
	latest = best
	for i := best + 1; i < len(ranked) && scores[i] >= scores[best]-latestDepth; i++ {
		c := ranked[i]
		sameMatter := terms != 0 && m.holds[c.ref]&terms == terms
		if m.cosine[c.ref] != 0 && m.cosine[first.ref] != 0 {
			cosine := m.view.Cosine(vector, c.ref)
			sameMatter = cosine >= sameMatterCosine || sameMatter && cosine >= relatedCosine
		}
		if sameMatter && sameVoice(c.doc, first.doc) && !c.doc.Is(index.EndsAsking) && bySaid(c.doc, ranked[latest].doc) > 0 {
			latest = i
		}
	}
	return best, latest
}

// sameVoice reports whether two contents are of one kind and by one speaker.
func sameVoice(a, b *index.Doc) bool {
	return a.Kind == b.Kind && a.Speaker == b.Speaker && a.Is(index.ByPerson) == b.Is(index.ByPerson)
}

// bySaid orders contents by when they were said, and else by their arrival.
func bySaid(a, b *index.Doc) int {
	return cmp.Or(cmp.Compare(a.SaidAt, b.SaidAt), cmp.Compare(a.Ordinal, b.Ordinal))
}

// thinRepeats zeroes the rough scores of all but the latest copies of any text
// that fills much of the entries, and reports whether there was one.
func (m *Match) thinRepeats(entries []index.Ref, rough []float32) (thinned bool) {
	most, copies := len(entries)/4+maxRepeats, map[index.Hash]int{}
	for _, first := range entries {
		d := m.view.Doc(first)
		fingerprint := d.Fingerprint()
		if copies[fingerprint]++; copies[fingerprint] != most+1 {
			continue
		}
		var same []index.Ref
		for ref := range index.Ref(len(rough)) {
			if other := m.view.Doc(ref); rough[ref] > 0 && other.Length == d.Length && other.Fingerprint() == fingerprint {
				same = append(same, ref)
			}
		}
		slices.SortFunc(same, func(a, b index.Ref) int {
			return cmp.Or(cmp.Compare(rough[b], rough[a]), bySaid(m.view.Doc(b), m.view.Doc(a)), cmp.Compare(m.view.Doc(a).ID, m.view.Doc(b).ID))
		})
		for _, ref := range same[most:] {
			rough[ref], thinned = 0, true
		}
	}
	return thinned
}

// recency is how much of what matches the question was said before a content,
// from 0 to 1. It does not depend on how long the history is.
func (m *Match) recency(d *index.Doc) (earlier float32) {
	var all float32
	for _, e := range m.best {
		earlier, all = earlier+e.odds*float32(1+bySaid(d, e.doc))/2, all+e.odds
	}
	return earlier / max(1, all)
}

// entry is one of the contents that match best by their rough scores.
type entry struct {
	doc  *index.Doc
	odds float32 // against the best
}
