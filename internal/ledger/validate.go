package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
)

const (
	// DefaultConversation holds the messages that name none.
	DefaultConversation = "default"
	// NameBytes bounds ids, speakers and other names.
	NameBytes = 1024
)

// Message is a message as a caller gives it.
type Message struct {
	ID, Conversation, Role, Speaker, Content string
	Time                                     time.Time
	Metadata                                 map[string]any
}

// Limits bound a message.
type Limits struct{ MessageBytes, MetadataBytes, MetadataDepth int }

var roles = map[string]string{
	"": graph.RoleUser, graph.RoleUser: graph.RoleUser, "human": graph.RoleUser,
	graph.RoleAssistant: graph.RoleAssistant, "ai": graph.RoleAssistant, "model": graph.RoleAssistant,
	graph.RoleSystem: graph.RoleSystem, "developer": graph.RoleSystem,
	graph.RoleTool: graph.RoleTool, "function": graph.RoleTool,
}

// Check validates messages and fills in their defaults, but for id and time.
func (l Limits) Check(given []Message) ([]storage.Message, error) {
	messages := make([]storage.Message, len(given))
	for i, m := range given {
		var err error
		if messages[i], err = l.CheckOne(m); err != nil {
			if refusal, ok := errors.AsType[*invalid.Error](err); ok {
				refusal.Field = fmt.Sprintf("messages[%d].%s", i, refusal.Field)
			}
			return nil, err
		}
	}
	return messages, nil
}

// CheckOne is Check for one message.
func (l Limits) CheckOne(m Message) (storage.Message, error) {
	err := cmp.Or(
		CheckText("content", m.Content, l.MessageBytes), CheckText("id", m.ID, NameBytes),
		CheckText("conversation", m.Conversation, NameBytes), CheckText("speaker", m.Speaker, NameBytes),
	)
	if err != nil {
		return storage.Message{}, err
	}
	if strings.TrimSpace(m.Content) == "" {
		return storage.Message{}, invalid.Field("content", "is empty: give the message's text, or leave the message out")
	}
	role, ok := roles[strings.ToLower(strings.TrimSpace(m.Role))]
	if !ok {
		return storage.Message{}, invalid.Field("role", "is %.40q: use user, assistant, system or tool, and put a name in speaker", m.Role)
	}
	said := m.Time.Truncate(time.Microsecond)
	if _, offset := said.Zone(); offset%60 != 0 || max(offset, -offset) >= 24*3600 {
		said = said.UTC() // RFC 3339 cannot write such an offset
	}
	for _, year := range []int{said.Year(), said.UTC().Year()} { // notes are ordered in UTC
		if year < 1 || year > 9999 {
			return storage.Message{}, invalid.Field("time", "is in the year %d: use one from 1 to 9999", year)
		}
	}
	metadata, err := l.metadata(m.Metadata)
	return storage.Message{
		Source: graph.Source{Conversation: cmp.Or(m.Conversation, DefaultConversation), Message: m.ID},
		Role:   role, Speaker: m.Speaker, Text: m.Content, SaidAt: said, Metadata: metadata,
	}, err
}

// CheckText refuses a string that is too long, or that no store could keep.
func CheckText(field, s string, limit int) error {
	if err := invalid.Size(field, len(s), limit); err != nil {
		return err
	}
	if !utf8.ValidString(s) {
		return invalid.Field(field, "is not valid UTF-8: convert it first")
	}
	return nil
}

func (l Limits) metadata(given map[string]any) (json.RawMessage, error) {
	if len(given) == 0 {
		return nil, nil
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(given); err != nil {
		return nil, invalid.Field("metadata", "cannot be written as JSON: %v", err)
	}
	data := bytes.TrimSpace(buf.Bytes())
	if err := CheckText("metadata", string(data), l.MetadataBytes); err != nil {
		return nil, err
	}
	if depth := nesting(data); depth > l.MetadataDepth {
		return nil, invalid.Field("metadata", "is nested %d deep, past the limit of %d", depth, l.MetadataDepth)
	}
	return data, nil
}

// nesting returns the depth of valid JSON. A flat object has a depth of 1.
func nesting(data []byte) (deepest int) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	for depth := 0; ; {
		token, err := dec.Token()
		if err != nil {
			return deepest
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
			deepest = max(deepest, depth)
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
}
