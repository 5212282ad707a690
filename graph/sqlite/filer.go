package sqlite

import (
	"cmp"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var (
	selectLabel  = prepared(`SELECT n, contents FROM labels WHERE space = ? AND is_tag = ? AND id = ?`)
	insertLabel  = prepared(`INSERT OR FAIL INTO labels (space, is_tag, id, contents) VALUES (?, ?, ?, ?)`)
	updateLabel  = prepared(`UPDATE OR FAIL labels SET contents = ? WHERE n = ?`)
	deleteLabel  = prepared(`DELETE FROM labels WHERE n = ?`)
	insertFiling = prepared(`INSERT OR FAIL INTO filings (label, content) VALUES (?, ?)`)
	deleteFiling = prepared(`DELETE FROM filings WHERE label = ? AND content = ?`)
)

// labelRow is a stored cue or tag. The zero value is one that does not exist.
type labelRow struct {
	n        int64
	contents int
}

func (c *call) label(isTag bool, id graph.ID) (l labelRow) {
	c.each(func(r row) { l = labelRow{r.int64(0), r.int(1)} }, selectLabel, c.space, isTag, string(id))
	return l
}

// filer gathers how a batch of contents changes the filings, so that a label is
// looked up and counted once however many of them have it.
type filer struct {
	byKey map[labelKey]*labelChange
	order []*labelChange
}

type labelKey struct {
	isTag bool
	id    graph.ID
}

type labelChange struct {
	labelKey
	labelRow
	gone, added []int64 // rows of contents
}

// filedUnder returns the labels of a content's pairs, of which it has none
// unless it has both cues and tags.
func filedUnder(k *storage.Content, isTag bool) []graph.Label {
	switch {
	case len(k.Cues) == 0 || len(k.Tags) == 0:
		return nil
	case isTag:
		return k.Tags
	default:
		return k.Cues
	}
}

// refile notes that the content in row n changes from old to next.
func (f *filer) refile(n int64, old, next *storage.Content) {
	note := func(rows *[]int64) {
		if last := len(*rows) - 1; last < 0 || (*rows)[last] != n {
			*rows = append(*rows, n)
		}
	}
	for _, isTag := range [...]bool{false, true} {
		gone, added := difference(filedUnder(old, isTag), filedUnder(next, isTag),
			func(l graph.Label) graph.ID { return l.ID })
		for _, l := range gone {
			note(&f.change(isTag, l).gone)
		}
		for _, l := range added {
			note(&f.change(isTag, l).added)
		}
	}
}

func (f *filer) change(isTag bool, l graph.Label) *labelChange {
	key := labelKey{isTag, l.ID}
	change := f.byKey[key]
	if change == nil {
		if f.byKey == nil {
			f.byKey = map[labelKey]*labelChange{}
		}
		change = &labelChange{labelKey: key}
		f.byKey[key] = change
		f.order = append(f.order, change)
	}
	return change
}

// flush writes the changes.
func (f *filer) flush(c *call) {
	for _, l := range f.order {
		if l.labelRow = c.label(l.isTag, l.id); l.n == 0 {
			l.n = c.insert(insertLabel, c.space, l.isTag, l.id, len(l.added))
		}
	}
	// In the order of the tables, neighbouring writes find their page in the cache.
	slices.SortFunc(f.order, func(a, b *labelChange) int { return cmp.Compare(a.n, b.n) })
	for _, l := range f.order {
		for _, content := range l.gone {
			c.exec(deleteFiling, l.n, content)
		}
		for _, content := range l.added {
			c.exec(insertFiling, l.n, content)
		}
		if count := l.contents + len(l.added) - len(l.gone); count <= 0 {
			c.exec(deleteLabel, l.n)
		} else if l.contents != 0 {
			c.exec(updateLabel, count, l.n)
		}
	}
}
