package ledger

import (
	"maps"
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
	a := newAligner(turns)
	matches := a.match(sent)
	opensAlike := len(turns) >= 2 && turns[0].Says == saying(sent[0]) && turns[1].Says == saying(sent[1])
	if a.mayBeSaidAnew(len(matches)) {
		maps.DeleteFunc(matches, func(n int, _ turn) bool { return !opensAlike || n > 1 })
	}
	if len(matches) < 2 && !opensAlike {
		return nil
	}
	// System prompts come, go and change from request to request, so their place means nothing.
	for n, m := range sent {
		if isSystem(m) {
			says := saying(m)
			if left := a.prompts[says]; len(left) > 0 {
				matches[n], a.prompts[says] = left[0], left[1:]
			}
		}
	}
	return matches
}

// run is what rejoinRun turns in a row say.
type run [rejoinRun]graph.ID

// aligner walks through a conversation, less its system prompts, beside a transcript.
type aligner struct {
	turns   []turn
	used    []bool
	places  map[run][]int       // where each run starts
	prompts map[graph.ID][]turn // the system prompts, by saying
	next    int                 // the turn after the last that matched
	endsOld bool                // the transcript's last message matched
}

func newAligner(turns []turn) *aligner {
	a := &aligner{places: map[run][]int{}, prompts: map[graph.ID][]turn{}}
	var says []graph.ID
	for _, t := range turns {
		if t.System {
			a.prompts[t.Says] = append(a.prompts[t.Says], t)
			continue
		}
		a.turns, says = append(a.turns, t), append(says, t.Says)
		if at := len(says) - rejoinRun; at >= 0 {
			a.places[run(says[at:])] = append(a.places[run(says[at:])], at)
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
	a.endsOld = inStep && len(doubtful) == 0
	drop()
	return matches
}

// mayBeSaidAnew reports whether the transcript, of which so many messages
// matched, could as well be an earlier exchange that has happened again: it has
// no new tail, is no retry of the latest turns, and does not clearly open as the
// conversation does, with or without what was forgotten.
func (a *aligner) mayBeSaidAnew(matched int) bool {
	var stored []bool
	for at, t := range a.turns {
		if t.stored != nil {
			stored = append(stored, a.used[at])
		}
	}
	opens := func(used []bool) bool { return len(used) >= 2 && used[0] && (used[1] || matched >= rejoinRun) }
	return a.endsOld && a.next < len(a.turns) && !opens(a.used) && !opens(stored)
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
	for _, at := range a.places[run(says)] {
		if !slices.Contains(a.used[at:at+rejoinRun], true) {
			return at
		}
	}
	return -1
}
