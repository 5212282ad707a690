package sqlite

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const contentColumns = `SELECT k.id, k.kind, k.text, k.subject, k.slot, k.vector_of,
	k.cues, k.tags, k.entry, k.details, k.n FROM contents k `

var (
	selectContent      = prepared(contentColumns + `WHERE space = ? AND id = ? AND kind IS NOT NULL`)
	selectContentByRow = prepared(contentColumns + `WHERE n = ?`)
	selectSlot         = prepared(contentColumns + `WHERE space = ? AND slot = ?`)

	selectContentPage = prepared(contentColumns + `WHERE space = ? AND id > ? AND kind IS NOT NULL
		ORDER BY id LIMIT ?+0`)
	selectSubjectPage = prepared(contentColumns + `WHERE space = ? AND id > ? AND subject = ?
		ORDER BY id LIMIT ?+0`)
	selectNotePage = prepared(contentColumns + `WHERE space = ? AND id > ? AND kind = ? AND kind <> 'passage'
		ORDER BY id LIMIT ?+0`)
	// Most contents are passages, so an index of them would spare little.
	selectPassagePage = prepared(contentColumns + `WHERE space = ? AND id > ? AND kind = 'passage'
		ORDER BY id LIMIT ?+0`)

	selectDependents = prepared(`SELECT d.content FROM messages m CROSS JOIN dependents d ON d.message = m.n
		WHERE m.space = ? AND m.key = ?`)
	selectChanges = prepared(`SELECT k.seq, k.id, k.kind IS NOT NULL, k.entry, k.model, v.vector, k.tags
		FROM contents k LEFT JOIN vectors v ON v.content = k.n
		WHERE k.space = ? AND k.seq > ? ORDER BY k.seq LIMIT ?+0`)
)

func (c *call) scanContent(r row) storage.Content {
	k := storage.Content{
		ID: r.id(0), Kind: graph.Kind(r.text(1)), Text: r.text(2),
		Subject: graph.Label{ID: r.id(3)}, Slot: r.id(4), VectorOf: r.id(5),
		Cues: c.unpackLabels(r.bytes(6)), Tags: c.unpackLabels(r.bytes(7)), Entry: r.bytes(8),
	}
	c.unpackDetails(r.bytes(9), &k)
	return k
}

func sortedByID(contents []storage.Content) []storage.Content {
	slices.SortFunc(contents, func(a, b storage.Content) int { return cmp.Compare(a.ID, b.ID) })
	return contents
}

func (r reader) Contents(ctx context.Context, ids []graph.ID) ([]storage.Content, error) {
	return read(ctx, r, "read contents", func(c *call) []storage.Content {
		return lookUp(c, c.scanContent, selectContent, ids, c.space)
	})
}

func (r reader) ListContents(ctx context.Context, q storage.ContentQuery) ([]storage.Content, error) {
	return read(ctx, r, "list contents", func(c *call) []storage.Content {
		switch {
		case q.Subject != "":
			return collect(c, c.scanContent, selectSubjectPage, c.space, q.After, q.Subject, q.Limit)
		case q.Kind == graph.Passage:
			return collect(c, c.scanContent, selectPassagePage, c.space, q.After, q.Limit)
		case q.Kind != "":
			return collect(c, c.scanContent, selectNotePage, c.space, q.After, q.Kind, q.Limit)
		default:
			return collect(c, c.scanContent, selectContentPage, c.space, q.After, q.Limit)
		}
	})
}

func (r reader) Slots(ctx context.Context, slots []graph.ID) ([]storage.Content, error) {
	return read(ctx, r, "read slots", func(c *call) []storage.Content {
		return sortedByID(lookUp(c, c.scanContent, selectSlot, slots, c.space))
	})
}

func (r reader) Dependents(ctx context.Context, keys []graph.ID) ([]storage.Content, error) {
	return read(ctx, r, "read dependents", func(c *call) []storage.Content {
		rows := lookUp(c, func(r row) int64 { return r.int64(0) }, selectDependents, keys, c.space)
		return sortedByID(lookUp(c, c.scanContent, selectContentByRow, rows))
	})
}

func (r reader) Changes(ctx context.Context, after int64, limit int) (storage.Head, []storage.Change, error) {
	return changes(ctx, r, selectChanges, after, limit, func(c *call, r row) storage.Change {
		change := storage.Change{Seq: r.int64(0), Content: r.id(1), Entry: r.bytes(3), Model: r.text(4), Vector: r.bytes(5)}
		for _, tag := range c.unpackLabels(r.bytes(6)) {
			change.Tags = append(change.Tags, tag.ID)
		}
		if r.bool(2) && change.Entry == nil {
			change.Entry = []byte{} // nil would say that it was deleted
		}
		return change
	})
}

// changes reads the head and a page of a change log from one snapshot.
func changes[T any](ctx context.Context, r reader, s statement, after int64, limit int, scan func(*call, row) T) (storage.Head, []T, error) {
	var page []T
	head, err := read(ctx, r, "read changes", func(c *call) storage.Head {
		if after < c.head.Seq {
			page = collect(c, func(r row) T { return scan(c, r) }, s, c.space, after, limit)
		}
		return c.head
	})
	if err != nil {
		return head, nil, err
	}
	return head, page, nil
}
