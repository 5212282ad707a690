package neo4j

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func decodeLabel(r row) graph.Label { return graph.Label{ID: rowID(r), Name: r.str("name")} }

func decodeBranch(cue graph.ID, r row) storage.Branch {
	contents := r.ids("contents")
	slices.Sort(contents)
	return storage.Branch{Cue: cue, Tag: decodeLabel(r), Contents: contents}
}

func (r reader) Walk(ctx context.Context, cues []graph.ID, hub int) ([]storage.Fan, error) {
	rows, err := r.get(ctx, "walk", cues, params{"hub": hub})
	return each(rows, func(cue row) storage.Fan {
		// A commit that is removing a tag or a content leaves a reader its bare node.
		branches := slices.DeleteFunc(asRows(cue["branches"]), func(b row) bool {
			return rowID(b) == "" || len(as[[]any](b["contents"])) == 0
		})
		return storage.Fan{
			Cue: decodeLabel(cue), Count: cue.int("contents"),
			Branches: each(sortedByID(branches), func(b row) storage.Branch { return decodeBranch(rowID(cue), b) }),
		}
	}), err
}

func (r reader) Open(ctx context.Context, paths []storage.Path, limit int) ([]storage.Branch, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	rows, err := r.ask(ctx, "open", params{"limit": limit, "paths": each(distinct(paths), func(p storage.Path) any {
		return params{"cue": p.Cue, "tag": p.Tag}
	})})
	rows = inOrder(rows, paths, func(b row) storage.Path { return storage.Path{Cue: b.id("cue"), Tag: rowID(b)} })
	return each(rows, func(b row) storage.Branch { return decodeBranch(b.id("cue"), b) }), err
}

func (r reader) Tagged(ctx context.Context, tags []graph.ID, limit int) (map[graph.ID][]graph.ID, error) {
	rows, err := r.about(ctx, "tagged", tags, params{"limit": limit})
	tagged := map[graph.ID][]graph.ID{}
	for _, tag := range rows {
		tagged[rowID(tag)] = decodeBranch("", tag).Contents
	}
	return tagged, err
}

func (r reader) Filings(ctx context.Context, contents []graph.ID) ([]storage.Filing, error) {
	rows, err := r.get(ctx, "filings", contents, params{})
	return each(rows, decodeFiling), err
}

// linkKinds are those that the queries know, as relationship types in capitals.
var linkKinds = []graph.LinkKind{graph.Related, graph.Supersedes, graph.InTopic}

func (r reader) Links(ctx context.Context, contents []graph.ID) ([]graph.Link, error) {
	rows, err := r.about(ctx, "links_get", contents, params{})
	rows = slices.DeleteFunc(rows, func(l row) bool { return l.id("from") == "" || l.id("to") == "" })
	links := each(rows, func(l row) graph.Link {
		kind := graph.LinkKind(strings.ToLower(l.str("type")))
		return graph.Link{From: l.id("from"), To: l.id("to"), Kind: kind, Relation: l.str("relation")}
	})
	slices.SortFunc(links, func(a, b graph.Link) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Kind, b.Kind))
	})
	return links, err
}

func (t *tx) SetLinks(ctx context.Context, from []graph.ID, links []graph.Link) error {
	encoded := make([]any, len(links))
	for i, l := range links {
		if !slices.Contains(linkKinds, l.Kind) {
			return fmt.Errorf("neo4j: set links: %q is not a kind of link", l.Kind)
		}
		encoded[i] = params{"from": l.From, "to": l.To, "type": strings.ToUpper(string(l.Kind)), "relation": optional(l.Relation)}
	}
	_, err := t.about(ctx, "links_set", from, params{"links": encoded})
	return err
}
