package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/server/access"
	"github.com/recollect/recollect/internal/text/secrets"
)

const (
	defaultConversation = "default"
	defaultAround       = 7    // messages: one, and three on either side
	focusBytes          = 8000 // of the message that read_messages is asked for
)

func init() {
	define("remember", "Remember", access.Write, (*client).remember,
		"Store something for later conversations: a fact, preference, decision or event. Write it so that it makes sense by itself, "+
			"with names in place of pronouns. When something has changed, remember the new state: the old one need not be forgotten. "+
			"For a lasting fact that the user gave, add a tag, and a subject and attribute if a later value should replace it.")
	define("forget", "Forget", access.Forget, (*client).forget,
		"Permanently erase one message, one conversation or one episode, and all that was derived from it. Use it only when the user asks. "+
			"Find the ids with recall first: to erase a piece of evidence, forget each of its sources.")
	define("read_messages", "Read messages", access.Read, (*client).readMessages,
		"Read a conversation word for word, around a source of some evidence. Use it to see what a message replied to, or to read a clipped one in full.")
}

type rememberArgs struct {
	Content      string `json:"content" jsonschema:"What to remember."`
	Conversation string `json:"conversation,omitempty" jsonschema:"A name that groups related messages, so that they can be read or forgotten together."`
	Role         string `json:"role,omitempty" jsonschema:"Where it comes from: user (the default) for what the user told you, assistant for your own conclusions, tool for what a tool or document said."`
	Speaker      string `json:"speaker,omitempty" jsonschema:"The name of who said it."`
	Time         string `json:"time,omitempty" jsonschema:"When it was said, if not now: 2025-03-10 or 2025-03-10T09:00:00+01:00."`

	Tag       string   `json:"tag,omitempty" jsonschema:"For a fact: one to three words to file it under. Reuse a tag of the outline."`
	Cues      []string `json:"cues,omitempty" jsonschema:"For a fact: names and things to find it by."`
	Subject   string   `json:"subject,omitempty" jsonschema:"Whom or what a fact is about; the user by default."`
	Attribute string   `json:"attribute,omitempty" jsonschema:"What a fact settles, such as city. A later fact with this subject and attribute replaces it."`
	Value     string   `json:"value,omitempty" jsonschema:"The attribute's value."`
	Single    *bool    `json:"single,omitempty" jsonschema:"False if the attribute's values add up, as pets do."`
	Standing  *bool    `json:"standing,omitempty" jsonschema:"True for an instruction or constraint of the user's that should shape every later turn."`
}

type remembered struct {
	Fact         string `json:"fact,omitempty"` // its id, if it was stored as one
	Conversation string `json:"conversation"`
	Message      string `json:"message"`
}

func (c *client) remember(ctx context.Context, in rememberArgs) (remembered, error) {
	raw, _ := json.Marshal(map[string]string{"content": in.Content, "role": in.Role, "speaker": in.Speaker, "time": in.Time}) // text cannot fail
	_, parts, err := formats.ParseMessage(raw)
	if err != nil {
		return remembered{}, err
	}
	said := parts[0] // text is one message
	stands := in.Standing != nil && *in.Standing
	switch isFact := stands || len(in.Cues) > 0 || in.Tag+in.Subject+in.Attribute+in.Value != ""; {
	case isFact && cmp.Or(said.Role, graph.RoleUser) == graph.RoleUser:
		return c.rememberFact(ctx, in, said.Time)
	case stands:
		return remembered{}, invalid.Field("standing", "is only for what the user said: leave it out")
	}
	m := recollect.Message{Conversation: cmp.Or(in.Conversation, defaultConversation), Role: said.Role, Speaker: said.Speaker, Content: said.Text, Time: said.Time}
	// This is no transcript that is sent again, so it may repeat what was forgotten.
	added, err := c.space.Add(ctx, []recollect.Message{m}, recollect.AddOptions{Restore: true})
	if err != nil {
		return remembered{}, err
	}
	return remembered{Conversation: m.Conversation, Message: added.IDs[0]}, nil
}

func (c *client) rememberFact(ctx context.Context, in rememberArgs, said time.Time) (remembered, error) {
	fact, err := c.space.AddFact(ctx, recollect.NewFact{
		Text: in.Content, Subject: in.Subject, Attribute: in.Attribute, Value: in.Value, Single: in.Single, Tag: in.Tag, Cues: in.Cues,
		Standing: in.Standing, Conversation: in.Conversation, Speaker: in.Speaker, Time: said,
	})
	if err != nil {
		return remembered{}, err
	}
	source := fact.Statements[len(fact.Statements)-1].Sources[0]
	return remembered{Fact: fact.ID, Conversation: source.Conversation, Message: source.Message}, nil
}

// timeOf reads an argument that is a time, or empty.
func timeOf(field, s string) (time.Time, error) {
	if s == "" {
		return time.Time{}, nil
	}
	return formats.FieldTime(field, s)
}

