package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

// Counts is what an export holds.
type Counts struct{ Messages, Notes, Episodes, Pending int }

// checker validates an export record by record. It remembers ids, and no text.
type checker struct {
	Counts
	limits           ledger.Limits
	section          int
	seen             map[string]map[graph.ID]bool // by type of record
	next             map[graph.ID]int             // by conversation: the lowest position that may come next
	ordinal          int64
	sizes            map[string]int  // of each model's vectors
	unusable         map[string]bool // the models that have an invalid vector
	steps, wantSteps int             // of the latest episode: those read so far, and all
}

func newChecker(limits ledger.Limits) *checker {
	return &checker{limits: limits, seen: map[string]map[graph.ID]bool{}, next: map[graph.ID]int{}, sizes: map[string]int{}, unusable: map[string]bool{}}
}

func (c *checker) check(kind string, r record) error {
	if types[kind].section < c.section {
		return fmt.Errorf("a %s is out of order", kind)
	}
	c.section = types[kind].section
	if err := r.check(c); err != nil {
		return fmt.Errorf("%s: %w", kind, err)
	}
	return nil
}

var idForm = regexp.MustCompile(`^[0-9a-f]{24}$`)

func checkIDs(ids ...graph.ID) error {
	for _, id := range ids {
		if !idForm.MatchString(string(id)) {
			return fmt.Errorf("%.40q is not an id", id)
		}
	}
	return nil
}

func require(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}

// unique refuses an id that is malformed, or was seen before in this kind of record.
func (c *checker) unique(kind string, id graph.ID) error {
	if c.seen[kind] == nil {
		c.seen[kind] = map[graph.ID]bool{}
	}
	twice := c.seen[kind][id]
	c.seen[kind][id] = true
	return cmp.Or(checkIDs(id), require(!twice, "it is there twice"))
}

func (c *checker) origins(origins []notes.Origin) error {
	for _, o := range origins {
		keys := o.SourceKeys()
		if len(keys) == 0 || len(slices.Compact(slices.Sorted(slices.Values(keys)))) < len(keys) {
			return errors.New("it has no source, or one twice")
		}
		if err := cmp.Or(c.hasMessages(keys), c.hasMessages(o.Influences), checkTimes(o.SaidAt, o.Order.At)); err != nil {
			return err
		}
	}
	return nil
}

