package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/recollect/recollect/internal/model/provider"
	"github.com/recollect/recollect/internal/text/secrets"
)

// harmless is a prompt that no server has a reason to reject.
const harmless = "Hello."

// Gateway is a Model behind a provider's HTTP API.
type Gateway struct {
	cfg      Config
	endpoint url.URL
	protocol protocol
	client   llms.Model
	http     *http.Client
	header   http.Header
	secrets  []string
	slots    slots
	keyless  error // set if the server is known to need a key, and there is none

	mu      sync.Mutex
	dialect dialect
}

var _ Model = (*Gateway)(nil)

// Name implements Model.
func (g *Gateway) Name() string { return g.cfg.Model }

// String keeps the key out of anything that prints a gateway.
func (g *Gateway) String() string { return g.cfg.Model + " at " + g.endpoint.Host }

// Call implements Model. It masks the credentials in what it sends.
func (g *Gateway) Call(ctx context.Context, req Request, reply any) (Usage, error) {
	if g.keyless != nil {
		return Usage{}, g.keyless
	}
	req.User = secrets.Mask(req.User)
	used, err := Converse(ctx, req, reply, func(r Request, malformed bool) (string, Usage, error) {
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

// complete gets one whole reply, trying again after failures that may pass.
func (g *Gateway) complete(ctx context.Context, req Request, d dialect) (string, Usage, error) {
	x := &exchange{cfg: &g.cfg, secrets: g.secrets, req: req, dialect: d}
	text, err := provider.Retry(ctx, g.cfg.RetryWait, func() (string, error) { return g.negotiate(ctx, x) },
		func(err error) int {
			if f, ok := errors.AsType[*failure](err); ok {
				return f.tries
			}
			return 0
		},
		func(err error, wait time.Duration) {
			if e, ok := errors.AsType[*provider.Error](err); ok && (e.RetryAfter > 0 || e.Status == http.StatusTooManyRequests) {
				g.cfg.Limiter.pause(wait)
			}
		})
	if f, ok := errors.AsType[*failure](err); ok && f.unexplained {
		text, err = g.diagnose(ctx, x, f)
	}
	return text, x.used, err
}

// diagnose sends a harmless prompt, to learn whether the failure f is the fault
// of x's prompt or would befall any.
func (g *Gateway) diagnose(ctx context.Context, x *exchange, f *failure) (string, error) {
	probe := &exchange{cfg: x.cfg, secrets: x.secrets, req: x.req, dialect: g.learn(dialect{})}
	probe.req.User = harmless
	_, err := g.negotiate(ctx, probe)
	x.used.Add(probe.used)
	switch other, ok := errors.AsType[*failure](err); {
	case ok && other.unexplained && errors.Is(other, ErrRefused):
		other.kind, other.cause = ErrDenied, "the server rejects every prompt: check the account, RECOLLECT_LLM_KEY, RECOLLECT_LLM_MODEL and RECOLLECT_LLM_EFFORT"
		return "", other
	case err != nil && ctx.Err() != nil, errors.Is(err, ErrDenied), errors.Is(err, ErrUnavailable):
		return "", err
	case errors.Is(f, ErrRefused):
		return "", f
	}
	text, err := g.negotiate(ctx, x) // the server may just have recovered
	if again, ok := errors.AsType[*failure](err); ok && again.unexplained {
		again.kind, again.cause = ErrRefused, "the server fails on this prompt, and answers others"
	}
	return text, err
}

// negotiate sends a request until the server has capacity and takes its options. A change of
// dialect is remembered only once the server has accepted it, so a misread
// error spoils no later call.
func (g *Gateway) negotiate(ctx context.Context, x *exchange) (string, error) {
	for d := &x.dialect; ; {
		place, err := g.slots.take(ctx, x.crowded)
		if err != nil {
			return "", err
		}
		if err := g.cfg.Limiter.wait(ctx); err != nil {
			g.slots.release(place, unrelated)
			return "", err
		}
		fail, how := g.send(ctx, x), answered
		if fail != nil {
			how = fail.outcome
		}
		if ctx.Err() != nil {
			how = unrelated // the caller's deadline is no timeout of the server's
		}
		cappedTooLow := !d.thinks && x.cap > 0 // if the model turns out to think
		switch {
		case g.slots.release(place, how):
			x.crowded = true
		case fail == nil && x.answer.cut && d.affordable > 0:
			return "", &failure{kind: ErrDenied, cause: noCredit}
		case fail == nil:
			d.thinks = d.thinks || x.answer.thought
			if *d = g.learn(*d); !x.answer.cut || !x.answer.thought || !cappedTooLow {
				return x.answer.text, x.answer.err()
			}
		case fail.negotiable && d.adapt(fail.reply, x):
		case errors.Is(fail, ErrTruncated) && cappedTooLow:
			d.thinks = true
		case errors.Is(fail, ErrTooLong) && d.thinks && x.capOptional && fail.reply.Says(aboutOutput):
			x.req.MaxTokens = 0 // the tokens for thinking may be what does not fit
		default:
			return "", fail
		}
	}
}
