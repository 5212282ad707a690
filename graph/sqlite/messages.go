package sqlite

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const (
	messageColumns = `SELECT v.id, m.id, m.role, m.speaker, m.text, m.said_at, m.said_offset,
		m.stored_at, m.metadata, m.position, m.ordinal, m.expires_at `
	conversationColumns = `SELECT id, messages,
		(SELECT max(position) + 1 FROM messages WHERE conversation = v.n) FROM conversations v `
)

var (
	selectMessage = prepared(messageColumns + `FROM messages m CROSS JOIN conversations v ON v.n = m.conversation
		WHERE m.space = ? AND m.key = ?`)
	selectMessagePage = prepared(messageColumns + `FROM messages m CROSS JOIN conversations v ON v.n = m.conversation
		WHERE m.space = ? AND m.ordinal > ? ORDER BY m.ordinal LIMIT ?+0`)
	selectSpan = prepared(messageColumns + `FROM conversations v CROSS JOIN messages m ON m.conversation = v.n
		WHERE v.space = ? AND v.id = ? AND m.position >= ? AND m.position < ? ORDER BY m.position`)
	selectPositionPage = prepared(messageColumns + `FROM conversations v CROSS JOIN messages m ON m.conversation = v.n
		WHERE v.space = ? AND v.id = ? AND m.position > ? ORDER BY m.position LIMIT ?+0`)
	selectConversation     = prepared(conversationColumns + `WHERE space = ? AND id = ?`)
	selectConversationPage = prepared(conversationColumns + `WHERE space = ? AND id > ? ORDER BY id LIMIT ?+0`)
)

func scanMessage(r row) storage.Message {
	m := storage.Message{
		Source: graph.Source{Conversation: r.text(0), Message: r.text(1)},
		Role:   r.text(2), Speaker: r.text(3), Text: r.text(4),
		SaidAt: r.time(5), StoredAt: r.utc(7), Metadata: r.bytes(8),
		Position: r.int(9), Ordinal: r.int64(10),
	}
	if !r.null(11) {
		m.ExpiresAt = r.utc(11)
	}
	return m
}

func scanConversation(r row) storage.Conversation {
	return storage.Conversation{ID: r.text(0), Messages: r.int(1), Next: r.int(2)}
}

func (r reader) Messages(ctx context.Context, keys []graph.ID) ([]storage.Message, error) {
	return read(ctx, r, "read messages", func(c *call) []storage.Message {
		return lookUp(c, scanMessage, selectMessage, keys, c.space)
	})
}

func (r reader) Spans(ctx context.Context, spans []storage.Span) ([]storage.Message, error) {
	return read(ctx, r, "read spans", func(c *call) (found []storage.Message) {
		for _, s := range distinct(spans) {
			found = append(found, collect(c, scanMessage, selectSpan, c.space, s.Conversation, s.From, s.To)...)
		}
		return found
	})
}

func (r reader) ListMessages(ctx context.Context, after int64, limit int) ([]storage.Message, error) {
	return read(ctx, r, "list messages", func(c *call) []storage.Message {
		return c.messagePage(selectMessagePage, c.space, after, limit)
	})
}

func (r reader) ListConversation(ctx context.Context, id string, after int64, limit int) ([]storage.Message, error) {
	return read(ctx, r, "list a conversation", func(c *call) []storage.Message {
		return c.messagePage(selectPositionPage, c.space, id, after, limit)
	})
}

func (c *call) messagePage(s statement, args ...any) (page []storage.Message) {
	size := 0
	c.while(func(r row) bool {
		m := scanMessage(r)
		page, size = append(page, m), size+m.Size()
		return size < storage.PageBytes
	}, s, args...)
	return page
}

func (r reader) Conversations(ctx context.Context, ids []string) ([]storage.Conversation, error) {
	return read(ctx, r, "read conversations", func(c *call) []storage.Conversation {
		return lookUp(c, scanConversation, selectConversation, ids, c.space)
	})
}

func (r reader) ListConversations(ctx context.Context, after string, limit int) ([]storage.Conversation, error) {
	return read(ctx, r, "list conversations", func(c *call) []storage.Conversation {
		return collect(c, scanConversation, selectConversationPage, c.space, after, limit)
	})
}

