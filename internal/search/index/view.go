package index

import (
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/embedding/family"
	"github.com/recollect/recollect/internal/search/vec"
)

// View is the contents of a space at one moment, less those that a filter
// hides. No method of it ever yields a hidden content. It holds no lock, and
// is for one goroutine.
type View struct {
	x         *index
	family    family.Family // of the model that made the vectors
	docs      []Doc
	visible   []bool
	threads   []int32 // the number of each doc's conversation
	tags      []int32 // the number of each doc's tag
	tagCount  int
	count     int          // visible docs
	terms     int64        // terms in the visible docs
	missing   int          // docs that have no vector
	retracted int          // docs that are retracted facts
	handFacts int          // passages that hold a fact which a caller added by hand
	folded    map[Ref]bool // such passages that pass the filter, and are hidden because their fact is shown instead
	vectors   bool
	limited   bool // a filter is in force

	factCounts map[Hash]factCount // by message; made when first needed
}

func (x *index) view() *View {
	x.mu.RLock()
	defer x.mu.RUnlock()
	v := &View{
		x: x, family: family.Of(x.model), docs: x.docs, count: len(x.byID), missing: len(x.byID), terms: x.terms, retracted: x.retracted, handFacts: x.handFacts,
		visible: make([]bool, len(x.docs)), threads: make([]int32, len(x.docs)), tags: make([]int32, len(x.docs)), tagCount: int(x.tagCount),
	}
	for i := range x.state {
		s := &x.state[i]
		v.visible[i], v.threads[i], v.tags[i] = !s.dead, s.thread, s.tag
		if s.embedded {
			v.missing--
		}
	}
	v.vectors = v.missing < v.count
	return v
}

// HasVectors reports whether any content of the space has a usable vector.
func (v *View) HasVectors() bool { return v.vectors }

// Len returns one more than the highest Ref.
func (v *View) Len() int { return len(v.docs) }

// Count returns how many contents are visible.
func (v *View) Count() int { return v.count }

// MeanLength returns the mean number of terms in a visible content.
func (v *View) MeanLength() float64 { return max(1, float64(v.terms)/float64(max(1, v.count))) }

// Visible reports whether ref is a content of the view.
func (v *View) Visible(ref Ref) bool { return ref >= 0 && int(ref) < len(v.visible) && v.visible[ref] }

// Doc returns what is known of a content.
func (v *View) Doc(ref Ref) *Doc { return &v.docs[ref] }

// Thread returns a small number for the conversation of a passage, and -1 for a note.
func (v *View) Thread(ref Ref) int { return int(v.threads[ref]) }

// Find returns the number of a content, or None.
func (v *View) Find(id graph.ID) Ref {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	if ref, ok := v.x.byID[id]; ok && v.Visible(ref) {
		return ref
	}
	return None
}

// Postings calls yield with each content that holds a term, and how often.
func (v *View) Postings(term Hash, yield func(ref Ref, count int)) {
	v.x.mu.RLock()
	postings := v.x.postings[term] // never changed in place
	v.x.mu.RUnlock()
	for _, p := range postings {
		if v.Visible(p.doc) {
			yield(p.doc, int(p.count))
		}
	}
}

// Frequency returns how many contents hold a term.
func (v *View) Frequency(term Hash) int {
	n := 0
	v.Postings(term, func(Ref, int) { n++ })
	return n
}

// Holds reports whether a content holds a term.
func (v *View) Holds(ref Ref, term Hash) bool { return v.docs[ref].list(termList).has(term) }

// Cosines returns the similarity of q to every content, by Ref: 0 where there
// is no vector, or the content is hidden. Every model's are on one scale.
func (v *View) Cosines(q vec.Vector) []float32 {
	out := make([]float32, len(v.docs))
	v.x.mu.RLock()
	v.x.vectors.Scores(q, out)
	v.x.mu.RUnlock()
	for i, visible := range v.visible {
		if out[i] = v.family.Scale(out[i]); !visible {
			out[i] = 0
		}
	}
	return out
}

// Cosine returns the similarity of q to one content.
func (v *View) Cosine(q vec.Vector, ref Ref) float32 {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	return v.family.Scale(vec.Cosine(q, v.x.vectors.Row(int(ref))))
}

// Vector returns the vector of a content, or nil.
func (v *View) Vector(ref Ref) vec.Vector {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	return slices.Clone(v.x.vectors.Row(int(ref)))
}

// Unembedded returns how many contents of the space have no usable vector, and
// the other models that made vectors for some of them.
func (v *View) Unembedded() (int, []string) {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	return v.missing, slices.Sorted(maps.Keys(v.x.foreign))
}

// Reach is how many passages on either side of one are its neighbours.
const Reach = 2

// Neighbours is the passages around one, which is at index Reach. It has None
// past an end of the conversation, and for what is hidden.
type Neighbours [2*Reach + 1]Ref

// Around returns the neighbours of a passage. A note has none.
func (v *View) Around(ref Ref) Neighbours {
	out := Neighbours{None, None, ref, None, None}
	if v.threads[ref] < 0 {
		return out
	}
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	thread, at := v.x.threads[v.threads[ref]], v.x.place(v.threads[ref], ref)
	for i := range out {
		if j := at + i - Reach; i != Reach && j >= 0 && j < len(thread) && v.Visible(thread[j]) {
			out[i] = thread[j]
		}
	}
	return out
}

// Passages returns the passages of the messages that a content rests on.
func (v *View) Passages(ref Ref) []Ref {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	var out []Ref
	sources := v.docs[ref].list(sourceList)
	for i := range sources.len() {
		for _, p := range v.x.messages[sources.at(i)] {
			if v.Visible(p) {
				out = append(out, p)
			}
		}
	}
	return out
}

// Shows reports whether the message with this key has a visible passage.
func (v *View) Shows(message graph.ID) bool {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	return slices.ContainsFunc(v.x.messages[HashOf(message)], v.selected)
}

// MessagesWith returns those of the message keys whose passages hold a term,
// in their text or in their speaker's name.
func (v *View) MessagesWith(term string, among []graph.ID) []graph.ID {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	var out []graph.ID
	hash := HashOf(term)
	holds := func(p Ref) bool { return v.Visible(p) && (v.Holds(p, hash) || v.docs[p].list(speakerList).has(hash)) }
	for _, key := range among {
		if slices.ContainsFunc(v.x.messages[HashOf(key)], holds) {
			out = append(out, key)
		}
	}
	return out
}

// Speakers returns the speakers whose names hold a term.
func (v *View) Speakers(term Hash) []Hash {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	return slices.Collect(maps.Keys(v.x.speakers[term]))
}

// Aliases returns the other names of a cue: its aliases and theirs.
func (v *View) Aliases(cue graph.ID) []graph.Label {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	out := slices.Clone(v.x.aliases[cue])
	for _, direct := range v.x.aliases[cue] {
		for _, l := range v.x.aliases[direct.ID] {
			if l.ID != cue && !slices.Contains(out, l) {
				out = append(out, l)
			}
		}
	}
	return out
}
