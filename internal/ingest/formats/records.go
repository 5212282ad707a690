package formats

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	errOwnExport = errors.New("this is an export of Recollect, not a history: read it with `recollect import`")
	errEpisodes  = errors.New("this holds episodes, not messages: read it with `recollect episodes import`")
	errSpace     = errors.New(`"space" is empty or no text: name the space, or leave the field out for the default`)
	errSpaces    = errors.New(`one conversation names several spaces: write a record for each space, or give each message its "conversation"`)
	errShape     = errors.New(`the record is no message or conversation: it needs "content" or "messages"`)

	listKeys         = strings.Fields("messages conversations conversation chatmessages turns history chat dialogue dialog contents")
	wrapperKeys      = strings.Fields("conversations data items chats sessions threads records")
	requestIDPattern = regexp.MustCompile(`^(chatcmpl|cmpl|req|request|msg|resp)[-_]`)
)

// readJSON reads each record by its own shape, and reports whether any had a known one.
func (f *file) readJSON(src source) bool {
	const mostDeferred = 1000
	var deferred []error // records of no known shape, until the file proves to be a history
	known, faults := false, false
	for s := newSplitter(src, f.opts); !f.done(); {
		v, err := s.next()
		if err == io.EOF { //nolint:errorlint // next returns it bare
			break
		}
		if err != nil {
			faults = true
			f.report(err)
			continue
		}
		at := entry{Line: v.Line, Record: v.Record}
		if s.inArray {
			at.Array = s.arrays
		}
		switch err := f.readRecord(at, gjson.ParseBytes(v.Raw)); {
		case errors.Is(err, errOwnExport), errors.Is(err, errEpisodes) && !known:
			f.report(v.Fail(err))
			return true
		case errors.Is(err, errShape) && !known:
			if len(deferred) < mostDeferred {
				deferred = append(deferred, v.Fail(err))
			}
		default:
			for _, earlier := range deferred {
				f.report(earlier)
			}
			if known, deferred = true, nil; err != nil {
				f.report(v.Fail(err))
			}
		}
	}
	if len(deferred) > 0 && (!src.found || dataExtensions[f.extension] > 0) {
		f.report(deferred[0])
		if len(deferred) > 1 {
			f.fail(f.name, errUnknownFormat)
		}
	}
	return known || faults || len(deferred) == 0
}

// readRecord reads one JSON record; e holds its place, and the space of the
// record around it, if any.
func (f *file) readRecord(e entry, v gjson.Result) error {
	if v.IsArray() {
		return f.readList(e, nil, v)
	}
	o := objectOf(v)
	request := o.child("request", "body", "params")
	var err error
	if e.Space, err = spaceOf(e.Space, o, request, request.child("body")); err != nil {
		return err
	}
	if body := request.child("body"); body != nil {
		request = body
	}
	switch {
	case o.str("format") == "recollect-export":
		return errOwnExport
	case o.has("mapping") && !o.has("content"):
		return f.readChatGPT(e, o)
	case o.list("chatmessages").Exists():
		if e.Space, err = sharedSpace(e.Space, o.list("chatmessages").Array()); err == nil {
			f.readClaude(e, o)
		}
		return err
	case sampleFormat(o) != "":
		_, err := f.readSample(e, o)
		return err
	case o.list("steps", "episodes").Exists() && !o.has("messages", "content"):
		return errEpisodes
	}
	if inner := o.list(wrapperKeys...); inner.Exists() && !o.has("messages", "content") && holdsRecords(inner) {
		return f.readWrapped(e, inner)
	}
	merged := slices.Concat(o, request)
	if !o.has("role") && (!isMessage(o) || merged.has("messages", "conversations")) {
		if list := merged.list(listKeys...); list.Exists() {
			return f.readList(e, merged, list)
		}
	}
	if list := merged.list("input"); objectOf(list.Get("0")).has("role") {
		return f.readList(e, merged, list)
	}
	if o = unwrapMessage(o); !isMessage(o) {
		return errShape
	}
	if e.Space, err = spaceOf(e.Space, o); err != nil {
		return err
	}
	e.Format = FormatNative
	return f.readMessage(e, o)
}

// spaceOf returns the space that the last of some objects to name one names, or else outer.
func spaceOf(outer string, objects ...object) (string, error) {
	for _, o := range objects {
		// An object there is another program's notion of a space, such as a chat room.
		if space := o.get(spaceKeys...); space.Exists() && !space.IsObject() {
			if outer = o.str(spaceKeys...); outer == "" {
				return "", errSpace
			}
		}
	}
	return outer, nil
}

