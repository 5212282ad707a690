package index

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
)

// Filter selects messages. Each field that is set must match.
type Filter struct {
	Conversations []string
	Speakers      []string  // in any letter case; a role stands for its speakers who have no name
	After, Before time.Time // said at or after, and before; what has no time is left out
	Metadata      json.RawMessage
	Where         []Condition
}

// Restrict hides retracted facts, the passages of messages that f does not
// select, and every note whose text rests on such a message. A fact that was
// added by hand is shown in place of its passage.
func (v *View) Restrict(f Filter) {
	selects, limited := f.compile()
	if v.limited = limited; !limited && v.retracted+v.handFacts == 0 {
		return
	}
	var notes []Ref
	for i := range v.docs {
		switch d := &v.docs[i]; {
		case !v.visible[i]:
		case d.Is(Retracted) || limited && d.Kind == graph.Passage && !selects(d):
			v.Hide(Ref(i))
		case limited && d.Kind != graph.Passage:
			notes = append(notes, Ref(i))
		}
	}
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	v.foldHandFacts()
	for _, ref := range notes {
		d := &v.docs[ref]
		sources := d.list(sourceList)
		shown := f.inTime(d)
		for i := range min(int(d.basis), sources.len()) {
			shown = shown && slices.ContainsFunc(v.x.messages[sources.at(i)], v.selected)
		}
		if !shown {
			v.Hide(ref)
		}
	}
}

// foldHandFacts hides each passage that holds the text of a fact added by hand.
// One whose fact is gone, as after an edit, stays.
func (v *View) foldHandFacts() {
	v.folded = map[Ref]bool{}
	for i := 0; v.handFacts > 0 && i < len(v.docs); i++ {
		if v.docs[i].Kind != graph.Fact || v.x.state[i].dead {
			continue
		}
		for j, sources := 0, v.docs[i].list(sourceList); j < sources.len(); j++ {
			for _, p := range v.x.messages[sources.at(j)] {
				if v.Visible(p) && v.docs[p].Is(HoldsFact) {
					v.Hide(p)
					v.folded[p] = true
				}
			}
		}
	}
}

func (v *View) selected(passage Ref) bool { return v.Visible(passage) || v.folded[passage] }

// Hide takes a content out of the view.
func (v *View) Hide(ref Ref) {
	if v.visible[ref] {
		v.visible[ref] = false
		v.count--
		v.terms -= int64(v.docs[ref].Length)
	}
}

// Limited reports whether a filter is in force.
func (v *View) Limited() bool { return v.limited }

// Permits reports whether generated words, such as a tag, give away nothing
// that the filter hides. A tag is drawn from many passages,
// so it may hold a word that only a hidden message said.
func (v *View) Permits(s string) bool {
	if !v.limited {
		return true
	}
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	for _, term := range text.Terms(s) {
		var hidden, shown bool
		for _, p := range v.x.postings[HashOf(term)] {
			if v.x.docs[p.doc].Kind == graph.Passage && !v.x.state[p.doc].dead {
				if shown = v.selected(p.doc); shown {
					break
				}
				hidden = true
			}
		}
		if hidden && !shown {
			return false
		}
	}
	return true
}

func (f Filter) inTime(d *Doc) bool {
	if f.After.IsZero() && f.Before.IsZero() {
		return true
	}
	return d.Is(Timed) && (f.After.IsZero() || d.SaidAt >= f.After.UnixMicro()) && (f.Before.IsZero() || d.SaidAt < f.Before.UnixMicro())
}

// compile returns the test of a passage, and whether it can fail.
func (f Filter) compile() (selects func(*Doc) bool, limited bool) {
	conversations, speakers := map[Hash]bool{}, map[Hash]bool{}
	for _, id := range f.Conversations {
		conversations[HashOf(id)] = true
	}
	for _, name := range f.Speakers {
		speakers[HashOf(text.FoldCase(name))] = true
	}
	pairs := MetadataPairs(f.Metadata)
	limited = len(conversations)+len(speakers)+len(pairs)+len(f.Where) > 0 || !f.After.IsZero() || !f.Before.IsZero()
	return func(d *Doc) bool {
		return f.inTime(d) &&
			(len(conversations) == 0 || conversations[d.Conversation]) &&
			(len(speakers) == 0 || speakers[d.Speaker] || d.Speaker == 0 && speakers[HashOf(d.role())]) &&
			!slices.ContainsFunc(pairs, func(pair Hash) bool { return !d.list(metadataList).has(pair) }) &&
			!slices.ContainsFunc(f.Where, func(c Condition) bool { return !c.holds(d.metadata()) })
	}, limited
}

func (d *Doc) role() string {
	switch {
	case d.Is(ByPerson):
		return graph.RoleUser
	case d.Is(ByTool):
		return graph.RoleTool
	}
	return graph.RoleAssistant
}
