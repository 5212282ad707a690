package formats

import (
	"cmp"
	"fmt"
	"slices"
)

// withResponse puts the fields of a logged reply before those of its record and its request.
func withResponse(o object) object {
	response := o.child("response")
	return slices.Concat(response.child("body"), response, withRequest(o))
}

func isResponse(o object) bool {
	all := withResponse(o)
	return all.str("object") == "response" && all.list("output").Exists() || all.str("object") == "chat.completion" && !isList(o)
}

// readResponse reads a reply of OpenAI's, with its input if that was logged.
// Responses that name their predecessor share a conversation.
func readResponse(f *file, e entry, record object) error {
	o := withResponse(record)
	if isList(record) && o.str("previousresponseid") == "" { // it holds its conversation from the start
		err := readList(f, e, record)
		var derived uint64
		if _, named := fmt.Sscanf(f.batch.Conversation, "c-%x", &derived); named == nil {
			f.names.tree.set(digestOf("response", o.str("id")), derived)
		}
		return err
	}
	first, known := f.names.tree.get(digestOf("response", o.str("previousresponseid")))
	if !known {
		first = digestOf(cmp.Or(o.str("previousresponseid"), o.str("id"), f.name)).short()
	}
	if id := o.str("id"); id != "" {
		f.names.tree.set(digestOf("response", id), first)
	}
	e.Conversation = cmp.Or(o.str(conversationKeys...), o.child("conversation").str("id"), fmt.Sprintf("c-%016x", first))
	if e.Drafts = slices.Concat(unwrapCall(o.get("input"), RoleUser, 0), replyOf(record)); e.Drafts == nil {
		f.leaveOut(noText)
	}
	for i := range e.Drafts {
		e.Drafts[i].When = whenOf(o)
	}
	f.add(e)
	return nil
}
