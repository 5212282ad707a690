package llm

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"time"
)

// failure is a request that got no reply from the model. Its text is ours
// alone: a server's may echo the prompt or the key.
type failure struct {
	kind       error // a sentinel
	cause      string
	cost       int // of a retry, in patience; 0 if there is no point in one
	retryAfter time.Duration
	complaint  *complaint
	negotiable bool // the complaint may be about an option
}

func (f *failure) Error() string { return f.kind.Error() + ": " + f.cause }
func (f *failure) Unwrap() error { return f.kind }

var errGarbled = &failure{
	kind: ErrUnavailable, cost: costFailure,
	cause: "the server's answer is not a complete chat reply; if this lasts, check RECOLLECT_LLM_URL and RECOLLECT_LLM_PROVIDER",
}

// networkFailure names what went wrong below HTTP. A request that may have
// arrived is taken to be paid for.
func networkFailure(err error, x *exchange) *failure {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{kind: ErrDenied, cause: "the server's TLS certificate is not trusted: check RECOLLECT_LLM_URL, or name its authority in SSL_CERT_FILE"}
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return &failure{kind: ErrDenied, cause: "the server speaks plain HTTP: start RECOLLECT_LLM_URL with http://"}
	}
	f := &failure{kind: ErrUnavailable, cost: costFailure, cause: "the connection broke before the reply was complete"}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		f.cause = fmt.Sprintf("cannot connect (%v): check that the server is running, and RECOLLECT_LLM_URL", op.Err)
		return f
	}
	x.answer.usage.InputTokens = x.promptTokens()
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		f.cost, f.cause = costTimeout, fmt.Sprintf("no reply within the timeout of %s", x.cfg.Timeout)
	}
	return f
}

var (
	aboutKey   = regexp.MustCompile(`api.key.(not valid|invalid|expired)|(invalid|incorrect|valid).api.key`)
	aboutQuota = regexp.MustCompile(`insufficient.(quota|balance|credits)|credit.balance|billing.(hard.limit|not.active|error)|spend.limit|api usage limits|perday|per.day|limit: 0\b`)
	// Gemini words a limit per minute just as OpenAI words an empty account.
	aboutQuotaOrRate = regexp.MustCompile(`exceeded your current quota`)
	aboutMinutes     = regexp.MustCompile(`resource_exhausted|per.?minute`)
	aboutModel       = regexp.MustCompile(`model.not.found|(unknown|invalid|no such|not a valid) model\b|model \S+ (does not exist|(is |was )?not found)|model.decommissioned`)
	aboutLength      = regexp.MustCompile(`context.(length|size|window|limit)|(prompt|input) (is )?too long|request.too.large|exceeds the maximum number of tokens|reduce the length|maximum (model|prompt) length`)
	aboutRoom        = regexp.MustCompile(`max_(completion_)?tokens|in the (completion|output)|tokens per min`)
	aboutCut         = regexp.MustCompile(`output limit was reached`)
	aboutContent     = regexp.MustCompile(`content.(filter|policy|management)|flagged|prohibited.content|json_validate_failed`)
)

// failure decides what a complaint means for the caller.
func (c complaint) failure() *failure {
	f := &failure{complaint: &c}
	throttled := c.status == http.StatusTooManyRequests
	client := c.status < http.StatusInternalServerError
	longWait := c.retryAfter > longestWait
	briefWait := c.retryAfter > 0 && !longWait
	switch {
	case c.status < http.StatusBadRequest:
		f.kind, f.cause = ErrDenied, "the server redirects, or is no chat API: set RECOLLECT_LLM_URL to the API's own address"
	case c.status == http.StatusUnauthorized, client && c.says(aboutKey):
		f.kind, f.cause = ErrDenied, "the key is wrong or missing: check RECOLLECT_LLM_KEY"
	case c.status == http.StatusPaymentRequired, throttled && longWait, client && c.says(aboutQuota),
		client && !briefWait && c.says(aboutQuotaOrRate) && !c.says(aboutMinutes):
		f.kind, f.cause = ErrDenied, "the quota or credit is exhausted: check the account's plan and billing, then run again"
	case c.status == http.StatusRequestEntityTooLarge, c.says(aboutLength):
		f.kind, f.cause = ErrTooLong, "the server refused its size"
	case client && c.says(aboutCut): // OpenAI's reply when thinking leaves no room for a first word
		f.kind, f.cause = ErrTruncated, "thinking used it up"
	case client && c.says(aboutContent):
		f.kind, f.cause = ErrRefused, "a filter rejected it"
	case client && c.says(aboutModel):
		f.kind, f.cause = ErrDenied, "the server has no such model: check RECOLLECT_LLM_MODEL"
	case c.status == http.StatusForbidden, c.status == http.StatusProxyAuthRequired:
		f.kind, f.cause = ErrDenied, "access is forbidden: check that RECOLLECT_LLM_KEY may use this model"
	case c.status == http.StatusNotFound, c.status == http.StatusMethodNotAllowed, c.status == http.StatusGone:
		f.kind, f.cause = ErrDenied, "no such model or endpoint: check RECOLLECT_LLM_MODEL, and RECOLLECT_LLM_URL, which usually ends in /v1"
	case throttled:
		f.kind, f.cause, f.cost = ErrUnavailable, "the rate limit is reached: send fewer requests a minute", costThrottled
	case !client, c.status == http.StatusRequestTimeout, c.status == http.StatusConflict:
		f.kind, f.cause, f.negotiable = ErrUnavailable, "the server failed or is overloaded", true
		if !longWait {
			f.cost = costFailure
		}
	default:
		f.kind, f.cause, f.negotiable = ErrInvalid, "the server rejected the request; its log may say why", true
	}
	f.retryAfter = c.retryAfter
	f.cause += " (" + c.summary() + ")"
	return f
}
