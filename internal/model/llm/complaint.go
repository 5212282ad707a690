package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxComplaintBytes = 64 << 10
	// echoMargin is how much text beside a phrase must also be in the request
	// for the phrase to count as an echo of it.
	echoMargin = 12
)

// complaint is a server's error reply. Its text is searched, never shown.
type complaint struct {
	status     int
	retryAfter time.Duration
	text       string   // in lower case
	labels     []string // the codes in it that are safe to show
	request    string   // in lower case, to tell an echo from the server's own words
}

var (
	label      = regexp.MustCompile(`^([a-z_.]{3,48}|[A-Z_]{3,48})$`)
	retryDelay = regexp.MustCompile(`(?:retry in|retrydelay\W*|try again in) ?((?:[\d.]+(?:ms|h|m|s))+)`)
)

func readComplaint(status int, h http.Header, body []byte, x *exchange) complaint {
	c := complaint{status: status, request: x.lowered()}
	// Gemini wraps its error in a list.
	body = bytes.TrimSuffix(bytes.TrimPrefix(bytes.TrimSpace(body), []byte("[")), []byte("]"))
	var reply map[string]any
	if json.Unmarshal(body, &reply) != nil {
		c.text = string(body)
	} else {
		c.text = words(reply)
	}
	c.text = strings.ToLower(c.text[:min(len(c.text), maxComplaintBytes)])
	if detail, ok := reply["error"].(map[string]any); ok {
		for _, field := range []string{"type", "status", "code", "param"} {
			if s, _ := detail[field].(string); x.mayShow(s) && !slices.Contains(c.labels, s) {
				c.labels = append(c.labels, s)
			}
		}
		if code, ok := detail["code"].(float64); ok && status == http.StatusOK && code >= 400 && code < 600 {
			c.status = int(code)
		}
	}
	if c.retryAfter = retryAfter(h); c.retryAfter <= 0 && c.status == http.StatusTooManyRequests {
		if m := retryDelay.FindStringSubmatch(c.text); m != nil && c.says(retryDelay) {
			c.retryAfter, _ = time.ParseDuration(m[1])
		}
	}
	return c
}

// lowered is all that the server could echo, in lower case.
func (x *exchange) lowered() string {
	return strings.ToLower(strings.Join([]string{x.req.System, x.req.User, string(x.sent), x.cfg.Key}, "\n"))
}

// mayShow reports whether a server's string is a code of its own, and no part
// of the prompt or the key.
func (x *exchange) mayShow(code string) bool {
	lower := strings.ToLower(code)
	return label.MatchString(code) && !strings.Contains(x.lowered(), lower) &&
		(x.cfg.Key == "" || !strings.Contains(lower, strings.ToLower(x.cfg.Key)))
}

// words gathers the text of an error from the fields where servers put it,
// and so leaves out those that hold a copy of the request.
func words(v any) string {
	var parts []string
	switch v := v.(type) {
	case string:
		return v
	case []any:
		for _, item := range v {
			parts = append(parts, words(item))
		}
	case map[string]any:
		for _, field := range []string{
			"error", "type", "code", "error_code", "status", "param", "loc", "reason", "message", "msg",
			"detail", "details", "metadata", "raw", "violations", "quotaId",
		} {
			if inner, ok := v[field]; ok {
				parts = append(parts, words(inner))
			}
		}
		if delay, ok := v["retryDelay"].(string); ok {
			parts = append(parts, "retry in "+delay)
		}
	}
	return strings.Join(parts, "\n")
}

// says reports whether the server used a phrase, other than by quoting us.
func (c complaint) says(phrase *regexp.Regexp) bool {
	for _, at := range phrase.FindAllStringIndex(c.text, 32) {
		from, to := at[0]-echoMargin, at[1]+echoMargin
		echo := from >= 0 && strings.Contains(c.request, c.text[from:at[1]]) ||
			to <= len(c.text) && strings.Contains(c.request, c.text[at[0]:to])
		if !echo {
			return true
		}
	}
	return false
}

func (c complaint) summary() string {
	parts := append([]string{fmt.Sprintf("HTTP %d", c.status)}, c.labels...)
	if c.retryAfter > longestWait {
		parts = append(parts, "retry in "+c.retryAfter.Round(time.Second).String())
	}
	return strings.Join(parts, ", ")
}

// retryAfter reads how long a server asks us to wait: 0 or less if it does not.
func retryAfter(h http.Header) time.Duration {
	const year = 365 * 24 * time.Hour
	for _, f := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(h.Get(f.name), 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(f.unit), float64(year)))
		}
	}
	when, err := http.ParseTime(h.Get("Retry-After"))
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return when.Sub(now) // by the server's clock, which may differ from ours
	}
	return time.Until(when)
}
