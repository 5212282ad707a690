package ledger

import (
	"slices"
	"strings"
	"unicode"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/standing"
)

// attributeTo returns the source whose speaker a note is put down to: the person whom
// it names first, or else the last to speak. A person's words stay theirs,
// whoever echoed them.
func attributeTo(note string, sources []storage.Message) storage.Message {
	if people := slices.DeleteFunc(slices.Clone(sources), func(m storage.Message) bool { return !byPerson(m) }); len(people) > 0 {
		sources = people
	}
	for _, word := range text.Words(note) {
		for _, m := range slices.Backward(sources) {
			if !word.Stop && slices.ContainsFunc(text.Words(m.Speaker), func(w text.Word) bool { return strings.EqualFold(w.Text, word.Text) }) {
				return m
			}
		}
	}
	return sources[len(sources)-1]
}

// statingFirst orders a fact's sources by how much of it they say, so that the
// first states its value. A number outweighs all words, and of equals the latest leads.
func statingFirst(fact string, messages []storage.Message) (sources []graph.Source) {
	terms, said := text.Terms(fact), map[graph.Source]int{}
	for _, m := range slices.Backward(messages) {
		held := setOf(text.Terms(m.Text))
		for _, term := range terms {
			if held[term] && strings.ContainsFunc(term, unicode.IsDigit) {
				said[m.Source] += len(terms)
			} else if held[term] {
				said[m.Source]++
			}
		}
		sources = append(sources, m.Source)
	}
	slices.SortStableFunc(sources, func(a, b graph.Source) int { return said[b] - said[a] })
	return sources
}

// readsAsStanding reports whether a fact is worded as an instruction or a
// constraint, and rests on messages that hold nothing pasted.
func readsAsStanding(st notes.Statement, sources []storage.Message) bool {
	return st.Kind == graph.Fact && standing.InNote(st.Text, st.Tags[0].Name) &&
		!slices.ContainsFunc(sources, func(m storage.Message) bool { return standing.OwnWords(m.Text) != strings.TrimSpace(m.Text) })
}

func bySaidAt(a, b storage.Message) int { return notes.OrderOf(a).Compare(notes.OrderOf(b)) }

func byPerson(m storage.Message) bool { return m.Role == graph.RoleUser }
