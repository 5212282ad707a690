package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/invalid"
)

const (
	problemType = "application/problem+json"
	// statusHungUp is for logs and metrics: nobody is left to receive it.
	statusHungUp = 499
)

// problem is an error as RFC 9457 describes it.
type problem struct {
	Title  string  `json:"title"`
	Status int     `json:"status" doc:"The HTTP status. With 429 and 503, wait as the Retry-After header says and try again."`
	Detail string  `json:"detail"`
	Errors []fault `json:"errors,omitempty"`
	header http.Header
}

type fault struct {
	Location string `json:"location" doc:"The field, parameter or header at fault, such as messages[2].content."`
	Message  string `json:"message"`
}

func (p *problem) Error() string             { return p.Detail }
func (p *problem) GetStatus() int            { return p.Status }
func (p *problem) ContentType(string) string { return problemType }

// Huma raises the errors of parameters itself, at locations such as query.limit.
func init() {
	huma.NewError = func(status int, detail string, errs ...error) huma.StatusError {
		if fault, ok := errors.AsType[*huma.ErrorDetail](errors.Join(errs...)); ok {
			_, name, _ := strings.Cut(fault.Location, ".")
			return fieldProblem(status, name, "%s", fault.Message)
		}
		return newProblem(status, "%s", detail)
	}
}

func newProblem(status int, format string, args ...any) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...), header: http.Header{}}
}

// fieldProblem blames one field of a request.
func fieldProblem(status int, field, format string, args ...any) *problem {
	f := fault{fmt.Sprintf("%.300s", field), fmt.Sprintf(format, args...)}
	p := newProblem(status, "%s: %s", f.Location, f.Message)
	p.Errors = []fault{f}
	return p
}

func (p *problem) with(header, value string) *problem {
	p.header.Set(header, value)
	return p
}

func (p *problem) retryAfter(wait time.Duration) *problem {
	return p.with("Retry-After", strconv.Itoa(max(1, int((wait+time.Second-1)/time.Second))))
}

// asProblem words any error for the caller. The cause of a failure that is not
// the caller's goes to the log alone.
func asProblem(ctx context.Context, err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if refusal, ok := errors.AsType[*recollect.InputError](err); ok {
		status := http.StatusUnprocessableEntity
		if refusal.TooLarge {
			status = http.StatusRequestEntityTooLarge
		} else if errors.Is(err, invalid.ErrNoForget) {
			return fieldProblem(http.StatusForbidden, refusal.Field, "%s, and this key may not forget", refusal.Reason)
		}
		return fieldProblem(status, refusal.Field, "%s", refusal.Reason)
	}
	switch {
	case errors.Is(err, recollect.ErrNotFound):
		return newProblem(http.StatusNotFound, "%v", err)
	case errors.Is(err, recollect.ErrConflict):
		return newProblem(http.StatusConflict, "%v", err)
	case errors.Is(ctx.Err(), context.Canceled):
		return newProblem(statusHungUp, "the client hung up")
	}
	t := traceOf(ctx)
	t.cause = err
	if errors.Is(err, recollect.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded) {
		return newProblem(http.StatusServiceUnavailable, "the store is unavailable or did not answer in time: try again shortly").retryAfter(5 * time.Second)
	}
	return newProblem(http.StatusInternalServerError, "the request failed: the server's log has the cause, under request %s", t.id)
}

// refuse replies with an error.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	p := asProblem(r.Context(), err)
	maps.Copy(w.Header(), p.header)
	writeJSON(w, p.Status, problemType, p)
}

// writeJSON gives the length, so that the reply is complete before the handler returns.
func writeJSON(w http.ResponseWriter, status int, mediaType string, v any) {
	var b bytes.Buffer
	if status != http.StatusNoContent {
		enc := json.NewEncoder(&b)
		enc.SetEscapeHTML(false)
		if err := enc.Encode(v); err != nil {
			panic(err) // a mistake in a reply's type
		}
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Content-Length", strconv.Itoa(b.Len()))
	}
	w.WriteHeader(status)
	_, _ = b.WriteTo(w) // a failure means that the client has gone
}
