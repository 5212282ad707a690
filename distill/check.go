package distill

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/prompts"
)

// Why a part of a reply is refused here. The run's report counts them by these
// names, together with the reasons that the ledger finds when it commits.
const (
	refusedHandle      = "bad_handle"  // no such message or note was shown, or it is cited twice
	refusedUnsupported = "unsupported" // its sources do not say it
	refusedStanding    = "standing"    // the fact is kept, but not as a standing one (shown on every turn)
	refusedDate        = "date"        // the note is kept, with the date that the rules read or none
)

// Bounds on what a model writes: bytes, then counts.
const (
	maxText  = 700
	maxShort = 160
	maxCues  = 8
	maxLinks = 3
)

// checker validates a model's reply against the prompt that it answers, and turns
// it into a ledger.Proposal, which is what gets committed.
//
// The prompt numbers its messages (each a line) and the stored notes that it
// shows, and the reply refers to them only by those numbers, called handles. A
// term is a stemmed word. The methods event, fact, topic, revision and alias each
// convert one item of the reply, and return the reason to refuse it, or "". A
// refused item is counted and dropped, and the rest of the reply is kept.
type checker struct {
	*excerpt // what the prompt showed

	noLinks, noEvolution bool

	speakers termSet        // of the speakers' names, which any note may use
	said     termSet        // of the speakers' names and the messages shown
	seen     termSet        // of those and the stored notes shown
	keys     []graph.ID     // of the messages shown
	refused  map[string]int // counts by reason
	// A reply refers to one of its own notes as "the note from message 7". Until all notes
	// are converted, a temporary ID stands for that. This maps it to the message's key.
	byMessage map[graph.ID]graph.ID
}

// check returns what is acceptable of a reply, and counts the rest by reason.
func (e *excerpt) check(reply prompts.DistillReply, cfg *Config) (ledger.Proposal, map[string]int) {
	c := &checker{
		excerpt: e, noLinks: cfg.NoLinks, noEvolution: cfg.NoEvolution, keys: keysOf(e.lines),
		speakers: termsOf(graph.RoleUser, graph.RoleAssistant), said: termSet{}, byMessage: map[graph.ID]graph.ID{}, refused: map[string]int{},
	}
	for _, l := range e.lines {
		c.speakers.add(label(l.Message))
		maps.Copy(c.said, l.terms)
	}
	maps.Copy(c.said, c.speakers)
	c.seen = maps.Clone(c.said)
	for _, note := range e.notes {
		c.seen.add(note.Text)
	}
	statements := slices.Concat(accepted(c, reply.Events, c.event), accepted(c, reply.Facts, c.fact), accepted(c, reply.Topics, c.topic))
	c.connect(statements)
	return ledger.Proposal{
		Shown:      ledger.Shown{Messages: e.messages(), Contents: slices.Concat(e.notes, e.tagging)},
		Statements: statements,
		Revisions:  accepted(c, unless(c.noEvolution, reply.Revisions), c.revision),
		Aliases:    accepted(c, unless(c.noEvolution, reply.Aliases), c.alias),
	}, c.refused
}

// accepted converts items, and counts and drops those for which convert gives a reason to refuse.
func accepted[In, Out any](c *checker, items []In, convert func(In) (Out, string)) (kept []Out) {
	for _, item := range items {
		if out, reason := convert(item); reason == "" {
			kept = append(kept, out)
		} else {
			c.refused[reason]++
		}
	}
	return kept
}

func unless[T any](off bool, items []T) []T {
	if off {
		return nil
	}
	return items
}

