package neo4j

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/pause"
	"github.com/recollect/recollect/internal/storage"
)

// changeKind is what takes a number of the change sequence.
type changeKind string

const (
	contentChange changeKind = "content"
	episodeChange changeKind = "episode"
)

// commit describes the last commit to a space's head.
//
// Neo4j shows a commit to readers piece by piece: the head can be seen before
// the index entries of its changes. A reader that trusted it would skip them
// for good. Earlier commits are whole, since the lock was held until they
// were, so it is enough to count the changes of the last.
type commit struct {
	before, seq int64 // it took the numbers after before, up to seq
	changes     map[changeKind]int
}

// encode makes one property, which is read whole.
func (c commit) encode() []int64 {
	return []int64{c.before, c.seq, int64(c.changes[contentChange]), int64(c.changes[episodeChange])}
}

func decodeCommit(r row) commit {
	var n [4]int64
	copy(n[:], each(as[[]any](r["last_commit"]), as[int64]))
	return commit{n[0], n[1], map[changeKind]int{contentChange: int(n[2]), episodeChange: int(n[3])}}
}

func (t *tx) commit() commit {
	return commit{t.stored.Seq, t.head.Seq, map[changeKind]int{
		contentChange: len(t.changed[contentChange]), episodeChange: len(t.changed[episodeChange]),
	}}
}

// number gives a content or an episode the next number of the sequence.
func (t *tx) number(kind changeKind, id graph.ID) int64 {
	if t.changed[kind] == nil {
		t.changed[kind] = map[graph.ID]bool{}
	}
	t.changed[kind][id] = true
	t.head.Seq++
	return t.head.Seq
}

// recordDeletions leaves a Deletion in the place of what has been deleted.
func (t *tx) recordDeletions(ctx context.Context, kind changeKind, ids []graph.ID) error {
	return t.do(ctx, "deletions_put", params{"kind": kind, "deletions": each(ids, func(id graph.ID) any {
		return params{"id": id, "seq": t.number(kind, id)}
	})})
}

// undelete removes the Deletion of what is about to exist again.
func (t *tx) undelete(ctx context.Context, kind changeKind, ids []graph.ID) error {
	return t.do(ctx, "deletions_delete", params{"kind": kind, "ids": ids})
}

// page is a head and the changes up to it.
type page struct {
	head    storage.Head
	changes []row
	whole   bool // no commit was seen in part
}

// page reads up to the stored head, or up to last if it is given.
func (r reader) page(ctx context.Context, kind changeKind, after int64, limit int, last any) (page, error) {
	rows, err := r.ask(ctx, string(kind)+"s_changes", params{"kind": kind, "after": after, "limit": limit, "last_commit": last})
	if err != nil {
		return page{}, err
	}
	head, changes := rows[0], rows[1:]
	slices.SortFunc(changes, func(a, b row) int { return cmp.Compare(a.int64("seq"), b.int64("seq")) })
	c := decodeCommit(head)
	whole := c.seq <= after || head.int("visible") >= c.changes[kind]
	for i, change := range changes {
		// The next commit may have renumbered a node between its index entry and its properties.
		seq := change.int64("seq")
		whole = whole && after < seq && seq <= c.seq && (i == 0 || changes[i-1].int64("seq") < seq)
	}
	return page{decodeHead(r.name, head), changes[:min(limit, len(changes))], whole}, nil
}

func (t *tx) changes(ctx context.Context, kind changeKind, after int64, limit int) (page, error) {
	p, err := t.page(ctx, kind, after, limit, []int64{t.head.Seq, t.head.Seq})
	p.head = t.head
	return p, err
}

// changes waits a little for a commit to become whole, and then for the lock.
func (s *space) changes(ctx context.Context, kind changeKind, after int64, limit int) (p page, err error) {
	for delay := 2 * time.Millisecond; delay < 100*time.Millisecond; delay *= 2 {
		if p, err = s.page(ctx, kind, after, limit, nil); err != nil || p.whole {
			return p, err
		}
		if err := pause.For(ctx, delay); err != nil {
			return page{}, err
		}
	}
	err = s.update(ctx, func(t *tx) (err error) {
		p, err = t.changes(ctx, kind, after, limit)
		return err
	})
	return p, err
}

func decodeChange(r row) storage.Change {
	c := storage.Change{Seq: r.int64("seq"), Content: rowID(r), Entry: r.bytes("entry"), Model: r.str("model"), Vector: r.bytes("vector")}
	c.Tags = r.ids("tag_ids")
	if c.Entry == nil && !r.bool("deleted") {
		c.Entry = []byte{}
	}
	return c
}

func decodeEpisodeChange(r row) storage.EpisodeChange {
	c := storage.EpisodeChange{Seq: r.int64("seq"), Key: rowID(r)}
	if !r.bool("deleted") {
		c.Episode = new(decodeEpisode(r))
	}
	return c
}

func (s *space) Changes(ctx context.Context, after int64, limit int) (storage.Head, []storage.Change, error) {
	p, err := s.changes(ctx, contentChange, after, limit)
	return p.head, each(p.changes, decodeChange), err
}

func (t *tx) Changes(ctx context.Context, after int64, limit int) (storage.Head, []storage.Change, error) {
	p, err := t.changes(ctx, contentChange, after, limit)
	return p.head, each(p.changes, decodeChange), err
}

func (s *space) EpisodeChanges(ctx context.Context, after int64, limit int) (storage.Head, []storage.EpisodeChange, error) {
	p, err := s.changes(ctx, episodeChange, after, limit)
	return p.head, each(p.changes, decodeEpisodeChange), err
}

func (t *tx) EpisodeChanges(ctx context.Context, after int64, limit int) (storage.Head, []storage.EpisodeChange, error) {
	p, err := t.changes(ctx, episodeChange, after, limit)
	return p.head, each(p.changes, decodeEpisodeChange), err
}
