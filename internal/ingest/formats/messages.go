package formats

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	errSpaces = errors.New(`one conversation names several spaces: write a record for each space, or give each message its "conversation"`)

	listKeys         = strings.Fields("messages conversations conversation turns history chat dialogue dialog contents input items data")
	requestIDPattern = regexp.MustCompile(`^(chatcmpl|cmpl|req|request|msg|resp)[-_]`)
)

// withRequest adds the fields of a logged request to those of its record.
func withRequest(o object) object {
	request := o.child("request", "body", "params")
	return slices.Concat(o, request, request.child("body"))
}

// isList fits a conversation given as a list of messages: OpenAI's,
// Anthropic's, or the body of a request to Recollect.
func isList(o object) bool {
	o = withRequest(o)
	items := o.list(listKeys...)
	if o.has("role") || !items.Exists() || o.has("content") && !o.has("messages", "conversations", "input") {
		return false
	}
	found := items.Raw == "[]" && o.has("messages", "conversations")
	items.ForEach(func(_, item gjson.Result) bool {
		m := messageOf(item)
		found = isMessage(m) || m.has("from") && m.get("value").Type == gjson.String
		return !found
	})
	return found
}

func isShareGPT(o object) bool {
	return objectOf(o.list(listKeys...).Get("0")).has("from") && isList(o)
}

func readList(f *file, e entry, o object) (err error) {
	o = withRequest(o)
	if e.Space, err = spaceOf(e.Space, o); err != nil {
		return err
	}
	outer := entry{Space: e.Space, Line: e.Line, Record: e.Record}
	e.Whole, e.When, e.Title = true, whenOf(o), o.str("title")
	e.Conversation = cmp.Or(o.str(conversationKeys...), o.child("metadata").str(conversationKeys...))
	isRequest := f.format != "sharegpt" && o.has("model", "request", "response", "choices")
	if id := o.str("id", "uuid"); !isRequest && !requestIDPattern.MatchString(id) {
		e.Label = id
	}
	if system := partsText(o.get("system", "instructions")); system != "" {
		e.Drafts = append(e.Drafts, draft{Role: RoleSystem, Text: system})
	}
	items := o.list(listKeys...).Array()
	// OpenAI's API gives a page of items newest first, unless asked otherwise.
	if o.str("object") == "list" && len(items) > 1 && items[0].Get("role").Str == RoleAssistant && items[len(items)-1].Get("role").Str != RoleAssistant {
		slices.Reverse(items)
	}
	for i, item := range items {
		m := messageOf(item)
		var drafts []draft
		if e.Conversation == "" && m.str(conversationKeys...) != "" {
			err = readNative(f, outer, m)
		} else if err = e.takeSpace(m); err != nil {
			return err
		} else {
			drafts, err = draftsOf(m)
		}
		if e.Drafts = append(e.Drafts, drafts...); err != nil {
			f.failAt(e.Line, e.Record, fmt.Errorf("message %d: %w", i+1, err))
		}
	}
	e.Drafts = append(e.Drafts, replyOf(o)...)
	for i, d := range e.Drafts {
		e.Drafts[i].Expires = cmp.Or(d.Expires, expiryOf(o))
	}
	f.add(e)
	return nil
}

// takeSpace lets a message name the space of its conversation, which has only one.
func (e *entry) takeSpace(message object) error {
	space, err := spaceOf(e.Space, message)
	if err == nil && e.Space != "" && space != e.Space {
		return errSpaces
	}
	e.Space = space
	return err
}

// replyOf returns the model's reply, if it is logged beside the request. It has
// no id or time of its own, so that it matches its repeat in the next request.
func replyOf(o object) (drafts []draft) {
	reply := o.get("response", "completion", "reply", "output")
	response := objectOf(reply)
	response = slices.Concat(response.child("body"), response)
	both := slices.Concat(response, o)
	if choice := objectOf(both.list("choices").Get("0")); choice != nil {
		response = choice
	}
	texts := []string{reply.Str, partsText(slices.Concat(response.child("message"), response).get("content", "text"))}
	for _, item := range both.list("output").Array() {
		if m := objectOf(item); m.str("role") == RoleAssistant {
			texts = append(texts, partsText(m.get("content")))
		}
	}
	for _, text := range texts {
		if text != "" {
			drafts = append(drafts, draft{Role: RoleAssistant, Text: text})
		}
	}
	return drafts
}
