package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// loss says what generated text goes with messages that are forgotten or edited:
// text that cites one of them, and text that carries a word which only they
// supplied. Having been in the same prompt is not enough.
//
// Only they supplied a word if no other message of the space holds it, and a model
// wrote it with them in view. Cues and context lines are cheap to lose, so those
// go even where the model may have thought of the word itself. A context line also
// goes if no other message that shaped it holds the word.
type loss struct {
	keys     map[graph.ID]bool
	terms    termSet              // of the messages, without everyday words
	rare     termSet              // those that other notes carry, and that no other message holds
	unique   termSet              // the rare ones that a model took from them
	others   map[graph.ID]termSet // of the messages that shaped the same notes
	affected []generated          // the text that may have to go
}

type termSet = map[string]bool

// assessLoss works out the loss of messages. Dependents are the contents that
// depend on them.
func assessLoss(ctx context.Context, r storage.Reader, w withdrawal, dependents []storage.Content) (*loss, error) {
	affected, err := generatedIn(dependents)
	if err != nil {
		return nil, err
	}
	x := &loss{affected: affected, keys: setOf(keysOf(w.before)), terms: termSet{}, rare: termSet{}, unique: termSet{}, others: map[graph.ID]termSet{}}
	aliases, err := Aliases.All(ctx, r)
	if err != nil || len(aliases)+len(affected) == 0 {
		return x, err
	}
	for _, m := range w.before {
		for _, word := range text.Words(m.Speaker + "\n" + m.Text) {
			if !word.Common || !word.Stop && !word.Opens && text.IsName(word.Text) {
				x.terms[termOf(word)] = true
			}
		}
	}
	subtract(x.terms, termsOf(append(slices.Clone(w.after), storage.Message{Text: graph.RoleUser + " " + graph.RoleAssistant})))
	if err := x.readOthers(ctx, r); err != nil {
		return nil, err
	}
	carriers, err := x.findReuse(ctx, r, w.before)
	if err != nil {
		return nil, err
	}
	for _, a := range aliases {
		maps.Copy(x.unique, setOf(termsAmong(a.Words(), x.terms)))
	}
	if err := x.keepRare(ctx, r); err != nil {
		return nil, err
	}
	x.affected = append(x.affected, slices.DeleteFunc(carriers, func(g generated) bool { return !x.isRare(g.words) })...)
	return x, nil
}

// generated is a statement or a revision.
type generated struct {
	notes.Origin
	note        storage.Content
	core, words string // those that it cannot do without, and all
	hints       string // its cues and context line
	byPerson    bool   // it stays while any of its sources does
}

// generatedIn takes the notes among contents apart.
func generatedIn(contents []storage.Content) (all []generated, err error) {
	for _, c := range contents {
		h, err := notes.HistoryOf(c)
		if err != nil {
			return nil, err
		}
		for _, st := range h.Statements {
			hints := namesOf(st.Cues) + st.Context
			words := []string{coreOf(st), hints, st.Claim.Attribute, namesOf(st.Tags)}
			for _, l := range st.Links {
				words = append(words, l.Relation)
			}
			all = append(all, generated{st.Origin, c, coreOf(st), strings.Join(words, "\n"), hints, st.ByPerson})
		}
		for _, r := range h.Revisions {
			all = append(all, generated{r.Origin, c, wordsOf(r), wordsOf(r) + r.Context, r.Context, false})
		}
	}
	return all, nil
}

// readOthers starts unique with every term that dependent text carries, and
// takes out those of the other messages that shaped it.
func (x *loss) readOthers(ctx context.Context, r storage.Reader) error {
	keys := map[graph.ID]bool{}
	for _, g := range x.affected {
		if carried := termsAmong(g.words, x.terms); len(carried) > 0 && g.DependsOn(x.keys) {
			maps.Copy(x.unique, setOf(carried))
			maps.Copy(keys, setOf(append(g.SourceKeys(), g.Influences...)))
		}
	}
	subtract(keys, x.keys)
	messages, err := r.Messages(ctx, slices.Collect(maps.Keys(keys)))
	for _, m := range messages {
		x.others[m.Key()] = termsOf([]storage.Message{m})
		subtract(x.unique, x.others[m.Key()])
	}
	return err
}

