package ledger

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/recollect/recollect/internal/storage"
)

// fragmentGap is how many positions earlier fragments may have left empty.
const fragmentGap = 16

// hashedID matches the id that a file's reader makes from a message's text.
var hashedID = regexp.MustCompile(`^m-[0-9a-f]{24}(-\d+)?$`)

// fragments finds the messages that an earlier run read while they were still
// being written, as the last line of a transcript or a table can be without
// showing it. A fragment is stored where the file now has a new message that
// completes it, and the file no longer holds it.
func (b *batch) fragments(ctx context.Context, r storage.Reader) (found []storage.Message, err error) {
	for i := 1; b.History && i < len(b.messages); i++ {
		whole := b.messages[i]
		before, known := b.stored[b.keys[i-1]]
		// Unrelated files share the default conversation, so its order proves nothing.
		if !known || b.verdicts[i] != isNew || before.Conversation != whole.Conversation ||
			whole.Conversation == DefaultConversation || !hashedID.MatchString(whole.Message) {
			continue
		}
		from, to := before.Position+1, min(whole.Position, before.Position+fragmentGap)
		if from >= to {
			continue
		}
		next, err := r.Spans(ctx, []storage.Span{{Conversation: whole.Conversation, From: from, To: to}})
		if err != nil {
			return nil, err
		}
		if len(next) > 0 && completes(whole, next[0]) && !slices.Contains(b.keys, next[0].Key()) {
			found = append(found, next[0])
		}
	}
	return found, nil
}

// completes reports whether part is whole cut short, or whole with the start
// of the next speaker's name taken for a line of its own.
func completes(whole, part storage.Message) bool {
	extra, ranOver := strings.CutPrefix(part.Text, whole.Text+"\n")
	return hashedID.MatchString(part.Message) && part.Role == whole.Role && part.Speaker == whole.Speaker && part.SaidAt.Equal(whole.SaidAt) &&
		(strings.HasPrefix(whole.Text, part.Text) || ranOver && !strings.Contains(extra, "\n"))
}
