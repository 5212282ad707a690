package distill

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/search/cluster"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

// Passages are tagged by grouping them by subject. Groups are formed from a sample
// of the space, and formed anew when it has grown by a good part, so the work for
// each passage does not grow with the space. Other passages join the nearest group.
const (
	maxGroups   = 100
	groupSample = 3000 // passages that groups are formed from
	groupBatch  = 500  // passages that are given their tags in one transaction
	exemplars   = 24   // members that stand for a group when passages join
)

// groupCount is how many groups suit a space: 27 for a year of 330 passages.
func groupCount(passages int) int {
	return int(math.Ceil(min(1.5*math.Sqrt(float64(passages)), float64(passages)/3, maxGroups)))
}

// outgrown reports whether a space needs new groups: a small one when it has grown
// by three tenths, a large one, where that is dear, when it has about doubled.
func outgrown(formedAt, passages int) bool {
	return passages > formedAt+max(formedAt*3/10, formedAt-groupSample)
}

// group takes one step in tagging a space's passages, and reports whether none was needed.
func (t *task) group(ctx context.Context) (done bool, err error) {
	groups, err := ledger.ReadGroups(ctx, t.space)
	if err != nil {
		return false, err
	}
	var current, outdated []graph.ID
	for _, tag := range slices.Sorted(maps.Keys(groups.ByTag)) {
		if groups.ByTag[tag].Retired {
			outdated = append(outdated, tag)
		} else {
			current = append(current, tag)
		}
	}
	waiting, err := t.space.Tagged(ctx, append(outdated, passage.Unsorted.ID), groupBatch)
	newVectors := t.cfg.Embedder != nil && groups.Embedder != t.vectorModel() && groups.Passages > 0
	if err != nil || len(waiting) == 0 && !newVectors {
		return err == nil, err
	}
	members, err := t.space.Tagged(ctx, current, exemplars)
	if err != nil {
		return false, err
	}
	view, err := t.cfg.Indexes.View(ctx, t.space, t.vectorModel())
	if err != nil {
		return false, err
	}
	var passages []index.Ref
	for ref := range index.Ref(view.Len()) {
		if view.Visible(ref) && view.Doc(ref).Kind == graph.Passage {
			passages = append(passages, ref)
		}
	}
	if len(passages) == 0 {
		return true, nil
	}
	if newVectors || len(members) == 0 || outgrown(groups.Passages, len(passages)) {
		return false, t.formGroups(ctx, view, passages)
	}
	joining := slices.Concat(slices.Collect(maps.Values(waiting))...)
	slices.Sort(joining)
	return false, t.retag(nil, joinGroups(view, members, joining[:min(len(joining), groupBatch)]))
}

// formGroups groups and names an even sample of the passages.
func (t *task) formGroups(ctx context.Context, view *index.View, passages []index.Ref) error {
	slices.SortFunc(passages, func(a, b index.Ref) int {
		return cmp.Or(cmp.Compare(view.Doc(a).Ordinal, view.Doc(b).Ordinal), cmp.Compare(view.Doc(a).Part, view.Doc(b).Part))
	})
	sample := make([]index.Ref, min(len(passages), groupSample))
	ids := make([]graph.ID, len(sample))
	for i := range sample {
		sample[i] = passages[i*len(passages)/len(sample)]
		ids[i] = view.Doc(sample[i]).ID
	}
	contents, err := t.space.Contents(ctx, ids)
	if err != nil || len(contents) < len(ids) { // some were forgotten just now: the next step starts again
		return err
	}
	members := make([][]storage.Content, groupCount(len(passages)))
	for i, g := range cluster.Partition(view.Subjects(sample), len(members)) {
		members[g] = append(members[g], contents[i])
	}
	formed := ledger.Groups{Passages: len(passages), Embedder: t.vectorModel(), ByTag: map[graph.ID]ledger.Group{}}
	tagOf := map[graph.ID]graph.ID{}
	for _, group := range members {
		if len(group) == 0 {
			continue
		}
		keywords := keywordsOf(view, group, float64(len(sample))/float64(len(passages)))
		if err := t.weighByMeaning(ctx, view, group, keywords); err != nil {
			return err
		}
		tag, sources := nameGroup(keywords)
		formed.ByTag[tag.ID] = ledger.Group{Name: tag.Name, Sources: sources}
		for _, member := range group {
			tagOf[member.ID] = tag.ID
		}
	}
	return t.retag(&formed, tagOf)
}

// joinGroups returns the tag of the nearest group for each joining passage.
func joinGroups(view *index.View, members map[graph.ID][]graph.ID, joining []graph.ID) map[graph.ID]graph.ID {
	tags := slices.Sorted(maps.Keys(members))
	var refs []index.Ref
	var groups []int
	for g, tag := range tags {
		for _, ref := range find(view, members[tag]) {
			refs, groups = append(refs, ref), append(groups, g)
		}
	}
	if len(groups) == 0 {
		return nil
	}
	refs = append(refs, find(view, joining)...)
	subjects, tagOf := view.Subjects(refs), map[graph.ID]graph.ID{}
	for i, g := range cluster.Nearest(subjects[len(groups):], cluster.Sums(subjects[:len(groups)], groups)) {
		tagOf[view.Doc(refs[len(groups)+i]).ID] = tags[g]
	}
	return tagOf
}

// find returns those of some contents that a view holds.
func find(view *index.View, ids []graph.ID) (refs []index.Ref) {
	for _, id := range ids {
		if ref := view.Find(id); ref != index.None {
			refs = append(refs, ref)
		}
	}
	return refs
}

// retag stores passages' tags, after the groups that they name if those are new.
// It writes in batches, so that new messages need not wait for all of it.
func (t *task) retag(formed *ledger.Groups, tagOf map[graph.ID]graph.ID) error {
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(tagOf)), groupBatch) {
		stored := true
		err := t.update(func(tx storage.Tx) (err error) {
			if _, err := queue.Held(t.writes, tx, t.job); err != nil {
				return err
			}
			if formed != nil {
				if stored, err = ledger.ReplaceGroups(t.writes, tx, *formed); err != nil || !stored {
					return err
				}
			}
			return ledger.Retag(t.writes, tx, batch, func(id graph.ID) graph.ID { return tagOf[id] })
		})
		if err != nil || !stored {
			return err
		}
		formed = nil
	}
	return nil
}
