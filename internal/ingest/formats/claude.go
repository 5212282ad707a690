package formats

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

func isClaude(o object) bool { return o.list("chatmessages").Exists() }

// readClaude reads one conversation of a Claude export.
func readClaude(f *file, e entry, o object) error {
	e.Whole = true
	e.Conversation = o.str("uuid", "id")
	for i, item := range o.list("chatmessages").Array() {
		m := objectOf(item)
		if err := e.takeSpace(m); err != nil {
			return err
		}
		if !m.has("text", "content") {
			f.failAt(e.Line, e.Record, fmt.Errorf(`message %d has no "text" or "content"`, i+1))
			continue
		}
		d := draft{ID: m.str("uuid", "id"), When: whenOf(m), Text: partsText(m.get("content"))}
		d.Role, d.Speaker = whoSpeaks(m)
		// "text" repeats the blocks, thinking included, so it serves only where they say nothing.
		if blank(d.Text) && !slices.ContainsFunc(m.list("content").Array(), isClaudeWork) {
			d.Text = m.get("text").Str
		}
		e.Drafts = append(e.Drafts, d)
	}
	f.add(e)
	return nil
}

func isClaudeWork(block gjson.Result) bool {
	kind := keyword(objectOf(block).str("type"))
	return kind == "thinking" || kind == "tooluse" || kind == "toolresult"
}
