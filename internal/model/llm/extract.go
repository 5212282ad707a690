package llm

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/kaptinlin/jsonrepair"
)

const (
	maxRestarts    = 16       // unclosed drafts passed over; each costs a scan of the rest
	maxRepairBytes = 64 << 10 // of near-JSON handed to the repairer, in one reply
)

var (
	// landmark matches a thinking tag, or the start of something like an object.
	landmark = regexp.MustCompile(`</?(?:think|thinking|thought)>|\{\s*(?:["'}]|//|[A-Za-z_]\w*\s*:)`)
	thinkEnd = regexp.MustCompile(`</(?:think|thinking|thought)>`)

	errEmpty    = errors.New("it is empty")
	errNoObject = errors.New("it holds no complete JSON object")
)

// span is a stretch of a reply between matching braces.
type span struct {
	text   string
	fenced bool
}

// extract finds the object that a reply offers as its answer. Of several, it
// prefers one with a property of the schema, then a fenced one, then the longest.
func extract(text string, want *shape) (map[string]any, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errEmpty
	}
	if json.Valid([]byte(text)) {
		if object := parseObject(text); object != nil {
			return object, nil
		}
		return nil, errors.New("it is not a JSON object")
	}
	var best map[string]any
	bestRank, bestLen, budget := -1, 0, maxRepairBytes
	for _, s := range spans(text) {
		object := parseObject(s.text)
		if object == nil && len(s.text) <= budget {
			budget -= len(s.text)
			if mended, err := jsonrepair.Repair(s.text); err == nil {
				object = parseObject(mended)
			}
		}
		rank := 0
		if want.mentionedIn(object) || object == nil {
			rank = 2 // an unreadable answer must not lose to an example beside it
		}
		if s.fenced {
			rank++
		}
		if rank > bestRank || rank == bestRank && len(s.text) >= bestLen {
			best, bestRank, bestLen = object, rank, len(s.text)
		}
	}
	if best == nil {
		return nil, errNoObject
	}
	return best, nil
}

// spans returns the outermost objects of a reply, outside its thinking. A
// reply that ends inside an object has none: what is cut off is never mended.
func spans(text string) []span {
	var found []span
	for restarts := 0; restarts < maxRestarts; {
		at := landmark.FindStringIndex(text)
		if at == nil {
			return found
		}
		before, mark := text[:at[0]], text[at[0]:at[1]]
		switch {
		case mark[0] == '{':
			text = text[at[0]:]
			if n := balanced(text); n > 0 {
				found = append(found, span{text[:n], opensFence(before)})
				text = text[n:]
				continue
			}
			end := thinkEnd.FindStringIndex(text)
			if end == nil {
				return nil
			}
			found, text = nil, text[end[1]:]
			restarts++
		case mark[1] == '/': // the chat template opened the block, so all before was a draft
			found, text = nil, text[at[1]:]
		default:
			end := thinkEnd.FindStringIndex(text[at[1]:])
			if end == nil {
				return found
			}
			text = text[at[1]+end[1]:]
		}
	}
	return nil
}

func opensFence(before string) bool {
	before = strings.TrimRight(before, " \t\r\n")
	return strings.HasSuffix(before, "```") || strings.HasSuffix(before, "```json") || strings.HasSuffix(before, "```JSON")
}

// balanced returns the length of the object that s starts with, or 0 if it
// never closes.
func balanced(s string) int {
	depth := 0
	var quote, last byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"', c == '\'' && strings.IndexByte("{[,:", last) >= 0:
			quote = c
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
		if c > ' ' {
			last = c
		}
	}
	return 0
}

// parseObject parses strictly, keeping numbers as written. It returns nil for
// anything but an object.
func parseObject(s string) map[string]any {
	dec := json.NewDecoder(strings.NewReader(s))
	dec.UseNumber()
	var object map[string]any
	if dec.Decode(&object) != nil {
		return nil
	}
	return object
}
