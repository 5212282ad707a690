package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
	"github.com/recollect/recollect/internal/text"
)

const (
	problemType = "application/problem+json"
	// statusHungUp is for logs and metrics: nobody is left to receive it.
	statusHungUp = 499
	// A problem lists so many faults, each cut to so many bytes.
	mostFaults, faultBytes = 10, 300
)

var missingProperty = regexp.MustCompile(`^expected required property (\w+) to be present$`)

func problem(status int, format string, args ...any) *huma.ErrorModel {
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

// fieldProblem blames one field of a request.
func fieldProblem(status int, field, format string, args ...any) *huma.ErrorModel {
	reason := fmt.Sprintf(format, args...)
	p := problem(status, "%s: %s", field, reason)
	p.Errors = []*huma.ErrorDetail{{Location: field, Message: reason}}
	return p
}

// schemaProblem words the faults that huma's validation found as
// fieldProblem does. It does not echo the values, which may be large.
func schemaProblem(status int, faults []*huma.ErrorDetail) *huma.ErrorModel {
	p := problem(status, "")
	for _, fault := range faults[:min(len(faults), mostFaults)] {
		field, reason := fault.Location, fault.Message
		if missing := missingProperty.FindStringSubmatch(reason); missing != nil {
			field, reason = field+"."+missing[1], "is required"
		}
		if _, within, ok := strings.Cut(field, "."); ok {
			field = within
		}
		p.Errors = append(p.Errors, &huma.ErrorDetail{Location: text.Head(field, faultBytes), Message: text.Head(reason, faultBytes)})
	}
	p.Detail = p.Errors[0].Location + ": " + p.Errors[0].Message
	return p
}

// rewordParamProblems is a huma.Transformer for the problems that huma itself raises.
func rewordParamProblems(_ huma.Context, _ string, v any) (any, error) {
	if p, ok := v.(*huma.ErrorModel); ok && p.Detail == "validation failed" && len(p.Errors) > 0 {
		return schemaProblem(p.Status, p.Errors), nil
	}
	return v, nil
}

// retryAfter adds a Retry-After header, in whole seconds, to a problem.
func retryAfter(p *huma.ErrorModel, wait time.Duration) error {
	seconds := max(1, int((wait+time.Second-1)/time.Second))
	return huma.ErrorWithHeaders(p, http.Header{"Retry-After": {strconv.Itoa(seconds)}})
}

// asProblem turns any error into one that wraps a *huma.ErrorModel. The cause
// of a failure that is not the caller's goes to the log, not to the caller.
func asProblem(ctx context.Context, err error) error {
	if _, ok := errors.AsType[*huma.ErrorModel](err); ok {
		return err
	}
	if refusal, ok := errors.AsType[*recollect.InputError](err); ok {
		status := http.StatusUnprocessableEntity
		if refusal.TooLarge {
			status = http.StatusRequestEntityTooLarge
		}
		return fieldProblem(status, refusal.Field, "%s", refusal.Reason)
	}
	switch {
	case errors.Is(err, recollect.ErrNotFound):
		return problem(http.StatusNotFound, "%v", err)
	case errors.Is(err, recollect.ErrConflict):
		return problem(http.StatusConflict, "%v", err)
	case errors.Is(err, access.ErrBusy):
		return retryAfter(problem(http.StatusTooManyRequests, "%v", err), 2*time.Second)
	case errors.Is(ctx.Err(), context.Canceled):
		return problem(statusHungUp, "the client hung up")
	}
	t := traceOf(ctx)
	t.cause = err
	switch {
	case errors.Is(err, recollect.ErrUnavailable):
		return retryAfter(problem(http.StatusServiceUnavailable, "the store is unavailable: try again shortly"), 5*time.Second)
	case errors.Is(err, context.DeadlineExceeded):
		return retryAfter(problem(http.StatusServiceUnavailable, "the store did not answer in time: try again shortly"), 5*time.Second)
	}
	return problem(http.StatusInternalServerError, "the request failed: the server's log has the cause, under request %s", t.id)
}

// refuse replies with an error, outside a typed handler.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	err = asProblem(r.Context(), err)
	if with, ok := errors.AsType[headersError](err); ok {
		for name, values := range with.GetHeaders() {
			w.Header()[http.CanonicalHeaderKey(name)] = values
		}
	}
	p, _ := errors.AsType[*huma.ErrorModel](err)
	w.Header().Set("Content-Type", problemType)
	data, _ := json.Marshal(p) // it holds only text and a number
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.WriteHeader(p.Status)
	_, _ = w.Write(data) // a failure means that the client has gone
}

type headersError interface {
	error
	GetHeaders() http.Header
}