func (c *checker) event(n prompts.DistillNote) (ledger.Statement, string) {
	people, machines := c.cited(n.Sources)
	// An event keeps the kind of source that shares more of its terms, never both, so that a tool's words are not put down to a person.
	terms := c.claim(n.Text)
	if terms.shared(termsIn(machines)) > terms.shared(termsIn(people)) || len(people) == 0 {
		people = machines
	}
	s, reason := c.statement(graph.Event, n, people)
	if reason != "" {
		return s, reason
	}
	switch status := graph.Status(n.Status); {
	case status == graph.Planned, status == graph.Done, status == graph.Cancelled:
		s.Status = status
	case s.Happened.From == "" || people[0].SaidAt.IsZero(): // no dates to infer it from
	case s.Happened.From > dayOf(people[len(people)-1]).From.String():
		s.Status = graph.Planned
	default:
		s.Status = graph.Done
	}
	return s, ""
}

func (c *checker) fact(f prompts.DistillFact) (ledger.Statement, string) {
	people, machines := c.cited(f.Sources)
	if len(people) == 0 && len(machines) > 0 {
		return ledger.Statement{}, ledger.RefusedHearsay
	}
	if f.Ended { // "no longer" is a fact of its own, which begins when the value stopped holding
		f.When = cmp.Or(f.When, f.Until)
	}
	f.Tag = cmp.Or(strings.TrimSpace(f.Tag), f.Attribute)
	s, reason := c.statement(graph.Fact, f.DistillNote, people, f.Subject, f.Attribute, f.Value)
	if reason = cmp.Or(reason, c.checkValue(f, people)); reason != "" {
		return s, reason
	}
	s.Subject = subject(f.Subject, people[0])
	s.Attribute, s.Value = tidy(strings.ReplaceAll(f.Attribute, "_", " "), maxShort), tidy(f.Value, maxShort)
	if c.noEvolution {
		s.Value = s.Text // so that only an exact repeat merges with this fact
		return s, ""
	}
	s.Single, s.Negated = f.Single, f.Ended
	// Borrowed words are those of pasted text, an assistant or a tool, which must not become instructions.
	if s.Standing, s.Borrowed = f.Standing, !c.personsOwn(s.Text, people); s.Standing && s.Borrowed {
		c.refused[refusedStanding]++
	}
	// A fact that began "in March" is stored from the 1st, and had begun by the 31st.
	if began, ok := parseWhen(f.When); ok && began.To > began.From && began.From.String() == s.Happened.From {
		s.BeganBy = began.To.String()
	}
	if end, ok := parseWhen(f.Until); ok && !f.Ended {
		if end.To.String() >= s.Happened.From && c.grounded(end, people) {
			s.Happened.To = end.To.String()
		} else {
			c.refused[refusedDate]++
		}
	}
	return s, ""
}

// subject reads "I" and "the user" as whoever spoke.
func subject(name string, source *line) graph.Label {
	switch strings.TrimPrefix(text.Fold(strings.TrimSpace(name)), "the ") {
	case "i", "me", "myself", "user", "speaker":
		name = label(source.Message)
	}
	return text.Cue(name)
}

func (c *checker) topic(t prompts.DistillTopic) (ledger.Statement, string) {
	sources, machines := c.cited(t.Sources)
	if len(sources) == 0 {
		sources = machines
	}
	s, reason := c.statement(graph.Topic, prompts.DistillNote{Text: t.Text, Tag: t.Title, Cues: t.Cues}, sources)
	s.Topic = tidy(t.Title, maxShort)
	return s, reason
}

