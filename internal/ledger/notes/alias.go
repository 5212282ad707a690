package notes

import (
	"strings"
	"unicode"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
)

// Alias joins two names of one thing, as cues and as subjects. It lasts while a person, or any of the
// windows that proposed it, supports it.
type Alias struct {
	Name     graph.Label `json:"name"`
	Of       graph.Label `json:"of"`
	ByPerson bool        `json:"by_person,omitempty"`
	Origins  []Origin    `json:"origins,omitempty"`
}

// ID returns the ID of the pair, whichever way round it is named.
func (a Alias) ID() graph.ID {
	return pairID(Subject(a.Name.Name).ID, Subject(a.Of.Name).ID)
}

// Words returns both names.
func (a Alias) Words() string { return a.Name.Name + "\n" + a.Of.Name }

// CueID returns an ID that all spellings of the pair share.
func (a Alias) CueID() graph.ID { return pairID(a.Name.ID, a.Of.ID) }

func pairID(x, y graph.ID) graph.ID {
	return graph.NewID("alias", string(min(x, y)), string(max(x, y)))
}

// Names says which subjects are the same. It maps each that has an alias to the
// least ID of its group, which does not depend on the order of joining.
type Names map[graph.ID]graph.ID

// NamesOf follows aliases in both directions, and through each other.
func NamesOf(aliases map[graph.ID]Alias) Names {
	names := Names{}
	for _, a := range aliases {
		x, y := names.Main(Subject(a.Name.Name).ID), names.Main(Subject(a.Of.Name).ID)
		names[x], names[y] = min(x, y), min(x, y)
	}
	for id := range names {
		names[id] = names.Main(id)
	}
	return names
}

// Main returns the ID that stands for all the names of a thing.
func (n Names) Main(id graph.ID) graph.ID {
	for {
		next, ok := n[id]
		if !ok || next == id {
			return id
		}
		id = next
	}
}

// Same reports whether two subjects are one thing.
func (n Names) Same(a, b graph.ID) bool { return n.Main(a) == n.Main(b) }

// DifferInNumber reports whether two names hold different numbers, as "Gate 14"
// and "Gate 15" do. Such names never merge.
func DifferInNumber(a, b string) bool { return numbers(a) != numbers(b) }

func numbers(s string) string {
	return strings.Join(strings.FieldsFunc(text.Fold(s), func(r rune) bool { return !unicode.IsNumber(r) }), " ")
}

// LookAlike reports whether two names are one letter apart without one being
// short for the other, as "Romana" and "Romania" are. Models confuse those far
// more often than people use them for one thing.
func LookAlike(a, b string) bool {
	x, y := []rune(text.Fold(a)), []rune(text.Fold(b))
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	if len(x) == 0 || len(y) == 0 {
		return false
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	// In scripts without spaces one character is a syllable or a word.
	return len(x) <= 1 && len(y) <= 1 && len([]rune(a)) > 3
}
