package reconstruct

import (
	"context"
	"fmt"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// gate reads the contents that have earned it: those among the best few by
// accumulated score, and those that the navigator has opened. Nothing else in
// this package fetches text.
func (r *run) gate(ctx context.Context) error {
	// What turns out to be deleted or withheld leaves its place to the next best.
	for {
		if missed, err := r.admit(ctx); err != nil || !missed {
			return err
		}
	}
}

// admit makes one fetch, and reports whether any of it was not to be had.
func (r *run) admit(ctx context.Context) (missed bool, err error) {
	wanted := map[graph.ID]*candidate{}
	var ids []graph.ID
	ranked := r.ranked(func(c *candidate) bool { return c.content != nil || c.available() })
	for place, c := range ranked {
		if c.content == nil && (c.opened || place < r.width && c.score >= ranked[0].score-r.depth) {
			c.gone = true // until it arrives
			wanted[c.doc.ID], ids = c, append(ids, c.doc.ID)
		}
	}
	if len(ids) == 0 {
		return false, nil
	}
	contents, err := r.Space.Contents(ctx, ids)
	if err != nil {
		return false, fmt.Errorf("read contents: %w", err)
	}
	for i := range contents {
		if r.leaksHiddenWords(&contents[i]) {
			continue
		}
		c := wanted[contents[i].ID]
		c.content, c.gone = &contents[i], false
		r.noteReading(c)
		delete(wanted, c.doc.ID)
	}
	r.result.Usage.ContentsRead += len(contents)
	return len(wanted) > 0, nil
}

// leaksHiddenWords reports whether a note took a word from a message that the filter
// hides, as when its pronoun was resolved from one.
func (r *run) leaksHiddenWords(c *storage.Content) bool {
	if c.Kind == graph.Passage || !r.view.Limited() {
		return false
	}
	hidden := slices.ContainsFunc(c.Sources, func(s graph.Source) bool { return !r.view.Shows(s.Key()) }) ||
		slices.ContainsFunc(c.Influences, func(key graph.ID) bool { return !r.view.Shows(key) })
	return hidden && !r.view.Permits(c.Text)
}
