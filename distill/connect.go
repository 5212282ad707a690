package distill

import (
	"slices"
	"strconv"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
)

// target looks up the note that another replaces, contradicts or links to. A
// model names a note of its own reply by the message that it cites, which takes
// no counting and no extra field. That gives a placeholder, until connect.
func (c *checker) target(handle string) graph.ID {
	if n := number(handle, "m"); n >= 1 && n <= len(c.window) {
		placeholder := graph.NewID("placeholder", strconv.Itoa(n))
		c.byMessage[placeholder] = c.window[n-1].Key()
		return placeholder
	}
	id := c.noteID(handle)
	if id == "" && !slices.Contains([]string{"", "none", "null"}, strings.ToLower(strings.TrimSpace(handle))) {
		c.refused[refusedHandle]++
	}
	return id
}

// connect joins the statements of one reply. It puts their handles in place of
// placeholders, and files each topic under the tag that most of its members have.
func (c *checker) connect(all []ledger.Statement) {
	for i := range all {
		all[i].Handle = graph.NewID("statement", strconv.Itoa(i))
	}
	for i := range all {
		s := &all[i]
		s.Replaces, s.Contradicts = c.resolve(s.Replaces, s, all), c.resolve(s.Contradicts, s, all)
		for j, l := range s.Links {
			s.Links[j].To = c.resolve(l.To, s, all)
		}
		s.Links = slices.DeleteFunc(s.Links, func(l ledger.Link) bool { return l.To == "" })
		if s.Kind == graph.Topic {
			fileTopic(s, all)
		}
	}
}

// resolve returns, for a placeholder, the statement on its message that is most like s.
func (c *checker) resolve(id graph.ID, s *ledger.Statement, all []ledger.Statement) (found graph.ID) {
	source, ok := c.byMessage[id]
	if !ok {
		return id
	}
	alike := func(same bool) int {
		if same {
			return 1
		}
		return 0
	}
	var best []int
	for _, other := range all {
		if other.Handle == s.Handle || other.Kind == graph.Topic || !slices.Contains(other.Sources, source) {
			continue
		}
		likeness := []int{
			alike(s.Kind == graph.Fact && other.Subject == s.Subject && other.Attribute == s.Attribute),
			c.claim(s.Text).shared(termsOf(other.Text)), alike(other.Kind == s.Kind),
		}
		if slices.Compare(likeness, best) > 0 {
			found, best = other.Handle, likeness
		}
	}
	if found == "" {
		c.refused[refusedHandle]++
	}
	return found
}

// fileTopic keeps a topic's title from becoming a tag with one note.
func fileTopic(topic *ledger.Statement, all []ledger.Statement) {
	counts, most := map[graph.ID]int{}, 0
	for _, s := range all {
		if s.Kind != graph.Topic && slices.ContainsFunc(s.Sources, func(key graph.ID) bool { return slices.Contains(topic.Sources, key) }) {
			if counts[s.Tags[0].ID]++; counts[s.Tags[0].ID] > most {
				most, topic.Tags = most+1, s.Tags
				topic.Influences = append(topic.Influences, s.Influences...)
			}
		}
	}
	slices.Sort(topic.Influences)
	topic.Influences = slices.Compact(topic.Influences)
}
