package graph

import "context"

// ContentQuery selects a page of contents: of one subject if Subject is set,
// else of one kind if Kind is set, else all.
type ContentQuery struct {
	Kind    Kind
	Subject ID
	After   ID
	Limit   int
}

// Change is the latest state of one content, as the search index needs it.
type Change struct {
	Seq     int64
	Content ID
	Entry   []byte // nil if, and only if, the content was deleted
	Model   string // of Vector; empty if there is none
	Vector  []byte
}

// ContentReader reads contents.
type ContentReader interface {
	// Contents returns the contents with these IDs, whole, in the order asked.
	Contents(ctx context.Context, ids []ID) ([]Content, error)
	// ListContents lists a page of contents by ID.
	ListContents(ctx context.Context, q ContentQuery) ([]Content, error)
	// Slots returns all the facts in these slots, by ID.
	Slots(ctx context.Context, slots []ID) ([]Content, error)
	// Dependents returns the contents that have any of these message keys
	// among their sources or influences, by ID.
	Dependents(ctx context.Context, keys []ID) ([]Content, error)
	// Unembedded returns up to limit contents that have no vector of this
	// model, in any order, at a cost that does not grow with those that have.
	Unembedded(ctx context.Context, model string, limit int) ([]Content, error)
	// Embeddings returns the vectors that these contents have, in the order asked.
	Embeddings(ctx context.Context, ids []ID) ([]Embedding, error)
	// Changes returns the head, and up to limit changes after a sequence
	// number, in order. Each change has a number of its own. When fewer than
	// limit come back, none up to the head's Seq is missing. A content that
	// changed several times may be listed just once, at its latest number.
	Changes(ctx context.Context, after int64, limit int) (Head, []Change, error)
}

// ContentWriter writes contents and the graph around them. Each content that
// is put, deleted or given a vector takes the next number of the change
// sequence. What is passed over takes none.
type ContentWriter interface {
	// PutContents stores contents, files each under every pair of its cues and
	// tags, and joins it to its sources and influences, which exist. A replaced
	// content keeps its links, and keeps its vector if VectorOf is unchanged.
	// Cues, tags and paths that lead to no content any more are removed.
	PutContents(ctx context.Context, contents []Content) error
	// DeleteContents removes contents, their links in both directions, and the
	// cues, tags and paths that led only to them.
	DeleteContents(ctx context.Context, ids []ID) error
	// PutEmbeddings stores vectors, passing over those whose content is gone
	// or has another VectorOf by now.
	PutEmbeddings(ctx context.Context, embeddings []Embedding) error
	// SetLinks replaces all links from these contents by links, each of which
	// starts at one of them. A link with a missing end is passed over.
	SetLinks(ctx context.Context, from []ID, links []Link) error
}

// Path is a cue and one of its tags.
type Path struct{ Cue, Tag ID }

// Branch is a path with what is filed under it.
type Branch struct {
	Cue      ID
	Tag      Label
	Contents []ID // by ID
}

// Fan is a cue with its branches.
type Fan struct {
	Cue      Label
	Count    int      // contents filed under the cue
	Branches []Branch // by tag ID; none for a hub
}

// Filing is the cues and tags of a content.
type Filing struct {
	Content    ID
	Cues, Tags []Label // as the content has them
}

// Walker walks the graph by labels and ids, and never returns a content's text.
type Walker interface {
	// Walk goes from cues through their tags to contents, in the order asked.
	// A cue with more than hub contents is counted but not walked, at a cost
	// that does not grow with its count.
	Walk(ctx context.Context, cues []ID, hub int) ([]Fan, error)
	// Open returns exactly the contents filed under both the cue and the tag
	// of each path, the first limit by ID, in the order asked. Empty paths are
	// left out.
	Open(ctx context.Context, paths []Path, limit int) ([]Branch, error)
	// Filings goes back from contents to their labels, in the order asked.
	Filings(ctx context.Context, contents []ID) ([]Filing, error)
	// Links returns the links that start or end at these contents, by From,
	// To and Kind.
	Links(ctx context.Context, contents []ID) ([]Link, error)
}
