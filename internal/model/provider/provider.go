// Package provider holds what the clients of chat and embedding servers share:
// sending a request, reading an error reply, and trying again.
package provider

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// LongestWait is the longest Retry-After that a call sits out.
const LongestWait = 5 * time.Minute

// Client returns an HTTP client that follows no redirect, so that texts and
// keys go to the configured address alone. A nil transport is the usual one.
func Client(transport http.RoundTripper) *http.Client {
	if standard, ok := http.DefaultTransport.(*http.Transport); ok && transport == nil {
		pooled := standard.Clone()
		pooled.MaxIdleConnsPerHost = 64 // calls are made in parallel
		transport = pooled
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// WithoutURL drops the address, which may hold a secret, from a client's error.
func WithoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// Retry calls try until it succeeds, or has been called as often as its latest
// failure deserves. Pauses start at first and double, unless the failure wraps
// an Error that says how long to wait. pausing, if set, is told of each pause.
func Retry[T any](ctx context.Context, first time.Duration, try func() (T, error), deserves func(error) int, pausing backoff.Notify) (T, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: first, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: 30 * time.Second}
	tries := 0
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		tries++
		reply, replied := errors.AsType[*Error](err)
		switch {
		case err == nil:
		case ctx.Err() != nil:
			err = backoff.Permanent(ctx.Err())
		case tries >= deserves(err), replied && reply.RetryAfter > LongestWait:
			err = backoff.Permanent(err)
		case replied && reply.RetryAfter > 0:
			err = errors.Join(err, &backoff.RetryAfterError{Duration: reply.RetryAfter})
		}
		return result, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(pausing))
}
