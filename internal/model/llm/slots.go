package llm

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// growAfter is how many replies in a row earn a limited server one more request at once.
const growAfter = 20

// slots finds out how many requests a server can take at once. There is no
// limit until requests fail for each other's sake; then it is halved. Time spent
// waiting here does not count against a request's timeout, as it would in the
// server's own queue. The zero value is ready for use.
type slots struct {
	mu      sync.Mutex
	limit   int // 0 for none
	streak  int // replies since the limit changed
	running []*slot
	waiting []*slot
}

// slot is one request's place.
type slot struct {
	granted   chan struct{}
	peak      int  // the most requests that ran at once while it did
	overtaken bool // a later request was answered first, so it did not wait in a queue
}

// outcome is what the end of a request says about the server's load.
type outcome int

const (
	unrelated outcome = iota
	answered
	timedOut
	outOfContext // the requests in progress share one context window, and it is full
)

// take waits for a place, in order of arrival.
func (s *slots) take(ctx context.Context) (*slot, error) {
	mine := &slot{granted: make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, mine)
	s.admit()
	s.mu.Unlock()
	select {
	case <-mine.granted:
		return mine, nil
	case <-ctx.Done():
		s.release(mine, unrelated)
		return nil, ctx.Err()
	}
}

// release gives a place back. It reports whether the request failed because of
// the others, and so deserves another try among fewer.
func (s *slots) release(mine *slot, how outcome) (crowded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	crowded = mine.peak > 1 && (how == outOfContext || how == timedOut && !mine.overtaken)
	switch {
	case crowded:
		s.limit, s.streak = min(cmp.Or(s.limit, mine.peak), mine.peak/2), 0
	case how == timedOut && mine.peak == 1: // the fault is not in the numbers
		s.limit = 0
	case how == answered:
		for _, earlier := range s.running[:slices.Index(s.running, mine)] {
			earlier.overtaken = true
		}
		if s.streak++; s.limit > 0 && s.streak >= growAfter {
			s.limit, s.streak = s.limit+1, 0
		}
	}
	isMine := func(other *slot) bool { return other == mine }
	s.running, s.waiting = slices.DeleteFunc(s.running, isMine), slices.DeleteFunc(s.waiting, isMine)
	s.admit()
	return crowded
}

func (s *slots) admit() {
	for len(s.waiting) > 0 && (s.limit == 0 || len(s.running) < s.limit) {
		close(s.waiting[0].granted)
		s.running, s.waiting = append(s.running, s.waiting[0]), s.waiting[1:]
	}
	for _, each := range s.running {
		each.peak = max(each.peak, len(s.running))
	}
}
