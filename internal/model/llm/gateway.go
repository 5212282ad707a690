package llm

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/tmc/langchaingo/llms"

	"github.com/recollect/recollect/internal/pause"
)

// A call has this much patience. Each retry uses some, by the kind of failure.
const (
	patience      = 8
	costThrottled = 1 // eight tries: the server works, and has said to wait
	costFailure   = 2 // four tries
	costTimeout   = 4 // two tries: each is slow, and probably paid for

	// longestWait is the longest Retry-After that a call sits out.
	longestWait = 5 * time.Minute
)

// Gateway is a Model behind a provider's HTTP API.
type Gateway struct {
	cfg      Config
	endpoint url.URL
	protocol protocol
	client   llms.Model
	keyless  error // set if the server is known to need a key, and there is none

	mu      sync.Mutex
	dialect dialect
}

var _ Model = (*Gateway)(nil)

// Name implements Model.
func (g *Gateway) Name() string { return g.cfg.Model }

// String keeps the key out of anything that prints a gateway.
func (g *Gateway) String() string { return g.cfg.Model + " at " + g.endpoint.Host }

// Call implements Model.
func (g *Gateway) Call(ctx context.Context, req Request, reply any) (Usage, error) {
	if g.keyless != nil {
		return Usage{}, g.keyless
	}
	used, err := converse(ctx, req, reply, func(r Request, malformed bool) (string, Usage, error) {
		// A reply that breaks the schema shows that the server does not enforce it.
		return g.complete(ctx, r, g.learn(dialect{showSchema: malformed}))
	})
	if err != nil {
		return used, fmt.Errorf("%s: %w", g, err)
	}
	return used, nil
}

// learn remembers d, and returns all that is known.
func (g *Gateway) learn(d dialect) dialect {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dialect.merge(d)
	return g.dialect
}

// complete gets one whole reply, retrying what may pass and dropping options
// that the server refuses. A change of dialect is remembered only once the
// server has accepted it, so a misread error spoils no later call.
func (g *Gateway) complete(ctx context.Context, req Request, d dialect) (string, Usage, error) {
	var total Usage
	delays := backoff.ExponentialBackOff{
		InitialInterval: g.cfg.RetryWait, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: 30 * time.Second,
	}
	for left := patience; ; {
		if err := g.cfg.Limiter.wait(ctx); err != nil {
			return "", total, err
		}
		x := &exchange{cfg: &g.cfg, req: req, dialect: d}
		answer, fail := g.send(ctx, x)
		total.Add(answer.usage)
		if fail == nil {
			starved := answer.thought && !d.thinks && x.cap > 0
			d.thinks = d.thinks || answer.thought
			d = g.learn(d)
			if answer.cut && starved {
				continue // thinking used up the cap: ask again with room for it
			}
			return answer.text, total, answer.err()
		}
		if err := ctx.Err(); err != nil {
			return "", total, err
		}
		if c := fail.complaint; c != nil {
			if fail.negotiable && d.adapt(*c, x) {
				continue
			}
			if errors.Is(fail.kind, ErrTruncated) && !d.thinks && x.cap > 0 {
				d.thinks = true
				continue
			}
			if errors.Is(fail.kind, ErrTooLong) && d.thinks && x.capOptional && c.says(aboutRoom) {
				req.MaxTokens = 0 // the room for thinking may be what does not fit
				continue
			}
		}
		if fail.cost == 0 {
			return "", total, fail
		}
		wait := fail.retryAfter
		if wait <= 0 {
			wait = delays.NextBackOff()
		}
		if fail.retryAfter > 0 || fail.cost == costThrottled {
			g.cfg.Limiter.pause(wait)
		}
		if left -= fail.cost; left <= 0 {
			return "", total, fmt.Errorf("%w (tried %d times)", fail, total.Calls)
		}
		if err := pause.For(ctx, wait); err != nil {
			return "", total, fmt.Errorf("%w while waiting to retry: %s", err, fail.cause)
		}
	}
}