// sharedSpace returns the space of one conversation, which its messages may name.
// Its system prompt and reply name none, so it cannot be split between several.
func sharedSpace(outer string, messages []gjson.Result) (string, error) {
	for _, item := range messages {
		space, err := spaceOf(outer, objectOf(item), messageOf(item))
		if err != nil {
			return "", err
		}
		if outer != "" && space != outer {
			return "", errSpaces
		}
		outer = space
	}
	return outer, nil
}

// holdsRecords tells a list of conversations, or of messages that name theirs,
// from the messages of one conversation.
func holdsRecords(list gjson.Result) bool {
	first := objectOf(list.Get("0"))
	return first.has("mapping") || first.list(listKeys...).Exists() || first.has(conversationKeys...) && isMessage(first)
}

func (f *file) readWrapped(e entry, list gjson.Result) error {
	list.ForEach(func(_, item gjson.Result) bool {
		e.Record++
		if err := f.readRecord(e, item); err != nil {
			f.failAt(e.Line, e.Record, err)
		}
		return !f.done()
	})
	return nil
}

// readMessage reads a record, or a table's row, that holds one message.
func (f *file) readMessage(e entry, o object) (err error) {
	if e.Drafts, err = draftsOf(o); err != nil {
		return err
	}
	e.Space, e.Conversation = cmp.Or(o.str(spaceKeys...), e.Space), o.str(conversationKeys...)
	e.Edits = e.Format == FormatNative && o.str("conversation") != "" && o.str("id") != ""
	if e.Conversation == "" {
		e.Conversation = o.child("conversation").str("id")
	}
	if e.Conversation == "" && e.Format == FormatNative {
		// Ids that only count lines would overwrite another file's in the default
		// conversation, and a bare array is a conversation by itself.
		id := o.str(idKeys...)
		if id == "" && e.Array == 0 || strings.Trim(id, "0123456789") != "" {
			e.Conversation = defaultConversation
		}
	}
	f.add(e)
	return nil
}

// readList reads a conversation given as a list: OpenAI's, Anthropic's,
// ShareGPT's, or the body of a request to Recollect.
func (f *file) readList(e entry, o object, list gjson.Result) (err error) {
	items := list.Array()
	if len(items) > 0 && !slices.ContainsFunc(items, func(v gjson.Result) bool { return isMessage(messageOf(v)) }) {
		return errShape
	}
	e.Format, e.Whole = FormatMessages, true
	if objectOf(list.Get("0")).has("from") {
		e.Format = FormatShareGPT
	}
	e.When = whenOf(o)
	e.Conversation = cmp.Or(o.str(conversationKeys...), o.child("metadata").str(conversationKeys...))
	isRequest := e.Format == FormatMessages && o.has("model", "request", "response", "choices")
	if id := o.str("id", "uuid"); !isRequest && !requestIDPattern.MatchString(id) {
		e.Label = id
	}
	if system := partsText(o.get("system", "instructions")); system != "" {
		e.Drafts = append(e.Drafts, draft{Role: RoleSystem, Text: system})
	}
	standsAlone := func(item gjson.Result) bool {
		return e.Conversation == "" && messageOf(item).str(conversationKeys...) != ""
	}
	outer := e.Space
	if e.Space, err = sharedSpace(outer, slices.DeleteFunc(slices.Clone(items), standsAlone)); err != nil {
		return err
	}
	for i, item := range items {
		m := messageOf(item)
		if standsAlone(item) {
			own := entry{Format: FormatNative, Line: e.Line, Record: e.Record}
			if own.Space, err = spaceOf(outer, objectOf(item), m); err == nil {
				err = f.readMessage(own, m)
			}
		} else {
			var drafts []draft
			drafts, err = draftsOf(m)
			e.Drafts = append(e.Drafts, drafts...)
		}
		if err != nil {
			f.failAt(e.Line, e.Record, fmt.Errorf("message %d: %w", i+1, err))
		}
	}
	e.Drafts = append(e.Drafts, replyOf(o)...)
	f.add(e)
	return nil
}

// replyOf returns the model's reply, if it is logged beside the request. It has
// no id or time of its own, so that it matches its repeat in the next request.
func replyOf(o object) []draft {
	reply := o.get("response", "completion", "reply", "output")
	response := objectOf(reply)
	if body := response.child("body"); body != nil {
		response = body
	}
	if choice := objectOf(append(response, o...).list("choices").Get("0")); choice != nil {
		response = choice
	}
	if message := response.child("message"); message != nil {
		response = message
	}
	texts := []string{reply.Str, partsText(response.get("content", "text"))}
	for _, item := range append(response, o...).list("output").Array() {
		if m := objectOf(item); m.str("role") == RoleAssistant {
			texts = append(texts, partsText(m.get("content")))
		}
	}
	var drafts []draft
	for _, text := range texts {
		if text != "" {
			drafts = append(drafts, draft{Role: RoleAssistant, Text: text})
		}
	}
	return drafts
}
