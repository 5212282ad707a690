package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/recollect/recollect/internal/search/index"
)

// tag is how a tag matches the question as a whole. The items of a list often
// share nothing with the question but a tag with those that do.
type tag struct {
	members       float32
	near, lexical float32 // the means over its contents
	standing      float32 // its score in standard deviations above the mean of all tags
}

func (t tag) score() float32 { return roughMeaning*t.near + roughTerms*t.lexical }

// matchTags scores each tag by the contents whose main tag it is. Its name counts
// through them: it is among a note's terms and in its vector, and a tag of
// passages is named after their words.
func (m *Match) matchTags() {
	if m.without.Tags {
		return
	}
	m.tags = make([]tag, m.view.TagCount())
	for ref := range index.Ref(m.view.Len()) {
		if n := m.view.Tag(ref); n >= 0 && m.view.Visible(ref) {
			t := &m.tags[n]
			t.members, t.near, t.lexical = t.members+1, t.near+m.near[ref], t.lexical+m.lexical[ref]
		}
	}
	var scores statistics
	for i := range m.tags {
		if t := &m.tags[i]; t.members > 0 {
			t.near, t.lexical = t.near/(t.members+priorMembers), t.lexical/(t.members+priorMembers)
			scores.add(t.score())
		}
	}
	for i := range m.tags {
		if t := &m.tags[i]; t.members > 0 {
			t.standing = (t.score() - scores.mean()) / max(minTagDeviation, scores.deviation())
		}
	}
}

// tagOf returns how the main tag of a content matches.
func (m *Match) tagOf(ref index.Ref) tag {
	if n := m.view.Tag(ref); n >= 0 && m.tags != nil {
		return m.tags[n]
	}
	return tag{}
}

// Through returns the best contents of the tags that stand out from the others,
// whether or not they match the question by themselves.
func (m *Match) Through() []index.Ref {
	if len(m.tags) == 0 {
		return nil
	}
	best := slices.MaxFunc(m.tags, func(a, b tag) int { return cmp.Compare(a.standing, b.standing) })
	least := max(tagStandsOut, best.standing-tagDepth)
	if best.standing < least {
		return nil
	}
	rough := make([]float32, m.view.Len())
	for ref := range index.Ref(len(rough)) {
		if m.tagOf(ref).standing >= least {
			rough[ref] = m.Rough(ref)
		}
	}
	return m.view.Top(rough, tagEntries)
}

// statistics are the mean and the standard deviation of the values added.
type statistics struct{ n, sum, squares float64 }

func (s *statistics) add(x float32) {
	s.n, s.sum, s.squares = s.n+1, s.sum+float64(x), s.squares+float64(x*x)
}

func (s statistics) mean() float32 { return float32(s.sum / s.n) }

func (s statistics) deviation() float32 {
	return float32(math.Sqrt(max(0, s.squares/s.n-s.sum*s.sum/s.n/s.n)))
}
