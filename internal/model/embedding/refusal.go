package embedding

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// refusal is a reply other than 200. It leaves out the server's own words,
// which can quote the key or the texts.
type refusal struct {
	status  int
	wait    time.Duration
	noQuota bool
}

func (e *refusal) Error() string {
	advice := "try again later"
	switch {
	case e.noQuota:
		advice = "the account's quota is used up"
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		advice = "check RECOLLECT_EMBEDDER_KEY"
	case e.status < http.StatusBadRequest:
		advice = "redirects are not followed, so set RECOLLECT_EMBEDDER to the final URL"
	case e.blamesInput():
		advice = "check RECOLLECT_EMBEDDER_MODEL and the server's limit on the length of a text"
	case !e.passing():
		advice = "check RECOLLECT_EMBEDDER, which usually ends in /v1, and RECOLLECT_EMBEDDER_MODEL"
	}
	return fmt.Sprintf("%d %s: %s", e.status, http.StatusText(e.status), advice)
}

func (e *refusal) blamesInput() bool {
	return e.status == http.StatusBadRequest || e.status == http.StatusRequestEntityTooLarge || e.status == http.StatusUnprocessableEntity
}

func (e *refusal) passing() bool {
	return !e.noQuota && (e.status == http.StatusTooManyRequests || e.status == http.StatusRequestTimeout || e.status >= http.StatusInternalServerError)
}

// retryPolicy tells backoff.Retry whether and when to try again after err.
func retryPolicy(err error) error {
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case ok && !refused.passing():
		return backoff.Permanent(err)
	case ok && refused.wait > 0:
		return &backoff.RetryAfterError{Duration: refused.wait}
	default:
		return err
	}
}

// waitAsked reads a Retry-After header, and believes it up to ten minutes.
func waitAsked(header string) time.Duration {
	const longest = 10 * time.Minute
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
	}
	if when, err := http.ParseTime(header); err == nil {
		return min(time.Until(when), longest)
	}
	return 0
}
