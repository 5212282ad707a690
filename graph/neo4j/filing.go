package neo4j

import (
	"context"
	"maps"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func decodeFiling(r row) storage.Filing {
	label := func(id, name string) graph.Label { return graph.Label{ID: graph.ID(id), Name: name} }
	return storage.Filing{
		Content: rowID(r),
		Cues:    zip(r.strs("cue_ids"), r.strs("cues"), label),
		Tags:    zip(r.strs("tag_ids"), r.strs("tags"), label),
	}
}

// refile brings cues, tags and the paths between them up to date. The contents
// of before have been cut loose from their labels; those of after exist and
// are to be joined to theirs.
func (t *tx) refile(ctx context.Context, before, after []storage.Filing) error {
	// A content is filed under pairs, of which it has none without both cues and tags.
	unpaired := func(f storage.Filing) bool { return len(f.Cues) == 0 || len(f.Tags) == 0 }
	before, after = slices.DeleteFunc(before, unpaired), slices.DeleteFunc(after, unpaired)
	cues := func(f storage.Filing) []graph.Label { return f.Cues }
	tags := func(f storage.Filing) []graph.Label { return f.Tags }
	if err := t.label(ctx, "cues_file", filed(after, cues)); err != nil {
		return err
	}
	if err := t.label(ctx, "tags_file", filed(after, tags)); err != nil {
		return err
	}
	if err := t.countPaths(ctx, before, after); err != nil {
		return err
	}
	if err := t.label(ctx, "cues_prune", dropped(before, after, cues)); err != nil {
		return err
	}
	return t.label(ctx, "tags_prune", dropped(before, after, tags))
}

func (t *tx) label(ctx context.Context, query string, labels []params) error {
	if len(labels) == 0 {
		return nil
	}
	return t.do(ctx, query, params{"labels": labels})
}

// filed groups contents by label, so that each label is looked up once.
func filed(filings []storage.Filing, labelsOf func(storage.Filing) []graph.Label) []params {
	var labels []graph.Label
	contents := map[graph.ID][]string{}
	for _, f := range filings {
		for _, l := range labelsOf(f) {
			if contents[l.ID] == nil {
				labels = append(labels, l)
			}
			contents[l.ID] = append(contents[l.ID], string(f.Content))
		}
	}
	return each(labels, func(l graph.Label) params {
		return params{"id": l.ID, "name": l.Name, "contents": contents[l.ID]}
	})
}

// dropped lists the labels with the spellings that before has and after lacks.
func dropped(before, after []storage.Filing, labelsOf func(storage.Filing) []graph.Label) []params {
	seen := map[graph.Label]bool{}
	for _, f := range after {
		for _, l := range labelsOf(f) {
			seen[l] = true
		}
	}
	names := map[graph.ID][]string{}
	for _, f := range before {
		for _, l := range labelsOf(f) {
			if !seen[l] {
				seen[l] = true
				names[l.ID] = append(names[l.ID], l.Name)
			}
		}
	}
	return each(slices.Sorted(maps.Keys(names)), func(id graph.ID) params { return params{"id": id, "names": names[id]} })
}

// countPaths keeps on each path the number of contents filed under it, and so
// knows when it is empty. Paths are found through an index: a MERGE would walk
// the relationships of the cue or the tag, and both may have thousands.
func (t *tx) countPaths(ctx context.Context, before, after []storage.Filing) error {
	change := map[storage.Path]int{}
	for by, filings := range map[int][]storage.Filing{-1: before, +1: after} {
		for _, f := range filings {
			for _, cue := range f.Cues {
				for _, tag := range f.Tags {
					change[storage.Path{Cue: cue.ID, Tag: tag.ID}] += by
				}
			}
		}
	}
	paths := make(map[string]storage.Path, len(change))
	for path, by := range change {
		if by != 0 {
			paths[t.key+string(graph.NewID(string(path.Cue), string(path.Tag)))] = path
		}
	}
	if len(paths) == 0 {
		return nil
	}
	found, err := t.ask(ctx, "paths_count", params{"paths": each(slices.Sorted(maps.Keys(paths)), func(key string) any {
		return params{"key": key, "contents": change[paths[key]]}
	})})
	if err != nil {
		return err
	}
	for _, r := range found {
		delete(paths, r.str("key"))
	}
	byTag := map[graph.ID][]any{}
	for key, path := range paths {
		if change[path] > 0 {
			byTag[path.Tag] = append(byTag[path.Tag], params{"key": key, "cue": path.Cue, "contents": change[path]})
		}
	}
	if len(byTag) == 0 {
		return nil
	}
	return t.do(ctx, "paths_create", params{"tags": each(slices.Sorted(maps.Keys(byTag)), func(tag graph.ID) any {
		return params{"id": tag, "paths": byTag[tag]}
	})})
}
