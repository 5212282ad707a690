package notes

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
)

// renumbering maps the hashes of format 1 to those that the same names have
// today. A hash whose name is no longer known stays as it is.
type renumbering map[graph.ID]graph.ID

func (r renumbering) of(old graph.ID) graph.ID { return cmp.Or(r[old], old) }

func (r renumbering) learn(old, next graph.ID) {
	if old != "" && r[old] == "" {
		r[old] = next
	}
}

// Upgrade derives again every ID that format 1 made from a name or a value. The
// set holds all the statements of a space. Their own IDs and words do not change.
func (s Set) Upgrade() {
	statements := slices.SortedFunc(maps.Values(s.Statements), InTime)
	ids := renumbering{} // of all but subjects, whose old IDs attributes share
	subjects := renumbering{}
	for _, st := range statements {
		if value, ok := findValue(st); ok {
			ids.learn(st.Claim.ValueKey, valueKey(value))
		}
		if st.Topic != "" && len(st.Cues) > 0 {
			ids.learn(st.Topic, TopicID(text.Cue(st.Cues[0].Name)))
		}
		subjects.learn(st.Claim.Subject.ID, Subject(st.Claim.Subject.Name).ID)
		ids.learn(st.Claim.AttributeKey, text.Cue(st.Claim.Attribute).ID)
	}
	for _, st := range statements {
		old := st.Claim
		if st.Kind == graph.Fact {
			st.Claim, st.BeganBy = upgradeClaim(st, ids, subjects), cmp.Or(st.BeganBy, periodEnd(st.Happened.From))
			if !old.Single {
				ids.learn(old.Key, st.Claim.Key)
			}
			ids.learn(claimKey(old), claimKey(st.Claim))
		}
		st.Topic, st.Cues, st.Tags = ids.of(st.Topic), relabel(st.Cues, text.Cue), relabel(st.Tags, text.Tag)
		for i, l := range st.Links {
			st.Links[i].To = ids.of(l.To)
		}
		s.Statements[st.ID] = st
	}
	for id, st := range s.Statements {
		st.Claim.Joins.Key = ids.of(st.Claim.Joins.Key)
		s.Statements[id] = st
	}
	for id, r := range s.Revisions {
		r.Of, r.Tags = ids.of(r.Of), relabel(r.Tags, text.Tag)
		s.Revisions[id] = r
	}
	for id, c := range s.Corrections {
		s.Corrections[id] = s.upgradeCorrection(c, ids, subjects)
	}
}

// upgradeClaim leaves the key of the place that a claim joins to be renumbered.
func upgradeClaim(st Statement, ids, subjects renumbering) Claim {
	old, c := st.Claim, st.Claim
	c.Subject.ID = cmp.Or(Subject(old.Subject.Name).ID, subjects.of(old.Subject.ID))
	c.AttributeKey, c.ValueKey = ids.of(old.AttributeKey), ids.of(old.ValueKey)
	if value, ok := findValue(st); ok {
		c.ValueKey = valueKey(value)
	}
	c.Key = c.ownKey()
	if c.Joins.Subject = subjects.of(old.Joins.Subject); old.Joins.Subject == old.Subject.ID {
		c.Joins.Subject = c.Subject.ID
	}
	return c
}

func (s Set) upgradeCorrection(c Correction, ids, subjects renumbering) Correction {
	c.Subject, c.Attribute, c.Value = subjects.of(c.Subject), ids.of(c.Attribute), ids.of(c.Value)
	c.Spared = slices.Clone(c.Spared)
	for i, key := range c.Spared {
		c.Spared[i] = ids.of(key)
	}
	if at := slices.IndexFunc(c.Statements, func(id graph.ID) bool { return s.Statements[id].ID != "" }); at >= 0 {
		fresh := NewCorrection([]Statement{s.Statements[c.Statements[at]]}, nil, c.At)
		c.Subject, c.Value, c.Terms = fresh.Subject, fresh.Value, fresh.Terms
	}
	return c
}

func relabel(labels []graph.Label, label func(string) graph.Label) []graph.Label {
	for i, l := range labels {
		labels[i].ID = cmp.Or(label(l.Name).ID, l.ID)
	}
	return Labels(labels)
}

// findValue looks in a fact's text for its value, of which only a hash is stored.
func findValue(st Statement) (string, bool) {
	const longest = 12 // words
	words := strings.Fields(st.Text)
	candidates := []string{st.Text}
	for i := range words {
		for end := i + 1; end <= min(len(words), i+longest); end++ {
			phrase := strings.Join(words[i:end], " ")
			candidates = append(candidates, phrase, strings.TrimFunc(phrase, unicode.IsPunct))
		}
	}
	for _, value := range candidates {
		if st.Claim.ValueKey != "" && format1ValueKey(value) == st.Claim.ValueKey {
			return value, true
		}
	}
	return "", false
}

// format1ValueKey ignored case, accents and a final s.
func format1ValueKey(value string) graph.ID {
	words := valueWords(text.Fold(value))
	for i, w := range words {
		if len(w) > 3 {
			words[i] = strings.TrimSuffix(w, "s")
		}
	}
	return graph.NewID("value", strings.Join(words, " "))
}

// periodEnd returns the last day of the year or the month that starts on a day.
// Format 1 kept only the first day of the period in which a fact began.
func periodEnd(from string) string {
	day, err := time.Parse(time.DateOnly, from)
	switch {
	case err != nil || day.Day() != 1:
		return ""
	case day.Month() == time.January:
		return day.AddDate(1, 0, -1).Format(time.DateOnly)
	}
	return day.AddDate(0, 1, -1).Format(time.DateOnly)
}
