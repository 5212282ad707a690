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
	kind        error // a sentinel
	cause       string
	tries       int             // 0 if there is no point in another
	reply       *provider.Error // if the server sent one
	negotiable  bool            // the reply may be about an option
	unexplained bool            // it may be about this prompt, or about all
	outcome     outcome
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
		f.tries, f.outcome, f.cause = triesTimedOut, timedOut, fmt.Sprintf("no reply within the timeout of %s", x.cfg.Timeout)
	}
	return f
}

// Only what a status does not tell, and asking cannot find out, is read from a server's words.
var (
	aboutQuota = regexp.MustCompile(`insufficient.(quota|balance|credits)|credit.balance|billing.(hard.limit|not.active|error)|spend.limit|api usage limits|perday|per.day|limit: 0\b`)
	// Gemini words a limit per minute just as OpenAI words an empty account.
	aboutQuotaOrRate = regexp.MustCompile(`exceeded your current quota`)
	aboutMinutes     = regexp.MustCompile(`resource_exhausted|per.?minute`)
	aboutLength      = regexp.MustCompile(`context.(length|size|window|limit)|(prompt|input) (is )?too long|request.too.large|exceeds the maximum number of tokens|reduce the length|maximum (model|prompt) length`)
	aboutSharing     = regexp.MustCompile(`context size has been exceeded`)
	aboutOutput      = regexp.MustCompile(`max_(completion_)?tokens|in the (completion|output)|tokens per min`)
	aboutCut         = regexp.MustCompile(`output limit was reached`)
	aboutContent     = regexp.MustCompile(`content.(filter|policy|management)|flagged|prohibited.content|json_validate_failed`)
)

const noCredit = "the quota or credit is exhausted: check the account's plan and billing, then run again"

// classify decides what a server's error means for the caller. The status 200
// stands for an error in the body that gave none.
func classify(e *provider.Error) *failure {
	f := &failure{reply: e, negotiable: true}
	client := e.Status < http.StatusInternalServerError
	briefWait := e.RetryAfter > 0 && e.RetryAfter <= provider.LongestWait
	throttled := e.Status == http.StatusTooManyRequests
	switch {
	case e.Status > http.StatusOK && e.Status < http.StatusBadRequest:
		f.kind, f.cause = ErrDenied, "the server redirects, or is no chat API: set RECOLLECT_LLM_URL to the API's own address"
	case e.Status == http.StatusUnauthorized, e.Status == http.StatusProxyAuthRequired:
		f.kind, f.cause = ErrDenied, "the key is wrong or missing: check RECOLLECT_LLM_KEY"
	case e.Status == http.StatusPaymentRequired && briefWait: // calls in progress hold the credit
		f.kind, f.cause, f.tries, f.negotiable = ErrUnavailable, "the credit does not cover this many calls at once", triesThrottled, false
	case e.Status == http.StatusPaymentRequired, throttled && e.RetryAfter > provider.LongestWait, client && e.Says(aboutQuota),
		client && !briefWait && e.Says(aboutQuotaOrRate) && !e.Says(aboutMinutes):
		f.kind, f.cause = ErrDenied, noCredit
	case e.Status == http.StatusRequestEntityTooLarge, e.Says(aboutLength):
		f.kind, f.cause, f.negotiable = ErrTooLong, "the server refused its size", false
		if e.Says(aboutSharing) {
			f.outcome = outOfContext
		}
	case client && e.Says(aboutCut): // OpenAI's reply when thinking leaves no tokens for a first word
		f.kind, f.cause, f.negotiable = ErrTruncated, "thinking used it up", false
	case client && e.Says(aboutContent):
		f.kind, f.cause, f.negotiable, f.unexplained = ErrRefused, "a filter rejected it", false, true
	case e.Status == http.StatusNotFound, e.Status == http.StatusMethodNotAllowed, e.Status == http.StatusGone:
		f.kind, f.cause = ErrDenied, "no such model or endpoint: check RECOLLECT_LLM_MODEL, and RECOLLECT_LLM_URL, which usually ends in /v1"
	case throttled:
		f.kind, f.cause, f.tries, f.negotiable = ErrUnavailable, "the rate limit is reached: send fewer requests a minute", triesThrottled, false
	case !client, e.Status == http.StatusOK, e.Status == http.StatusRequestTimeout, e.Status == http.StatusConflict:
		f.kind, f.cause, f.tries = ErrUnavailable, "the server failed or is overloaded", triesFailing
		f.unexplained = e.Status == http.StatusInternalServerError
	default:
		f.kind, f.cause, f.unexplained = ErrRefused, "the server rejects this prompt", true
	}
	return f
}
