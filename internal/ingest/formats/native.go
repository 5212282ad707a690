package formats

import (
	"cmp"
	"errors"
	"strings"
)

var errSpace = errors.New(`"space" is empty or no text: name the space, or leave the field out for the default`)

func isNative(o object) bool { return isMessage(unwrapMessage(o)) }

// readNative reads a JSON record that is one message.
func readNative(f *file, e entry, o object) (err error) {
	o = unwrapMessage(o)
	if e.Space, err = spaceOf(e.Space, o); err != nil {
		return err
	}
	e.Edits = o.str("conversation") != "" && o.str("id") != ""
	// Ids that only count lines would overwrite another file's in the default
	// conversation, and a bare array is a conversation by itself.
	id := o.str(idKeys...)
	if e.Array != 0 && (id == "" || o.str("type") == "message" && o.list("content").Exists()) {
		f.bareArray = e.Array
	}
	if id == "" && e.Array == 0 || strings.Trim(id, "0123456789") != "" && (e.Array == 0 || e.Array != f.bareArray) {
		e.Conversation = defaultConversation
	}
	return f.readMessage(e, o)
}

// readMessage reads the fields of a record or of a table's row.
func (f *file) readMessage(e entry, o object) (err error) {
	if e.Drafts, err = draftsOf(o); err != nil {
		return err
	}
	if reply := o.get(replyKey); reply.Exists() {
		e.Drafts = append(e.Drafts, draft{Role: RoleAssistant, When: whenOf(o), Text: reply.String()})
	}
	e.Space = cmp.Or(o.str("space"), e.Space)
	e.Conversation = cmp.Or(o.str(conversationKeys...), o.child("conversation").str("id"), e.Conversation)
	f.add(e)
	return nil
}

// spaceOf returns the space that o names, or else outer.
func spaceOf(outer string, o object) (string, error) {
	// An object there is another program's notion of a space, such as a chat room.
	if space := o.get("space"); !space.Exists() || space.IsObject() {
		return outer, nil
	} else if name := o.str("space"); name != "" {
		return name, nil
	}
	return "", errSpace
}
