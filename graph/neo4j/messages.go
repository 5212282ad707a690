package neo4j

import (
	"context"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// conversationKey keeps the caller's id, which may be long or telling, out of indexes.
func conversationKey(id string) graph.ID { return graph.NewID("conversation", id) }

func decodeMessage(r row) storage.Message {
	return storage.Message{
		Source: graph.Source{Conversation: r.str("conversation"), Message: r.str("message")},
		Role:   r.str("role"), Speaker: r.str("speaker"), Text: r.str("text"),
		SaidAt: r.time("said_at"), StoredAt: r.time("stored_at"), Metadata: r.json("metadata"),
		Position: r.int("position"), Ordinal: r.int64("ordinal"), ExpiresAt: r.time("expires_at"),
	}
}

// encodeSaid returns the properties that replacing a message changes.
func encodeSaid(m storage.Message) params {
	return params{
		"role": optional(m.Role), "speaker": optional(m.Speaker), "text": m.Text,
		"said_at": encodeTime(m.SaidAt), "stored_at": encodeTime(m.StoredAt.UTC()), "metadata": encodeJSON(m.Metadata),
		"expires_at": encodeTime(m.ExpiresAt.UTC()),
	}
}

func decodeConversation(r row) storage.Conversation {
	return storage.Conversation{ID: r.str("name"), Messages: r.int("messages"), Next: r.int("next")}
}

func (r reader) Messages(ctx context.Context, keys []graph.ID) ([]storage.Message, error) {
	rows, err := r.get(ctx, "messages_get", keys, params{})
	return each(rows, decodeMessage), err
}

func (r reader) Spans(ctx context.Context, spans []storage.Span) ([]storage.Message, error) {
	rows, err := r.spans(ctx, "messages_spans", each(spans, func(s storage.Span) run {
		return run{conversationKey(s.Conversation), s.From, s.To}
	}))
	return each(rows, decodeMessage), err
}

func (r reader) ListMessages(ctx context.Context, after int64, limit int) ([]storage.Message, error) {
	rows, err := r.ask(ctx, "messages_list", params{"after": after, "limit": limit, "size": storage.PageBytes})
	return each(rows, decodeMessage), err
}

func (r reader) ListConversation(ctx context.Context, id string, after int64, limit int) ([]storage.Message, error) {
	rows, err := r.ask(ctx, "messages_list_conversation", params{"id": conversationKey(id), "after": after, "limit": limit, "size": storage.PageBytes})
	return each(rows, decodeMessage), err
}

func (r reader) Conversations(ctx context.Context, ids []string) ([]storage.Conversation, error) {
	rows, err := r.get(ctx, "conversations_get", each(ids, conversationKey), params{})
	return each(rows, decodeConversation), err
}

func (r reader) ListConversations(ctx context.Context, after string, limit int) ([]storage.Conversation, error) {
	var key graph.ID
	if after != "" {
		key = conversationKey(after)
	}
	rows, err := r.ask(ctx, "conversations_list", params{"after": key, "limit": limit})
	return each(rows, decodeConversation), err
}

func (t *tx) PutMessages(ctx context.Context, messages []storage.Message) error {
	if len(messages) == 0 {
		return nil
	}
	t.create()
	keys := each(messages, storage.Message.Key)
	rows, err := t.about(ctx, "messages_stored", keys, params{})
	if err != nil {
		return err
	}
	stored := setOf(each(rows, rowID))

	var replaced []any
	var added []storage.Message
	for i, m := range messages {
		if stored[keys[i]] {
			replaced = append(replaced, params{"id": keys[i], "said": encodeSaid(m)})
		} else {
			added = append(added, m)
		}
	}
	if len(replaced) > 0 {
		if err := t.do(ctx, "messages_replace", params{"messages": replaced}); err != nil {
			return err
		}
	}
	return t.appendMessages(ctx, added)
}

// appendMessages stores new messages a page at a time, because the driver keeps
// a buffer on each connection as large as its largest query.
func (t *tx) appendMessages(ctx context.Context, messages []storage.Message) error {
	slices.SortFunc(messages, func(a, b storage.Message) int { return a.Position - b.Position })
	for len(messages) > 0 {
		tails := map[string][]storage.Message{}
		for size := 0; len(messages) > 0 && size < storage.PageBytes; messages = messages[1:] {
			m := messages[0]
			tails[m.Conversation], size = append(tails[m.Conversation], m), size+m.Size()
		}
		if err := t.do(ctx, "messages_append", params{"conversations": each(slices.Collect(maps.Values(tails)), t.encodeTail)}); err != nil {
			return err
		}
	}
	return nil
}

// encodeTail encodes the new messages of one conversation.
func (t *tx) encodeTail(messages []storage.Message) any {
	name := messages[0].Conversation
	key, next := conversationKey(name), 0
	encoded := each(messages, func(m storage.Message) any {
		next = max(next, m.Position+1)
		p := encodeSaid(m)
		p["rc_space"], p["space"], p["id"] = t.key, t.name, m.Key()
		p["conversation_id"], p["conversation"], p["message"] = key, name, m.Message
		p["position"], p["ordinal"] = m.Position, m.Ordinal
		return p
	})
	return params{"id": key, "name": name, "next": next, "messages": encoded}
}

func (t *tx) DeleteMessages(ctx context.Context, keys []graph.ID) error {
	rows, err := t.about(ctx, "messages_neighbours", keys, params{})
	if err != nil || len(rows) == 0 {
		return err
	}
	doomed := make(map[graph.ID]row, len(rows))
	for _, r := range rows {
		doomed[rowID(r)] = r
	}
	gaps := []any{}
	conversations := map[graph.ID]params{}
	for _, r := range rows {
		key := r.id("conversation_id")
		if conversations[key] == nil {
			conversations[key] = params{"id": key, "deleted": 0}
		}
		c := conversations[key]
		c["deleted"] = as[int](c["deleted"]) + 1

		// From the first of a run of deleted messages, find the survivors on either side.
		before := first(asRows(r["before"]))
		if before == nil || doomed[rowID(before)] != nil {
			continue
		}
		after := r
		for after != nil && doomed[rowID(after)] != nil {
			after = first(asRows(doomed[rowID(after)]["after"]))
		}
		if after == nil {
			c["next"] = before.int("position") + 1
		} else {
			gaps = append(gaps, params{"earlier": rowID(before), "later": rowID(after)})
		}
	}
	return t.do(ctx, "messages_delete", params{
		"ids": each(rows, rowID), "gaps": gaps, "conversations": slices.Collect(maps.Values(conversations)),
	})
}
