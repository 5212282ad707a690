package storage

import (
	"context"

	"github.com/recollect/recollect/graph"
)

// Path is a cue and one of its tags.
type Path struct{ Cue, Tag graph.ID }

// Branch is a path with what is filed under it.
type Branch struct {
	Cue      graph.ID
	Tag      graph.Label
	Contents []graph.ID // by ID
}

// Fan is a cue with its branches.
type Fan struct {
	Cue      graph.Label
	Count    int      // contents filed under the cue
	Branches []Branch // by tag ID; none for a hub
}

// Filing is the cues and tags of a content.
type Filing struct {
	Content    graph.ID
	Cues, Tags []graph.Label // as the content has them
}

// Walker walks the graph by labels and ids, and never returns a content's text.
type Walker interface {
	// Walk goes from cues through their tags to contents, in the order asked.
	// A cue with more than hub contents is counted but not walked, at a cost
	// that does not grow with its count.
	Walk(ctx context.Context, cues []graph.ID, hub int) ([]Fan, error)
	// Open returns exactly the contents filed under both the cue and the tag
	// of each path, the first limit by ID, in the order asked. Empty paths are
	// left out.
	Open(ctx context.Context, paths []Path, limit int) ([]Branch, error)
	// Tagged returns any limit of the passages filed under each tag, by the
	// tag's ID. Tags with none are left out.
	Tagged(ctx context.Context, tags []graph.ID, limit int) (map[graph.ID][]graph.ID, error)
	// Filings goes back from contents to their labels, in the order asked.
	Filings(ctx context.Context, contents []graph.ID) ([]Filing, error)
	// Links returns the links that start or end at these contents, by From,
	// To and Kind.
	Links(ctx context.Context, contents []graph.ID) ([]graph.Link, error)
}
