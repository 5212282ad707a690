// Package llmtest provides stand-ins for a chat model, for tests: one in the
// process, and one behind a loopback server.
package llmtest

import (
	"context"
	"slices"
	"sync"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/text/tokens"
)

// Model is an llm.Model that is played by a function.
type Model struct {
	answer func(context.Context, llm.Request) (string, error)
	log[llm.Request]
}

// Func returns a model whose raw replies come from answer, and go through the
// gateway's own extraction, validation and repair. A repair is a second
// request, with a note after User. An error from answer is returned as it is,
// with no retry. Usage is estimated.
func Func(answer func(context.Context, llm.Request) (string, error)) *Model {
	return &Model{answer: answer}
}

// Name implements llm.Model.
func (*Model) Name() string { return "mock" }

// Call implements llm.Model.
func (m *Model) Call(ctx context.Context, req llm.Request, reply any) (llm.Usage, error) {
	return llm.Converse(ctx, req, reply, func(r llm.Request, _ bool) (string, llm.Usage, error) {
		m.record(r)
		text, err := m.answer(ctx, r)
		return text, llm.Usage{
			Calls:        1,
			InputTokens:  tokens.Estimate(r.System) + tokens.Estimate(r.User),
			OutputTokens: tokens.Estimate(text),
		}, err
	})
}

// log records requests. It is safe for concurrent use.
type log[R any] struct {
	mu       sync.Mutex
	requests []R
}

func (l *log[R]) record(r R) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, r)
}

// Requests returns the requests so far, in order of arrival.
func (l *log[R]) Requests() []R {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}
