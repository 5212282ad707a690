package formats

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

func isClaude(o object) bool { return o.list("chatmessages").Exists() }

// readClaude reads one conversation of a Claude export.
func readClaude(f *file, e entry, o object) error {
	e.Whole, e.Conversation, e.Title = true, o.str("uuid", "id"), o.str("name")
	for i, m := range f.shownOf(objectsOf(o.list("chatmessages")), "parentmessageuuid", o.str("currentleafmessageuuid")) {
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
		// What was pasted or attached may be anybody's words, so it is not stored as the user's.
		for j, attached := range objectsOf(m.list("attachments")) {
			pasted := draft{Role: RoleTool, Speaker: attached.str("filename"), When: d.When, Text: attached.get("extractedcontent").Str}
			if d.ID != "" {
				pasted.ID = fmt.Sprintf("%s.%d", d.ID, j+1)
			}
			if len(pasted.Text) > f.maxMessageBytes() {
				f.leaveOut(hugeOutput)
			} else {
				e.Drafts = append(e.Drafts, pasted)
			}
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
