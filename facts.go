package recollect

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/secrets"
)

// FactQuery selects facts.
type FactQuery struct {
	Subject  string `json:"subject,omitempty"`  // under any of its names; empty for all subjects
	Outdated bool   `json:"outdated,omitempty"` // also those that do not hold today: outdated, retracted or planned
	Search   string `json:"search,omitempty"`   // words, or their beginnings, that its subject, attribute, tags or text must all hold
	Standing bool   `json:"standing,omitempty"` // only standing facts
	Paging
}

// selector returns the test of a fact on a day.
func (q FactQuery) selector(day string) func(storage.Content) bool {
	sought := text.Words(q.Search)
	return func(c storage.Content) bool {
		if !q.Outdated && (c.OutdatedOn(day) || c.UpcomingOn(day)) || q.Standing && !c.Standing {
			return false
		}
		return !slices.ContainsFunc(sought, func(want text.Word) bool {
			words := text.Words(strings.Join(append(labelNames(c.Tags), c.Subject.Name, c.Attribute, c.Text), "\n"))
			return !slices.ContainsFunc(words, func(w text.Word) bool {
				return w.Term == want.Term || strings.HasPrefix(text.Fold(w.Text), text.Fold(want.Text))
			})
		})
	}
}

// Facts lists facts, by id.
func (s *Space) Facts(ctx context.Context, q FactQuery) (Page[Note], error) {
	after, limit, err := q.open()
	if err = cmp.Or(err, invalid.Text("search", q.Search, ledger.NameBytes)); err != nil {
		return Page[Note]{}, err
	}
	subjects := []graph.ID{""}
	if q.Subject != "" {
		if subjects, _, err = s.namesOf(ctx, q.Subject); err != nil {
			return Page[Note]{}, err
		}
	}
	facts, err := s.factsOf(ctx, subjects, graph.ID(after), limit+1, q.selector(s.today()))
	return s.pageOfNotes(facts, limit), err
}

// Profile is what holds of a subject now.
type Profile struct {
	Subject string   `json:"subject"`
	Aliases []string `json:"aliases"` // its other names
	Aspects []Aspect `json:"aspects"` // by name
}

// Aspect is the current facts that share a main tag, in order of saying.
type Aspect struct {
	Name  string `json:"name"`
	Facts []Note `json:"facts"`
}

// Profile returns the current facts about a subject, under all its names. It
// is empty for a subject of which nothing is known.
func (s *Space) Profile(ctx context.Context, subject string) (Profile, error) {
	subjects, others, err := s.namesOf(ctx, subject)
	if err != nil {
		return Profile{}, err
	}
	facts, err := s.factsOf(ctx, subjects, "", math.MaxInt, FactQuery{}.selector(s.today()))
	if err != nil {
		return Profile{}, err
	}
	slices.SortStableFunc(facts, func(a, b storage.Content) int { return a.SaidAt.Compare(b.SaidAt) })
	byAspect := map[string][]Note{}
	for _, c := range facts {
		byAspect[c.Tags[0].Name] = append(byAspect[c.Tags[0].Name], s.noteOf(c))
	}
	aspects := mapSlice(slices.Sorted(maps.Keys(byAspect)), func(name string) Aspect { return Aspect{name, byAspect[name]} })
	return Profile{Subject: subject, Aliases: others, Aspects: aspects}, nil
}

// namesOf returns the IDs of all the names of a subject, and the other names.
func (s *Space) namesOf(ctx context.Context, subject string) (ids []graph.ID, others []string, err error) {
	label, err := ledger.Name("subject", subject)
	if err != nil {
		return nil, nil, err
	}
	label = notes.Subject(label.Name)
	aliases, err := s.storedAliases(ctx)
	names := notes.NamesOf(aliases)
	spelled := map[graph.ID]string{}
	for _, a := range aliases {
		for _, name := range []graph.Label{notes.Subject(a.Name.Name), notes.Subject(a.Of.Name)} {
			if name.ID != label.ID && names.Same(name.ID, label.ID) {
				spelled[name.ID] = min(cmp.Or(spelled[name.ID], name.Name), name.Name)
			}
		}
	}
	ids = append(slices.Collect(maps.Keys(spelled)), label.ID)
	return ids, append([]string{}, slices.Sorted(maps.Values(spelled))...), err
}

