package reconstruct

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/dates"
)

// Tag is one line of a space's outline.
type Tag struct {
	Tag   string `json:"tag"`
	Count int    `json:"count" doc:"How many contents are filed under it."`
	Notes int    `json:"notes" doc:"How many of them are notes. The rest are passages."`
	From  string `json:"from,omitempty" doc:"The first day on which one of them was said; absent if none has a time."`
	To    string `json:"to,omitempty" doc:"The last such day."`
}

// Outline returns the tags of the space, less the first skip and up to limit:
// those of notes first, and the fullest first. It reads no content.
func (e Explorer) Outline(ctx context.Context, skip, limit int) ([]Tag, error) {
	r, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	tags := r.tags()
	slices.SortStableFunc(tags, func(a, b *tagGroup) int {
		return cmp.Or(cmp.Compare(min(len(b.notes), 1), min(len(a.notes), 1)), cmp.Compare(len(b.all), len(a.all)))
	})
	tags, err = r.named(ctx, window(tags, skip, limit))
	outline := make([]Tag, len(tags))
	for i, t := range tags {
		days := r.saidDays(t.all)
		outline[i] = Tag{Tag: t.label.Name, Count: len(t.all), Notes: len(t.notes), From: days.From, To: days.To}
	}
	return outline, err
}

// tagGroup is the visible contents under one tag.
type tagGroup struct {
	hash       index.Hash  // of the tag's ID
	label      graph.Label // once it is named
	all, notes []index.Ref
}

// tags groups the view by tag, in an order that is the same in every store.
func (r *run) tags() []*tagGroup {
	var tags []*tagGroup
	for hash, refs := range r.view.Tags() {
		t := &tagGroup{hash: hash, all: refs}
		for _, ref := range refs {
			if r.view.Doc(ref).Kind != graph.Passage {
				t.notes = append(t.notes, ref)
			}
		}
		tags = append(tags, t)
	}
	slices.SortFunc(tags, func(a, b *tagGroup) int { return cmp.Compare(a.hash, b.hash) })
	return tags
}

// named looks up the names of tags, which the index does not hold. It drops a
// tag that has gone meanwhile, or whose name gives away what the filter hides.
func (r *run) named(ctx context.Context, tags []*tagGroup) ([]*tagGroup, error) {
	var refs []index.Ref
	for _, t := range tags {
		refs = append(refs, t.all[0], t.all[len(t.all)-1])
	}
	filings, err := r.filings(ctx, refs)
	labels := map[index.Hash]graph.Label{}
	for _, f := range filings {
		for _, l := range f.Tags {
			labels[index.HashOf(l.ID)] = l
		}
	}
	return slices.DeleteFunc(tags, func(t *tagGroup) bool {
		t.label = labels[t.hash]
		return t.label.ID == "" || !r.view.Permits(t.label.Name)
	}), err
}

// filings fetches the cues and tags of contents, and no text.
func (r *run) filings(ctx context.Context, refs []index.Ref) ([]storage.Filing, error) {
	ids := make([]graph.ID, len(refs))
	for i, ref := range refs {
		ids[i] = r.view.Doc(ref).ID
	}
	filings, err := r.Space.Filings(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("look up cues and tags: %w", err)
	}
	return filings, nil
}

// saidDays returns the first and last day on which some contents were said,
// or an empty interval if none has a time.
func (r *run) saidDays(refs []index.Ref) graph.Interval {
	var days []dates.Day
	for _, ref := range refs {
		if d := r.view.Doc(ref); d.Is(index.Timed) {
			days = append(days, d.SaidDay)
		}
	}
	if len(days) == 0 {
		return graph.Interval{}
	}
	return dates.Span{From: slices.Min(days), To: slices.Max(days)}.Interval()
}

// window returns up to limit items after the first skip.
func window[T any](items []T, skip, limit int) []T {
	items = items[min(skip, len(items)):]
	return items[:min(limit, len(items))]
}
