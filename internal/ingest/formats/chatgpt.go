package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func isChatGPT(o object) bool { return o.get("mapping").IsObject() && !o.has("content") }

// readChatGPT reads the branch of a conversation's tree that the user last saw.
func readChatGPT(f *file, e entry, o object) error {
	if o.get("isdonotremember").Bool() {
		return nil
	}
	nodes := map[string]object{}
	var order []string
	o.get("mapping").ForEach(func(id, node gjson.Result) bool {
		nodes[id.Str], order = objectOf(node), append(order, id.Str)
		return true
	})
	id := o.str("currentnode")
	if nodes[id] == nil {
		id = newestLeaf(nodes, order)
	}
	for node := nodes[id]; node != nil; node = nodes[id] {
		delete(nodes, id) // a damaged tree may hold a cycle
		if d, shown := chatGPTMessage(node.child("message")); shown {
			d.ID = cmp.Or(d.ID, strings.Clone(id))
			e.Drafts = append(e.Drafts, d)
		}
		id = node.str("parent")
	}
	slices.Reverse(e.Drafts)
	e.Whole = true
	e.Conversation = o.str("conversationid", "id")
	f.add(e)
	return nil
}

// newestLeaf stands in for a missing current_node. Among equal times the last node wins.
func newestLeaf(nodes map[string]object, order []string) string {
	parents := map[string]bool{}
	for _, node := range nodes {
		parents[node.str("parent")] = true
	}
	leaf, newest := "", 0.0
	for _, id := range order {
		if t := nodes[id].child("message").get("createtime").Float(); !parents[id] && (leaf == "" || t >= newest) {
			leaf, newest = id, t
		}
	}
	return leaf
}

func chatGPTMessage(m object) (d draft, shown bool) {
	recipient := keyword(m.str("recipient"))
	if m == nil || recipient != "" && recipient != "all" || m.child("metadata").get("isvisuallyhiddenfromconversation").Bool() {
		return d, false
	}
	content := m.child("content")
	switch keyword(content.str("contenttype")) {
	case "thoughts", "reasoningrecap", "usereditablecontext", "modeleditablecontext":
		return d, false
	}
	d = draft{ID: m.str("id"), When: m.str("createtime")}
	d.Role, d.Speaker = whoSpeaks(m)
	d.Text = cmp.Or(partsText(content.get("parts")), content.get("text").Str, m.get("content").Str)
	if d.Role != RoleUser {
		d.Text = stripCitations(d.Text)
	}
	return d, true
}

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