// factsOf returns facts by ID, among them the first limit after an ID.
func (s *Space) factsOf(ctx context.Context, subjects []graph.ID, after graph.ID, limit int, selects func(storage.Content) bool) ([]storage.Content, error) {
	return whileLive(ctx, s, func() (facts []storage.Content, err error) {
		for _, subject := range subjects {
			others := len(facts)
			err := ledger.EachContentPage(ctx, s.store, storage.ContentQuery{Kind: graph.Fact, Subject: subject, After: after}, func(page []storage.Content) error {
				facts = append(facts, slices.DeleteFunc(page, func(c storage.Content) bool { return !selects(c) })...)
				return ledger.StopIf(len(facts)-others >= limit)
			})
			if err != nil {
				return nil, err
			}
		}
		slices.SortFunc(facts, func(a, b storage.Content) int { return cmp.Compare(a.ID, b.ID) })
		return facts, nil
	})
}

// Correct replaces a wrong fact by a person's text, and returns the new fact,
// which has an id of its own. The wrong one stays in its history, retracted.
// A correction outlasts a rebuild, and goes when its sources are forgotten.
func (s *Space) Correct(ctx context.Context, id, text string) (NoteDetail, error) {
	if s.memory.opts.MaskStored {
		text = secrets.Mask(text)
	}
	right, err := s.memory.ledger().Correct(ctx, s.store, graph.ID(id), text)
	if err != nil {
		return NoteDetail{}, err
	}
	s.memory.wake()
	return s.Note(ctx, string(right))
}

// Retract marks a fact as wrong, so that it is no longer recalled. If it had
// superseded or corrected another, that one holds again. Its messages stay, and
// are marked as retracted in evidence.
func (s *Space) Retract(ctx context.Context, id string) error {
	defer s.memory.wake()
	return s.memory.ledger().Retract(ctx, s.store, graph.ID(id))
}

// Alias says that Name is another name for Of.
type Alias struct {
	Name     string         `json:"name"`
	Of       string         `json:"of"`
	ByPerson bool           `json:"by_person,omitempty"`
	Sources  []graph.Source `json:"sources,omitempty"` // the messages in which a model found it
}

// Aliases lists the aliases of the space, by name.
func (s *Space) Aliases(ctx context.Context) ([]Alias, error) {
	stored, err := s.storedAliases(ctx)
	aliases := mapSlice(slices.Collect(maps.Values(stored)), func(a notes.Alias) Alias {
		shown := Alias{Name: a.Name.Name, Of: a.Of.Name, ByPerson: a.ByPerson}
		for _, o := range a.Origins {
			shown.Sources = append(shown.Sources, o.Sources...)
		}
		return shown
	})
	slices.SortFunc(aliases, func(a, b Alias) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Of, b.Of)) })
	return aliases, err
}

func (s *Space) storedAliases(ctx context.Context) (map[graph.ID]notes.Alias, error) {
	return whileLive(ctx, s, func() (map[graph.ID]notes.Alias, error) { return ledger.Aliases.All(ctx, s.store) })
}

// Alias makes name another name for of: recall follows one to the other, and
// their facts succeed each other. Names that differ in a number are refused.
func (s *Space) Alias(ctx context.Context, name, of string) error {
	defer s.memory.wake()
	return s.memory.ledger().Alias(ctx, s.store, name, of)
}

// Unalias parts name from all that it is an alias of, and keeps a model from
// joining them again. It returns ErrNotFound if name is an alias of nothing.
func (s *Space) Unalias(ctx context.Context, name string) error {
	defer s.memory.wake()
	return s.memory.ledger().Unalias(ctx, s.store, name)
}
