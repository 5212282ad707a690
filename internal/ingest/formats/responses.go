package formats

import (
	"cmp"
	"fmt"
)

func isResponse(o object) bool {
	return (o.str("object") == "response" && o.list("output").Exists() || o.str("object") == "chat.completion") && !isList(o)
}

// readResponse reads a reply of OpenAI's that was logged without a list of
// messages. Responses that name their predecessor share a conversation.
func readResponse(f *file, e entry, o object) error {
	first, known := f.names.tree.get(digestOf("response", o.str("previousresponseid")))
	if !known {
		first = digestOf(cmp.Or(o.str("previousresponseid"), o.str("id"), f.name)).short()
	}
	if id := o.str("id"); id != "" {
		f.names.tree.set(digestOf("response", id), first)
	}
	e.Conversation = cmp.Or(o.str(conversationKeys...), o.child("conversation").str("id"), fmt.Sprintf("c-%016x", first))
	if input := o.get("input").Str; input != "" {
		e.Drafts = append(e.Drafts, draft{Role: RoleUser, Text: input})
	}
	if e.Drafts = append(e.Drafts, replyOf(o)...); e.Drafts == nil {
		f.leaveOut(noText)
	}
	for i := range e.Drafts {
		e.Drafts[i].When = whenOf(o)
	}
	f.add(e)
	return nil
}
