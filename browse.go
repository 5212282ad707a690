package recollect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/recollect/recollect/graph"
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

// MessageQuery selects messages of one conversation.
type MessageQuery struct {
	Conversation string `json:"conversation"`
	// Around is the id of a message for the first page to have in its middle.
	Around string `json:"around,omitempty"`
	// Before is the id of a message to list backwards from, the nearest first.
	Before string `json:"before,omitempty"`
	Paging
}

// Messages lists the messages of a conversation, in order. It returns
// ErrNotFound if the conversation, or the message named by Around or Before, does not exist.
func (s *Space) Messages(ctx context.Context, q MessageQuery) (Page[Message], error) {
	after, limit, err := q.open()
	if err := cmp.Or(err, invalid.Text("conversation", q.Conversation, ledger.NameBytes)); err != nil {
		return Page[Message]{}, err
	}
	if q.Around != "" && q.Before != "" {
		return Page[Message]{}, invalid.Field("before", "cannot be combined with around")
	}
	q.Conversation = cmp.Or(q.Conversation, ledger.DefaultConversation)
	conversations, err := whileLive(ctx, s, func() ([]storage.Conversation, error) { return s.store.Conversations(ctx, []string{q.Conversation}) })
	if err != nil || len(conversations) == 0 {
		return Page[Message]{}, cmp.Or(err, fmt.Errorf("conversation %q: %w", q.Conversation, ErrNotFound))
	}
	edge, err := s.pageEdge(ctx, q, after, limit)
	if err != nil {
		return Page[Message]{}, err
	}
	var found []storage.Message
	// Forgetting leaves gaps, so each further read covers twice as much.
	for width, more := limit+1, true; more && len(found) <= limit; width *= 2 {
		span := storage.Span{Conversation: q.Conversation, From: edge, To: edge + width}
		if edge, more = span.To, span.To < conversations[0].Next; q.Before != "" {
			span.From, span.To = max(0, span.From-width), span.From
			edge, more = span.From, span.From > 0
		}
		messages, err := s.store.Spans(ctx, []storage.Span{span})
		if err != nil {
			return Page[Message]{}, err
		}
		if q.Before != "" {
			slices.Reverse(messages)
		}
		found = append(found, messages...)
	}
	return pageOf(found, limit, func(m storage.Message) string { return strconv.Itoa(m.Position) }, messageOf), nil
}

// pageEdge returns the first position of a page or, going backwards, one more than its highest.
func (s *Space) pageEdge(ctx context.Context, q MessageQuery, after string, limit int) (int, error) {
	if after != "" {
		position, err := strconv.ParseUint(after, 10, 31)
		if err != nil {
			return 0, errCursor
		}
		if q.Before == "" {
			position++
		}
		return int(position), nil
	}
	id := cmp.Or(q.Around, q.Before)
	if id == "" {
		return 0, nil
	}
	found, err := s.store.Messages(ctx, []graph.ID{graph.Source{Conversation: q.Conversation, Message: id}.Key()})
	switch {
	case err != nil || len(found) == 0:
		return 0, cmp.Or(err, fmt.Errorf("message %.80q: %w", id, ErrNotFound))
	case q.Before != "":
		return found[0].Position, nil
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

// Revision returns a token that changes whenever the contents of the space do.
// What was recalled under another revision may have been forgotten since.
func (s *Space) Revision(ctx context.Context) (string, error) {
	head, err := s.store.Head(ctx)
	if err != nil || head.Epoch == "" || head.Erasing {
		return "", err
	}
	return fmt.Sprintf("%s.%d", head.Epoch, head.Seq), nil
}

// whileLive reads from a space, but finds nothing in one that has been
// forgotten and is still being erased.
func whileLive[T any](ctx context.Context, s *Space, read func() (T, error)) (nothing T, err error) {
	if live, err := ledger.Live(ctx, s.store); err != nil || !live {
		return nothing, err
	}
	return read()
}
