package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Open WebUI writes reasoning and tool calls into a reply's text.
var webUIDetails = regexp.MustCompile(`(?s)<details\s+type="[^"]*".*?</details>`)

// webUIChat puts a chat's fields after those of the export's record around it, if there is one.
func webUIChat(o object) object { return slices.Concat(o, o.child("chat")) }

func isOpenWebUI(o object) bool {
	return webUIChat(o).child("history").get("messages").IsObject() || o.child("chat").list("messages").Exists()
}

// readOpenWebUI reads one chat of an Open WebUI export.
func readOpenWebUI(f *file, e entry, o object) error {
	chat := webUIChat(o)
	history := chat.child("history")
	var messages []object
	history.get("messages").ForEach(func(id, m gjson.Result) bool {
		messages = append(messages, append(objectOf(m), field{"id", id}, field{key: "parentid", value: gjson.Parse("null")}))
		return true
	})
	if messages == nil {
		messages = objectsOf(chat.list("messages"))
	}
	for _, m := range f.shownOf(messages, "parentid", history.str("currentid")) {
		d := draft{ID: m.str("id"), When: whenOf(m), Text: partsText(m.get("content"))}
		if d.Role, d.Speaker = whoSpeaks(m); d.Role == RoleAssistant {
			d.Text = cmp.Or(strings.TrimSpace(webUIDetails.ReplaceAllString(d.Text, "")), m.get(`output`).Get(`#(type=="message").content.0.text`).Str)
		}
		e.Drafts = append(e.Drafts, d)
	}
	e.Whole, e.Label, e.Title = true, chat.str("id"), chat.str("title")
	f.add(e)
	return nil
}
