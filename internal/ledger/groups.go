package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

const groupsKind = "groups"

var groupsID = graph.NewID(groupsKind)

// Groups is the tags that a space's passages are grouped under. Every passage has
// one of them, or passage.Unsorted. It is derived, and so is not exported.
type Groups struct {
	Passages int                `json:"passages"`           // in the space when the groups were formed; 0 asks for new ones
	Embedder string             `json:"embedder,omitempty"` // the stamp of the vectors that formed them
	ByTag    map[graph.ID]Group `json:"by_tag"`
}

// Group is a tag of passages.
type Group struct {
	Name string `json:"name"`
	// Sources lists, for each part of the name, some passages that hold it. When a
	// part's last one is deleted the tag goes too, so no forgotten word lives on in it.
	Sources [][]graph.ID `json:"sources"`
	// Retired marks a tag of an earlier grouping, whose passages are to be moved.
	Retired bool `json:"retired,omitempty"`
}

// ReadGroups returns the groups of a space, which has none at first.
func ReadGroups(ctx context.Context, r storage.Reader) (Groups, error) {
	groups, _, err := readRecord[Groups](ctx, r, groupsKind, groupsID)
	return groups, err
}

func (g Groups) write(ctx context.Context, tx storage.Tx) error {
	return writeRecords(ctx, tx, groupsKind, map[graph.ID]Groups{groupsID: g})
}

// ReplaceGroups stores new groups, and retires the earlier ones that still have
// passages. It stores nothing and returns false if a passage that gave a name has
// been deleted since it was read.
func ReplaceGroups(ctx context.Context, tx storage.Tx, formed Groups) (bool, error) {
	sources := map[graph.ID]bool{}
	for _, group := range formed.ByTag {
		maps.Copy(sources, setOf(slices.Concat(group.Sources...)))
	}
	found, err := tx.Filings(ctx, slices.Collect(maps.Keys(sources)))
	if err != nil || len(found) < len(sources) {
		return false, err
	}
	earlier, err := ReadGroups(ctx, tx)
	if err != nil {
		return false, err
	}
	inUse, err := tx.Tagged(ctx, slices.Collect(maps.Keys(earlier.ByTag)), 1)
	if err != nil {
		return false, err
	}
	formed.ByTag = maps.Clone(formed.ByTag)
	for tag := range inUse {
		if _, kept := formed.ByTag[tag]; !kept {
			group := earlier.ByTag[tag]
			group.Retired = true
			formed.ByTag[tag] = group
		}
	}
	return true, formed.write(ctx, tx)
}

// Retag gives passages the tags of groups. A tag that is not stored as a group,
// or has been dissolved meanwhile, gives passage.Unsorted.
func Retag(ctx context.Context, tx storage.Tx, ids []graph.ID, tagOf func(graph.ID) graph.ID) error {
	groups, err := ReadGroups(ctx, tx)
	if err != nil {
		return err
	}
	passages, err := tx.Contents(ctx, ids)
	if err != nil {
		return err
	}
	var changed []storage.Content
	for _, p := range passages {
		if tags := groups.tags(tagOf(p.ID)); !slices.Equal(p.Tags, tags) {
			p.Tags = tags
			changed = append(changed, p)
		}
	}
	return tx.PutContents(ctx, changed)
}

// tags returns the tags of a passage that belongs to a group.
func (g Groups) tags(id graph.ID) []graph.Label {
	if group, ok := g.ByTag[id]; ok {
		return []graph.Label{{ID: id, Name: group.Name}}
	}
	return []graph.Label{passage.Unsorted}
}

// dissolve takes deleted passages out of the groups' sources. A tag that has lost
// all sources of a part of its name is taken off its passages, and new groups are
// asked for.
func (l Ledger) dissolve(ctx context.Context, tx storage.Tx, groups Groups, deleted map[graph.ID]bool) error {
	var lost []graph.ID
	changed := false
	for tag, group := range groups.ByTag {
		for i, sources := range group.Sources {
			group.Sources[i] = slices.DeleteFunc(sources, func(id graph.ID) bool { return deleted[id] })
			changed = changed || len(group.Sources[i]) < len(sources)
		}
		if slices.ContainsFunc(group.Sources, func(sources []graph.ID) bool { return len(sources) == 0 }) {
			delete(groups.ByTag, tag)
			if lost = append(lost, tag); !group.Retired {
				groups.Passages = 0
			}
		}
	}
	if !changed {
		return nil
	}
	if err := groups.write(ctx, tx); err != nil || lost == nil {
		return err
	}
	for {
		members, err := tx.Tagged(ctx, lost, page)
		if err != nil {
			return err
		}
		if len(members) == 0 {
			return queue.Ensure(ctx, tx, storage.IndexJob, l.now())
		}
		ids := slices.Concat(slices.Collect(maps.Values(members))...)
		if err := Retag(ctx, tx, ids, func(graph.ID) graph.ID { return passage.Unsorted.ID }); err != nil {
			return err
		}
	}
}
