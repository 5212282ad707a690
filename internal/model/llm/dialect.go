package llm

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/recollect/recollect/internal/model/provider"
)

// thinkingTokens is added to the cap of a model that thinks before it answers.
const thinkingTokens = 16384

// format is how a server is held to the schema, from the firmest way down.
type format int

const (
	fullSchema  format = iota
	plainSchema        // the schema without its limit keywords
	jsonMode           // any JSON object, with the schema in the prompt
	promptOnly
)

// dialect is what has been learned about one server and model.
type dialect struct {
	format      format
	showSchema  bool // in the prompt, even where it is also sent as an option
	newCapField bool // max_completion_tokens rather than max_tokens
	capRefusals int  // after one, the other field is used; after two, neither
	ceiling     int  // the largest cap that the model takes, if known
	affordable  int  // the largest that the account can pay for; never remembered, as it changes
	noCaching   bool
	thinks      bool
}

// merge adds what another call has learned. Knowledge only grows, so parallel
// calls cannot undo each other's.
func (d *dialect) merge(o dialect) {
	d.format = max(d.format, o.format)
	d.capRefusals = max(d.capRefusals, o.capRefusals)
	d.showSchema = d.showSchema || o.showSchema
	d.noCaching = d.noCaching || o.noCaching
	d.thinks = d.thinks || o.thinks
	if o.ceiling > 0 && (d.ceiling == 0 || o.ceiling < d.ceiling) {
		d.ceiling = o.ceiling
	}
}

// outputCap is the cap to send for a reply of maxTokens; 0 for none.
func (d dialect) outputCap(maxTokens int) int {
	if maxTokens <= 0 || d.affordable > 0 {
		return d.affordable
	}
	if d.thinks {
		maxTokens += thinkingTokens
	}
	if d.ceiling > 0 {
		return min(maxTokens, d.ceiling)
	}
	return maxTokens
}

func (d dialect) system(req Request) string {
	if d.format < jsonMode && !d.showSchema {
		return req.System
	}
	return strings.TrimLeft(req.System+"\n\n", "\n") +
		"Reply with one JSON object, and nothing else, that fills in this JSON schema:\n" + string(encode(req.Schema))
}

var (
	aboutCap     = regexp.MustCompile(`max_(completion_|output_|new_)?tokens|num_predict`)
	aboutCeiling = regexp.MustCompile(`(?:at most|less than or equal to|\d >|<=|range of max_tokens is \[1,) \W?(\d{3,7})`)
	aboutCredit  = regexp.MustCompile(`can only afford (\d{3,7})`)
	aboutCaching = regexp.MustCompile(`cache_control`)
	aboutLimits  = regexp.MustCompile(strings.ToLower(strings.Join(limitKeywords[:5], "|")) + `|'(min|max)imum'|too many states`)
	// llama.cpp and Gemini do not say what they mind in a schema. Mostly it is a limit.
	aboutUnnamed = regexp.MustCompile(`parse grammar|contains an invalid argument`)
	aboutFormat  = regexp.MustCompile(`response.?format|json.?(schema|object|mode)|output.(config|format)|structured.output|schema|grammar|invalid format|\.format\b`)
)

// adapt changes d so as to leave out an option that the server refused,
// and reports whether there was one. Every change is a step down a finite
// ladder.
func (d *dialect) adapt(e *provider.Error, x *exchange) bool {
	if e.Status >= http.StatusInternalServerError {
		return e.Status <= http.StatusNotImplemented && d.adaptFormat(e, x)
	}
	if n, _ := strconv.Atoi(e.Find(aboutCredit)); n > 0 && (n < x.cap || x.cap == 0 && d.affordable == 0) {
		d.affordable = n * 9 / 10 // other calls are spending too
		return true
	}
	if e.Status != http.StatusBadRequest && e.Status != http.StatusUnprocessableEntity {
		return false
	}
	switch {
	case x.cachingSent && e.Says(aboutCaching):
		d.noCaching = true
	case e.Says(aboutCap) && d.lowerCeiling(e, x):
	case e.Says(aboutCap) && x.capOptional && d.capRefusals < 2:
		d.capRefusals++
	default:
		return d.adaptFormat(e, x)
	}
	return true
}

func (d *dialect) lowerCeiling(e *provider.Error, x *exchange) bool {
	n, _ := strconv.Atoi(e.Find(aboutCeiling))
	if n <= 0 || n >= x.cap {
		return false
	}
	d.ceiling = n
	return true
}

func (d *dialect) adaptFormat(e *provider.Error, x *exchange) bool {
	switch {
	case d.format == fullSchema && (e.Says(aboutLimits) || e.Says(aboutUnnamed)):
		d.format = plainSchema
	case x.formatSent && (e.Says(aboutFormat) || e.Says(aboutUnnamed)):
		d.format = max(d.format+1, jsonMode)
	default:
		return false
	}
	return true
}
