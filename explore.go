package recollect

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/reconstruct"
)

type (
	// Tag is one line of a space's outline.
	Tag = reconstruct.Tag
	// Branch is a path from a cue through a tag, described by labels alone.
	Branch = reconstruct.Branch
)

const (
	defaultExplored = 40
	defaultOutline  = 200
)

func (s *Space) explorer() reconstruct.Explorer {
	return reconstruct.Explore(s.parts(), s.memory.now())
}

// Outline lists the tags of the space, each with a count and a span of days:
// those of notes first, and the fullest first. A page has 200 by default. It
// reads no content. With [Space.Branches], [Space.Filed], [Space.Timeline] and
// [Space.Messages] it lets a caller steer a reconstruction alone.
func (s *Space) Outline(ctx context.Context, p Paging) (Page[Tag], error) {
	return numberedPage(p.Cursor, cmp.Or(p.Limit, defaultOutline), maxPageSize, func(skip, limit int) ([]Tag, error) {
		return s.explorer().Outline(ctx, skip, limit)
	})
}

// Branches goes from cues to their tags, and reads no content. It returns up to
// limit paths (40 if 0, at most 200), those with the most contents first.
func (s *Space) Branches(ctx context.Context, cues []string, limit int) ([]Branch, error) {
	all := strings.TrimSpace(strings.Join(cues, " "))
	if all == "" {
		return nil, invalid.Field("cue", "is empty")
	}
	if err := cmp.Or(invalid.Size("cue", len(all), s.memory.opts.Limits.QuestionBytes), checkLimit(limit, maxEvidence)); err != nil {
		return nil, err
	}
	return s.explorer().Branches(ctx, cues, cmp.Or(limit, defaultExplored))
}

// FiledQuery selects a page of what is filed under a tag, a cue or both.
type FiledQuery struct {
	Cue, Tag string // an empty one stands for any
	Cursor   string // of the page before
	Limit    int    // 40 by default, at most 200
}

// Filed lists the contents under a tag, a cue or both, the latest first. They have no scores.
func (s *Space) Filed(ctx context.Context, q FiledQuery) (Page[Evidence], error) {
	if q.Cue = strings.TrimSpace(q.Cue); q.Cue+strings.TrimSpace(q.Tag) == "" {
		return Page[Evidence]{}, invalid.Field("cue", "is empty, and so is tag: give one or both")
	}
	most := s.memory.opts.Limits.QuestionBytes
	if err := cmp.Or(invalid.Size("cue", len(q.Cue), most), invalid.Size("tag", len(q.Tag), most)); err != nil {
		return Page[Evidence]{}, err
	}
	return numberedPage(q.Cursor, cmp.Or(q.Limit, defaultExplored), maxEvidence, func(skip, limit int) ([]Evidence, error) {
		return s.explorer().Open(ctx, q.Cue, q.Tag, skip, limit)
	})
}

// OpenTag returns the first page of [Space.Filed].
func (s *Space) OpenTag(ctx context.Context, cue, tag string, limit int) ([]Evidence, error) {
	page, err := s.Filed(ctx, FiledQuery{Cue: cue, Tag: tag, Limit: limit})
	return page.Items, err
}

// TimelineQuery selects a page of a timeline.
type TimelineQuery struct {
	From, To string       // YYYY-MM-DD, both included; empty is open
	Kinds    []graph.Kind // passages, events and facts by default
	Cursor   string       // of the page before
	Limit    int          // 40 by default, at most 200
	Held     bool         // list what began before From and still held then, in place of what began in the days
}

// Timeline lists what began within some days, in order: notes by when they
// happened, and passages by when they were said. What has no time is left out.
func (s *Space) Timeline(ctx context.Context, q TimelineQuery) (Page[Evidence], error) {
	if err := cmp.Or(checkDay("from", q.From), checkDay("to", q.To), checkKinds(q.Kinds...)); err != nil {
		return Page[Evidence]{}, err
	}
	if q.To != "" && q.From > q.To {
		return Page[Evidence]{}, invalid.Field("from", "is later than to, so no day is in the range")
	}
	period := reconstruct.Period{Days: graph.Interval{From: q.From, To: q.To}, Kinds: q.Kinds, Held: q.Held}
	return numberedPage(q.Cursor, cmp.Or(q.Limit, defaultExplored), maxEvidence, func(skip, limit int) ([]Evidence, error) {
		return s.explorer().Timeline(ctx, period, skip, limit)
	})
}

// numberedPage makes a page of a list whose cursor counts the items before it.
func numberedPage[T any](cursor string, limit, most int, list func(skip, limit int) ([]T, error)) (page Page[T], err error) {
	skip, err := strconv.Atoi(cmp.Or(cursor, "0"))
	if err != nil || skip < 0 {
		return page, errCursor
	}
	if err := checkLimit(limit, most); err != nil {
		return page, err
	}
	if page.Items, err = list(skip, limit+1); len(page.Items) > limit {
		page.Items, page.Next = page.Items[:limit], strconv.Itoa(skip+limit)
	}
	return page, err
}

func checkLimit(limit, most int) error {
	if limit < 0 || limit > most {
		return invalid.Field("limit", "must be from 1 to %d", most)
	}
	return nil
}

func checkKinds(kinds ...graph.Kind) error {
	if slices.ContainsFunc(kinds, func(k graph.Kind) bool { return !slices.Contains(graph.Kinds, k) }) {
		return invalid.Field("kind", "must be one of %v", graph.Kinds)
	}
	return nil
}

func checkDay(field, day string) error {
	if _, ok := dates.ParseDay(day); !ok && day != "" {
		return invalid.Field(field, "must be a day written YYYY-MM-DD")
	}
	return nil
}
