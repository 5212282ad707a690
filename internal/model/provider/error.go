package provider

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/recollect/recollect/internal/text"
)

const (
	maxErrorBytes  = 64 << 10
	maxReasonBytes = 400
	// echoMargin is how much text beside a phrase must also be in the request
	// for the phrase to count as an echo of it.
	echoMargin = 12
	// errorWords are so usual in errors that they give no memory away.
	errorWords = "the and for not your you has have was this that with too more please try again later api keys tokens models requests input " +
		"account credits balance billing quota plan rate limits exceeded reached insufficient invalid incorrect missing expired " +
		"found exist access allowed supported unavailable overloaded server error failed context length size large long content filtered policy"
)

// Error is a server's error reply. It may be stored and logged: it shows the
// server's reason without any word that could be a quotation of memory or a key.
type Error struct {
	Status     int
	RetryAfter time.Duration // 0 unless the server said how long to wait

	reason        string
	text, request string // in lower case
}

// Sent is what a server could quote back.
type Sent struct {
	Body    []byte // the whole request
	Fixed   string // what is the same in every request, and so is no memory
	Memory  string
	Secrets []string
}

// Secrets lists what may be a credential in a server's address, key and headers.
func Secrets(address *url.URL, key string, h http.Header) []string {
	const shortest = 8 // "api-version=1" holds none
	password, _ := address.User.Password()
	var others []string
	for _, values := range []map[string][]string{h, address.Query()} {
		others = append(others, slices.Concat(slices.Collect(maps.Values(values))...)...)
	}
	return append(slices.DeleteFunc(others, func(s string) bool { return len(s) < shortest }), key, password)
}

// namedStatus has the statuses of OpenAI's and Anthropic's errors, for those that come without one.
var namedStatus = map[string]int{
	"invalid_request_error": http.StatusBadRequest, "permission_error": http.StatusForbidden,
	"invalid_api_key": http.StatusUnauthorized, "authentication_error": http.StatusUnauthorized,
	"model_not_found": http.StatusNotFound, "not_found_error": http.StatusNotFound,
	"rate_limit_exceeded": http.StatusTooManyRequests, "rate_limit_error": http.StatusTooManyRequests,
}

// ErrorIn returns the error that a reply with the status 200 holds, or nil.
// Routers send their headers before the model has run.
func ErrorIn(h http.Header, body []byte, sent Sent) *Error {
	for _, path := range []string{"error", "0.error", "choices.0.error"} {
		if found := gjson.GetBytes(body, path); found.IsObject() || found.Str != "" {
			code, kind := found.Get("code"), found.Get("type")
			status := cmp.Or(int(code.Int()), int(found.Get("status").Int()), namedStatus[code.Str], namedStatus[kind.Str])
			if status < http.StatusBadRequest || status > 599 {
				status = http.StatusOK
			}
			return ReadError(status, h, []byte(found.Raw), sent)
		}
	}
	return nil
}

var (
	retryDelay = regexp.MustCompile(`(?:retry in|try again in) ?((?:[\d.]+(?:ms|h|m|s))+)`)
	word       = regexp.MustCompile(`[\pL\pM\pN]+`)
	// escape finds what is left of text that was encoded twice.
	escape = regexp.MustCompile(`(\\+u[0-9a-fA-F]{4})+|\\+[nrt]`)
)

// ReadError reads a server's error reply.
func ReadError(status int, h http.Header, body []byte, sent Sent) *Error {
	message := string(body)
	if gjson.Valid(message) {
		message = wording(gjson.Parse(message))
	}
	message = text.Head(message, maxErrorBytes)
	e := &Error{
		Status: status, RetryAfter: retryAfter(h), reason: sent.redact(message),
		text: strings.ToLower(message), request: strings.ToLower(sent.Fixed + sent.Memory + string(sent.Body)),
	}
	if e.RetryAfter <= 0 && (status == http.StatusTooManyRequests || status == http.StatusOK) {
		e.RetryAfter, _ = time.ParseDuration(e.Find(retryDelay))
	}
	return e
}

// wording gathers the text of an error from the fields where servers put it,
// and so leaves out those that hold a copy of the request.
func wording(v gjson.Result) string {
	parts := []string{v.Str}
	if v.IsArray() {
		for _, item := range v.Array() {
			parts = append(parts, wording(item))
		}
	} else if v.IsObject() {
		for field := range strings.FieldsSeq("error type code error_code status param loc reason message msg detail details metadata raw violations quotaId") {
			parts = append(parts, wording(v.Get(field)))
		}
		if delay := v.Get("retryDelay").Str; delay != "" {
			parts = append(parts, "retry in "+delay)
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// redact returns the start of a message on one line, with the secrets and each
// word that occurs in the memory or in a secret left out.
func (s Sent) redact(message string) string {
	if strings.HasPrefix(strings.TrimSpace(message), "<") { // a proxy's web page
		return ""
	}
	for _, secret := range s.Secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "…")
		}
	}
	message = strings.Join(strings.Fields(escape.ReplaceAllString(message, " ")), " ")
	private, fixed := strings.ToLower(s.Memory+" "+strings.Join(s.Secrets, " ")), errorWords+strings.ToLower(s.Fixed)
	return word.ReplaceAllStringFunc(text.Head(message, maxReasonBytes), func(w string) string {
		if lower := strings.ToLower(w); len(w) > 2 && strings.Contains(private, lower) && !strings.Contains(fixed, lower) {
			return "…"
		}
		return w
	})
}

func (e *Error) Error() string {
	summary := fmt.Sprintf("HTTP %d", e.Status)
	if e.RetryAfter > LongestWait {
		summary += ", retry in " + e.RetryAfter.Round(time.Second).String()
	}
	return strings.TrimSuffix(summary+": "+strconv.Quote(e.reason), `: ""`)
}

// Says reports whether the server used a phrase, other than by quoting the request.
func (e *Error) Says(phrase *regexp.Regexp) bool {
	for _, at := range phrase.FindAllStringIndex(e.text, 32) {
		from, to := at[0]-echoMargin, at[1]+echoMargin
		echo := from >= 0 && strings.Contains(e.request, e.text[from:at[1]]) ||
			to <= len(e.text) && strings.Contains(e.request, e.text[at[0]:to])
		if !echo {
			return true
		}
	}
	return false
}

// Find returns the first group of a phrase that the server used, or "".
func (e *Error) Find(phrase *regexp.Regexp) string {
	if !e.Says(phrase) {
		return ""
	}
	return phrase.FindStringSubmatch(e.text)[1]
}

// retryAfter reads how long a server asks us to wait.
func retryAfter(h http.Header) time.Duration {
	const year = 365 * 24 * time.Hour
	if n, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(time.Millisecond), float64(year)))
	}
	if n, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(time.Second), float64(year)))
	}
	when, err := http.ParseTime(h.Get("Retry-After"))
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(h.Get("Date")) // the server's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(0, when.Sub(now))
}
