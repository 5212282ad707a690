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

// label is how a prompt names who spoke. It cannot pass for more than a name.
func label(m storage.Message) string {
	name := text.Head(strings.Join(strings.FieldsFunc(m.Speaker, func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("\":#()\u0085\u2028\u2029", r)
	}), " "), 60)
	if name == "" || m.Role == graph.RoleUser {
		return cmp.Or(name, m.Role)
	}
	return name + " (" + m.Role + ")"
}

// sheet is all that one call shows the model, and the table of its handles.
type sheet struct {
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

// newSheet lays out a window after its earlier context. No message takes more
// than most tokens.
func newSheet(window, before []storage.Message, most int) *sheet {
	s := &sheet{}
	for i, m := range window {
		if i == 0 || window[i-1].Conversation != m.Conversation {
			for _, e := range before {
				if e.Conversation == m.Conversation {
					s.lines = append(s.lines, &line{Message: e})
				}
			}
		}
		l := &line{Message: m, handle: i + 1}
		s.lines, s.window = append(s.lines, l), append(s.window, l)
	}
	allowance := func(l *line) int {
		if l.handle == 0 {
			return min(queue.Allowance(l.Message), contextTokens)
		}
		return min(queue.Allowance(l.Message), most)
	}
	for _, l := range s.lines {
		if l.byPerson() {
			l.shown = ends(l.Text, allowance(l))
			l.terms = termsOf(l.shown)
		}
	}
	for i, l := range s.lines {
		if !l.byPerson() {
			l.shown = gist(l.Text, allowance(l), s.neighbour(i, -1), s.neighbour(i, 1))
			l.terms = termsOf(l.shown)
		}
	}
	return s
}

// neighbour returns the terms of the line next to a line, if a person said it
// in the same conversation.
func (s *sheet) neighbour(i, step int) termSet {
	if j := i + step; j >= 0 && j < len(s.lines) && s.lines[j].byPerson() && s.lines[j].Conversation == s.lines[i].Conversation {
		return s.lines[j].terms
	}
	return nil
}

// prompt writes each date once for a run of messages, as the speaker's own
// calendar had it.
func (s *sheet) prompt(guidance string) prompts.Distill {
	p := prompts.Distill{Guidance: guidance, Tags: s.tags}
	for i, note := range s.notes {
		p.Notes = append(p.Notes, describe(note, i+1))
	}
	for i, l := range s.lines {
		var date string
		if !l.SaidAt.IsZero() {
			date = l.SaidAt.Format("Mon 2006-01-02")
		}
		opens := i == 0 || s.lines[i-1].Conversation != l.Conversation
		if opens || p.Runs[len(p.Runs)-1].Date != date {
			p.Runs = append(p.Runs, prompts.DistillRun{Opens: opens, Date: date})
		}
		run := &p.Runs[len(p.Runs)-1]
		run.Lines = append(run.Lines, prompts.DistillLine{Handle: l.handle, Speaker: label(l.Message), Text: l.shown})
	}
	return p
}

func (s *sheet) messages() []storage.Message {
	messages := make([]storage.Message, len(s.lines))
	for i, l := range s.lines {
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