type forgetArgs struct {
	Conversation string  `json:"conversation,omitempty" jsonschema:"The conversation of a source. Without message, all of it is erased."`
	Message      *string `json:"message,omitempty" jsonschema:"The message of a source."`
	Episode      string  `json:"episode,omitempty" jsonschema:"The id of an episode, in place of the other two."`
	Whole        bool    `json:"whole_conversation,omitempty" jsonschema:"Confirms erasing all of the conversation named default, which holds everything that was stored without one."`
	DryRun       bool    `json:"dry_run,omitempty" jsonschema:"Only count what would be erased."`
}

type forgotten struct {
	Note     string `json:"note"`
	Messages int    `json:"messages"`
	Notes    int    `json:"notes"`
	Episodes int    `json:"episodes"`
}

func (c *client) forget(ctx context.Context, in forgetArgs) (forgotten, error) {
	what, err := in.selection()
	if err != nil {
		return forgotten{}, err
	}
	gone, err := c.Forget(ctx, what)
	out := forgotten{Note: "Erased.", Messages: gone.Messages, Notes: gone.Notes, Episodes: gone.Episodes}
	switch {
	case gone == recollect.Forgotten{}:
		out.Note = "Nothing matched, so nothing was erased. Take conversation and message from the sources that recall gives."
	case in.DryRun:
		out.Note = "Nothing was erased. This much would be."
	}
	return out, err
}

// selection makes sure that an argument that is empty or left out cannot widen
// what is forgotten to everything.
func (in forgetArgs) selection() (recollect.Forget, error) {
	what := recollect.Forget{Conversation: in.Conversation, Episode: in.Episode, DryRun: in.DryRun}
	switch {
	case in.Message != nil && *in.Message == "" && in.Conversation != "" && !in.Whole && !in.DryRun:
		return what, invalid.Field("message", "is empty: give the id of a message, or set whole_conversation if the user wants all of the conversation erased")
	case in.Message != nil && *in.Message != "":
		what.Conversation, what.Message = cmp.Or(in.Conversation, defaultConversation), *in.Message
	case in.Conversation == "" && in.Episode == "":
		return what, invalid.Field("conversation", "is missing: name a conversation, a message or an episode. Only the user can erase everything, with `recollect forget --all`")
	case in.Conversation == defaultConversation && !in.Whole && !in.DryRun:
		return what, invalid.Field("message", "is missing, and this conversation holds everything that was stored without one: name a message, or set whole_conversation if the user wants all of that erased")
	}
	return what, nil
}

type readArgs struct {
	Conversation string `json:"conversation" jsonschema:"The conversation of a source."`
	Message      string `json:"message,omitempty" jsonschema:"The message to read around. Without it, reading starts at the beginning."`
	Offset       int    `json:"offset,omitempty" jsonschema:"To read on in a clipped message: its next_offset."`
	Limit        int    `json:"limit,omitempty" jsonschema:"How many messages; 7 by default."`
	Cursor       string `json:"cursor,omitempty" jsonschema:"The next_cursor of an earlier result, for the messages after it."`
}

type turn struct {
	Message    string `json:"message"`
	Role       string `json:"role"`
	Speaker    string `json:"speaker,omitempty"`
	SaidAt     string `json:"said_at,omitempty"`
	Text       string `json:"text"`
	NextOffset int    `json:"next_offset,omitempty"` // set if the text is clipped
}

type transcript struct {
	Note       string `json:"note"`
	Messages   []turn `json:"messages"`
	NextCursor string `json:"next_cursor,omitempty"`
}

func (c *client) readMessages(ctx context.Context, in readArgs) (transcript, error) {
	if in.Offset > 0 && in.Message == "" {
		return transcript{}, invalid.Field("offset", "needs the message to read on in")
	}
	limit := cmp.Or(in.Limit, defaultAround)
	if in.Offset > 0 {
		limit = cmp.Or(in.Limit, 1) // its surroundings have been seen
	}
	page, err := c.space.Messages(ctx, recollect.MessageQuery{Conversation: in.Conversation, Around: in.Message, Paging: recollect.Paging{Cursor: in.Cursor, Limit: limit}})
	out := transcript{Note: noteFor(len(page.Items), "There are no more messages."), Messages: []turn{}, NextCursor: page.Next}
	for _, m := range page.Items {
		from, size := 0, share(len(page.Items))
		if m.ID == in.Message {
			from, size = in.Offset, focusBytes
		}
		t := turn{Message: m.ID, Role: m.Role, Speaker: clip(m.Speaker, nameBytes), SaidAt: stamp(m.Time)}
		t.Text, t.NextOffset = window(secrets.Mask(m.Content), from, size)
		out.Messages = append(out.Messages, t)
	}
	return out, err
}

// window returns the whole characters in about size bytes of s from an offset,
// and the offset of the rest, or 0 if there is none.
func window(s string, from, size int) (part string, next int) {
	snap := func(at int) int {
		for at = min(at, len(s)); at > 0 && at < len(s) && !utf8.RuneStart(s[at]); {
			at--
		}
		return at
	}
	from = snap(from)
	if to := snap(from + size); to < len(s) {
		return s[from:to], to
	}
	return s[from:], 0
}
