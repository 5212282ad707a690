package llm

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"

	"github.com/recollect/recollect/internal/model/provider"
)

// How often a request is tried, by the way in which it fails.
const (
	triesThrottled = 8 // the server works, and has said to wait
	triesFailing   = 4
	triesTimedOut  = 2 // each is slow, and probably paid for
)

// failure is a request that got no reply from the model.
type failure struct {
	kind       error // a sentinel
	cause      string
	tries      int             // 0 if there is no point in another
	reply      *provider.Error // if the server sent one
	negotiable bool            // the reply may be about an option
}

func (f *failure) Error() string {
	if f.reply == nil {
		return fmt.Sprintf("%v: %s", f.kind, f.cause)
	}
	return fmt.Sprintf("%v: %s (%v)", f.kind, f.cause, f.reply)
}

func (f *failure) Unwrap() []error {
	if f.reply == nil {
		return []error{f.kind}
	}
	return []error{f.kind, f.reply}
}

var errGarbled = &failure{
	kind: ErrUnavailable, tries: triesFailing,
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
	f := &failure{kind: ErrUnavailable, tries: triesFailing, cause: "the connection broke before the reply was complete"}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		f.cause = fmt.Sprintf("cannot connect (%v): check that the server is running, and RECOLLECT_LLM_URL", op.Err)
		return f
	}
	x.answer.usage.InputTokens = x.promptTokens()
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		f.tries, f.cause = triesTimedOut, fmt.Sprintf("no reply within the timeout of %s", x.cfg.Timeout)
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
	aboutOutput      = regexp.MustCompile(`max_(completion_)?tokens|in the (completion|output)|tokens per min`)
	aboutCut         = regexp.MustCompile(`output limit was reached`)
	aboutContent     = regexp.MustCompile(`content.(filter|policy|management)|flagged|prohibited.content|json_validate_failed`)
)

// classify decides what a server's error means for the caller.
func classify(e *provider.Error) *failure {
	f := &failure{reply: e}
	throttled := e.Status == http.StatusTooManyRequests
	client := e.Status < http.StatusInternalServerError
	longWait := e.RetryAfter > provider.LongestWait
	briefWait := e.RetryAfter > 0 && !longWait
	switch {
	case e.Status < http.StatusBadRequest:
		f.kind, f.cause = ErrDenied, "the server redirects, or is no chat API: set RECOLLECT_LLM_URL to the API's own address"
	case e.Status == http.StatusUnauthorized, client && e.Says(aboutKey):
		f.kind, f.cause = ErrDenied, "the key is wrong or missing: check RECOLLECT_LLM_KEY"
	case e.Status == http.StatusPaymentRequired, throttled && longWait, client && e.Says(aboutQuota),
		client && !briefWait && e.Says(aboutQuotaOrRate) && !e.Says(aboutMinutes):
		f.kind, f.cause = ErrDenied, "the quota or credit is exhausted: check the account's plan and billing, then run again"
	case e.Status == http.StatusRequestEntityTooLarge, e.Says(aboutLength):
		f.kind, f.cause = ErrTooLong, "the server refused its size"
	case client && e.Says(aboutCut): // OpenAI's reply when thinking leaves no room for a first word
		f.kind, f.cause = ErrTruncated, "thinking used it up"
	case client && e.Says(aboutContent):
		f.kind, f.cause = ErrRefused, "a filter rejected it"
	case client && e.Says(aboutModel):
		f.kind, f.cause = ErrDenied, "the server has no such model: check RECOLLECT_LLM_MODEL"
	case e.Status == http.StatusForbidden, e.Status == http.StatusProxyAuthRequired:
		f.kind, f.cause = ErrDenied, "access is forbidden: check that RECOLLECT_LLM_KEY may use this model"
	case e.Status == http.StatusNotFound, e.Status == http.StatusMethodNotAllowed, e.Status == http.StatusGone:
		f.kind, f.cause = ErrDenied, "no such model or endpoint: check RECOLLECT_LLM_MODEL, and RECOLLECT_LLM_URL, which usually ends in /v1"
	case throttled:
		f.kind, f.cause, f.tries = ErrUnavailable, "the rate limit is reached: send fewer requests a minute", triesThrottled
	case !client, e.Status == http.StatusRequestTimeout, e.Status == http.StatusConflict:
		f.kind, f.cause, f.tries, f.negotiable = ErrUnavailable, "the server failed or is overloaded", triesFailing, true
	default:
		f.kind, f.cause, f.negotiable = ErrInvalid, "the server rejected the request", true
	}
	return f
}
