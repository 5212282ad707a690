package graphtest

import (
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func testWalk(f *fixture) {
	f.put(passage(4, labels(1), labels(8)), passage(2, labels(2, 1), labels(8, 7)))
	f.put(passage(3, labels(1, 3), labels(7)), passage(1, labels(2), labels(9)))
	one := fan(1, 3, branch(1, 7, 2, 3), branch(1, 8, 2, 4))
	two := fan(2, 2, branch(2, 7, 2), branch(2, 8, 2), branch(2, 9, 1))

	got(f.space.Walk(f.ctx, ids(2, 5, 1, 2, 7), 3)).is(f, two, one)
	got(f.space.Walk(f.ctx, ids(1, 2), 2)).is(f, fan(1, 3), two)
	got(f.space.Walk(f.ctx, ids(3), 0)).is(f, fan(3, 1))
	got(f.space.Filings(f.ctx, ids(3, 9, 2, 3))).is(f,
		storage.Filing{Content: id(3), Cues: labels(1, 3), Tags: labels(7)},
		storage.Filing{Content: id(2), Cues: labels(2, 1), Tags: labels(8, 7)})
}

func testOpen(f *fixture) {
	// Cue 1 and tag 8 are both in use, but never together.
	f.put(passage(5, labels(1), labels(7)), passage(1, labels(2), labels(7, 8)), passage(4, labels(1, 2), labels(7)))
	f.put(passage(3, labels(1), labels(7, 9)), passage(2, labels(2), labels(8)))
	paths := []storage.Path{path(2, 8), path(1, 8), path(1, 7), path(7, 1), path(1, 6), path(2, 8), path(1, 9)}
	got(f.space.Open(f.ctx, paths, noLimit)).is(f, branch(2, 8, 1, 2), branch(1, 7, 3, 4, 5), branch(1, 9, 3))
	got(f.space.Open(f.ctx, paths, 2)).is(f, branch(2, 8, 1, 2), branch(1, 7, 3, 4), branch(1, 9, 3))
}

func testTagged(f *fixture) {
	note := passage(4, labels(1), labels(7, 9))
	note.Kind = graph.Event
	f.put(passage(1, labels(1), labels(7)), passage(2, labels(1, 2), labels(7, 8)), passage(3, labels(6), labels(8)), note)
	tagged, err := f.space.Tagged(f.ctx, ids(7, 9, 6, 7), noLimit)
	require.NoError(f, err)
	require.Len(f, tagged, 1)
	require.ElementsMatch(f, ids(1, 2), tagged[id(7)])

	tagged, err = f.space.Tagged(f.ctx, ids(7, 8), 1)
	require.NoError(f, err)
	require.Equal(f, []int{1, 1}, []int{len(tagged[id(7)]), len(tagged[id(8)])})
}

// Spellings that share an ID are one label, and each content keeps its own.
func testSpellings(f *fixture) {
	upper, lower := []graph.Label{{ID: id(1), Name: "Köln"}}, []graph.Label{{ID: id(1), Name: "köln"}}
	f.put(passage(1, upper, upper), passage(2, lower, lower))
	got(f.space.Filings(f.ctx, ids(1, 2))).is(f,
		storage.Filing{Content: id(1), Cues: upper, Tags: upper}, storage.Filing{Content: id(2), Cues: lower, Tags: lower})

	fans := got(f.space.Walk(f.ctx, ids(1), noLimit)).must(f)
	require.Len(f, fans, 1)
	require.Len(f, fans[0].Branches, 1)
	require.Equal(f, ids(1, 2), fans[0].Branches[0].Contents)
	require.Subset(f, append(upper, lower...), []graph.Label{fans[0].Cue, fans[0].Branches[0].Tag})
}

func testOrphans(f *fixture) {
	walk := func() result[storage.Fan] { return got(f.space.Walk(f.ctx, ids(1, 2, 3), noLimit)) }
	f.put(passage(1, labels(1, 2), labels(7, 8)), passage(2, labels(1), labels(7)))
	f.put(passage(1, labels(1, 3), labels(7)))
	walk().is(f, fan(1, 2, branch(1, 7, 1, 2)), fan(3, 1, branch(3, 7, 1)))
	got(f.space.Open(f.ctx, []storage.Path{path(1, 8), path(2, 7)}, noLimit)).is(f)

	// In one call, a cue loses its only content and gains another.
	f.put(passage(1, labels(1), labels(7)), passage(2, labels(3), labels(8)))
	walk().is(f, fan(1, 1, branch(1, 7, 1)), fan(3, 1, branch(3, 8, 2)))

	f.apply(storage.Tx.DeleteContents, id(2))
	walk().is(f, fan(1, 1, branch(1, 7, 1)))
	f.apply(storage.Tx.DeleteContents, id(1))
	walk().is(f)
	got(f.space.Filings(f.ctx, ids(1, 2))).is(f)

	// Nothing is left of the old labels, not even their names.
	cue, tag := graph.Label{ID: id(2), Name: "new cue"}, graph.Label{ID: id(8), Name: "new tag"}
	f.put(passage(3, []graph.Label{cue}, []graph.Label{tag}))
	walk().is(f, storage.Fan{Cue: cue, Count: 1, Branches: []storage.Branch{{Cue: cue.ID, Tag: tag, Contents: ids(3)}}})
}

func testLinks(f *fixture) {
	f.put(plainPassage(4), plainPassage(3), plainPassage(2), plainPassage(1))
	links := func(numbers ...int) result[graph.Link] { return got(f.space.Links(f.ctx, ids(numbers...))) }
	related, supersedes := link(2, 1, graph.Related), link(2, 1, graph.Supersedes)
	member, back, far := link(2, 1, graph.InTopic), link(1, 2, graph.Related), link(3, 4, graph.InTopic)
	related.Relation = "same trip"
	f.setLinks(ids(2, 1, 3, 9), supersedes, far, related, back, member, link(2, 9, graph.Related), link(9, 2, graph.Related))
	links(1).is(f, back, member, related, supersedes)
	links(4, 2, 9, 1, 2).is(f, back, member, related, supersedes, far)

	// Only the links from the given contents are replaced.
	related.Relation = "same town"
	onward := link(2, 3, graph.Related)
	f.setLinks(ids(2), onward, related)
	links(1, 2, 3, 4).is(f, back, related, onward, far)

	f.put(passage(2, labels(5), labels(5)), plainPassage(9))
	links(2).is(f, back, related, onward)
	links(9).is(f)
	f.setLinks(ids(1))
	links(1).is(f, related)

	f.apply(storage.Tx.DeleteContents, id(3))
	f.setLinks(ids(4), link(4, 3, graph.Related))
	f.put(plainPassage(3))
	links(1, 2, 3, 4).is(f, related)
}
