package index

import (
	"cmp"
	"slices"

	"github.com/recollect/recollect/graph"
)

// A proposal is strong when the two contents share rare terms and also mean
// much the same. With no vectors, more shared terms must make up for that.
const (
	rareBelow       = 8 // a term is rare while fewer older passages hold it
	strongCosine    = 0.6
	sharedWithout   = 3
	maxSimilar      = 2
	maxSimilarTerms = 200
)

// Similar returns the strong link proposals of a content, best first: older
// contents of its own sort, passages or notes, from other conversations. It
// depends only on what is older, so it does not matter when it is asked.
func (v *View) Similar(id graph.ID) []graph.ID {
	ref := v.Find(id)
	if ref == None || v.docs[ref].Length > maxSimilarTerms {
		return nil
	}
	own := v.Vector(ref)
	type proposal struct {
		id       graph.ID
		strength float32
	}
	var found []proposal
	for other, shared := range v.sharingRareTerms(ref) {
		strength := v.Cosine(own, other)
		if own == nil && shared >= sharedWithout {
			strength = strongCosine + float32(shared)
		}
		if strength >= strongCosine {
			found = append(found, proposal{v.docs[other].ID, strength})
		}
	}
	slices.SortFunc(found, func(a, b proposal) int { return cmp.Or(cmp.Compare(b.strength, a.strength), cmp.Compare(a.id, b.id)) })
	var ids []graph.ID
	for _, p := range found[:min(len(found), maxSimilar)] {
		ids = append(ids, p.id)
	}
	return ids
}

// sharingRareTerms counts the rare terms that a content shares with each older
// one of another conversation.
func (v *View) sharingRareTerms(ref Ref) map[Ref]int {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	self, isPassage := v.origin(ref), v.docs[ref].Kind == graph.Passage
	shared := map[Ref]int{}
	older := make([]Ref, 0, rareBelow)
	for term := range v.docs[ref].list(termList).runs {
		older = older[:0]
		for _, p := range v.x.postings[term] {
			if v.Visible(p.doc) && (v.docs[p.doc].Kind == graph.Passage) == isPassage && v.origin(p.doc).Ordinal < self.Ordinal {
				if older = append(older, p.doc); len(older) == rareBelow {
					older = older[:0]
					break
				}
			}
		}
		for _, other := range older {
			if v.origin(other).Conversation != self.Conversation {
				shared[other]++
			}
		}
	}
	return shared
}

// origin returns a passage itself, and for a note a passage of its first source.
func (v *View) origin(ref Ref) *Doc {
	d := &v.docs[ref]
	if sources := d.list(sourceList); d.Kind != graph.Passage && sources.len() > 0 {
		if passages := v.x.messages[sources.at(0)]; len(passages) > 0 {
			return &v.x.docs[passages[0]]
		}
	}
	return d
}
