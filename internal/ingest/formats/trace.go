package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// heldCallBytes bounds the calls that wait to be put in order.
const heldCallBytes = 32 << 20

// call is one request to a model in a trace, with its reply. It repeats the
// conversation so far. Its Conversation is its session, if it names one.
type call struct {
	entry
	trace string
	end   time.Time
}

// heldCalls wait for the end of their file, since traces list calls in any order.
type heldCalls struct {
	calls []call
	bytes int
}

func (f *file) addCall(e entry, trace, start, end string) {
	ended, _ := parseStamp(cmp.Or(end, start), "") // a bad start is reported with its messages
	e.When, f.held.bytes = start, f.held.bytes+256
	for i, d := range e.Drafts {
		// Frameworks show a message with other ids and names in each call.
		e.Drafts[i] = draft{Role: d.Role, Text: strings.Clone(d.Text)}
		f.held.bytes += 128 + len(d.Text)
	}
	if !slices.ContainsFunc(e.Drafts, func(d draft) bool { return !blank(d.Text) }) {
		f.leaveOut(noText)
	}
	if f.held.calls = append(f.held.calls, call{e, trace, ended.time}); f.held.bytes > heldCallBytes {
		f.addTraces()
	}
}

// addTraces makes one list of messages of each trace's calls, oldest first.
func (f *file) addTraces() {
	calls := f.held.calls
	f.held = heldCalls{}
	slices.SortStableFunc(calls, func(a, b call) int { return a.end.Compare(b.end) })
	byTrace := map[string][]call{}
	for _, c := range calls {
		byTrace[c.trace] = append(byTrace[c.trace], c)
	}
	for _, first := range calls {
		e := entry{Whole: true, Line: first.Line, Record: first.Record}
		inTrace := map[draft]int{}
		for _, c := range byTrace[first.trace] {
			e.Conversation = cmp.Or(e.Conversation, c.Conversation)
			inCall := map[draft]int{}
			for _, d := range c.Drafts {
				key := draft{Role: d.Role, Text: wording(d.Text)}
				if inCall[key]++; inCall[key] > inTrace[key] && key.Text != "" {
					inTrace[key], e.Drafts, e.When = inCall[key], append(e.Drafts, d), cmp.Or(e.When, c.When)
				}
			}
		}
		delete(byTrace, first.trace)
		e.Conversation = cmp.Or(e.Conversation, first.trace)
		f.add(e)
	}
}

// callMessages finds the messages in a call's input or output, which each
// framework wraps in its own way, often as JSON inside a string. What does
// not name its role has the one given.
func callMessages(v gjson.Result, role string) []draft {
	for range 2 { // some are encoded twice
		if inner, err := parseJSON([]byte(v.Str)); err == nil && (inner.Type == gjson.JSON || inner.Type == gjson.String) {
			v = inner
		}
	}
	return unwrapCall(v, role, 0)
}

// roleLabel starts each message of a prompt that was logged as one text.
var roleLabel = regexp.MustCompile(`(?m)^(system|user|assistant|tool|System|Human|AI|Tool): `)

func splitPrompt(text, role string) (drafts []draft) {
	labels := roleLabel.FindAllStringSubmatchIndex(text, -1)
	if role != RoleUser || labels == nil || labels[0][0] > 0 {
		return []draft{{Role: role, Text: text}}
	}
	for i, at := range labels {
		end := len(text)
		if i+1 < len(labels) {
			end = labels[i+1][0]
		}
		drafts = append(drafts, spokenBy(text[at[2]:at[3]], "", strings.TrimSpace(text[at[1]:end])))
	}
	return drafts
}

func unwrapCall(v gjson.Result, role string, depth int) (drafts []draft) {
	o := messageOf(v)
	_, named := Role(o.str("role", "type"))
	switch {
	case depth > 8, o.child("content").has("function"), !named && o.has("toolname"): // a tool's description, or a call to it
		return nil
	case v.Type == gjson.String:
		return splitPrompt(v.Str, role)
	case v.IsArray():
		for _, item := range v.Array() {
			drafts = append(drafts, unwrapCall(item, role, depth+1)...)
		}
		return drafts
	case named || o.has("callid") || o.get("content", "text", "parts").Exists() && !o.has("output", "messages") && !o.child("content").has("parts"):
		if !named {
			o = append(object{textField("role", role)}, o...)
		}
		drafts, _ = draftsOf(o) // one with no text adds nothing
		return drafts
	}
	if system := partsText(o.get("system")); system != "" {
		drafts = append(drafts, draft{Role: RoleSystem, Text: system})
	}
	inner := o.get("messages", "contents", "content", "input", "output", "message", "prompt", "prompts", "args", "completion")
	if alternatives := o.list("choices", "candidates", "generations"); alternatives.Exists() {
		inner = alternatives.Get("0")
	}
	if !inner.Exists() && role == RoleAssistant && depth == 0 && v.IsObject() {
		return []draft{{Role: role, Text: v.Raw}} // a structured answer
	}
	return append(drafts, unwrapCall(inner, role, depth+1)...)
}
