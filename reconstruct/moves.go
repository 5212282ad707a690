package reconstruct

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/prompts"
)

const (
	maxModelCues  = 4 // a round
	maxMoves      = 3
	maxMoveTarget = 300 // bytes
	maxListed     = 40  // contents that one listing has read in a round
	searchReads   = 5
	subjectFacts  = 200 // the most facts of a subject that are looked at

	viaTag = "tag"
)

// listing is the contents that an opened tag or a move covers.
type listing struct {
	run     *run         // of its space
	name    string       // under which the model is told how much of it was shown
	outcome string       // what it is told in place of a count
	refs    []index.Ref  // all of them, in the order in which they should be shown
	next    []*candidate // those asked for in this round

	focus        *rank.Match // what an excerpt should speak of, if not the question
	excerptBytes int         // if not the usual
	unabridged   bool
	labels       bool // it adds to the outline, and not to the evidence
}

// request has the gate read the first of a listing that the model has not
// seen, for the next prompt. Only a way from a tag or from evidence leads to
// what has been pruned.
func (n *modelNavigator) request(l *listing, w way) {
	refs := l.refs
	if !l.unabridged {
		refs = n.unseen(refs)
	}
	for _, ref := range refs {
		if len(l.next) == maxListed {
			break
		}
		if c := n.reach(ref, way{via: w.via, from: w.from}); c != nil && (!c.barred() || w.path != nil || w.from != nil) {
			c.opened, c.openedBy, l.next = true, w, append(l.next, c)
		}
	}
	l.run, n.pending = n.run, append(n.pending, l)
	if l.name != "" {
		n.done = append(slices.DeleteFunc(n.done, func(old *listing) bool { return old.name == l.name && old.run == l.run }), l)
	}
}

// makeMoves takes up the model's own cues and moves.
func (n *modelNavigator) makeMoves(ctx context.Context, reply prompts.NavigateReply) error {
	moves := slices.Clone(reply.Moves[:min(len(reply.Moves), maxMoves)])
	var words []string
	for _, name := range reply.Cues[:min(len(reply.Cues), maxModelCues)] {
		if l := text.Cue(name); l.ID != "" {
			for _, r := range n.runs {
				r.activate(l, fromModel, nil)
			}
			words = append(words, l.Name)
		}
	}
	// A cue may be worded otherwise in memory.
	for _, m := range append(moves, prompts.Move{Move: "search", Target: strings.Join(words, ", ")}) {
		target := text.Head(strings.TrimSpace(m.Target), maxMoveTarget)
		if target == "" {
			continue
		}
		n.round.Moves = append(n.round.Moves, m.Move+": "+target)
		for _, space := range n.spaces() {
			if err := space.move(ctx, m.Move, target); err != nil {
				return err
			}
		}
	}
	return nil
}

// move makes one move in one space. Its target is free text or the handle of
// evidence. A move only reads, and only through the view, so the caller's filter
// binds it.
func (n *modelNavigator) move(ctx context.Context, name, target string) (err error) {
	l, w := &listing{name: name + ": " + target}, way{via: name}
	switch name {
	case "search":
		l.focus = n.probeFor(ctx, target)
		if l.refs = n.search(l.focus); len(l.refs) > 0 {
			l.outcome = "best new matches shown"
		}
	case "timeline":
		lowerCase := func(word string) bool { return !text.IsName(word) }
		n.overview(n.probeFor(ctx, target), !slices.ContainsFunc(strings.Fields(target), lowerCase), l.name, w)
		return nil
	case "time":
		if days, ok := parsePeriod(target, n.query.Now); ok {
			l.refs, l.excerptBytes = n.during(days), timelineBytes
		} else {
			l.outcome = "not understood"
		}
	case "aspects":
		l.labels, err = n.offerAspects(ctx, target)
		if l.labels {
			l.outcome = "added to the outline"
		}
	case "facts":
		l.refs, err = n.facts(ctx, target)
	default:
		if w.from = byHandle(target, "e", n.shown); w.from != nil && w.from.run != n.run {
			return nil
		}
		err = n.moveFrom(ctx, l, w)
	}
	n.request(l, w)
	return err
}

