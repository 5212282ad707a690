package formats

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

func isChatGPT(o object) bool {
	mapping := o.get("mapping")
	return mapping.IsObject() && (o.has("currentnode") || objectOf(mapping.Get("*")).has("message", "children"))
}

// readChatGPT reads one conversation of a ChatGPT export.
func readChatGPT(f *file, e entry, o object) error {
	if o.get("isdonotremember").Bool() {
		f.leaveOut(notToRemember)
		return nil
	}
	var nodes []node
	o.get("mapping").ForEach(func(id, v gjson.Result) bool {
		n := objectOf(v)
		nodes = append(nodes, node{id.Str, n.str("parent"), n.child("message")})
		return true
	})
	for _, n := range f.shownBranch(nodes, o.str("currentnode")) {
		m, content := n.message, n.message.child("content")
		if cmp.Or(keyword(m.str("recipient")), "all") != "all" || m.child("metadata").get("isvisuallyhiddenfromconversation").Bool() ||
			chatGPTHidden[keyword(content.str("contenttype"))] > 0 {
			f.leaveOut(hidden)
			continue
		}
		d := draft{ID: cmp.Or(m.str("id"), strings.Clone(n.id)), When: m.str("createtime")}
		d.Role, d.Speaker = whoSpeaks(m)
		if d.Text = cmp.Or(partsText(content.get("parts")), content.get("text").Str, m.get("content").Str); d.Role != RoleUser {
			d.Text = stripCitations(d.Text)
		}
		e.Drafts = append(e.Drafts, d)
	}
	e.Whole, e.Conversation, e.Title = true, o.str("conversationid", "id"), o.str("title")
	f.add(e)
	return nil
}

var chatGPTHidden = numbered("thoughts reasoningrecap usereditablecontext modeleditablecontext")

// Citations are written as 【3†source】, or between the private-use characters E200 and E201.
var citationPattern = regexp.MustCompile(` ?【[^【】†]*†[^【】]*】| ?\x{E200}[^\x{E200}\x{E201}]*\x{E201}|[\x{E200}-\x{E206}]`)

func stripCitations(text string) string {
	if !strings.Contains(text, "†") && !strings.Contains(text, "\xee\x88") {
		return text
	}
	return citationPattern.ReplaceAllStringFunc(text, func(marker string) string {
		// An entity's marker stands in the sentence for its name.
		space, entity, ok := strings.Cut(marker, "\uE200entity\uE202")
		if !ok {
			return ""
		}
		return space + gjson.Get(strings.TrimSuffix(entity, "\uE201"), "1").Str
	})
}
