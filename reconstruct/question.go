package reconstruct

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

const (
	maxQuestionCues = 48
	maxWindows      = 16 // each is tested against every content of the space
)

// question is what can be told from the wording of a question.
type question struct {
	cues     []graph.Label
	terms    []term
	speakers map[index.Hash]float32 // those it names, and how central each is to it
	windows  []dates.Span           // the days it asks about
	gist     string                 // the text to embed

	specific      bool // it has an uncommon word besides speakers' names
	aboutAsker    bool // "I", "my": about what a person said
	aboutListener bool // "you": about what the assistant said
	asksWhen      bool
	asksCount     bool
	asksName      bool
	asksPast      bool // about an earlier state, not the current one
}

// term is a word to look for.
type term struct {
	hash   index.Hash
	common bool
	weight float32
}

// Words that frame a question say little about where its answer lies.
var framing = func() map[string]bool {
	terms := map[string]bool{}
	for _, t := range text.Terms("kind type sort name mention say tell describe likely many much often ago thing use remind previous conversation recall remember") {
		terms[t] = true
	}
	return terms
}()

func parseQuestion(s string, now time.Time, view *index.View) question {
	words := text.Words(s)
	q := question{cues: text.Mentions(words, maxQuestionCues), speakers: map[index.Hash]float32{}, windows: windows(s, now)}
	names := map[string]bool{}
	seen := map[index.Hash]bool{}
	add := func(w text.Word, weight float32) {
		if h := index.HashOf(w.Term); !w.Stop && !seen[h] {
			seen[h] = true
			q.terms = append(q.terms, term{hash: h, common: w.Common, weight: weight})
		}
	}
	for i, w := range words {
		q.note(words, i)
		aliases := aliasWords(view, w)
		if q.name(view, words, i, aliases) {
			names[w.Text] = true
			continue
		}
		q.specific = q.specific || !w.Common
		weight := float32(1)
		switch {
		case framing[w.Term]:
			weight = 0.3
		case w.Common:
			weight = 0.7
		}
		for _, alias := range append(aliases, w) {
			add(alias, weight)
		}
	}
	q.gist = withoutNames(s, names)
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
func (q *question) name(view *index.View, words []text.Word, i int, aliases []text.Word) bool {
	w := words[i]
	if w.Stop || w.Common && !text.IsName(w.Text) {
		return false
	}
	// The first to be named is the subject, and so is anyone joined by "and".
	central := float32(1)
	if len(q.speakers) > 0 && !slices.Contains([]string{"and", "or"}, words[i-1].Term) {
		central = 0.4
	}
	named := false
	for _, spelling := range append(aliases, w) {
		for _, speaker := range view.Speakers(index.HashOf(spelling.Term)) {
			named, q.speakers[speaker] = true, max(q.speakers[speaker], central)
		}
	}
	return named
}

// note reads what sort of answer words[i] asks for.
func (q *question) note(words []text.Word, i int) {
	next := ""
	if i+1 < len(words) {
		next = words[i+1].Term
	}
	switch words[i].Term {
	case "i", "my", "i've", "i'm", "we", "our", "ich", "mein", "meine", "我":
		q.aboutAsker = true
	case "you", "your":
		// "Can you…" only makes a request. "You said" and "did you" ask what was said.
		request := i > 0 && slices.Contains([]string{"can", "could", "would", "do", "will", "if"}, words[i-1].Term)
		q.aboutListener = q.aboutListener || !request
	case "assist", "tool", "bot":
		q.aboutListener = q.aboutListener || i > 0 && words[i-1].Term == "the"
	case "when", "wann":
		q.asksWhen = q.asksWhen || words[i].Opens
		q.asksPast = q.asksPast || slices.Contains([]string{"did", "was", "were"}, next)
	case "how":
		q.asksWhen = q.asksWhen || next == "long"
		q.asksCount = q.asksCount || slices.Contains([]string{"mani", "much", "long", "old", "often"}, next)
	case "which", "what":
		q.asksWhen = q.asksWhen || slices.Contains([]string{"year", "month", "day", "date"}, next)
		q.asksName = q.asksName || words[i].Term == "which"
	case "who", "where", "name", "call":
		q.asksName = true
	case "befor", "before", "previous", "former", "origin", "earlier", "initi", "first":
		q.asksPast = true
	}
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