// statement converts the fields that events, facts and topics share. otherText is
// what else the model wrote for the note, such as a fact's value.
func (c *checker) statement(kind graph.Kind, n prompts.DistillNote, sources []*line, otherText ...string) (ledger.Statement, string) {
	s := ledger.Statement{Kind: kind, Text: tidy(n.Text, maxText), Context: tidy(n.Context, maxShort)}
	switch {
	case s.Text == "":
		return s, ledger.RefusedIncomplete
	case len(sources) == 0:
		return s, ledger.RefusedNoSource
	case !c.supported(s.Text, sources):
		return s, refusedUnsupported
	}
	if kind != graph.Topic {
		cited := sources
		sources = c.relevant(s.Text, cited)
		s.Happened = c.when(kind, n, sources, cited)
	}
	s.Sources = keysOf(sources)
	// Two places are left for the speaker and for cues found in the text.
	for _, cue := range n.Cues[:min(len(n.Cues), maxCues-2)] {
		s.Cues = append(s.Cues, text.Cue(cue))
	}
	s.Cues = notes.Labels(s.Cues, []graph.Label{text.Cue(sources[0].Speaker)}, text.Cues(s.Text, max(3, maxCues-2-len(s.Cues))))
	s.Cues = s.Cues[:min(len(s.Cues), maxCues)]
	s.Tags = []graph.Label{cmp.Or(text.Tag(n.Tag), text.Tag(string(kind)))}
	words := slices.Concat(otherText, n.Cues, []string{s.Text, s.Context, n.Tag})
	for _, link := range unless(c.noLinks, n.Links) {
		to := c.target(link.Note)
		if to != "" && len(s.Links) < maxLinks && !slices.ContainsFunc(s.Links, func(l ledger.Link) bool { return l.To == to }) {
			s.Links = append(s.Links, ledger.Link{To: to, Relation: text.Tag(link.Relation).Name})
			words = append(words, link.Relation)
		}
	}
	if !c.noEvolution {
		s.Replaces, s.Contradicts = c.target(n.Replaces), c.target(n.Contradicts)
	}
	s.Influences = c.influences(words...)
	return s, ""
}

// revision converts a new context line or tag for a stored note.
func (c *checker) revision(r prompts.DistillRevision) (ledger.Revision, string) {
	people, _ := c.cited(r.Sources)
	note := c.noteID(r.Note)
	switch {
	case note == "":
		return ledger.Revision{}, ledger.RefusedRevision
	case len(people) == 0:
		return ledger.Revision{}, ledger.RefusedNoSource
	}
	revision := ledger.Revision{Note: note, Context: tidy(r.Context, maxShort), Sources: keysOf(people)}
	if revision.Context != "" && !c.supported(revision.Context, people) {
		return revision, refusedUnsupported
	}
	revision.Tags = []graph.Label{text.Tag(r.Tag)}
	revision.Influences = c.influences(revision.Context, r.Tag)
	return revision, ""
}

// alias accepts two names for one thing if the prompt showed both, and a person used one.
func (c *checker) alias(a prompts.DistillAlias) (ledger.Alias, string) {
	people, _ := c.cited(a.Sources)
	if len(people) == 0 {
		return ledger.Alias{}, ledger.RefusedNoSource
	}
	name, of := termsOf(a.Name), termsOf(a.Of)
	if name.shared(c.seen) < len(name) || of.shared(c.seen) < len(of) || termsOf(a.Name, a.Of).shared(termsIn(people)) == 0 {
		return ledger.Alias{}, refusedUnsupported
	}
	return ledger.Alias{Name: text.Cue(a.Name), Of: text.Cue(a.Of), Sources: keysOf(people), Influences: c.influences(a.Name, a.Of)}, ""
}

// cited looks up message handles, and separates people's messages from those of
// machines: assistants and tools.
func (c *checker) cited(handles []int) (people, machines []*line) {
	handles = slices.Sorted(slices.Values(handles))
	for i, h := range handles {
		switch {
		case h < 1 || h > len(c.window) || i > 0 && handles[i-1] == h:
			c.refused[refusedHandle]++
		case c.window[h-1].byPerson():
			people = append(people, c.window[h-1])
		default:
			machines = append(machines, c.window[h-1])
		}
	}
	return people, machines
}

// influences returns the keys of the messages from which the model may have taken
// words: those in the prompt, and those behind a stored note that it quotes.
// Forgetting one of them looks for its words here.
func (c *checker) influences(words ...string) []graph.ID {
	return slices.Concat(c.keys, c.borrowed(c.said, words...))
}

// tidy returns s on one line, within a number of bytes.
func tidy(s string, limit int) string {
	return text.Head(strings.Join(strings.Fields(s), " "), limit)
}
