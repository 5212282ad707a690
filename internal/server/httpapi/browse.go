package httpapi

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/server/access"
)

type (
	spacesParams struct {
		Prefix string `query:"prefix" maxLength:"128" doc:"Only names that start with this."`
		PageParams
	}
	conversationsParams struct {
		Search string `query:"search" doc:"Words, or parts of them, that one message must all hold, with its conversation's id and title. It implies latest."`
		Latest bool   `query:"latest" doc:"Order by the last message, the latest first."`
		PageParams
	}
	spaceRevision struct {
		Revision string `json:"revision" doc:"Empty if the space does not exist."`
	}
	messagesParams struct {
		Conversation string `path:"conversation"`
		Around       string `query:"around" doc:"The id of a message for the first page to have in its middle."`
		Before       string `query:"before" doc:"The id of a message to list backwards from, the nearest first."`
		PageParams
	}
	contentsParams struct {
		Kind graph.Kind `query:"kind" doc:"All kinds by default."`
		PageParams
	}
	idParams struct {
		ID string `path:"id"`
	}
	branchesParams struct {
		Cues  []string `query:"cue,explode" required:"true" maxItems:"100" doc:"A name, thing, action or place. Repeat it for several."`
		Limit int      `query:"limit" minimum:"1" maximum:"200" doc:"40 by default."`
	}
	openParams struct {
		Cue    string `query:"cue" doc:"Any cue by default."`
		Tag    string `query:"tag" doc:"Any tag by default. A cue or a tag is needed."`
		Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
		Limit  int    `query:"limit" minimum:"1" maximum:"200" doc:"40 by default."`
	}
	timelineParams struct {
		From       string       `query:"from" format:"date" doc:"The first day."`
		To         string       `query:"to" format:"date" doc:"The last day."`
		Kinds      []graph.Kind `query:"kind,explode" doc:"Repeat it for several. All but topics by default."`
		Cursor     string       `query:"cursor" doc:"The next_cursor of the page before."`
		Limit      int          `query:"limit" minimum:"1" maximum:"200" doc:"40 by default."`
		HeldCursor string       `query:"held_cursor" doc:"The next_held_cursor of the page before."`
	}
	outlineParams struct {
		Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
		Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"200 by default."`
	}
)

func init() {
	handle(tagBrowse.route("list-spaces", "GET /v1/spaces", "List spaces", "Those that the key may read, by name."),
		func(c *call, p *spacesParams) (recollect.Page[recollect.SpaceInfo], error) {
			return c.visibleSpaces(c.key.Patterns(access.Read), recollect.SpaceQuery{Prefix: p.Prefix, Paging: p.paging()})
		})
	handle(tagBrowse.route("list-conversations", "GET S/conversations", "List conversations", ""),
		func(c *call, p *conversationsParams) (recollect.Page[recollect.Conversation], error) {
			if p.Latest || p.Search != "" {
				return c.space.LatestConversations(c.ctx, recollect.ConversationQuery{Search: p.Search, Paging: p.paging()})
			}
			return c.space.Conversations(c.ctx, p.paging())
		})
	handle(tagBrowse.route("get-revision", "GET S/revision", "Tell whether a space has changed",
		"The revision changes whenever the contents do. What was recalled under another may have been forgotten since."),
		func(c *call, _ *none) (spaceRevision, error) {
			revision, err := c.space.Revision(c.ctx)
			return spaceRevision{revision}, err
		})
	handle(tagBrowse.route("list-messages", "GET S/conversations/{conversation}/messages", "List the messages of a conversation", "In order, from the start or around one."),
		func(c *call, p *messagesParams) (recollect.Page[recollect.Message], error) {
			return c.space.Messages(c.ctx, recollect.MessageQuery{Conversation: p.Conversation, Around: p.Around, Before: p.Before, Paging: p.paging()})
		})
	handle(tagBrowse.route("list-contents", "GET S/contents", "List passages and notes", "By id. Outdated and retracted facts are included, and marked."),
		func(c *call, p *contentsParams) (recollect.Page[recollect.Note], error) {
			return c.space.Contents(c.ctx, recollect.ContentQuery{Kind: p.Kind, Paging: p.paging()})
		})
	handle(tagBrowse.route("get-content", "GET S/contents/{id}", "Read a passage or a note", "With its messages, revisions and links, and for a fact the values that came before and after."),
		func(c *call, p *idParams) (recollect.NoteDetail, error) { return c.space.Note(c.ctx, p.ID) })
	handle(tagBrowse.route("list-branches", "GET S/graph", "Show the graph around cues", "The paths from the cues and their aliases through tags, the fullest first. No content is read."),
		func(c *call, p *branchesParams) (list[recollect.Branch], error) {
			return listOf(c.space.Branches(c.ctx, p.Cues, p.Limit))
		})
	handle(tagBrowse.route("get-outline", "GET S/outline", "Show the outline", "The tags of the space: those of notes first, and the fullest first. No content is read."),
		func(c *call, p *outlineParams) (recollect.Page[recollect.Tag], error) {
			return c.space.Outline(c.ctx, recollect.Paging(*p))
		})
	handle(tagBrowse.route("open-tag", "GET S/graph/contents", "Open a tag", "The contents filed under a tag, a cue or both, the latest first."),
		func(c *call, p *openParams) (recollect.Page[recollect.Evidence], error) {
			return c.space.Filed(c.ctx, recollect.FiledQuery(*p))
		})
	handle(tagBrowse.route("get-timeline", "GET S/timeline", "List contents in order of time", "Notes go by when they happened, and passages by when they were said. What has no time is left out."), timeline)
}

// Timeline is a page of each of a period's two lists.
type Timeline struct {
	Items    []recollect.Evidence `json:"items" doc:"What began in the period."`
	Next     string               `json:"next_cursor,omitempty"`
	Held     []recollect.Evidence `json:"held" doc:"What began earlier, and still held when the period began."`
	NextHeld string               `json:"next_held_cursor,omitempty"`
}

func timeline(c *call, p *timelineParams) (Timeline, error) {
	q := recollect.TimelineQuery{From: p.From, To: p.To, Kinds: p.Kinds, Cursor: p.Cursor, Limit: p.Limit}
	began, err := c.space.Timeline(c.ctx, q)
	if err != nil {
		return Timeline{}, err
	}
	q.Held, q.Cursor = true, p.HeldCursor
	held, err := c.space.Timeline(c.ctx, q)
	return Timeline{began.Items, began.Next, held.Items, held.Next}, err
}

// visibleSpaces asks for each of the caller's patterns in turn and merges the
// pages, so that neither the names, the cursor nor the time taken tell of other spaces.
func (c *call) visibleSpaces(patterns []string, q recollect.SpaceQuery) (recollect.Page[recollect.SpaceInfo], error) {
	if slices.Contains(patterns, access.Everything) {
		return c.mem.Spaces(c.ctx, q)
	}
	q.Limit = cmp.Or(q.Limit, 100)
	merged, more := recollect.Page[recollect.SpaceInfo]{Items: []recollect.SpaceInfo{}}, false
	for _, pattern := range patterns {
		prefix, open := strings.CutSuffix(pattern, access.Everything)
		narrow := q
		if strings.HasPrefix(prefix, q.Prefix) {
			narrow.Prefix = prefix
		} else if !open || !strings.HasPrefix(q.Prefix, prefix) {
			continue
		}
		if !open {
			narrow.Limit = 1 // a name sorts before all that extend it
		}
		page, err := c.mem.Spaces(c.ctx, narrow)
		if err != nil {
			return page, err
		}
		more = more || open && page.Next != ""
		merged.Items = append(merged.Items, slices.DeleteFunc(page.Items, func(sp recollect.SpaceInfo) bool { return !open && sp.Name != pattern })...)
	}
	slices.SortFunc(merged.Items, func(a, b recollect.SpaceInfo) int { return cmp.Compare(a.Name, b.Name) })
	if merged.Items = slices.Compact(merged.Items); more || len(merged.Items) > q.Limit {
		merged.Items = merged.Items[:q.Limit]
		merged.Next = base64.RawURLEncoding.EncodeToString([]byte(merged.Items[q.Limit-1].Name)) // as Memory.Spaces writes it
	}
	return merged, nil
}
