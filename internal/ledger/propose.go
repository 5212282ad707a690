package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/secrets"
)

// ruleCues is how many cues a statement is given by rule if it came with none.
const ruleCues = 5

// propose adds what code accepts of a proposal to the draft. Aliases come
// first, since they decide which facts share a slot.
func (c *commit) propose(ctx context.Context, p Proposal) error {
	if err := c.proposeAliases(ctx, p.Aliases); err != nil {
		return err
	}
	var accepted []notes.Statement
	var proposals []Statement // of the accepted ones
	handles := map[graph.ID]graph.ID{}
	for _, proposed := range p.Statements {
		st, reason := c.statement(proposed)
		if reason != "" {
			c.refuse(reason)
			continue
		}
		if proposed.Handle != "" {
			handles[proposed.Handle] = cmp.Or(st.Topic, st.ID)
		}
		if !c.added[st.ID] {
			c.added[st.ID], accepted, proposals = true, append(accepted, st), append(proposals, proposed)
		}
	}
	for i, st := range accepted {
		st.Links = append(c.links(st.ID, proposals[i].Links, handles), st.Links...)
		c.Statements[st.ID] = joinTopics(st, accepted)
		switch st.Kind {
		case graph.Event:
			c.Events++
		case graph.Fact:
			c.Facts++
		default:
			c.Topics++
		}
	}
	if err := c.loadRelated(ctx); err != nil {
		return err
	}
	for i, st := range accepted {
		if other := proposals[i].Contradicts; other != "" {
			c.contradict(st.ID, cmp.Or(handles[other], other))
		}
		if old := proposals[i].Replaces; old != "" && old != proposals[i].Contradicts {
			c.replace(st.ID, cmp.Or(handles[old], old), false)
		}
	}
	for _, r := range p.Revisions {
		c.revise(r)
	}
	return c.followCorrections(ctx, accepted)
}

// origin makes the origin of words that rest on the window's messages that
// pass, and returns those oldest first.
func (c *commit) origin(sources, influences []graph.ID, passes func(storage.Message) bool) (o notes.Origin, messages []storage.Message, reason string) {
	reason = RefusedNoSource
	others := setOf(slices.Concat(influences, sources))
	for key := range setOf(sources) {
		if m, ok := c.window[key]; ok && m.Role != graph.RoleSystem {
			if reason = RefusedHearsay; passes(m) {
				messages = append(messages, m)
				delete(others, key)
			}
		}
	}
	if len(messages) == 0 {
		return o, nil, reason
	}
	slices.SortFunc(messages, bySaidAt)
	latest := messages[len(messages)-1]
	maps.DeleteFunc(others, func(key graph.ID, _ bool) bool { return c.existing[key].Message == "" })
	o = notes.Origin{SaidAt: latest.SaidAt, Order: notes.OrderOf(latest), Generation: c.generation, Influences: slices.Sorted(maps.Keys(others))}
	for _, m := range messages {
		o.Sources = append(o.Sources, m.Source)
	}
	return o, messages, ""
}

func (c *commit) statement(p Statement) (st notes.Statement, reason string) {
	st = notes.Statement{Kind: p.Kind, Text: strings.TrimSpace(p.Text), Context: p.Context, Happened: p.Happened}
	title, subject := text.Cue(p.Topic), notes.Subject(p.Subject.Name)
	passes := func(storage.Message) bool { return true }
	var lead graph.Label
	switch {
	case st.Text != "" && p.Kind == graph.Event:
		st.Status = p.Status
	case st.Text != "" && p.Kind == graph.Topic && title.ID != "":
		st.Topic, lead = notes.TopicID(title), title
	case st.Text != "" && p.Kind == graph.Fact && subject.ID != "":
		if p.Value == "" && (!p.Negated || !p.Single) {
			p.Value = st.Text
		}
		st.Claim, lead = notes.NewClaim(subject, p.Attribute, p.Value, p.Single, p.Negated), text.Cue(subject.Name)
		st.Standing, st.BeganBy, passes = p.Standing, p.BeganBy, byPerson
	default:
		return st, RefusedIncomplete
	}
	var sources []storage.Message
	if st.Origin, sources, reason = c.origin(p.Sources, p.Influences, passes); reason != "" {
		return st, reason
	}
	by := attributeTo(st.Text, sources)
	st.Role, st.Speaker = by.Role, by.Speaker
	if st.Kind == graph.Fact {
		st.Claim.Introduction, st.Sources = notes.Introduction(subject.Name, by.Text), statingFirst(st.Text, sources)
	}
	st.Cues, st.Tags = p.Cues, p.Tags
	fileUnder(&st, lead, cmp.Or(p.Attribute, p.Topic))
	st.Standing = !p.Borrowed && (st.Standing || readsAsStanding(st, sources))
	st.Identify()
	if p.Kind != graph.Topic && title.ID != "" {
		st.Links = append(st.Links, notes.Link{To: notes.TopicID(title), Kind: graph.InTopic})
	}
	return st, ""
}

