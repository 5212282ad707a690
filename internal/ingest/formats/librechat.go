package formats

import (
	"cmp"
	"encoding/json"
	"errors"
)

func isLibreChat(o object) bool {
	return objectOf(o.list("messagestree", "messages").Get("0")).has("iscreatedbyuser")
}

// libreMessage is a message of a LibreChat export. In a recursive one it holds its replies.
type libreMessage struct {
	MessageID, ParentMessageID, CreatedAt, Text string
	IsCreatedByUser                             bool
	Content                                     json.RawMessage
	Children                                    []libreMessage
}

// readLibreChat reads one conversation. Its sender is a free label, so only
// isCreatedByUser tells who spoke. Of siblings, the latest stands.
func readLibreChat(f *file, e entry, o object) error {
	var roots []libreMessage
	if json.Unmarshal([]byte(o.list("messagestree", "messages").Raw), &roots) != nil {
		return errors.New("a message of this LibreChat conversation has a field of the wrong type")
	}
	var nodes []node
	drafts := map[string]draft{}
	branches := o.get("branches").Raw != "false"
	var visit func(parent string, siblings []libreMessage)
	visit = func(parent string, siblings []libreMessage) {
		for _, m := range siblings {
			content, _ := parseJSON(m.Content) // most messages have none
			d := draft{ID: m.MessageID, Role: RoleAssistant, When: m.CreatedAt, Text: cmp.Or(m.Text, partsText(content))}
			if m.IsCreatedByUser {
				d.Role = RoleUser
			}
			n := node{m.MessageID, cmp.Or(parent, m.ParentMessageID), object{textField("time", m.CreatedAt)}}
			nodes, drafts[n.id], e.Drafts = append(nodes, n), d, append(e.Drafts, d)
			visit(m.MessageID, m.Children)
		}
	}
	if visit("", roots); branches && len(drafts) == len(nodes) && nodes[len(nodes)-1].parent != "" {
		e.Drafts = nil
		for _, n := range f.shownBranch(nodes, "") {
			e.Drafts = append(e.Drafts, drafts[n.id])
		}
	}
	e.Whole, e.Conversation, e.Title = true, o.str("conversationid"), o.str("title")
	f.add(e)
	return nil
}
