package formats

import (
	"cmp"
	"slices"
	"strings"
)

func isTelegram(o object) bool {
	first := objectOf(o.list("messages").Get("0"))
	return o.child("chats").list("list").Exists() || o.has("type") && first.has("dateunixtime", "textentities", "fromid", "actorid")
}

// readTelegram reads Telegram Desktop's export of one chat, or of a whole account.
func readTelegram(f *file, e entry, o object) error {
	chats := []object{o}
	if !o.has("messages") {
		chats = slices.Concat(objectsOf(o.child("chats").list("list")), objectsOf(o.child("leftchats").list("list")))
	}
	for _, chat := range chats {
		e.Whole, e.Label, e.Title, e.Drafts = true, chat.str("id"), chat.str("name"), nil
		for _, m := range objectsOf(chat.list("messages")) {
			if m.str("type") == "service" {
				f.leaveOut(notice)
				continue
			}
			var text strings.Builder
			for _, piece := range m.get("text").Array() {
				text.WriteString(cmp.Or(piece.Str, objectOf(piece).get("text").Str))
			}
			// "date" is the exporter's local time. Forwarded words are their author's.
			d := draft{ID: m.str("id"), Role: RoleUser, Speaker: m.str("forwardedfrom", "from", "fromid"), When: m.str("dateunixtime", "date"), Text: text.String()}
			if chat.str("type") == "bot_chat" && m.str("fromid") == "user"+e.Label {
				d.Role = RoleAssistant
			}
			e.Drafts = append(e.Drafts, d)
		}
		f.add(e)
	}
	return nil
}
