package formats

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	claudeCodeLines = numbered("queue-operation permission-mode last-prompt ai-title custom-title")
	// A slash command with a sentence after it is a request. One with a word or two is a setting.
	commandRequest = regexp.MustCompile(`(?s)<command-args>\s*(\S+\s+\S+\s+[^\s<].*?)</command-args>`)
)

func isClaudeCode(o object) bool {
	switch kind := o.str("type"); kind {
	case "summary":
		return o.has("leafuuid")
	case "file-history-snapshot":
		return o.has("snapshot")
	case RoleUser, RoleAssistant:
		return o.has("sessionid") && o.has("uuid") && o.child("message").has("content")
	default:
		return o.has("sessionid") && (claudeCodeLines[kind] > 0 || o.has("issidechain"))
	}
}

// readClaudeCode reads one line of a Claude Code session.
func readClaudeCode(f *file, e entry, o object) error {
	s := &f.session
	if id := o.str("sessionid"); id != "" && id != s.id {
		*s = session{id: id, summaries: s.summaries}
	}
	s.delegated = o.get("issidechain").Bool() || o.str("parenttooluseid") != ""
	s.title = cmp.Or(o.str("customtitle"), s.title, o.str("aititle"), s.summaries[o.str("uuid")])
	f.retitle(s.id, s.title)
	kind, attachment := o.str("type"), o.child("attachment")
	switch {
	case attachment.str("type") == "queued_command" && cmp.Or(attachment.str("commandmode"), "prompt") == "prompt":
		// This was typed while the agent worked, and has no line of type "user".
		f.addLogged(e, draft{ID: o.str("uuid"), Role: RoleUser, When: whenOf(o), Text: partsText(attachment.get("prompt"))})
	case kind != RoleUser && kind != RoleAssistant:
		if leaf := o.str("leafuuid"); kind == "summary" && len(s.summaries) < 1000 {
			if s.summaries == nil {
				s.summaries = map[string]string{}
			}
			s.summaries[leaf] = o.str("summary")
		}
		f.leaveOut(bookkeeping)
	case o.get("ismeta").Bool(), o.get("iscompactsummary").Bool(), o.child("message").str("model") == "<synthetic>":
		f.leaveOut(byClient)
	default:
		drafts, err := draftsOf(unwrapMessage(o))
		for i, d := range drafts {
			if d.Role == RoleUser && strings.HasPrefix(d.Text, "<command-") {
				drafts[i].Text = commandRequest.ReplaceAllString(d.Text, "$1")
			}
		}
		f.addLogged(e, drafts...)
		return err
	}
	return nil
}
