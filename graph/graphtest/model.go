package graphtest

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// The model's space is small, so that operations collide.
const (
	modelContents = 6
	modelLabels   = 4
	modelMessages = 3
	modelSeeds    = 4
	modelSteps    = 15
)

// model is the graph as plain maps.
type model struct {
	contents map[graph.ID]storage.Content
	vectors  map[graph.ID]storage.Embedding
	links    []graph.Link
}

// operation is a write, to a store and to the model.
type operation struct {
	store func(context.Context, storage.Tx) error
	model func(*model)
}

// testGraphModel draws its transactions from fixed seeds, and not through
// rapid.Check, whose seed and count are flags of the whole test binary.
func testGraphModel(f *fixture) {
	transactions := rapid.SliceOfN(rapid.SliceOfN(rapid.Custom(drawOperation), 1, 4), modelSteps, modelSteps)
	for seed := range modelSeeds {
		f := f.in(unique())
		m := &model{contents: map[graph.ID]storage.Content{}, vectors: map[graph.ID]storage.Embedding{}}
		for i := range modelMessages {
			f.put(modelMessage(i))
		}
		for _, operations := range transactions.Example(seed) {
			f.update(func(tx storage.Tx) error {
				for _, op := range operations {
					if err := op.store(f.ctx, tx); err != nil {
						return err
					}
				}
				return nil
			})
			for _, op := range operations {
				op.model(m)
			}
			m.checkContents(f)
			m.checkWalks(f)
		}
	}
}

func modelMessage(i int) storage.Message { return message("x", i, int64(i+1)) }

// drawNumbers draws distinct numbers below a bound.
func drawNumbers(t *rapid.T, what string, bound, least, most int) []int {
	return rapid.SliceOfNDistinct(rapid.IntRange(0, bound-1), least, most, rapid.ID).Draw(t, what)
}

func drawOperation(t *rapid.T) operation {
	draw := rapid.SampledFrom([]func(*rapid.T) operation{drawPut, drawLinks, drawPut, drawEmbed, drawDelete})
	return draw.Draw(t, "operation")(t)
}

func drawPut(t *rapid.T) operation {
	var contents []storage.Content
	for _, n := range drawNumbers(t, "contents", modelContents, 1, 4) {
		k := passage(n, labels(drawNumbers(t, "cues", modelLabels, 1, 3)...), labels(drawNumbers(t, "tags", modelLabels, 1, 2)...))
		k.VectorOf, k.Entry = id(rapid.IntRange(0, 1).Draw(t, "vectorOf")), []byte{rapid.Byte().Draw(t, "entry")}
		for i, m := range drawNumbers(t, "messages", modelMessages, 1, 2) {
			if i == 0 {
				k.Sources = append(k.Sources, modelMessage(m).Source)
			} else {
				k.Influences = append(k.Influences, modelMessage(m).Key())
			}
		}
		contents = append(contents, k)
	}
	return operation{
		func(ctx context.Context, tx storage.Tx) error { return tx.PutContents(ctx, contents) },
		func(m *model) {
			for _, k := range contents {
				if m.contents[k.ID] = k; m.vectors[k.ID].Of != k.VectorOf {
					delete(m.vectors, k.ID)
				}
			}
		},
	}
}

func drawDelete(t *rapid.T) operation {
	gone := ids(drawNumbers(t, "contents", modelContents, 1, 3)...)
	return operation{
		func(ctx context.Context, tx storage.Tx) error { return tx.DeleteContents(ctx, gone) },
		func(m *model) {
			for _, k := range gone {
				delete(m.contents, k)
				delete(m.vectors, k)
				m.links = slices.DeleteFunc(m.links, func(l graph.Link) bool { return l.From == k || l.To == k })
			}
		},
	}
}

