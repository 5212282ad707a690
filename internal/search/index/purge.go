package index

import (
	"maps"
	"slices"
)

// noLists is the lists of an entry that has no hashes.
var noLists = make([]byte, 4*listCount)

// purge takes the terms, names, tags and metadata of all dead docs out of the
// index once a content has been deleted: an earlier version of a forgotten
// content holds them too. It changes copies, since views share the originals.
func (x *index) purge() {
	x.mu.Lock()
	defer x.mu.Unlock()
	deleted := x.deleted
	if x.deleted = false; !deleted || len(x.remains) == 0 {
		return
	}
	x.docs = slices.Clone(x.docs)
	terms := map[Hash]bool{}
	for _, ref := range x.remains {
		d := &x.docs[ref]
		for term := range d.list(termList).runs {
			terms[term] = true
		}
		x.entryBytes -= int64(len(d.lists))
		*d = Doc{details: &details{Kind: d.Kind, Position: d.Position, Part: d.Part, lists: noLists}}
	}
	x.remains = nil
	for term := range terms {
		x.postings[term] = slices.DeleteFunc(slices.Clone(x.postings[term]), func(p posting) bool { return x.state[p.doc].dead })
		if len(x.postings[term]) == 0 {
			delete(x.postings, term)
		}
	}
	used := make([]bool, x.tagCount)
	for i := range x.state {
		if s := &x.state[i]; !s.dead && s.tag >= 0 {
			used[s.tag] = true
		}
	}
	maps.DeleteFunc(x.tagOf, func(_ Hash, n int32) bool { return !used[n] })
}
