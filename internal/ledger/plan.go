package ledger

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
)

// plan is what adding a batch comes to.
type plan struct {
	Added
	fresh     []storage.Message
	edited    []edit
	restored  []graph.ID // tombstones to lift
	fragments []graph.ID // stored messages that fresh ones complete
}

type edit struct{ before, after storage.Message }

// verdict is what becomes of one message of a batch.
type verdict int

const (
	isNew verdict = iota
	isEdit
	isUnchanged
	isForgotten
)

// batch is messages on their way in.
type batch struct {
	AddOptions
	messages []storage.Message
	keys     []graph.ID // empty for a message that has no id yet
	verdicts []verdict
	stored   map[graph.ID]storage.Message
	restored []graph.ID
}

// planAdd decides, by reading alone, what to do with each message.
func planAdd(ctx context.Context, r storage.Reader, given []storage.Message, o AddOptions, ordinal int64, now time.Time) (plan, error) {
	b := batch{
		AddOptions: o, messages: slices.Clone(given),
		keys: make([]graph.ID, len(given)), verdicts: make([]verdict, len(given)),
	}
	members := map[string][]int{}
	var ids []string
	for i, m := range given {
		if members[m.Conversation] == nil {
			ids = append(ids, m.Conversation)
		}
		members[m.Conversation] = append(members[m.Conversation], i)
	}
	conversations, err := r.Conversations(ctx, ids)
	if err != nil {
		return plan{}, err
	}
	next := map[string]int{}
	for _, c := range conversations {
		next[c.ID] = c.Next
		if err := b.matchTranscript(ctx, r, c, members[c.ID]); err != nil {
			return plan{}, err
		}
	}
	if err := b.compare(ctx, r); err != nil {
		return plan{}, err
	}
	if err := b.place(ctx, r, next); err != nil {
		return plan{}, err
	}
	p := b.plan(ordinal, now)
	p.fragments, err = b.fragments(ctx, r)
	return p, err
}

// compare judges the messages that have ids, and no verdict yet, against what is stored.
func (b *batch) compare(ctx context.Context, r storage.Reader) (err error) {
	holder := map[graph.ID]int{}
	var keys []graph.ID
	for i, m := range b.messages {
		if m.Message == "" || b.verdicts[i] != isNew {
			continue
		}
		b.keys[i] = m.Key()
		first, repeated := holder[b.keys[i]]
		if !repeated {
			holder[b.keys[i]], keys = i, append(keys, b.keys[i])
			continue
		}
		b.verdicts[i] = isUnchanged
		if m.Text == b.messages[first].Text {
			continue
		}
		if !b.History {
			return invalid.Field(fmt.Sprintf("messages[%d].id", i), "is also that of messages[%d], which has another text: give each message its own id", first)
		}
		b.messages[first] = m // in a log, the later record is an edit
	}
	if b.stored, err = messagesByKey(ctx, r, keys); err != nil {
		return err
	}
	var absent []graph.ID
	for _, key := range keys {
		i := holder[key]
		if old, ok := b.stored[key]; ok {
			b.messages[i], b.verdicts[i] = b.merge(old, b.messages[i])
		} else {
			absent = append(absent, key)
		}
	}
	return b.heedTombstones(ctx, r, absent, holder)
}

// merge lays a message over the stored one of the same id. What it leaves out
// stays. Only a file, which may be read again with better settings, changes
// the details of a message whose text is the same.
func (b *batch) merge(old, m storage.Message) (storage.Message, verdict) {
	if m.Text == old.Text && !b.History {
		return old, isUnchanged
	}
	m.Position, m.Ordinal, m.StoredAt = old.Position, old.Ordinal, old.StoredAt
	m.Speaker = cmp.Or(m.Speaker, old.Speaker)
	if m.SaidAt.IsZero() {
		m.SaidAt = old.SaidAt
	}
	if m.Metadata == nil {
		m.Metadata = old.Metadata
	}
	if readsAlike(m, old) && bytes.Equal(m.Metadata, old.Metadata) {
		return old, isUnchanged
	}
	return m, isEdit
}

// heedTombstones passes over, or restores, those of keys that were forgotten.
func (b *batch) heedTombstones(ctx context.Context, r storage.Reader, keys []graph.ID, holder map[graph.ID]int) error {
	forgotten, err := r.Tombstoned(ctx, keys)
	if !b.History || b.Restore {
		b.restored = append(b.restored, forgotten...)
		return err
	}
	for _, key := range forgotten {
		b.verdicts[holder[key]] = isForgotten
	}
	return err
}

// place gives new messages their positions, and ids to those that have none.
func (b *batch) place(ctx context.Context, r storage.Reader, next map[string]int) error {
	var unnamed []int
	var made []graph.ID
	before := map[string]*storage.Message{} // in each conversation of the batch
	for i := range b.messages {
		m := &b.messages[i]
		if b.verdicts[i] == isNew {
			m.Position = next[m.Conversation]
			next[m.Conversation]++
		}
		if m.Message == "" {
			place := strconv.Itoa(m.Position)
			if earlier := before[m.Conversation]; earlier != nil {
				place = string(saying(*earlier))
			}
			m.Message = madeID(*m, place)
			unnamed, made = append(unnamed, i), append(made, m.Key())
		}
		if !isSystem(*m) {
			before[m.Conversation] = m
		}
	}
	if len(made) == 0 {
		return nil
	}
	// The id is taken if a turn is said again, or a caller has reused it.
	stored, err := messagesByKey(ctx, r, made)
	if err != nil {
		return err
	}
	taken, holder := setOf(b.keys), map[graph.ID]int{}
	for n, i := range unnamed {
		m := &b.messages[i]
		if _, clash := stored[made[n]]; clash || taken[made[n]] {
			m.Message += "-" + strconv.Itoa(m.Position)
		}
		made[n] = m.Key()
		taken[made[n]], holder[made[n]] = true, i
	}
	return b.heedTombstones(ctx, r, made, holder)
}

var madeIDForm = regexp.MustCompile(`^m[0-9a-f]{16}(-\d+)?$`)

// madeID is the id of a message that came without one. Its place is the saying of
// the message that it came after, or its position if it came first.
func madeID(m storage.Message, place string) string {
	return "m" + string(graph.NewID(place, m.Role, m.Speaker, m.Text)[:16])
}

func (b *batch) plan(ordinal int64, now time.Time) plan {
	p := plan{Added: Added{IDs: make([]string, len(b.messages))}, restored: b.restored}
	for i, m := range b.messages {
		p.IDs[i] = m.Message
		switch b.verdicts[i] {
		case isUnchanged:
			p.Unchanged++
			continue
		case isForgotten:
			p.Forgotten++
			continue
		case isEdit:
			if b.HoldEdits {
				p.Held = append(p.Held, m)
				continue
			}
			p.edited = append(p.edited, edit{b.stored[b.keys[i]], m})
			p.Edited++
		case isNew:
			ordinal++
			m.Ordinal, m.StoredAt = ordinal, now
			if m.SaidAt.IsZero() && !b.History {
				m.SaidAt = now
			}
			p.fresh = append(p.fresh, m)
		}
		p.Stored++
		p.Changed = append(p.Changed, i)
	}
	return p
}
