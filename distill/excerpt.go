package distill

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/secrets"
	"github.com/recollect/recollect/prompts"
)

// Earlier context is a few clipped messages, for a few conversations.
const (
	contextMessages      = 2
	contextConversations = 4
	contextTokens        = 50
)

// line is a message as a prompt shows it.
type line struct {
	storage.Message
	handle int // 0 for earlier context
	shown  string
	terms  termSet
}

func (l *line) byPerson() bool { return l.Role == graph.RoleUser }

// label is how a prompt names who spoke, without the characters by which a
// speaker's name could pose as another line or role.
func label(m storage.Message) string {
	name := text.Head(strings.Join(strings.FieldsFunc(m.Speaker, func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("\":#()\u0085\u2028\u2029", r)
	}), " "), 60)
	if name == "" || m.Role == graph.RoleUser {
		return cmp.Or(name, m.Role)
	}
	return name + " (" + m.Role + ")"
}

// excerpt is all that one call shows the model: a window of messages, clipped,
// and the known notes nearest to them. A reply refers to both by handle.
type excerpt struct {
	lines  []*line // in the prompt's order
	window []*line // those that can be cited, by handle
	known
}

// byConversation drops the messages that are never shown, and brings together
// those of each conversation, which may have arrived interleaved.
func byConversation(messages []storage.Message) []storage.Message {
	messages = slices.DeleteFunc(messages, func(m storage.Message) bool { return !queue.Distillable(m) })
	order := map[string]int{}
	for _, m := range messages {
		order[m.Conversation] = cmp.Or(order[m.Conversation], len(order)+1)
	}
	slices.SortFunc(messages, func(a, b storage.Message) int {
		return cmp.Or(order[a.Conversation]-order[b.Conversation], a.Position-b.Position)
	})
	return messages
}

// earlier reads the messages just before the window's part of each conversation.
func earlier(ctx context.Context, r storage.Reader, window []storage.Message) ([]storage.Message, error) {
	var spans []storage.Span
	for i, m := range window {
		if (i == 0 || window[i-1].Conversation != m.Conversation) && m.Position > 0 && len(spans) < contextConversations {
			spans = append(spans, storage.Span{Conversation: m.Conversation, From: max(m.Position-contextMessages, 0), To: m.Position})
		}
	}
	messages, err := r.Spans(ctx, spans)
	return slices.DeleteFunc(messages, func(m storage.Message) bool { return !queue.Distillable(m) }), err
}

// newExcerpt lays out a window after its earlier context. No message takes more
// than most tokens.
func newExcerpt(window, before []storage.Message, most int) *excerpt {
	e := &excerpt{}
	for i, m := range window {
		if i == 0 || window[i-1].Conversation != m.Conversation {
			for _, earlier := range before {
				if earlier.Conversation == m.Conversation {
					e.lines = append(e.lines, &line{Message: earlier})
				}
			}
		}
		l := &line{Message: m, handle: i + 1}
		e.lines, e.window = append(e.lines, l), append(e.window, l)
	}
	allowance := func(l *line) int {
		if l.handle == 0 {
			return min(queue.Allowance(l.Message), contextTokens)
		}
		return min(queue.Allowance(l.Message), most)
	}
	for _, l := range e.lines {
		if l.byPerson() {
			l.shown = ends(secrets.Mask(l.Text), allowance(l))
			l.terms = termsOf(l.shown)
		}
	}
	for i, l := range e.lines {
		if !l.byPerson() {
			l.shown = keySentences(secrets.Mask(l.Text), allowance(l), e.neighbour(i, -1), e.neighbour(i, 1))
			l.terms = termsOf(l.shown)
		}
	}
	return e
}

// neighbour returns the terms of the line next to a line, if a person said it
// in the same conversation.
func (e *excerpt) neighbour(i, step int) termSet {
	if j := i + step; j >= 0 && j < len(e.lines) && e.lines[j].byPerson() && e.lines[j].Conversation == e.lines[i].Conversation {
		return e.lines[j].terms
	}
	return nil
}

// prompt writes each date once for a run of messages, as the speaker's own
// calendar had it.
func (e *excerpt) prompt(guidance string) prompts.Distill {
	p := prompts.Distill{Guidance: guidance, Tags: e.tags}
	for i, note := range e.notes {
		p.Notes = append(p.Notes, describe(note, i+1))
	}
	for i, l := range e.lines {
		var date string
		if !l.SaidAt.IsZero() {
			date = l.SaidAt.Format("Mon 2006-01-02")
		}
		opens := i == 0 || e.lines[i-1].Conversation != l.Conversation
		if opens || p.Runs[len(p.Runs)-1].Date != date {
			p.Runs = append(p.Runs, prompts.DistillRun{Opens: opens, Date: date})
		}
		run := &p.Runs[len(p.Runs)-1]
		run.Lines = append(run.Lines, prompts.DistillLine{Handle: l.handle, Speaker: label(l.Message), Text: l.shown})
	}
	return p
}

func (e *excerpt) messages() []storage.Message {
	messages := make([]storage.Message, len(e.lines))
	for i, l := range e.lines {
		messages[i] = l.Message
	}
	return messages
}

func keysOf(lines []*line) []graph.ID {
	keys := make([]graph.ID, len(lines))
	for i, l := range lines {
		keys[i] = l.Key()
	}
	return keys
}