func checkLabels(lists ...[]graph.Label) error {
	for _, labels := range lists {
		if len(notes.Labels(labels)) < len(labels) {
			return errors.New("a cue or tag is blank, or there twice")
		}
		for _, l := range labels {
			if err := cmp.Or(checkIDs(l.ID), invalid.Text("label", l.Name, ledger.NameBytes)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkTimes refuses a time that could be read but not written again.
func checkTimes(times ...time.Time) error {
	for _, t := range times {
		if _, err := t.MarshalJSON(); err != nil {
			return err
		}
	}
	return nil
}

// checkMetadata reads metadata, which must be a JSON object if it is there.
func checkMetadata(raw json.RawMessage) (fields map[string]any, err error) {
	if fields = storage.DecodeMetadata(raw); raw != nil && fields == nil {
		return nil, errors.New("its metadata is not an object")
	}
	return fields, nil
}

func (s *space) check(c *checker) error {
	return cmp.Or(c.unique(typeSpace, graph.NewID()), require(s.Ordinal >= 0 && s.Ordinal < 1<<53 && s.Generation >= 0, "a counter is out of range"),
		require(s.RetentionDays >= 0 && s.RetentionDays <= ledger.MaxRetentionDays, "its retention period is out of range"))
}

func (t *tombstone) check(c *checker) error { return c.unique(typeTombstone, t.Key) }

func (u *undone) check(c *checker) error { return c.unique(typeUndone, u.ID) }

func (*gaps) check(*checker) error { return nil }

func (m *message) check(c *checker) error {
	metadata, err := checkMetadata(m.Metadata)
	if err != nil {
		return err
	}
	checked, err := c.limits.CheckOne(graph.Message{Conversation: m.Conversation, ID: m.ID, Role: m.Role, Speaker: m.Speaker, Content: m.Content, Time: m.Time, Metadata: metadata})
	if err != nil {
		return err
	}
	conversation := graph.NewID(m.Conversation)
	inOrder := m.Ordinal > c.ordinal && m.Ordinal < 1<<53 && m.Position >= c.next[conversation] && m.Position < math.MaxInt32/2
	c.ordinal, c.next[conversation] = m.Ordinal, m.Position+1
	if c.Messages++; m.Pending {
		c.Pending++
	}
	return cmp.Or(
		require(m.ID != "" && m.Conversation != "" && m.Role == checked.Role, "it lacks an id, a conversation or a role"),
		require(inOrder, "its position or ordinal is out of order"), checkTimes(m.Time, m.StoredAt, m.ExpiresAt.UTC()), c.unique(typeMessage, checked.Key()),
	)
}

func (n *note) check(c *checker) error {
	c.Notes++
	h, isFact := n.History, n.Kind == graph.Fact
	for _, st := range h.Statements {
		err := cmp.Or(
			c.unique("statement", st.ID), checkLabels(st.Cues, st.Tags), checkLinks(st.Links),
			require(st.Kind == n.Kind && len(st.Tags) > 0 && (st.Topic != "") == (n.Kind == graph.Topic), "a statement is not of its kind, or has no tag"),
		)
		if err != nil {
			return err
		}
	}
	for _, r := range h.Revisions {
		if err := cmp.Or(checkIDs(r.ID, r.Of), checkLabels(r.Tags)); err != nil {
			return err
		}
	}
	if isFact {
		if err := checkIDs(n.Slot, n.Subject.ID); err != nil {
			return err
		}
	}
	return cmp.Or(
		c.unique(typeNote, n.ID), checkIDs(n.Contradicts...), checkIDs(cmp.Or(n.SupersededBy, n.ID)),
		require(slices.Contains(graph.NoteKinds, n.Kind), "its kind is not event, fact or topic"),
		require(isFact || n.Slot == "" && n.Subject == graph.Label{} && !n.Standing && !n.Retracted, "it has fields that only a fact has"),
		require(n.Text != "" && len(n.Tags) > 0 && len(h.Statements) > 0 && h.Basis > 0, "it lacks a text, a tag or a statement"),
		checkLabels(n.Cues, n.Tags), c.origins(append(h.Origins(), notes.Origin{Sources: n.Sources, SaidAt: n.SaidAt})),
	)
}

// check refuses no vector, since vectors can be computed again. If one is invalid or
// of the wrong size, all vectors of its model are left out of the import.
func (v *vector) check(c *checker) error {
	c.sizes[v.Model] = cmp.Or(c.sizes[v.Model], len(v.Vector))
	length := vec.Cosine(v.Vector, v.Vector)
	valid := v.Model != "" && vec.Vector(v.Vector).Dim() > 0 && len(v.Vector) == c.sizes[v.Model] && length >= 0 && length < 1.1
	if !valid || cmp.Or(c.unique(typeVector, v.Content), checkIDs(v.Of), invalid.Text("model", v.Model, ledger.NameBytes)) != nil {
		c.unusable[v.Model] = true
	}
	return nil
}

func (l *links) check(c *checker) error {
	seen := map[notes.Link]bool{}
	for _, link := range l.Links {
		if link.Relation = ""; seen[link] || link.To == l.From {
			return errors.New("a link is there twice, or ends where it starts")
		}
		seen[link] = true
	}
	return cmp.Or(c.unique(typeLinks, l.From), checkLinks(l.Links))
}

func checkLinks(links []notes.Link) error {
	for _, l := range links {
		known := l.Kind == graph.Related || l.Kind == graph.Supersedes || l.Kind == graph.InTopic
		if err := cmp.Or(checkIDs(l.To), require(known, "a link is of an unknown kind")); err != nil {
			return err
		}
	}
	return nil
}

func (r *correction) check(c *checker) error {
	return cmp.Or(c.unique(typeCorrection, r.ID), checkTimes(r.At), c.hasMessages(r.Sources))
}

func (c *checker) hasMessages(keys []graph.ID) error {
	return require(!slices.ContainsFunc(keys, func(key graph.ID) bool { return !c.seen[typeMessage][key] }),
		"it rests on a message that the export does not hold")
}

func (a *alias) check(c *checker) error {
	return cmp.Or(c.unique(typeAlias, notes.Alias(*a).ID()), checkLabels([]graph.Label{a.Name}, []graph.Label{a.Of}), c.origins(a.Origins))
}

func (c *checker) closeEpisode() error {
	return require(c.steps == c.wantSteps, "the episode before this line lacks some of its steps")
}

func (e *episode) check(c *checker) error {
	_, err := checkMetadata(e.Metadata)
	err = cmp.Or(
		err, c.closeEpisode(), invalid.Text("id", e.ID, ledger.NameBytes), c.unique(typeEpisode, storage.EpisodeKey(e.ID)), checkTimes(e.Time, e.StoredAt),
		require(e.ID != "" && e.Embedded >= 0 && e.Embedded <= e.Steps, "it lacks an id, or its counts are wrong"),
	)
	c.Episodes++
	c.steps, c.wantSteps = 0, e.Steps
	return err
}

func (s *step) check(c *checker) error {
	_, err := checkMetadata(s.Metadata)
	c.steps++
	return cmp.Or(err, require(s.Index == c.steps-1 && s.Index < c.wantSteps, "it is not the next step of an episode"), checkTimes(s.Time))
}
