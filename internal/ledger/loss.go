package ledger

import (
	"context"
	"errors"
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
// Only they supplied a word if no other message of the space holds it. A context
// line is cheap to lose, so it also goes if no other message that shaped it does.
type loss struct {
	keys   map[graph.ID]bool
	terms  termSet              // of the messages, without everyday words
	unique termSet              // those that a model took from them, and that no other message holds
	others map[graph.ID]termSet // of the messages that shaped the same notes
	notes  []storage.Content    // those that may be affected
}

type termSet = map[string]bool

// assessLoss works out the loss of messages. Dependents are the contents that
// depend on them.
func assessLoss(ctx context.Context, r storage.Reader, w withdrawal, dependents []storage.Content) (*loss, error) {
	x := &loss{keys: setOf(keysOf(w.before)), terms: termSet{}, unique: termSet{}, others: map[graph.ID]termSet{}}
	x.notes = slices.DeleteFunc(slices.Clone(dependents), func(c storage.Content) bool { return !isNote(c) })
	for _, m := range w.before {
		for _, word := range text.Words(m.Speaker + "\n" + m.Text) {
			if !word.Common || !word.Stop && !word.Opens && text.IsName(word.Text) {
				x.terms[word.Term] = true
			}
		}
	}
	subtract(x.terms, termsOf(append(slices.Clone(w.after), storage.Message{Text: graph.RoleUser + " " + graph.RoleAssistant})))
	if err := x.readOthers(ctx, r); err != nil {
		return nil, err
	}
	if err := x.findReuse(ctx, r, w.before); err != nil {
		return nil, err
	}
	return x, x.keepUnique(ctx, r)
}

// generated is the words of a statement or a revision.
type generated struct {
	notes.Origin
	words string
}

func generatedIn(c storage.Content) (all []generated, err error) {
	h, err := notes.HistoryOf(c)
	for _, st := range h.Statements {
		words := []string{st.Text, st.Context, st.Claim.Subject.Name, st.Claim.Attribute, namesOf(st.Cues), namesOf(st.Tags)}
		for _, l := range st.Links {
			words = append(words, l.Relation)
		}
		all = append(all, generated{st.Origin, strings.Join(words, "\n")})
	}
	for _, r := range h.Revisions {
		all = append(all, generated{r.Origin, wordsOf(r)})
	}
	return all, err
}

// readOthers takes for unique every term that the dependent notes carry, and
// then reads the other messages that shaped those notes.
func (x *loss) readOthers(ctx context.Context, r storage.Reader) error {
	keys := map[graph.ID]bool{}
	for _, c := range x.notes {
		all, err := generatedIn(c)
		if err != nil {
			return err
		}
		for _, g := range all {
			if carried := termsAmong(g.words, x.terms); len(carried) > 0 && g.DependsOn(x.keys) {
				maps.Copy(x.unique, setOf(carried))
				maps.Copy(keys, setOf(append(g.SourceKeys(), g.Influences...)))
			}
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

// findReuse adds the notes that took a unique term from another note. A term
// that a model wrote before the messages were said is its own, and not unique.
func (x *loss) findReuse(ctx context.Context, r storage.Reader, messages []storage.Message) error {
	if len(x.unique) == 0 {
		return nil
	}
	first := notes.OrderOf(slices.MinFunc(messages, inOrderOfSaying))
	reused := termSet{}
	err := EachNotePage(ctx, r, func(page []storage.Content) error {
		for _, c := range page {
			all, err := generatedIn(c)
			if err != nil {
				return err
			}
			for _, g := range all {
				carried := setOf(termsAmong(g.words, x.unique))
				if len(carried) == 0 || g.RestsOn(x.keys) {
					continue
				}
				if maps.Copy(reused, carried); !g.DependsOn(x.keys) && g.Order.Compare(first) < 0 {
					subtract(x.unique, carried)
				}
				x.notes = append(x.notes, c)
			}
		}
		return nil
	})
	maps.DeleteFunc(x.unique, func(term string, _ bool) bool { return !reused[term] })
	return err
}

var errNoneUnique = errors.New("no term is unique")

// keepUnique reads the space's messages until it has found each term of unique in another.
func (x *loss) keepUnique(ctx context.Context, r storage.Reader) error {
	if len(x.unique) == 0 {
		return nil
	}
	err := EachMessagePage(ctx, r, func(messages []storage.Message) error {
		subtract(x.unique, termsOf(slices.DeleteFunc(messages, func(m storage.Message) bool { return x.keys[m.Key()] })))
		if len(x.unique) == 0 {
			return errNoneUnique
		}
		return nil
	})
	if errors.Is(err, errNoneUnique) {
		return nil
	}
	return err
}

// contextOf returns a context line of this origin, or "" if it has to go.
func (x *loss) contextOf(o notes.Origin, line string) string {
	shapers := append(o.SourceKeys(), o.Influences...)
	unsupported := func(term string) bool {
		return !slices.ContainsFunc(shapers, func(key graph.ID) bool { return x.others[key][term] })
	}
	if x.isUnique(line) || o.DependsOn(x.keys) && slices.ContainsFunc(termsAmong(line, x.terms), unsupported) {
		return ""
	}
	return line
}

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
	st.Cues = slices.DeleteFunc(st.Cues, func(l graph.Label) bool { return x.isUnique(l.Name) })
	st.Tags = slices.DeleteFunc(st.Tags, func(l graph.Label) bool { return x.isUnique(l.Name) })
	fileUnder(&st, graph.Label{}, st.Claim.Attribute)
	return st
}

// countNotes adds the notes that lose a statement or a revision to counted.
func (x *loss) countNotes(counted map[graph.ID]bool) error {
	for _, c := range x.notes {
		h, err := notes.HistoryOf(c)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(h.Statements, func(st notes.Statement) bool { return x.takes(st.Origin, coreOf(st)) }) ||
			slices.ContainsFunc(h.Revisions, func(r notes.Revision) bool { return x.takes(r.Origin, wordsOf(r)) }) {
			counted[c.ID] = true
		}
	}
	return nil
}

// coreOf returns the words that a statement cannot do without.
func coreOf(st notes.Statement) string {
	if st.Kind == graph.Topic && len(st.Cues) > 0 {
		return st.Text + "\n" + st.Cues[0].Name // its title
	}
	return st.Text + "\n" + st.Claim.Subject.Name
}

func wordsOf(r notes.Revision) string { return r.Text + "\n" + r.Context + "\n" + namesOf(r.Tags) }

func namesOf(labels []graph.Label) (names string) {
	for _, l := range labels {
		names += l.Name + "\n"
	}
	return names
}

func termsOf(messages []storage.Message) termSet {
	terms := termSet{}
	for _, m := range messages {
		for _, term := range text.Terms(m.Speaker + "\n" + m.Text) {
			terms[term] = true
		}
	}
	return terms
}

func termsAmong(s string, among termSet) []string {
	return slices.DeleteFunc(text.Terms(s), func(term string) bool { return !among[term] })
}

func subtract[T comparable](set, other map[T]bool) {
	maps.DeleteFunc(set, func(item T, _ bool) bool { return other[item] })
}
