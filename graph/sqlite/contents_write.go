package sqlite

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var (
	selectContentRow = prepared(`SELECT n FROM contents WHERE space = ? AND id = ?`)
	insertContent    = prepared(`INSERT OR IGNORE INTO contents
		(seq, kind, subject, slot, vector_of, tags, cues, entry, details, text, space, id, model)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '')`)
	updateContent = prepared(`UPDATE OR FAIL contents SET seq = ?, kind = ?, subject = ?, slot = ?, vector_of = ?,
		tags = ?, cues = ?, entry = ?, details = ?, text = ? WHERE space = ? AND id = ?`)
	blankContent = prepared(`UPDATE OR FAIL contents SET seq = ?, kind = NULL, subject = NULL, slot = NULL, model = NULL,
		vector_of = NULL, tags = NULL, cues = NULL, entry = NULL, details = NULL, text = NULL WHERE n = ?`)
	clearModel = prepared(`UPDATE OR FAIL contents SET model = '' WHERE n = ?`)

	insertDependent = prepared(`INSERT OR IGNORE INTO dependents (message, content) VALUES (?, ?)`)
	deleteDependent = prepared(`DELETE FROM dependents WHERE message = ? AND content = ?`)
)

// storedContent returns a content and its row, which is zero if there is none.
func (c *call) storedContent(id graph.ID) (k storage.Content, n int64) {
	c.each(func(r row) { k, n = c.scanContent(r), r.int64(10) }, selectContent, c.space, id)
	return k, n
}

func (t tx) PutContents(ctx context.Context, contents []storage.Content) error {
	return t.put(ctx, "put contents", len(contents), func(c *call) {
		var f filer
		for i := range contents {
			c.putContent(&contents[i], &f)
		}
		f.flush(c)
	})
}

func (c *call) putContent(k *storage.Content, f *filer) {
	args := []any{
		c.nextSeq(), k.Kind, orNull(k.Subject.ID), orNull(k.Slot), k.VectorOf,
		packLabels(k.Tags), packLabels(k.Cues), k.Entry, packDetails(k), k.Text, c.space, k.ID,
	}
	var old storage.Content
	n := c.insert(insertContent, args...)
	if n == 0 {
		old, n = c.storedContent(k.ID)
		wasDeleted := n == 0
		if wasDeleted {
			n = c.number(selectContentRow, c.space, k.ID)
		}
		c.exec(updateContent, args...)
		if wasDeleted || old.VectorOf != k.VectorOf {
			c.exec(clearModel, n)
			c.exec(deleteVector, n)
		}
	}
	c.rejoin(n, &old, k, f)
}

func orNull(id graph.ID) any {
	if id == "" {
		return nil
	}
	return string(id)
}

// rejoin moves the content in row n from the labels and messages of its old
// version to those of the next. Either version may be empty.
func (c *call) rejoin(n int64, old, next *storage.Content, f *filer) {
	f.refile(n, old, next)
	gone, added := difference(messageKeys(old), messageKeys(next), func(key graph.ID) graph.ID { return key })
	for _, key := range gone {
		c.exec(deleteDependent, c.messageRow(key), n)
	}
	for _, key := range added {
		if message := c.messageRow(key); message != 0 {
			c.exec(insertDependent, message, n)
		}
	}
}

func messageKeys(k *storage.Content) []graph.ID {
	keys := make([]graph.ID, 0, len(k.Sources)+len(k.Influences))
	for _, s := range k.Sources {
		keys = append(keys, s.Key())
	}
	return append(keys, k.Influences...)
}

// difference returns the items that only old has, and those that only next has.
func difference[T any](old, next []T, id func(T) graph.ID) (gone, added []T) {
	if len(old) == 0 || len(next) == 0 {
		return old, next
	}
	without := func(items, others []T) (rest []T) {
		drop := make(map[graph.ID]bool, len(others))
		for _, item := range others {
			drop[id(item)] = true
		}
		for _, item := range items {
			if !drop[id(item)] {
				rest = append(rest, item)
			}
		}
		return rest
	}
	return without(old, next), without(next, old)
}

func (t tx) DeleteContents(ctx context.Context, ids []graph.ID) error {
	return t.write(ctx, "delete contents", func(c *call) {
		for _, n := range c.detachContents(ids) {
			c.exec(blankContent, c.nextSeq(), n)
		}
	})
}

// detachContents removes all that refers to these contents, and returns the
// rows of those that exist.
func (c *call) detachContents(ids []graph.ID) (rows []int64) {
	var f filer
	for _, id := range distinct(ids) {
		old, n := c.storedContent(id)
		if n == 0 {
			continue
		}
		c.rejoin(n, &old, new(storage.Content), &f)
		c.exec(deleteVector, n)
		c.exec(deleteLinksFrom, n)
		c.exec(deleteLinksTo, n)
		rows = append(rows, n)
	}
	f.flush(c)
	return rows
}
