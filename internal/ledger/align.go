package ledger

import (
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// rejoinRun is how many equal turns in a row show that a transcript has come
// back to the conversation. Two are common by chance: "yes", "Done."
const rejoinRun = 3

// align returns the turns that a transcript repeats, by index in it, or none if
// it repeats fewer than two. Where it is in doubt a message is new: to store it
// twice loses nothing.
func align(turns []turn, sent []storage.Message) map[int]turn {
	matches := newAligner(turns).match(sent)
	opensAlike := len(turns) >= 2 && turns[0].Says == saying(sent[0]) && turns[1].Says == saying(sent[1])
	if len(matches) < 2 && !opensAlike {
		return nil
	}
	// System prompts come, go and change from request to request, so their place means nothing.
	for n, m := range sent {
		if isSystem(m) {
			says := saying(m)
			if at := slices.IndexFunc(turns, func(t turn) bool { return t.Says == says }); at >= 0 {
				matches[n] = turns[at]
			}
		}
	}
	return matches
}

// aligner walks through a conversation, less its system prompts, beside a transcript.
type aligner struct {
	turns  []turn
	used   []bool
	places map[graph.ID][]int // of each saying
	next   int                // the turn after the last that matched
}

func newAligner(turns []turn) *aligner {
	a := &aligner{places: map[graph.ID][]int{}}
	for _, t := range turns {
		if t.stored == nil || !isSystem(*t.stored) {
			a.places[t.Says], a.turns = append(a.places[t.Says], len(a.turns)), append(a.turns, t)
		}
	}
	a.used = make([]bool, len(a.turns))
	return a
}

func (a *aligner) match(sent []storage.Message) map[int]turn {
	var indexes []int
	var says []graph.ID
	for n, m := range sent {
		if !isSystem(m) {
			indexes, says = append(indexes, n), append(says, saying(m))
		}
	}
	matches := map[int]turn{}
	// A gap that is reached over other gaps may be a new "yes" that equals an old
	// one. It stands only if a stored message follows it.
	var doubtful []int
	drop := func() {
		for _, n := range doubtful {
			delete(matches, n)
		}
		doubtful = nil
	}
	inStep := true
	for k, n := range indexes {
		at, overGaps := -1, false
		if inStep {
			at, overGaps = a.following(says[k])
		}
		if inStep && k > 0 && len(doubtful) == 0 && (at < 0 || overGaps) {
			if branch := a.branch(madeID(sent[n], string(says[k-1]))); branch >= 0 {
				at, overGaps = branch, false
			}
		}
		if at < 0 {
			drop()
			at = a.rejoining(says[k:])
		}
		if inStep = at >= 0; !inStep {
			continue
		}
		matches[n], a.used[at], a.next = a.turns[at], true, at+1
		if a.turns[at].stored != nil {
			doubtful = nil
		} else if overGaps || len(doubtful) > 0 {
			doubtful = append(doubtful, n)
		}
	}
	drop()
	return matches
}

// following returns the next turn if it says this, and else -1. It looks past
// gaps, since a caller may have dropped what was forgotten.
func (a *aligner) following(says graph.ID) (at int, overGaps bool) {
	for at = a.next; at < len(a.turns); at++ {
		switch t := a.turns[at]; {
		case a.used[at]:
		case t.Says == says:
			return at, overGaps
		case t.stored != nil:
			return -1, false
		default:
			overGaps = true
		}
	}
	return -1, false
}

// branch returns a later turn that was given this id, which holds the message
// that it came after, or -1. A reply that was generated again, or a question
// that was edited, is stored behind the branch that it replaced.
func (a *aligner) branch(id string) int {
	for at := a.next; at < len(a.turns); at++ {
		if !a.used[at] && strings.HasPrefix(a.turns[at].ID, id) {
			return at
		}
	}
	return -1
}

// rejoining returns where a run of turns says the first of says, or -1.
func (a *aligner) rejoining(says []graph.ID) int {
	if len(says) < rejoinRun {
		return -1
	}
	for _, at := range a.places[says[0]] {
		end := min(at+rejoinRun, len(a.turns))
		if !slices.Contains(a.used[at:end], true) &&
			slices.EqualFunc(a.turns[at:end], says[:rejoinRun], func(t turn, s graph.ID) bool { return t.Says == s }) {
			return at
		}
	}
	return -1
}
