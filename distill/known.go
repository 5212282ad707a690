package distill

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
)

// A prompt's share of what is known already. Facts get most of it: a change
// can only close a fact that the model sees, or whose attribute it reuses.
const (
	factTokens  = 300
	topicTokens = 160
	eventTokens = 80
	knownTags   = 14
	// knownTokens is about what all that comes to, in a space that has enough.
	knownTokens = factTokens + topicTokens + eventTokens + 4*knownTags

	maxVectors = 64 // vectors of a window that are compared with the notes
)

// known is what a prompt shows of the space's notes.
type known struct {
	view    *index.View
	notes   []storage.Content // by handle
	tags    []string
	tagging []storage.Content // the notes that the tags were taken from
}

// findKnown finds the notes and tags nearest to what people say in a window. It
// leaves out what is outdated, and what this window or a rebuild will replace.
func (t *task) findKnown(ctx context.Context, e *excerpt, generation int) (known, error) {
	view, err := t.cfg.Indexes.View(ctx, t.space, t.vectorModel())
	if err != nil || !hasNotes(view) {
		return known{view: view}, err
	}
	said, own := termSet{}, map[graph.Source]bool{}
	for _, l := range e.window {
		if own[l.Source] = true; l.byPerson() {
			maps.Copy(said, l.terms)
			said.add(label(l.Message))
		}
	}
	terms, vectors := slices.Collect(maps.Keys(said)), t.vectors(ctx, view, e)
	contents, err := t.space.Contents(ctx, slices.Concat(
		view.Nearest(terms, vectors, 30, graph.Fact),
		view.Nearest(terms, vectors, 4, graph.Topic),
		view.Nearest(terms, vectors, 10, graph.Event),
	))
	k := known{view: view}
	budget := map[graph.Kind]int{graph.Fact: factTokens, graph.Topic: topicTokens, graph.Event: eventTokens}
	var unshown []storage.Content
	for _, c := range contents {
		if c.SupersededBy != "" && c.Until == "" || c.Retracted || c.Generation < generation ||
			slices.ContainsFunc(c.Sources, func(s graph.Source) bool { return own[s] }) {
			continue
		}
		d := describe(c, 0)
		// The first of its kind is shown whatever its size.
		first := !slices.ContainsFunc(k.notes, func(n storage.Content) bool { return n.Kind == c.Kind })
		if size := 6 + tokens.Estimate(d.Date+" "+d.About+" "+d.Text); first || size <= budget[c.Kind] {
			k.notes, budget[c.Kind] = append(k.notes, c), budget[c.Kind]-size
		} else {
			unshown = append(unshown, c)
		}
	}
	for _, c := range slices.Concat(k.notes, unshown) {
		if c.Kind != graph.Topic && len(c.Tags) > 0 && len(k.tags) < knownTags && !slices.Contains(k.tags, c.Tags[0].Name) {
			k.tags, k.tagging = append(k.tags, c.Tags[0].Name), append(k.tagging, c)
		}
	}
	return k, err
}

func hasNotes(view *index.View) bool {
	for ref := range index.Ref(view.Len()) {
		if view.Visible(ref) && view.Doc(ref).Kind != graph.Passage {
			return true
		}
	}
	return false
}

// vectors returns the vectors of what people say in a window, since "I have
// moved" shares no term with "lives in Porto". Those that the index job has
// not come to yet are made now, and stored for it.
func (t *task) vectors(ctx context.Context, view *index.View, e *excerpt) []vec.Vector {
	if t.cfg.Embedder == nil {
		return nil
	}
	var passages []storage.Content
	for _, l := range e.window {
		if l.byPerson() {
			passages = append(passages, passage.Derive([]storage.Message{l.Message})...)
		}
	}
	slices.SortStableFunc(passages, func(a, b storage.Content) int { return len(b.Text) - len(a.Text) })
	var vectors []vec.Vector
	var missing []storage.Content
	for _, p := range passages[:min(len(passages), maxVectors)] {
		if ref := view.Find(p.ID); ref != index.None && view.Vector(ref) != nil {
			vectors = append(vectors, view.Vector(ref))
		} else {
			missing = append(missing, p)
		}
	}
	// Terms alone will do if this fails, and the index job reports why it did.
	made, _ := t.embed(ctx, missing)
	for _, m := range made {
		vectors = append(vectors, m.Vector)
	}
	return vectors
}

// describe is how a prompt shows a known note.
func describe(c storage.Content, number int) prompts.DistillKnown {
	d := prompts.DistillKnown{Handle: "n" + strconv.Itoa(number), Kind: string(c.Kind), Text: text.Head(c.Text, maxText)}
	switch c.Kind {
	case graph.Fact:
		d.About = c.Subject.Name + " / " + c.Attribute
	case graph.Topic:
		d.About = topicTitle(c)
	default:
		d.Date = dates.Brief(c.Happened)
	}
	return d
}

// topicTitle returns the title of a topic, which is its first cue.
func topicTitle(c storage.Content) string {
	if len(c.Cues) == 0 {
		return ""
	}
	return c.Cues[0].Name
}

// borrowed returns the messages outside the prompt from which some generated
// words may stem, by way of a known note or tag. When one of them is forgotten,
// these words have to go too. Only the terms that the prompt's own messages
// lack are traced, so that influence does not spread through a whole space.
func (k *known) borrowed(said termSet, words ...string) []graph.ID {
	foreign := map[string]text.Word{}
	for _, s := range words {
		for _, w := range text.Words(s) {
			if !w.Stop && !said[w.Term] {
				foreign[w.Term] = w
			}
		}
	}
	var keys []graph.ID
	trace := func(c storage.Content, stated, labelled termSet) {
		sources := make([]graph.ID, len(c.Sources))
		for i, s := range c.Sources {
			sources[i] = s.Key()
		}
		for term, w := range foreign {
			if stated[term] && !w.Common { // it may be the model's own word for what they say
				keys = append(keys, sources...)
			}
			if stated[term] || labelled[term] {
				keys = append(keys, k.view.MessagesWith(term, slices.Concat(sources, c.Influences))...)
			}
		}
	}
	if len(foreign) == 0 {
		return nil
	}
	for _, c := range k.notes {
		d := describe(c, 0)
		trace(c, termsOf(d.Text, c.Subject.Name), termsOf(d.About))
	}
	for i, c := range k.tagging {
		trace(c, nil, termsOf(k.tags[i]))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
