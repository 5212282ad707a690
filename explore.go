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

// Branch is a path from a cue through a tag, described by labels alone.
type Branch = reconstruct.Branch

const defaultExplored = 40

// Branches goes from cues to their tags, and reads no content. It returns up to
// limit paths (40 if 0, at most 200), those with the most contents first. With
// [Space.OpenTag], [Space.Timeline] and [Space.Messages] it lets a caller steer
// a reconstruction alone.
func (s *Space) Branches(ctx context.Context, cues []string, limit int) ([]Branch, error) {
	if err := cmp.Or(s.checkCue(strings.Join(cues, " ")), checkExplored(limit)); err != nil {
		return nil, err
	}
	return reconstruct.Explore(s.parts()).Branches(ctx, cues, cmp.Or(limit, defaultExplored))
}

// OpenTag returns up to limit contents (40 if 0, at most 200) that are filed
// under both a cue and a tag, the latest first. An empty tag stands for any.
// They have no scores.
func (s *Space) OpenTag(ctx context.Context, cue, tag string, limit int) ([]Evidence, error) {
	if err := cmp.Or(s.checkCue(cue), checkExplored(limit)); err != nil {
		return nil, err
	}
	return reconstruct.Explore(s.parts()).Open(ctx, cue, tag, cmp.Or(limit, defaultExplored))
}

// TimelineQuery selects a page of a timeline.
type TimelineQuery struct {
	From, To string       // YYYY-MM-DD, both included; empty is open
	Kinds    []graph.Kind // passages, events and facts by default
	Cursor   string       // of the page before
	Limit    int          // 40 by default, at most 200
}

// Timeline lists contents in order of time: notes by when they happened, and
// passages by when they were said. What has no time is left out.
func (s *Space) Timeline(ctx context.Context, q TimelineQuery) (Page[Evidence], error) {
	var page Page[Evidence]
	skip, err := strconv.Atoi(cmp.Or(q.Cursor, "0"))
	if err != nil || skip < 0 {
		return page, invalid.Field("cursor", "is not one that a timeline gave")
	}
	if err := cmp.Or(checkDay("from", q.From), checkDay("to", q.To), checkExplored(q.Limit)); err != nil {
		return page, err
	}
	if q.To != "" && q.From > q.To {
		return page, invalid.Field("from", "is later than to, so no day is in the range")
	}
	for _, kind := range q.Kinds {
		if !slices.Contains([]graph.Kind{graph.Passage, graph.Event, graph.Fact, graph.Topic}, kind) {
			return page, invalid.Field("kind", "must be passage, event, fact or topic")
		}
	}
	limit := cmp.Or(q.Limit, defaultExplored)
	page.Items, err = reconstruct.Explore(s.parts()).Timeline(ctx, graph.Interval{From: q.From, To: q.To}, q.Kinds, skip, limit+1)
	if len(page.Items) > limit {
		page.Items, page.Next = page.Items[:limit], strconv.Itoa(skip+limit)
	}
	return page, err
}

func (s *Space) checkCue(cue string) error {
	if strings.TrimSpace(cue) == "" {
		return invalid.Field("cue", "is empty")
	}
	return invalid.Size("cue", len(cue), s.memory.opts.Limits.QuestionBytes)
}

func checkExplored(limit int) error {
	if limit < 0 || limit > maxEvidence {
		return invalid.Field("limit", "must be from 1 to %d", maxEvidence)
	}
	return nil
}

func checkDay(field, day string) error {
	if _, ok := dates.ParseDay(day); !ok && day != "" {
		return invalid.Field(field, "must be a day written YYYY-MM-DD")
	}
	return nil
}
