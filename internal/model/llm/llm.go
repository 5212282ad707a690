// Package llm is the one gateway to chat models. A call sends a prompt with a
// JSON schema and yields a validated object, whichever provider serves it.
// The gateway paces and retries calls, adapts to the options that a server
// refuses, counts usage, and reduces every failure to one of a few sentinels.
//
// Errors are stored and logged, so they hold no key, no prompt and no reply.
package llm

import (
	"context"
	"encoding/json"
	"errors"
)

// Every failure of a call, other than the end of its context or a mistake in
// the Request itself, wraps one of these.
var (
	// ErrTruncated means that the reply was cut at the token cap. Ask for less.
	ErrTruncated = errors.New("the model's reply was cut at the token cap")
	// ErrTooLong means that the prompt does not fit the model. Send less.
	ErrTooLong = errors.New("the prompt is too long for the model")
	// ErrInvalid means that this request yields no usable object: the repair
	// attempt failed too.
	ErrInvalid = errors.New("the model gave no usable reply")
	// ErrRefused means that the model or its server declines this prompt, and takes others.
	// The same prompt will be refused again; a part of it may not be.
	ErrRefused = errors.New("the model or its provider refused the content")
	// ErrDenied means that no request can succeed until an operator acts: a
	// wrong key or URL, an exhausted quota, an unknown model. A run must stop.
	ErrDenied = errors.New("the model's provider denied the request")
	// ErrUnavailable means that the server still failed after some retries.
	ErrUnavailable = errors.New("the model is unavailable")
)

var codes = map[string]error{
	"truncated": ErrTruncated, "too_long": ErrTooLong, "invalid": ErrInvalid,
	"refused": ErrRefused, "denied": ErrDenied, "unavailable": ErrUnavailable,
}

// Code returns a name for the sentinel that err wraps, or "" if it wraps none.
// Codes are stored, so they never change.
func Code(err error) string {
	for code, sentinel := range codes {
		if errors.Is(err, sentinel) {
			return code
		}
	}
	return ""
}

// Model answers requests. It is safe for concurrent use.
type Model interface {
	// Name is the model's name, as its provider knows it.
	Name() string
	// Call decodes the model's answer into reply, a non-nil pointer, which it
	// zeroes first. The usage is valid with an error too: failed calls count.
	Call(ctx context.Context, req Request, reply any) (Usage, error)
}

// Request is one question to a model.
type Request struct {
	// Name names the schema, in letters, digits, _ and -.
	Name string
	// System should be the same from call to call, so that providers cache it.
	System string
	User   string
	// Schema describes the reply, an object, in OpenAI's strict style, though
	// properties may be optional. Models write properties in the order given here.
	Schema json.RawMessage
	// Closed has a reply asked for again if it holds a list or an object under a
	// name that the schema lacks, which is otherwise dropped.
	Closed bool
	// MaxTokens caps the reply; 0 leaves it to the server. A model that thinks
	// first is given tokens for that on top.
	MaxTokens int
	// Check, if set, runs after the reply is decoded. Its error causes the one
	// repair attempt, and is shown to the model but to nobody else.
	Check func() error
}

// Usage is what calls cost. Tokens are estimated where a server gives none.
type Usage struct {
	// Calls counts requests sent, retries and repairs included.
	Calls int `json:"calls"`
	// InputTokens includes tokens read from a provider's cache.
	InputTokens int `json:"input_tokens"`
	// OutputTokens includes tokens spent on thinking.
	OutputTokens int `json:"output_tokens"`
	// ThinkingTokens is that part of OutputTokens.
	ThinkingTokens int `json:"thinking_tokens,omitempty"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.ThinkingTokens += other.ThinkingTokens
}
