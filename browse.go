package recollect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/storage"
)

// SpaceQuery selects spaces.
type SpaceQuery struct {
	Prefix string `json:"prefix,omitempty"`
	Paging
}

// SpaceInfo is a space in a list.
type SpaceInfo struct {
	Name string `json:"name"`
}

// Spaces lists the spaces that exist, by name.
func (m *Memory) Spaces(ctx context.Context, q SpaceQuery) (Page[SpaceInfo], error) {
	after, limit, err := q.open()
	if err := cmp.Or(err, invalid.Text("prefix", q.Prefix, ledger.NameBytes)); err != nil {
		return Page[SpaceInfo]{}, err
	}
	var names []string
	for more := true; more && len(names) <= limit; {
		heads, err := m.store.Spaces(ctx, q.Prefix, after, limit+1)
		if err != nil {
			return Page[SpaceInfo]{}, err
		}
		for _, head := range heads {
			if after = head.Name; !head.Erasing {
				names = append(names, head.Name)
			}
		}
		more = len(heads) > limit
	}
	return pageOf(names, limit, func(name string) string { return name }, func(name string) SpaceInfo { return SpaceInfo{name} }), nil
}

// Conversation is a conversation in a list.
type Conversation struct {
	ID       string `json:"id"`
	Title    string `json:"title,omitempty" doc:"The conversation_title in its first message's metadata."`
	Messages int    `json:"messages"`
}

// Conversations lists the conversations of the space, in a stable order.
func (s *Space) Conversations(ctx context.Context, p Paging) (Page[Conversation], error) {
	after, limit, err := p.open()
	if err != nil {
		return Page[Conversation]{}, err
	}
	found, err := whileLive(ctx, s, func() ([]storage.Conversation, error) { return s.store.ListConversations(ctx, after, limit+1) })
	if err != nil {
		return Page[Conversation]{}, err
	}
	var starts []storage.Span
	for _, c := range found {
		starts = append(starts, storage.Span{Conversation: c.ID, To: 1})
	}
	firsts, err := s.store.Spans(ctx, starts)
	titles := map[string]string{}
	for _, m := range firsts {
		titles[m.Conversation], _ = messageOf(m).Metadata[formats.TitleKey].(string)
	}
	return pageOf(found, limit, func(c storage.Conversation) string { return c.ID },
		func(c storage.Conversation) Conversation {
			return Conversation{ID: c.ID, Title: titles[c.ID], Messages: c.Messages}
		}), err
}

// MessageQuery selects messages of one conversation.
type MessageQuery struct {
	Conversation string `json:"conversation"`
	// Around is the id of a message for the first page to have in its middle.
	Around string `json:"around,omitempty"`
	Paging
}

// Messages lists the messages of a conversation, in order. It returns
// ErrNotFound if the conversation, or the message named by Around, does not exist.
func (s *Space) Messages(ctx context.Context, q MessageQuery) (Page[Message], error) {
	after, limit, err := q.open()
	if err := cmp.Or(err, invalid.Text("conversation", q.Conversation, ledger.NameBytes)); err != nil {
		return Page[Message]{}, err
	}
	q.Conversation = cmp.Or(q.Conversation, ledger.DefaultConversation)
	conversations, err := whileLive(ctx, s, func() ([]storage.Conversation, error) { return s.store.Conversations(ctx, []string{q.Conversation}) })
	if err != nil || len(conversations) == 0 {
		return Page[Message]{}, cmp.Or(err, fmt.Errorf("conversation %q: %w", q.Conversation, ErrNotFound))
	}
	from, err := s.firstPosition(ctx, q, after, limit)
	if err != nil {
		return Page[Message]{}, err
	}
	var found []storage.Message
	// Forgetting leaves gaps, so each further read covers twice as much.
	for width := limit + 1; from < conversations[0].Next && len(found) <= limit; from, width = from+width, 2*width {
		more, err := s.store.Spans(ctx, []storage.Span{{Conversation: q.Conversation, From: from, To: from + width}})
		if err != nil {
			return Page[Message]{}, err
		}
		found = append(found, more...)
	}
	return pageOf(found, limit, func(m storage.Message) string { return strconv.Itoa(m.Position) }, messageOf), nil
}

func (s *Space) firstPosition(ctx context.Context, q MessageQuery, after string, limit int) (int, error) {
	if after != "" {
		position, err := strconv.ParseUint(after, 10, 31)
		if err != nil {
			return 0, errCursor
		}
		return int(position) + 1, nil
	}
	if q.Around == "" {
		return 0, nil
	}
	found, err := s.store.Messages(ctx, []graph.ID{graph.Source{Conversation: q.Conversation, Message: q.Around}.Key()})
	if err != nil || len(found) == 0 {
		return 0, cmp.Or(err, fmt.Errorf("message %.80q: %w", q.Around, ErrNotFound))
	}
	return max(0, found[0].Position-(limit-1)/2), nil
}

func messageOf(m storage.Message) Message {
	shown := Message{ID: m.Message, Conversation: m.Conversation, Role: m.Role, Speaker: m.Speaker, Content: m.Text, Time: m.SaidAt, ExpiresAt: m.ExpiresAt}
	if len(m.Metadata) > 0 {
		dec := json.NewDecoder(bytes.NewReader(m.Metadata))
		dec.UseNumber()
		_ = dec.Decode(&shown.Metadata) // it was an object when it was stored
	}
	return shown
}

// ContentQuery selects contents.
type ContentQuery struct {
	Kind graph.Kind `json:"kind,omitempty"` // passage, event, fact or topic; empty for all
	Paging
}

// Contents lists what has been distilled, by id. Outdated and retracted facts
// are included, and marked.
func (s *Space) Contents(ctx context.Context, q ContentQuery) (Page[Note], error) {
	after, limit, err := q.open()
	if err := cmp.Or(err, checkKinds(cmp.Or(q.Kind, graph.Passage))); err != nil {
		return Page[Note]{}, err
	}
	found, err := whileLive(ctx, s, func() ([]storage.Content, error) {
		return s.store.ListContents(ctx, storage.ContentQuery{Kind: q.Kind, After: graph.ID(after), Limit: limit + 1})
	})
	return s.pageOfNotes(found, limit), err
}

// whileLive reads from a space, but finds nothing in one that has been
// forgotten and is still being erased.
func whileLive[T any](ctx context.Context, s *Space, read func() (T, error)) (nothing T, err error) {
	if live, err := ledger.Live(ctx, s.store); err != nil || !live {
		return nothing, err
	}
	return read()
}