// moveFrom fills the listing of a move that starts from evidence.
func (n *modelNavigator) moveFrom(ctx context.Context, l *listing, w way) error {
	switch e := w.from; {
	case e == nil:
		l.outcome = "not understood"
	case w.via == "around" && e.doc.Kind == graph.Passage:
		around := n.view.Around(e.ref)
		l.refs = slices.DeleteFunc(around[:], func(ref index.Ref) bool { return ref == index.None })
	case w.via == "around":
		l.refs = n.byRelevance(n.probe, n.view.Passages(e.ref))
	case w.via == "more":
		// A message is read on from this part, and then from its start.
		l.refs, l.unabridged = n.inTime(n.view.Passages(e.ref)), true
		at := max(0, slices.Index(l.refs, e.ref))
		l.refs = slices.Concat(l.refs[at:], l.refs[:at])
	case w.via == "links" || w.via == "topic":
		linked, err := n.followLinks(ctx, []*candidate{e}, w.via)
		for _, c := range linked {
			l.refs = append(l.refs, c.ref)
		}
		l.refs = slices.Compact(n.byRelevance(n.probe, l.refs))
		return err
	case w.via == "cues":
		n.reverse([]*candidate{e})
		l.outcome = "followed"
	default:
		l.outcome = "not understood"
	}
	return nil
}

// probeFor matches other words than the question's against the space. An
// embedder that hangs may use up the model's time, but not the caller's.
func (n *modelNavigator) probeFor(ctx context.Context, words string) *rank.Match {
	ctx, cancel := context.WithDeadline(ctx, n.spent.deadline)
	defer cancel()
	return n.newProbe(ctx, words)
}

// search returns the best matches that the model has neither seen nor pruned.
func (n *modelNavigator) search(p *rank.Match) []index.Ref {
	return p.Search(searchReads, func(ref index.Ref) bool {
		c := n.candidates[ref]
		return c == nil || n.lines[c] == "" && !c.gone && !c.barred()
	})
}

// aspects returns the facts of a subject, as one branch for each main tag.
func (n *modelNavigator) aspects(ctx context.Context, subject string) ([]*branch, error) {
	label := text.Cue(subject)
	names := append(n.view.Aliases(label.ID), label)
	scores := make([]float32, n.view.Len())
	for _, name := range names {
		for _, t := range text.Terms(name.Name) {
			n.view.Postings(index.HashOf(t), func(ref index.Ref, _ int) {
				if n.view.Doc(ref).Kind == graph.Fact {
					scores[ref] = n.probe.Rough(ref)
				}
			})
		}
	}
	isName := func(l graph.Label) bool {
		return slices.ContainsFunc(names, func(name graph.Label) bool { return name.ID == l.ID })
	}
	filings, err := n.filings(ctx, n.view.Top(scores, subjectFacts))
	var aspects []*branch
	for _, f := range filings {
		ref := n.view.Find(f.Content)
		if ref == index.None || len(f.Tags) == 0 || !slices.ContainsFunc(f.Cues, isName) || !n.view.Permits(f.Tags[0].Name) {
			continue
		}
		at := slices.IndexFunc(aspects, func(b *branch) bool { return b.tag.ID == f.Tags[0].ID })
		if at < 0 {
			at, aspects = len(aspects), append(aspects, &branch{cue: label.Name, tag: f.Tags[0]})
		}
		aspects[at].refs = append(aspects[at].refs, ref)
	}
	return aspects, err
}

// offerAspects puts a subject's aspects at the head of the outline, and reports whether it has any.
func (n *modelNavigator) offerAspects(ctx context.Context, subject string) (bool, error) {
	aspects, err := n.aspects(ctx, subject)
	for _, aspect := range aspects {
		b := n.branchOf(*aspect)
		if b.asked = true; !slices.Contains(n.branches, b) {
			n.branches = append(n.branches, b)
		}
	}
	return len(aspects) > 0, err
}

// facts returns the facts of "subject: aspect", or all of a subject's if it has no such aspect.
func (n *modelNavigator) facts(ctx context.Context, target string) (refs []index.Ref, err error) {
	subject, aspect, _ := strings.Cut(target, ":")
	aspects, err := n.aspects(ctx, subject)
	for _, b := range aspects {
		if b.tag.ID == text.Tag(aspect).ID {
			return b.refs, err
		}
		refs = append(refs, b.refs...)
	}
	return n.byRelevance(n.probe, refs), err
}

// byRelevance returns contents with the nearest to a question first.
func (r *run) byRelevance(p *rank.Match, refs []index.Ref) []index.Ref {
	return slices.SortedFunc(slices.Values(refs), func(a, b index.Ref) int {
		return cmp.Or(cmp.Compare(p.Rough(b), p.Rough(a)), byTimeSaid(r.view.Doc(b), r.view.Doc(a)))
	})
}

// reachAll makes candidates of visible contents that were found under a tag.
func (r *run) reachAll(refs []index.Ref) []*candidate {
	found := make([]*candidate, len(refs))
	for i, ref := range refs {
		found[i] = r.reach(ref, way{via: viaTag})
	}
	return found
}
