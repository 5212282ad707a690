package recollect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

const (
	previewBytes    = 200
	previewLead     = 8 // words before a match
	openingMessages = 3 // in which a title and the user's first words are looked for
)

// Conversation is a conversation in a list.
type Conversation struct {
	ID       string    `json:"id"`
	Title    string    `json:"title,omitempty" doc:"The conversation_title in its first messages' metadata."`
	Messages int       `json:"messages"`
	Preview  string    `json:"preview" doc:"The user's first words or, in a search, the words around the match."`
	Time     time.Time `json:"time,omitzero" doc:"Of its last message."`
	Match    string    `json:"match,omitempty" doc:"In a search, the id of its first message that matches."`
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
	described, err := s.describeConversations(ctx, found)
	return pageOf(described, limit, func(c Conversation) string { return c.ID }, func(c Conversation) Conversation { return c }), err
}

// ConversationQuery selects conversations.
type ConversationQuery struct {
	// Search is words, or parts of them, that one message must all hold, with its
	// conversation's id and title. A search reads every message of the space.
	Search string `json:"search,omitempty"`
	Paging
}

// LatestConversations lists conversations by their last message, the latest
// first. Unlike those of [Space.Conversations], its pages shift as messages arrive.
func (s *Space) LatestConversations(ctx context.Context, q ConversationQuery) (Page[Conversation], error) {
	if err := invalid.Text("search", q.Search, ledger.NameBytes); err != nil {
		return Page[Conversation]{}, err
	}
	sought := strings.Fields(text.Fold(q.Search))
	return numberedPage(q.Cursor, cmp.Or(q.Limit, defaultPageSize), maxPageSize, func(skip, limit int) ([]Conversation, error) {
		all, err := whileLive(ctx, s, func() ([]storage.Conversation, error) { return s.conversationsByLatest(ctx) })
		if err != nil {
			return nil, err
		}
		var matches map[string]Conversation
		if len(sought) > 0 {
			if matches, err = s.searchMessages(ctx, sought); err != nil {
				return nil, err
			}
			all = slices.DeleteFunc(all, func(c storage.Conversation) bool { return matches[c.ID].Match == "" })
		}
		all = all[min(skip, len(all)):]
		page, err := s.describeConversations(ctx, all[:min(limit, len(all))])
		for i, c := range page {
			page[i].Match, page[i].Preview = matches[c.ID].Match, cmp.Or(matches[c.ID].Preview, c.Preview)
		}
		return page, err
	})
}

// conversationsByLatest reads the last message of every conversation, and no other.
func (s *Space) conversationsByLatest(ctx context.Context) ([]storage.Conversation, error) {
	all, last := map[string]storage.Conversation{}, map[string]storage.Message{}
	for after := ""; ; {
		page, err := s.store.ListConversations(ctx, after, maxPageSize)
		if err != nil {
			return nil, err
		}
		messages, err := s.store.Spans(ctx, mapSlice(page, lastMessage))
		for _, c := range page {
			all[c.ID], after = c, c.ID
		}
		for _, m := range messages {
			last[m.Conversation] = storage.Message{SaidAt: m.SaidAt, Ordinal: m.Ordinal}
		}
		if err != nil || len(page) < maxPageSize {
			return slices.SortedFunc(maps.Values(all), func(a, b storage.Conversation) int {
				return cmp.Or(last[b.ID].SaidAt.Compare(last[a.ID].SaidAt), cmp.Compare(last[b.ID].Ordinal, last[a.ID].Ordinal))
			}), err
		}
	}
}

func lastMessage(c storage.Conversation) storage.Span {
	return storage.Span{Conversation: c.ID, From: c.Next - 1, To: c.Next}
}

// describeConversations gives conversations their titles, previews and times.
func (s *Space) describeConversations(ctx context.Context, found []storage.Conversation) ([]Conversation, error) {
	var spans []storage.Span
	for _, c := range found {
		spans = append(spans, storage.Span{Conversation: c.ID, To: min(openingMessages, c.Next-1)}, lastMessage(c))
	}
	messages, err := s.store.Spans(ctx, spans)
	read := map[string][]storage.Message{}
	for _, m := range messages {
		read[m.Conversation] = append(read[m.Conversation], m)
	}
	return mapSlice(found, func(c storage.Conversation) Conversation {
		shown := Conversation{ID: c.ID, Messages: c.Messages}
		opening := max(0, slices.IndexFunc(read[c.ID], func(m storage.Message) bool { return m.Role == graph.RoleUser }))
		for i, m := range read[c.ID] {
			if shown.Title, shown.Time = cmp.Or(shown.Title, titleOf(m)), m.SaidAt; i == opening {
				shown.Preview = previewFrom(strings.Fields(m.Text), 0)
			}
		}
		return shown
	}), err
}

func titleOf(m storage.Message) string {
	title, _ := messageOf(m).Metadata[formats.TitleKey].(string)
	return title
}

// searchMessages returns the Match and Preview of each conversation that holds some folded words.
func (s *Space) searchMessages(ctx context.Context, sought []string) (map[string]Conversation, error) {
	matches := map[string]Conversation{}
	return matches, ledger.EachMessagePage(ctx, s.store, func(messages []storage.Message) error {
		for _, m := range messages {
			if matches[m.Conversation].Match != "" {
				continue
			}
			folded := text.Fold(m.Conversation + "\n" + titleOf(m) + "\n" + m.Text)
			if slices.ContainsFunc(sought, func(word string) bool { return !strings.Contains(folded, word) }) {
				continue
			}
			words := strings.Fields(m.Text)
			at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(text.Fold(word), sought[0]) })
			matches[m.Conversation] = Conversation{Match: m.Message, Preview: previewFrom(words, max(0, at-previewLead))}
		}
		return nil
	})
}

func previewFrom(words []string, first int) string {
	preview := strings.Join(words[first:], " ")
	if len(preview) > previewBytes {
		preview = strings.TrimRight(text.Head(preview, previewBytes), " .,") + "…"
	}
	if first > 0 {
		return "…" + preview
	}
	return preview
}
