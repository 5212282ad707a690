package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/secrets"
)

const (
	// DefaultConversation holds the messages that name none.
	DefaultConversation = "default"
	// NameBytes bounds ids, speakers and other names.
	NameBytes = 1024
)

// Limits bound a message.
type Limits struct {
	MessageBytes, MetadataBytes, MetadataDepth int
	MaskStored                                 bool // credentials in its text and metadata are masked
}

var roles = map[string]string{
	"": graph.RoleUser, graph.RoleUser: graph.RoleUser, "human": graph.RoleUser,
	graph.RoleAssistant: graph.RoleAssistant, "ai": graph.RoleAssistant, "model": graph.RoleAssistant,
	graph.RoleSystem: graph.RoleSystem, "developer": graph.RoleSystem,
	graph.RoleTool: graph.RoleTool, "function": graph.RoleTool,
}

// Check validates messages and fills in their defaults, but for id and time.
func (l Limits) Check(given []graph.Message) ([]storage.Message, error) {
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
func (l Limits) CheckOne(m graph.Message) (storage.Message, error) {
	err := cmp.Or(
		invalid.Text("content", m.Content, l.MessageBytes), invalid.Text("id", m.ID, NameBytes),
		invalid.Text("conversation", m.Conversation, NameBytes), invalid.Text("speaker", m.Speaker, NameBytes),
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
	said, badTime := invalid.Time("time", m.Time)
	expires, badExpiry := invalid.Time("expires_at", m.ExpiresAt.UTC())
	if err := cmp.Or(badTime, badExpiry); err != nil {
		return storage.Message{}, err
	}
	metadata, err := invalid.Metadata("metadata", m.Metadata, l.MetadataBytes, l.MetadataDepth)
	if l.MaskStored {
		m.Content, metadata = secrets.Mask(m.Content), secrets.MaskJSON(metadata)
	}
	return storage.Message{
		Source: graph.Source{Conversation: cmp.Or(m.Conversation, DefaultConversation), Message: m.ID},
		Role:   role, Speaker: m.Speaker, Text: m.Content, SaidAt: said, ExpiresAt: expires, Metadata: metadata,
	}, err
}
