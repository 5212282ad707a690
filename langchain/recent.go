package langchain

import (
	"context"
	"errors"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
)

// maxPage is the most messages that a space gives at once.
const maxPage = 1000

// recent returns the last turns of the conversation. They are read from the
// store each time, so that what others add, edit or forget shows at once, but
// only the first read starts at the conversation's beginning.
func (m *Memory) recent(ctx context.Context) (turns []recollect.Message, err error) {
	if m.opts.Recent < 0 {
		return nil, nil
	}
	if last := m.last.Load(); last != nil {
		turns, err = m.tail(ctx, *last, min(2*m.opts.Recent+1, maxPage))
	}
	if err == nil && len(turns) < m.opts.Recent || errors.Is(err, recollect.ErrNotFound) {
		turns, err = m.tail(ctx, "", maxPage)
	}
	if errors.Is(err, recollect.ErrNotFound) {
		return nil, nil // nothing has been said yet
	}
	if len(turns) > 0 {
		m.last.Store(new(turns[len(turns)-1].ID))
	}
	return turns, err
}

// tail reads from around a message, or from the beginning, and keeps the last turns.
func (m *Memory) tail(ctx context.Context, around string, pageSize int) (turns []recollect.Message, err error) {
	q := recollect.MessageQuery{Conversation: m.opts.Conversation, Around: around, Paging: recollect.Paging{Limit: pageSize}}
	for {
		page, err := m.space.Messages(ctx, q)
		if err != nil {
			return nil, err
		}
		for _, message := range page.Items {
			if message.Role == graph.RoleUser || message.Role == graph.RoleAssistant {
				turns = append(turns, message)
			}
		}
		turns = turns[max(0, len(turns)-m.opts.Recent):]
		if q.Cursor = page.Next; q.Cursor == "" {
			return turns, nil
		}
	}
}
