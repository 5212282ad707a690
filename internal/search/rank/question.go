package rank

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

// Question is what can be told from the wording of a question.
type Question struct {
	Cues []graph.Label
	Gist string // the text to embed
	intent

	terms      []term
	speakers   map[index.Hash]float32 // those it names, and how central each is to it
	windows    []dates.Span           // the days it asks about
	today      dates.Day
	notEnglish bool
	specific   bool // it has an uncommon word besides speakers' names
}

// term is a word to look for.
type term struct {
	hash   index.Hash
	common bool
}

func (t term) weight() float32 {
	if t.common {
		return commonTermWeight
	}
	return 1
}

// Parse reads a question that is asked of a space at some time.
func Parse(s string, now time.Time, view *index.View) Question {
	subject := subjectOf(s)
	words := text.Words(subject)
	q := Question{Cues: text.Mentions(words, MaxCues), speakers: map[index.Hash]float32{}, windows: windows(s, now), today: dates.DayOf(now)}
	names := map[string]bool{}
	seen := map[index.Hash]bool{}
	add := func(w text.Word) {
		if h := index.HashOf(w.Term); !w.Stop && !seen[h] {
			seen[h] = true
			q.terms = append(q.terms, term{hash: h, common: w.Common})
		}
	}
	for i, w := range words {
		aliases := aliasWords(view, w)
		if q.name(view, words, i, aliases) {
			names[w.Text] = true
			continue
		}
		q.specific = q.specific || !w.Common
		for _, alias := range append(aliases, w) {
			add(alias)
		}
	}
	q.notEnglish = text.NotEnglish(words)
	q.Gist, q.intent = withoutNames(subject, names), readIntent(s, len(names) > 0, len(q.windows) > 0)
	return q
}

// aliasWords returns the words of the other names that a word goes by.
func aliasWords(view *index.View, w text.Word) []text.Word {
	if w.Stop {
		return nil
	}
	var words []text.Word
	for _, alias := range view.Aliases(text.Cue(w.Text).ID) {
		words = append(words, text.Words(alias.Name)...)
	}
	return words
}

// name reports whether words[i] names a speaker, and notes who. A speaker's
// name is matched against who spoke, not against what was said: people seldom
// say their own names, and say each other's all the time.
func (q *Question) name(view *index.View, words []text.Word, i int, aliases []text.Word) bool {
	w := words[i]
	if w.Stop || w.Common && !text.IsName(w.Text) {
		return false
	}
	// The first to be named is the subject, and so is anyone joined by "and".
	central := float32(1)
	if len(q.speakers) > 0 && !slices.Contains([]string{"and", "or"}, words[i-1].Term) {
		central = secondSpeaker
	}
	named := false
	for _, spelling := range append(aliases, w) {
		for _, speaker := range view.Speakers(index.HashOf(spelling.Term)) {
			named, q.speakers[speaker] = true, max(q.speakers[speaker], central)
		}
	}
	return named
}

// withoutNames drops speakers' names from a question. In a vector they would
// draw it towards every greeting that holds them.
func withoutNames(s string, names map[string]bool) string {
	fields := slices.DeleteFunc(strings.Fields(s), func(field string) bool {
		name, _, _ := strings.Cut(strings.ReplaceAll(field, "’", "'"), "'")
		return names[strings.TrimFunc(name, unicode.IsPunct)]
	})
	if len(fields) == 0 {
		return s
	}
	return strings.Join(fields, " ")
}

// windows returns the days that a question asks about.
func windows(s string, now time.Time) []dates.Span {
	spans := dates.Asked(s, now)
	return spans[:min(len(spans), maxWindows)]
}