// links returns those of a statement's links whose other end is stored, or is
// an accepted statement of the same proposal.
func (c *commit) links(from graph.ID, proposed []Link, handles map[graph.ID]graph.ID) (links []notes.Link) {
	for _, l := range proposed {
		to := cmp.Or(handles[l.To], c.targets[l.To].ID)
		if to == "" || to == from {
			c.refuse(RefusedLink)
			continue
		}
		c.Links++
		links = append(links, notes.Link{To: to, Kind: graph.Related, Relation: l.Relation})
	}
	return links
}

// fileUnder sees to it that a statement has a cue and a tag to be found by.
func fileUnder(st *notes.Statement, lead graph.Label, tag string) {
	if st.Cues = notes.Labels(st.Cues); len(st.Cues) == 0 {
		st.Cues = text.Cues(secrets.Mask(st.Text), ruleCues) // a piece of a credential could not be masked later
	}
	st.Cues = notes.Labels([]graph.Label{lead}, st.Cues)
	if st.Tags = notes.Labels(st.Tags); len(st.Tags) == 0 {
		st.Tags = []graph.Label{cmp.Or(text.Tag(tag), text.Tag(string(st.Kind)))}
	}
}

// joinTopics puts a statement that names no topic in those with which it
// shares a source.
func joinTopics(st notes.Statement, all []notes.Statement) notes.Statement {
	if st.Kind == graph.Topic || slices.ContainsFunc(st.Links, func(l notes.Link) bool { return l.Kind == graph.InTopic }) {
		return st
	}
	sources := setOf(st.SourceKeys())
	for _, topic := range all {
		if topic.Kind == graph.Topic && topic.RestsOn(sources) {
			st.Links = append(st.Links, notes.Link{To: topic.Topic, Kind: graph.InTopic})
		}
	}
	return st
}

// contradict marks two events or facts as contradicting each other. Both must
// be people's words, so that a tool cannot cast doubt on a person.
func (c *commit) contradict(id, otherID graph.ID) {
	st, other := c.Statements[id], c.Statements[otherID]
	if id == otherID || st.Role != graph.RoleUser || other.Role != graph.RoleUser || st.Topic != "" || other.Topic != "" {
		c.refuse(RefusedLink)
		return
	}
	st.Contradicts = otherID
	c.Statements[id] = st
	c.Links++
}

// replace records that one statement ends another, if code agrees with the
// model. Two facts then share a slot, in which their dates decide which is current.
func (c *commit) replace(id, oldID graph.ID, compared bool) {
	st, old := c.Statements[id], c.Statements[oldID]
	if id == oldID || !notes.MayReplace(st, old, c.Names, compared) {
		c.refuse(RefusedReplacement)
		return
	}
	c.join(st, old)
}

// join records that st replaces old.
func (c *commit) join(st, old notes.Statement) {
	st.Replaces, st.Claim.Replaces = old.ID, st.Kind == graph.Fact
	if c.Statements[st.ID] = st; st.Kind != graph.Fact {
		return
	}
	own, theirs := st.Slot(c.Names), old.Slot(c.Names)
	slots := c.bySlot()
	switch {
	case own == theirs:
	case len(slots[own]) == 1:
		c.move(st, old.Claim.Place(c.Names))
	default: // it continues a line of its own, which the other one turns out to be part of
		for _, other := range slots[theirs] {
			c.move(other, st.Claim.Place(c.Names))
		}
	}
}

func (c *commit) revise(p Revision) {
	note := c.targets[p.Note]
	r := notes.Revision{Of: p.Note, Context: p.Context, Tags: notes.Labels(p.Tags)}
	if note.Kind == graph.Topic {
		r.Text = p.Text
	}
	if !isNote(note) || r.Context == "" && r.Text == "" && len(r.Tags) == 0 {
		c.refuse(RefusedRevision)
		return
	}
	var reason string
	if r.Origin, _, reason = c.origin(p.Sources, p.Influences, byPerson); reason != "" {
		c.refuse(reason)
		return
	}
	r.Identify()
	c.draft.Revisions[r.ID] = r
	c.Revisions++
}

func (c *commit) proposeAliases(ctx context.Context, proposed []Alias) error {
	for _, p := range proposed {
		a := notes.Alias{Name: p.Name, Of: p.Of}
		origin, _, reason := c.origin(p.Sources, p.Influences, byPerson)
		_, undone, err := readRecord[struct{}](ctx, c.tx, string(Undone), a.CueID())
		if err != nil {
			return err
		}
		switch {
		case p.Name.ID == "" || p.Of.ID == "" || p.Name.ID == p.Of.ID:
			c.refuse(RefusedIncomplete)
		case reason != "":
			c.refuse(reason)
		case undone:
			c.refuse(RefusedUndone)
		case notes.DifferInNumber(p.Name.Name, p.Of.Name) || notes.LookAlike(p.Name.Name, p.Of.Name):
			c.refuse(RefusedAlias)
		default:
			if known, ok := c.aliases[a.ID()]; ok {
				a = known
			}
			a.Origins = append(slices.Clone(a.Origins), origin)
			slices.SortStableFunc(a.Origins, func(x, y notes.Origin) int { return x.Order.Compare(y.Order) })
			c.Aliases++
			c.aliases[a.ID()] = a
		}
	}
	return c.regroup(ctx)
}
