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
//
// Requests that time out together may also just hang. So until one of them is
// answered among fewer, the limit holds back no others.
type slots struct {
	mu      sync.Mutex
	limit   int  // 0 for none
	streak  int  // replies since the limit changed
	proven  bool // the limit is known to help
	running []*slot
	waiting []*slot
}

// slot is one request's place.
type slot struct {
	granted   chan struct{}
	repeated  bool // it has failed in a crowd before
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
func (s *slots) take(ctx context.Context, repeated bool) (*slot, error) {
	mine := &slot{granted: make(chan struct{}), repeated: repeated}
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
		s.proven = s.proven || how == outOfContext
	case how == timedOut && mine.peak == 1: // the fault is not in the numbers
		s.limit, s.proven = 0, false
	case how == answered:
		s.proven = s.proven || mine.repeated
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
	s.waiting = slices.DeleteFunc(s.waiting, func(next *slot) bool {
		admitted := s.limit == 0 || len(s.running) < s.limit || !s.proven && !next.repeated
		if admitted {
			close(next.granted)
			s.running = append(s.running, next)
		}
		return admitted
	})
	for _, each := range s.running {
		each.peak = max(each.peak, len(s.running))
	}
}
