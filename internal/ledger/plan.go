package ledger

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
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
	restored  []graph.ID        // tombstones to lift
	fragments []storage.Message // stored messages that fresh ones complete
	deferred  bool              // passages are left to jobs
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
	now      time.Time
	messages []storage.Message
	keys     []graph.ID // empty for a message that has no id yet
	verdicts []verdict
	stored   map[graph.ID]storage.Message
	restored []graph.ID
}

// planAdd decides, by reading alone, what to do with each message.
func planAdd(ctx context.Context, r storage.Reader, given []storage.Message, o AddOptions, ordinal int64, now time.Time) (plan, error) {
	b := batch{
		AddOptions: o, now: now, messages: slices.Clone(given),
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
	ends := map[string]storage.Conversation{}
	for _, c := range conversations {
		ends[c.ID] = c
	}
	for _, id := range ids {
		c := ends[id]
		c.ID = id
		if err := b.matchResend(ctx, r, c, members[id]); err != nil {
			return plan{}, err
		}
	}
	if err := b.compare(ctx, r); err != nil {
		return plan{}, err
	}
	if err := b.place(ctx, r, conversations); err != nil {
		return plan{}, err
	}
	p := b.plan(ordinal)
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
	var changed []int
	for _, key := range keys {
		i := holder[key]
		if old, ok := b.stored[key]; ok {
			b.messages[i], b.verdicts[i] = b.merge(old, b.messages[i])
			if m := b.messages[i]; b.NoForget && expiresSooner(m, old) {
				return invalid.Erasing("expires_at", "would shorten the life of message %.80q", old.Message)
			} else if b.NoForget && (!readsAlike(m, old) || !bytes.Equal(m.Metadata, old.Metadata)) {
				return invalid.Erasing("id", "would replace the stored message %.80q", old.Message)
			}
		}
		if b.messages[i].Text != b.stored[key].Text {
			changed = append(changed, i)
		}
	}
	return b.heedTombstones(ctx, r, changed)
}

// merge lays a message over the stored one of the same id. What it leaves out
// stays. Only a file, which may be read again with better settings, changes
// the details of a message whose text is the same, its expiry excepted.
func (b *batch) merge(old, m storage.Message) (storage.Message, verdict) {
	expires := cmp.Or(m.ExpiresAt, old.ExpiresAt)
	if m.Text == old.Text && !b.History {
		m = old
	}
	m.ExpiresAt = expires
	m.Position, m.Ordinal, m.StoredAt = old.Position, old.Ordinal, old.StoredAt
	m.Speaker = cmp.Or(m.Speaker, old.Speaker)
	if m.SaidAt.IsZero() {
		m.SaidAt = old.SaidAt
	}
	if m.Metadata == nil {
		m.Metadata = old.Metadata
	}
	if readsAlike(m, old) && bytes.Equal(m.Metadata, old.Metadata) && expires.Equal(old.ExpiresAt) {
		return old, isUnchanged
	}
	return m, isEdit
}

// heedTombstones passes over, or restores, those of the messages that were forgotten.
func (b *batch) heedTombstones(ctx context.Context, r storage.Reader, indexes []int) error {
	marks := make([][]graph.ID, len(indexes))
	for n, i := range indexes {
		m := b.messages[i]
		if marks[n] = []graph.ID{tombstone(m)}; b.History && b.verdicts[i] == isNew {
			marks[n] = append(marks[n], replacedMark(m), m.Key())
		}
	}
	forgotten, err := anyTombstoned(ctx, r, marks)
	for n, i := range indexes {
		if forgotten[n] && b.Restore {
			b.restored = append(b.restored, marks[n]...)
		} else if forgotten[n] {
			b.verdicts[i] = isForgotten
		}
	}
	return err
}

// place gives ids to the messages that have none, and positions to all that are new.
func (b *batch) place(ctx context.Context, r storage.Reader, conversations []storage.Conversation) error {
	made, err := b.makeIDs(ctx, r, conversations)
	if err != nil {
		return err
	}
	var keys []graph.ID
	for i := range made {
		keys = append(keys, b.messages[i].Key())
	}
	stored, err := r.Messages(ctx, keys)
	taken, next := setOf(slices.Concat(b.keys, keysOf(stored))), map[string]int{}
	for _, c := range conversations {
		next[c.ID] = c.Next
	}
	for i := range b.messages {
		m := &b.messages[i]
		if b.verdicts[i] != isNew {
			continue
		}
		m.Position = next[m.Conversation]
		next[m.Conversation]++
		// A made id is taken if the same thing is said again, or a caller has reused it.
		if made[i] && taken[m.Key()] {
			m.Message += "-" + strconv.Itoa(m.Position)
		}
		taken[m.Key()] = true
	}
	return err
}

// makeIDs names the messages that came without an id, and returns their indexes.
func (b *batch) makeIDs(ctx context.Context, r storage.Reader, conversations []storage.Conversation) (map[int]bool, error) {
	if !slices.ContainsFunc(b.messages, func(m storage.Message) bool { return m.Message == "" }) {
		return nil, nil
	}
	var ends []storage.Span
	for _, c := range conversations {
		ends = append(ends, storage.Span{Conversation: c.ID, From: max(0, c.Next-promptRun), To: c.Next})
	}
	latest, err := r.Spans(ctx, ends)
	if err != nil {
		return nil, err
	}
	previous := map[string]string{} // by conversation
	follow := func(m storage.Message) {
		if !isSystem(m) {
			previous[m.Conversation] = fingerprint(m)
		}
	}
	for _, m := range latest {
		follow(m)
	}
	made := map[int]bool{}
	var timed []int
	for i := range b.messages {
		m := &b.messages[i]
		if m.Message == "" {
			m.Message, made[i] = madeID(*m, cmp.Or(previous[m.Conversation], opening)), true
			if !m.SaidAt.IsZero() {
				timed = append(timed, i)
			}
		}
		follow(*m)
	}
	// Text and time together identify a forgotten message in any request.
	return made, b.heedTombstones(ctx, r, timed)
}

func (b *batch) plan(ordinal int64) plan {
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
			m.Ordinal, m.StoredAt = ordinal, b.now
			if m.SaidAt.IsZero() && !b.History {
				m.SaidAt = b.now
			}
			p.fresh = append(p.fresh, m)
		}
		p.Stored++
		p.Changed = append(p.Changed, i)
	}
	return p
}