func drawEmbed(t *rapid.T) operation {
	var vectors []storage.Embedding
	for _, n := range drawNumbers(t, "contents", modelContents, 1, 4) {
		e := embedding(plainPassage(n), rapid.SampledFrom([]string{"a", "b"}).Draw(t, "model"))
		e.Of = id(rapid.IntRange(0, 1).Draw(t, "of"))
		vectors = append(vectors, e)
	}
	return operation{
		func(ctx context.Context, tx storage.Tx) error { return tx.PutEmbeddings(ctx, vectors) },
		func(m *model) {
			for _, e := range vectors {
				if m.contents[e.Content].VectorOf == e.Of {
					m.vectors[e.Content] = e
				}
			}
		},
	}
}

func drawLinks(t *rapid.T) operation {
	origins := drawNumbers(t, "from", modelContents, 1, 2)
	var links []graph.Link
	for _, from := range origins {
		for _, step := range drawNumbers(t, "to", modelContents-1, 0, 3) {
			kind := rapid.SampledFrom([]graph.LinkKind{graph.Related, graph.Supersedes, graph.InTopic}).Draw(t, "kind")
			links = append(links, link(from, (from+1+step)%modelContents, kind))
		}
	}
	from := ids(origins...)
	return operation{
		func(ctx context.Context, tx storage.Tx) error { return tx.SetLinks(ctx, from, links) },
		func(m *model) {
			m.links = slices.DeleteFunc(m.links, func(l graph.Link) bool { return slices.Contains(from, l.From) })
			for _, l := range links {
				if m.contents[l.From].ID != "" && m.contents[l.To].ID != "" {
					m.links = append(m.links, l)
				}
			}
			slices.SortFunc(m.links, func(a, b graph.Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
		},
	}
}

// where returns the contents that pass a test, by ID.
func (m *model) where(pass func(storage.Content) bool) (found []storage.Content) {
	for _, k := range slices.Sorted(maps.Keys(m.contents)) {
		if pass(m.contents[k]) {
			found = append(found, m.contents[k])
		}
	}
	return found
}

func upTo(n int) (list []graph.ID) {
	for i := range n {
		list = append(list, id(i))
	}
	return list
}

func (m *model) checkContents(f *fixture) {
	contents := m.where(func(storage.Content) bool { return true })
	got(f.space.Contents(f.ctx, upTo(modelContents))).is(f, contents...)
	got(f.space.Links(f.ctx, upTo(modelContents))).is(f, m.links...)

	first := modelMessage(0)
	got(f.space.Dependents(f.ctx, []graph.ID{first.Key()})).is(f, m.where(func(k storage.Content) bool {
		return slices.Contains(k.Sources, first.Source) || slices.Contains(k.Influences, first.Key())
	})...)
	require.ElementsMatch(f,
		withPlainZones(m.where(func(k storage.Content) bool { return m.vectors[k.ID].Model != "a" })),
		withPlainZones(got(f.space.Unembedded(f.ctx, "a", noLimit)).must(f)))

	index := replay(f.ctx, f, f.space, 5)
	require.Len(f, index, len(contents))
	for _, k := range contents {
		e := m.vectors[k.ID]
		require.Equal(f, storage.Change{Seq: index[k.ID].Seq, Content: k.ID, Entry: k.Entry, Tags: tagIDs(k), Model: e.Model, Vector: e.Vector}, index[k.ID])
	}
}

func (m *model) checkWalks(f *fixture) {
	const hub = 3
	var fans []storage.Fan
	var paths []storage.Path
	var branches []storage.Branch
	for cue := range modelLabels {
		filed := m.where(func(k storage.Content) bool { return slices.Contains(k.Cues, label(cue)) })
		want := fan(cue, len(filed))
		for tag := range modelLabels {
			paths = append(paths, path(cue, tag))
			b := branch(cue, tag)
			for _, k := range filed {
				if slices.Contains(k.Tags, label(tag)) {
					b.Contents = append(b.Contents, k.ID)
				}
			}
			if b.Contents == nil {
				continue
			}
			if branches = append(branches, b); len(filed) <= hub {
				want.Branches = append(want.Branches, b)
			}
		}
		if filed != nil {
			fans = append(fans, want)
		}
	}
	got(f.space.Walk(f.ctx, upTo(modelLabels), hub)).is(f, fans...)
	got(f.space.Open(f.ctx, paths, noLimit)).is(f, branches...)
}
