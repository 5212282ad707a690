package reconstruct

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/internal/text/standing"
)

const (
	// messageBytes and recentBytes are how much of the message, and of each of the
	// two turns before it, goes into the question.
	messageBytes, recentBytes = 2000, 300
	// turnConstraints is the most contents that a turn recalls for speaking of a limit or a routine,
	// and constraintCosine is how near to the message those must be.
	turnConstraints, constraintCosine = 6, 0.1
)

// Turn is a new message of a conversation. Only Message is required.
type Turn struct {
	Message      string    `json:"message" doc:"What the user has just said."`
	Recent       []string  `json:"recent,omitempty" doc:"The turns before it, oldest first. They say what 'that one' is, and are not recalled again."`
	Conversation string    `json:"conversation,omitempty" doc:"The live conversation, which the prompt holds already. Only its standing facts are given."`
	MaxTokens    int       `json:"max_tokens,omitempty" doc:"Bounds context; 1,500 by default." minimum:"1"`
	Limit        int       `json:"limit,omitempty" doc:"The most to recall, besides the standing facts; 24 by default." minimum:"1" maximum:"200"`
	Now          time.Time `json:"now,omitzero" doc:"The present by default."`
	Also         []string  `json:"also,omitempty" doc:"More spaces to read."`
	Filter       Filter    `json:"filter,omitzero"`
}

// Block is what an assistant should know before it answers a turn.
type Block struct {
	Context  string          `json:"context" doc:"To paste into the prompt. Empty if memory has nothing for this turn."`
	Evidence []BlockEvidence `json:"evidence" doc:"Exactly what context holds, in its order."`
	Tokens   int             `json:"tokens" doc:"About how many context takes."`
	LeftOut  int             `json:"left_out" doc:"How many standing facts did not fit."`
	Warnings []string        `json:"warnings"`
	Usage    Usage           `json:"usage"`
}

// BlockEvidence is a line of a Block.
type BlockEvidence struct {
	Evidence
	Why string `json:"why" enum:"standing,recalled"`
}

// Why evidence is in a Block.
const (
	Standing = "standing" // it holds on every turn
	Recalled = "recalled" // it bears on this one
)

// Prepare returns the block for a turn whose defaults are filled in, from one
// space or several. It calls no chat model.
func Prepare(ctx context.Context, spaces []Config, t Turn) (Block, error) {
	block := Block{Warnings: []string{}}
	var lines []blockLine
	for _, parts := range spaces {
		r, found, unread, err := t.search(ctx, parts)
		if err != nil {
			return Block{}, err
		}
		if len(spaces) > 1 {
			for i := range found {
				found[i].Space = parts.Space.Name()
			}
		}
		lines, block.LeftOut = append(lines, found...), block.LeftOut+unread
		block.Warnings = append(block.Warnings, r.result.Warnings...)
		block.Usage.ContentsScored += len(r.candidates)
		block.Usage.ContentsRead += r.result.Usage.ContentsRead
	}
	if len(spaces) > 1 { // the block tells its reader that later lines override earlier ones
		slices.SortStableFunc(lines, func(a, b blockLine) int {
			return cmp.Or(a.SaidAt, new(time.Time)).Compare(*cmp.Or(b.SaidAt, new(time.Time)))
		})
	}
	block.Warnings = slices.Compact(block.Warnings)
	block.write(lines, t.MaxTokens)
	return block, nil
}

// search returns what one space has for the turn, and how many of its standing
// facts were too many to read.
func (t Turn) search(ctx context.Context, parts Config) (r *run, lines []blockLine, unread int, err error) {
	q := Query{Question: t.question(), Mode: Fast, Limit: t.Limit, Now: t.Now, Filter: t.Filter}
	filter, err := q.indexFilter()
	if err != nil {
		return nil, nil, 0, err
	}
	if r, err = newRun(ctx, parts, q, filter); err != nil {
		return nil, nil, 0, err
	}
	idle := rank.IsSmallTalk(q.Question)
	if idle {
		r.Embedder = nil
	}
	r.probe = r.newProbe(ctx, q.Question)
	r.warnOfMissingVectors()
	noted := r.view.NotedOn(dates.DayOf(t.Now))
	if lines, unread, err = r.standingLines(ctx, noted); err != nil || idle {
		return r, lines, unread, err
	}
	r.hideFromTurn(t.Conversation, lines, noted)
	recalled, err := r.recalledLines(ctx, append([]string{t.Message}, t.Recent...))
	return r, append(lines, recalled...), unread, err
}

// question is the message, with the turns before it if it cannot be understood alone.
func (t Turn) question() string {
	question := text.Head(t.Message, messageBytes)
	if rank.RefersBack(question) {
		for _, earlier := range slices.Backward(t.Recent[max(0, len(t.Recent)-2):]) {
			question += "\n" + text.Head(earlier, recentBytes)
		}
	}
	return question
}

