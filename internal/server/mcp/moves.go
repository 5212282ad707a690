package mcp

import (
	"cmp"
	"context"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

const (
	defaultListed = 20
	outlineTags   = 60
)

func init() {
	define("outline", "Outline of the memory", access.Read, (*client).outline,
		"See what the memory is about, for few tokens: its tags, each with a count and a span of days. "+
			"Use it for a list, an overview, or a request that some constraint may bear on, then read the promising tags with open_tag.")
	define("list_tags", "List the tags of cues", access.Read, (*client).listTags,
		"See what is filed under some cues (names, things, places) without reading it: each path is a cue, a tag, a count and a span of days. "+
			"Use it when recall missed or you need everything on a subject, then read the promising paths with open_tag.")
	define("open_tag", "Open a tag", access.Read, (*client).openTag,
		"Read what is filed under a tag from outline, or under a cue and a tag from list_tags, the latest first. The list is complete unless more is true.")
	define("timeline", "Timeline", access.Read, (*client).timeline,
		"List what happened or was said within some days, oldest first. For questions about a period rather than a subject.")
}

type outlineArgs struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of an earlier result."`
}

type outline struct {
	Note       string          `json:"note"`
	Tags       []recollect.Tag `json:"tags"`
	NextCursor string          `json:"next_cursor,omitempty"`
}

func (c *client) outline(ctx context.Context, in outlineArgs) (outline, error) {
	page, err := c.space.Outline(ctx, recollect.Paging{Cursor: in.Cursor, Limit: outlineTags})
	return outline{Note: noteFor(len(page.Items), "Nothing is remembered yet."), Tags: page.Items, NextCursor: page.Next}, err
}

type listTagsArgs struct {
	Cues  []string `json:"cues" jsonschema:"Names, things, places or actions, of a word or two each."`
	Limit int      `json:"limit,omitempty" jsonschema:"The most paths to return; 20 by default."`
}

type paths struct {
	Note  string             `json:"note"`
	Paths []recollect.Branch `json:"paths"`
	More  bool               `json:"more,omitempty"`
}

func (c *client) listTags(ctx context.Context, in listTagsArgs) (out paths, err error) {
	limit := cmp.Or(in.Limit, defaultListed)
	branches, err := c.space.Branches(ctx, in.Cues, limit+1)
	out.Paths, out.More = firstOf(branches, limit)
	out.Note = noteFor(len(branches), "Nothing is filed under these cues. Try others, or recall, which also searches by meaning.")
	return out, err
}

type openTagArgs struct {
	Tag    string `json:"tag,omitempty" jsonschema:"A tag. Without it, all that is filed under the cue is read."`
	Cue    string `json:"cue,omitempty" jsonschema:"A cue. Without it, all that is filed under the tag is read."`
	Limit  int    `json:"limit,omitempty" jsonschema:"The most evidence to return; 10 by default."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of an earlier result for the same tag and cue."`
}

// listing is evidence in the order of a move, which gives no scores.
type listing struct {
	Note       string `json:"note"`
	Evidence   []item `json:"evidence"`
	More       bool   `json:"more,omitempty"`
	NextCursor string `json:"next_cursor,omitempty"`
}

func listingOf(page recollect.Page[recollect.Evidence], words, ifNone string) listing {
	return listing{Note: noteFor(len(page.Items), ifNone), Evidence: itemsOf(page.Items, words), More: page.Next != "", NextCursor: page.Next}
}

func (c *client) openTag(ctx context.Context, in openTagArgs) (listing, error) {
	page, err := c.space.Filed(ctx, recollect.FiledQuery{Cue: in.Cue, Tag: in.Tag, Cursor: in.Cursor, Limit: cmp.Or(in.Limit, defaultItems)})
	return listingOf(page, in.Cue+" "+in.Tag, "Nothing is filed there. outline shows the tags that exist."), err
}

type timelineArgs struct {
	From   string `json:"from,omitempty" jsonschema:"The first day, as YYYY-MM-DD."`
	To     string `json:"to,omitempty" jsonschema:"The last day, as YYYY-MM-DD."`
	Limit  int    `json:"limit,omitempty" jsonschema:"The most evidence to return; 20 by default."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of an earlier result for the same days."`
	Held   bool   `json:"held,omitempty" jsonschema:"List what began before from and still held then, in place of what began in the days."`
}

func (c *client) timeline(ctx context.Context, in timelineArgs) (listing, error) {
	page, err := c.space.Timeline(ctx, recollect.TimelineQuery{From: in.From, To: in.To, Held: in.Held, Cursor: in.Cursor, Limit: cmp.Or(in.Limit, defaultListed)})
	return listingOf(page, "", "Nothing is dated within these days."), err
}