var (
	selectConversationRow = prepared(`SELECT n FROM conversations WHERE space = ? AND id = ?`)
	insertConversation    = prepared(`INSERT INTO conversations (space, id, messages) VALUES (?, ?, 0)`)
	countMessages         = prepared(`UPDATE conversations SET messages = messages + ? WHERE n = ?`)
	dropEmptyConversation = prepared(`DELETE FROM conversations WHERE n = ? AND messages = 0`)

	selectMessageRow = prepared(`SELECT n FROM messages WHERE space = ? AND key = ?`)
	insertMessage    = prepared(`INSERT OR IGNORE INTO messages (role, speaker, text, said_at, said_offset,
		stored_at, expires_at, metadata, space, key, conversation, position, ordinal, id)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	updateMessage = prepared(`UPDATE messages SET role = ?, speaker = ?, text = ?, said_at = ?, said_offset = ?,
		stored_at = ?, expires_at = ?, metadata = ? WHERE space = ? AND key = ?`)
	deleteMessage    = prepared(`DELETE FROM messages WHERE space = ? AND key = ? RETURNING n, conversation`)
	deleteDependents = prepared(`DELETE FROM dependents WHERE message = ?`)
)

func (t tx) PutMessages(ctx context.Context, messages []storage.Message) error {
	return t.put(ctx, "put messages", len(messages), func(c *call) {
		conversations := map[string]int64{}
		added := map[int64]int{}
		for i := range messages {
			m := &messages[i]
			conversation, met := conversations[m.Conversation]
			if !met {
				conversation = c.conversationRow(m.Conversation)
				conversations[m.Conversation] = conversation
			}
			if c.putMessage(m, conversation) {
				added[conversation]++
			}
		}
		for conversation, n := range added {
			c.exec(countMessages, n, conversation)
		}
	})
}

// conversationRow finds or adds a conversation.
func (c *call) conversationRow(id string) int64 {
	if n := c.number(selectConversationRow, c.space, id); n != 0 {
		return n
	}
	return c.insert(insertConversation, c.space, id)
}

func (c *call) putMessage(m *storage.Message, conversation int64) (added bool) {
	key := m.Key()
	var expires any
	if !m.ExpiresAt.IsZero() {
		expires = m.ExpiresAt.UnixMicro()
	}
	args := []any{
		m.Role, m.Speaker, m.Text, m.SaidAt.UnixMicro(), offsetOf(m.SaidAt),
		m.StoredAt.UnixMicro(), expires, m.Metadata, c.space, string(key),
		conversation, m.Position, m.Ordinal, m.Message,
	}
	n := c.insert(insertMessage, args...)
	if n == 0 {
		c.exec(updateMessage, args[:len(args)-4]...)
		return false
	}
	c.rememberMessage(key, n)
	return true
}

// messageRow returns the row of a message, or zero if there is none.
func (c *call) messageRow(key graph.ID) int64 {
	n, met := c.messageRows[key]
	if !met {
		n = c.number(selectMessageRow, c.space, key)
		c.rememberMessage(key, n)
	}
	return n
}

func (s *state) rememberMessage(key graph.ID, n int64) {
	if s.messageRows == nil {
		s.messageRows = map[graph.ID]int64{}
	}
	s.messageRows[key] = n
}

func (t tx) DeleteMessages(ctx context.Context, keys []graph.ID) error {
	return t.write(ctx, "delete messages", func(c *call) { c.deleteMessages(keys) })
}

func (c *call) deleteMessages(keys []graph.ID) {
	removed := map[int64]int{}
	for _, key := range keys {
		var n int64
		c.each(func(r row) {
			n = r.int64(0)
			removed[r.int64(1)]++
		}, deleteMessage, c.space, key)
		// Its row number may go to a message of another space.
		c.exec(deleteDependents, n)
		delete(c.messageRows, key)
	}
	for conversation, n := range removed {
		c.exec(countMessages, -n, conversation)
		c.exec(dropEmptyConversation, conversation)
	}
}