// hideFromTurn takes out of the view what the prompt holds already, and what no longer holds.
func (r *run) hideFromTurn(conversation string, given []blockLine, noted map[index.Ref]index.Noted) {
	clear(r.candidates)
	for _, line := range given {
		for _, ref := range append(r.view.Passages(line.ref), line.ref) {
			if ref == line.ref || r.view.Doc(ref).Length <= 3*r.view.Doc(line.ref).Length {
				r.view.Hide(ref)
			}
		}
	}
	live, today := index.HashOf(conversation), dates.DayOf(r.query.Now)
	var hidden []index.Ref
	for ref := range index.Ref(r.view.Len()) {
		if !r.view.Visible(ref) {
			continue
		}
		d, facts, isNote := r.view.Doc(ref), noted[ref], r.view.Thread(ref) < 0
		retracted, others := r.view.Retractions(ref)
		isLive := live != 0 && (!isNote && d.Conversation == live || isNote && d.Kind != graph.Topic && r.view.Origin(ref).Conversation == live)
		if isLive || retracted > 0 && others == 0 || !r.probe.AsksPast && (facts.Outdated > 0 && facts.Current == 0 || isNote && r.view.Outdated(ref, today)) {
			hidden = append(hidden, ref)
		}
	}
	for _, ref := range hidden {
		r.view.Hide(ref)
	}
}

// recalledLines returns what bears on the turn, as it was said, but for texts that are known.
func (r *run) recalledLines(ctx context.Context, known []string) ([]blockLine, error) {
	r.enter()
	relevance := r.relevance()
	if relevance < rank.Bears {
		return nil, nil
	}
	if err := r.loop(ctx, &localNavigator{want: r.query.Limit}); err != nil {
		return nil, err
	}
	found := r.evidence()
	found = found[:min(len(found), r.query.Limit)]
	constraints, err := r.read(ctx, r.nearestConstraints(found))
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, s := range known {
		seen[text.Fold(strings.TrimSpace(s))] = true
	}
	// Constraints take turns with the ranking, so that a small budget holds some of each.
	ranked := slices.Clone(found)
	for i, c := range constraints {
		ranked = slices.Insert(ranked, min(len(ranked), 3*i+2), c)
	}
	worth, noted := map[*candidate]float64{}, map[graph.Source]bool{}
	var chosen []*candidate
	for _, c := range ranked {
		words, sources := text.Fold(strings.TrimSpace(c.content.Text)), c.content.Sources
		if seen[words] || len(chosen) == r.query.Limit {
			continue
		}
		seen[words], worth[c], chosen = true, relevance*20/float64(20+len(chosen)), append(chosen, c)
		switch {
		case c.doc.Kind == graph.Passage && noted[sources[0]]:
			worth[c] /= 2 // a note above it says much the same
		case c.doc.Kind != graph.Passage && c.doc.Kind != graph.Topic:
			for _, s := range sources {
				noted[s] = true
			}
		}
	}
	r.sortAsSaid(chosen)
	lines := make([]blockLine, len(chosen))
	for i, c := range chosen {
		words := c.content.Text
		if c.doc.Kind == graph.Passage && slices.Contains(constraints, c) {
			words = cmp.Or(standing.Find(words).Quote, words)
		}
		lines[i] = r.blockLine(c, Recalled, excerpt(r.probe, words, turnPassage), worth[c])
	}
	return lines, nil
}

// nearestConstraints returns what speaks of a limit or a routine and is near to the
// message in meaning. A request seldom shares a word with the limit that bears on it.
func (r *run) nearestConstraints(found []*candidate) []index.Ref {
	nearness := make([]float32, r.view.Len())
	for ref := range index.Ref(len(nearness)) {
		if r.view.Visible(ref) && r.view.Doc(ref).Is(index.Lasting) {
			if cosine := r.probe.Relevance(ref).Cosine; cosine >= constraintCosine {
				nearness[ref] = cosine
			}
		}
	}
	for _, c := range found {
		nearness[c.ref] = 0
	}
	return r.view.Top(nearness, turnConstraints)
}

// read passes contents through the gate, and returns those that could be had, in order.
func (r *run) read(ctx context.Context, refs []index.Ref) ([]*candidate, error) {
	var opened []*candidate
	for _, ref := range refs {
		c := r.reach(ref, way{via: Standing})
		c.opened, c.openedBy, opened = true, way{via: Standing}, append(opened, c)
	}
	err := r.gate(ctx)
	return slices.DeleteFunc(opened, func(c *candidate) bool { return c.content == nil }), err
}
