package distill

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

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
	factTokens  = 600
	topicTokens = 160
	eventTokens = 160
	knownTags   = 60
	// knownTokens is about what all that comes to, in a space that has enough.
	knownTokens = factTokens + topicTokens + eventTokens + 4*knownTags

	maxVectors = 64 // vectors of a window that are compared with the notes
)

// known is what a prompt shows of the space's notes.
type known struct {
	view    *index.View
	notes   []storage.Content // by handle
	tags    []prompts.TagCount
	tagging []storage.Content // the notes that the tags were taken from
}

// findKnown finds the notes and tags nearest to what people say in a window. It
// leaves out what is outdated, and what this window or a rebuild will replace.
func (t *task) findKnown(ctx context.Context, e *excerpt) (known, error) {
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
		view.Nearest(terms, vectors, 40, graph.Fact),
		view.Nearest(terms, vectors, 4, graph.Topic),
		view.Nearest(terms, vectors, 10, graph.Event),
	))
	k := known{view: view}
	if err != nil {
		return k, err
	}
	budget := map[graph.Kind]int{graph.Fact: factTokens, graph.Topic: topicTokens, graph.Event: eventTokens}
	usable := func(c storage.Content) bool {
		return t.current(c) && !slices.ContainsFunc(c.Sources, func(s graph.Source) bool { return own[s] })
	}
	for _, c := range contents {
		if !usable(c) {
			continue
		}
		d := describe(c, 0)
		// The first of its kind is shown whatever its size.
		first := !slices.ContainsFunc(k.notes, func(n storage.Content) bool { return n.Kind == c.Kind })
		if size := 6 + tokens.Estimate(d.Date+" "+d.About+" "+d.Text); first || size <= budget[c.Kind] {
			k.notes, budget[c.Kind] = append(k.notes, c), budget[c.Kind]-size
		}
	}
	err = k.findTags(ctx, t.space, contents, knownTags, usable)
	return k, err
}

// current reports whether a note is neither outdated nor waiting to be rebuilt.
func (t *task) current(c storage.Content) bool {
	return (c.SupersededBy == "" || c.Until != "") && !c.Retracted && c.Generation >= t.state.Generation
}

// findTags lists up to limit tags of events and facts: first those of the notes
// near, then the largest.
func (k *known) findTags(ctx context.Context, r storage.Reader, near []storage.Content, limit int, usable func(storage.Content) bool) error {
	counts, examples := map[index.Hash]int{}, map[index.Hash]graph.ID{}
	for tag, refs := range k.view.Tags() {
		for _, ref := range refs {
			if doc := k.view.Doc(ref); doc.Kind == graph.Event || doc.Kind == graph.Fact {
				if counts[tag]++; doc.Successor == "" {
					examples[tag] = max(examples[tag], doc.ID)
				}
			}
		}
	}
	largest := slices.SortedFunc(maps.Keys(examples), func(a, b index.Hash) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var ids []graph.ID
	for _, tag := range largest[:min(len(largest), limit)] {
		ids = append(ids, examples[tag])
	}
	contents, err := r.Contents(ctx, ids)
	for _, c := range slices.Concat(near, contents) {
		for _, tag := range c.Tags {
			if hash := index.HashOf(tag.ID); counts[hash] > 0 && len(k.tags) < limit && usable(c) {
				k.tags, k.tagging = append(k.tags, prompts.TagCount{Name: tag.Name, Notes: counts[hash]}), append(k.tagging, c)
				counts[hash] = 0
			}
		}
	}
	return err
}

// noteID looks up a handle such as "n2". It returns "" if no such note was shown.
func (k *known) noteID(handle string) graph.ID {
	if n := number(handle, "n"); n >= 1 && n <= len(k.notes) {
		return k.notes[n-1].ID
	}
	return ""
}

// number returns the number in a handle with a prefix, or 0.
func number(handle, prefix string) int {
	digits, ok := strings.CutPrefix(strings.ToLower(strings.TrimSpace(handle)), prefix)
	if n, err := strconv.Atoi(digits); ok && err == nil {
		return n
	}
	return 0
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
func describe(c storage.Content, n int) prompts.DistillKnown {
	d := prompts.DistillKnown{Handle: "n" + strconv.Itoa(n), Kind: string(c.Kind), Text: text.Head(c.Text, maxText)}
	switch c.Kind {
	case graph.Fact:
		d.About = c.Subject.Name + " / " + c.Attribute
	case graph.Topic:
		d.About = topicTitle(c)
	default:
		d.Date = dates.Brief(c.Happened)
		if changeable(c.Kind, c.Status) {
			d.Kind = string(c.Status) + " " + d.Kind
		}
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
