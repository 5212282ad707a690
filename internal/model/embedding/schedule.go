package embedding

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/internal/model/embedding/bert"
)

const (
	// passTokens is about how many tokens share a pass over the weights.
	passTokens = 192
	// queryTokens is the most tokens in a call that is taken for a question.
	queryTokens = 64
	// reserveFor is how long after a question batches leave a processor free.
	reserveFor = 2 * time.Second
)

// slots shares the processors among batches. While questions are coming in, one
// is left idle: Go notices a request on the network up to 10 ms late if all are busy.
type slots struct {
	common, spare chan struct{}
	lastQuery     atomic.Pointer[time.Time]
}

var processors = sync.OnceValue(func() *slots { return newSlots(runtime.GOMAXPROCS(0)) })

func newSlots(n int) *slots {
	s := &slots{common: make(chan struct{}, max(1, n-1))}
	if n > 1 {
		s.spare = make(chan struct{}, 1)
	}
	return s
}

// take waits for a slot. Receiving from the result gives it back.
func (s *slots) take(ctx context.Context) (<-chan struct{}, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	spare := s.spare
	if last := s.lastQuery.Load(); last != nil && time.Since(*last) < reserveFor {
		spare = nil
	}
	select {
	case s.common <- struct{}{}:
		return s.common, nil
	case spare <- struct{}{}:
		return spare, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// run returns pass's vector for each input. A question runs at once; a
// batch is cut into passes that queue for slots.
func (s *slots) run(ctx context.Context, inputs []bert.Input, pass func([]bert.Input) ([][]float32, error)) ([][]float32, error) {
	if fitting(inputs, queryTokens) == len(inputs) {
		s.lastQuery.Store(new(time.Now()))
		return pass(inputs)
	}
	vectors := make([][]float32, len(inputs))
	group, ctx := errgroup.WithContext(ctx)
	for done := 0; done < len(inputs); {
		slot, err := s.take(ctx)
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		first, end := done, done+fitting(inputs[done:], passTokens)
		group.Go(func() error {
			defer func() { <-slot }()
			part, err := pass(inputs[first:end])
			copy(vectors[first:], part)
			return err
		})
		done = end
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return vectors, nil
}

// fitting counts the leading inputs that fit in a number of tokens. The first
// always does.
func fitting(inputs []bert.Input, tokens int) int {
	for i, input := range inputs {
		if tokens -= len(input); tokens < 0 {
			return max(1, i)
		}
	}
	return len(inputs)
}