// findReuse returns the notes' text that does not cite the messages but carries
// their terms. It leaves in unique the terms that such text carries, except those
// that a model wrote before the messages were said. It puts in rare the terms that
// are in cues and context lines only.
func (x *loss) findReuse(ctx context.Context, r storage.Reader, messages []storage.Message) (carriers []generated, err error) {
	first := notes.OrderOf(slices.MinFunc(messages, bySaidAt))
	reused, stated := termSet{}, termSet{}
	err = EachNotePage(ctx, r, func(page []storage.Content) error {
		all, err := generatedIn(page)
		for _, g := range all {
			if g.RestsOn(x.keys) && !g.byPerson {
				continue
			}
			carried, hinted := setOf(termsAmong(g.words, x.unique)), setOf(termsAmong(g.hints, x.terms))
			maps.Copy(reused, carried)
			maps.Copy(x.rare, hinted)
			if !g.DependsOn(x.keys) && g.Order.Compare(first) < 0 {
				subtract(x.unique, carried)
			}
			if len(carried) == 0 {
				maps.Copy(stated, setOf(termsAmong(g.core, x.terms)))
			}
			if len(carried)+len(hinted) > 0 {
				carriers = append(carriers, g)
			}
		}
		return err
	})
	subtract(x.rare, stated)
	maps.DeleteFunc(x.unique, func(term string, _ bool) bool { return !reused[term] })
	return carriers, err
}

// keepRare reads the space's messages until it has found each rare or unique term in another.
func (x *loss) keepRare(ctx context.Context, r storage.Reader) error {
	if maps.Copy(x.rare, x.unique); len(x.rare) == 0 {
		return nil
	}
	return EachMessagePage(ctx, r, func(messages []storage.Message) error {
		held := termsOf(slices.DeleteFunc(messages, func(m storage.Message) bool { return x.keys[m.Key()] }))
		subtract(x.rare, held)
		subtract(x.unique, held)
		return StopIf(len(x.rare) == 0)
	})
}

// contextOf returns a context line of this origin, or "" if it has to go.
func (x *loss) contextOf(o notes.Origin, line string) string {
	shapers := append(o.SourceKeys(), o.Influences...)
	unsupported := func(term string) bool {
		return !slices.ContainsFunc(shapers, func(key graph.ID) bool { return x.others[key][term] })
	}
	if x.isRare(line) || o.DependsOn(x.keys) && slices.ContainsFunc(termsAmong(line, x.terms), unsupported) {
		return ""
	}
	return line
}

func (x *loss) isRare(words string) bool { return len(termsAmong(words, x.rare)) > 0 }

func (x *loss) isUnique(words string) bool { return len(termsAmong(words, x.unique)) > 0 }

// takes reports whether text of this origin, with these words at its core, has to go.
func (x *loss) takes(o notes.Origin, words string) bool {
	return o.RestsOn(x.keys) || x.isUnique(words)
}

// strip takes the lost words out of the context line and the labels of a
// statement that stays.
func (x *loss) strip(st notes.Statement) notes.Statement {
	st.Context = x.contextOf(st.Origin, st.Context)
	if x.isUnique(st.Claim.Attribute) {
		st.Claim.Attribute = ""
	}
	if x.isUnique(st.Claim.Subject.Name) { // only a correction stays in spite of it
		st.Claim.Subject.Name = ""
	}
	for i, l := range st.Links {
		if x.isUnique(l.Relation) {
			st.Links[i].Relation = ""
		}
	}
	st.Cues = slices.DeleteFunc(st.Cues, func(l graph.Label) bool { return x.isRare(l.Name) })
	st.Tags = slices.DeleteFunc(st.Tags, func(l graph.Label) bool { return x.isUnique(l.Name) })
	fileUnder(&st, graph.Label{}, st.Claim.Attribute)
	return st
}

// coreOf returns the words that a statement cannot do without.
func coreOf(st notes.Statement) string {
	if st.Kind == graph.Topic && len(st.Cues) > 0 {
		return st.Text + "\n" + st.Cues[0].Name // its title
	}
	return st.Text + "\n" + st.Claim.Subject.Name
}

// wordsOf returns the words that a revision cannot do without.
func wordsOf(r notes.Revision) string { return r.Text + "\n" + namesOf(r.Tags) }

func namesOf(labels []graph.Label) (names string) {
	for _, l := range labels {
		names += l.Name + "\n"
	}
	return names
}

func termsOf(messages []storage.Message) termSet {
	terms := termSet{}
	for _, m := range messages {
		for _, word := range text.Words(m.Speaker + "\n" + m.Text) {
			terms[termOf(word)] = true
		}
	}
	return terms
}

// termOf returns a word's stem, unless that is so much shorter that it is another
// word: "access" does not supply "accessibility".
func termOf(w text.Word) string {
	const longestEnding = 5
	if whole := strings.TrimSuffix(text.Fold(w.Text), "s"); len(whole) > len(w.Term)+longestEnding {
		return whole
	}
	return w.Term
}

func termsAmong(s string, among termSet) (terms []string) {
	for _, word := range text.Words(s) {
		if term := termOf(word); among[term] {
			terms = append(terms, term)
		}
	}
	return terms
}

func subtract[T comparable](set, other map[T]bool) {
	maps.DeleteFunc(set, func(item T, _ bool) bool { return other[item] })
}
