// Package passage is the local distiller. It turns messages into passages with
// cues, a tag and dates, by rule and with no model.
package passage

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

// Stretch is how many positions of a conversation share a tag.
const Stretch = 6

const (
	maxCues  = 7
	smallTag = "small talk" // for a stretch with no key phrase
)

// Derive returns the passages of the messages of one stretch: those of a
// conversation with the same Position/Stretch, by position. It is a pure
// function. A passage's tag depends on the whole stretch, so a stretch is
// derived again whenever one of its messages changes.
func Derive(messages []storage.Message) []storage.Content {
	var (
		passages []storage.Content
		said     [][]text.Word
	)
	speakers := map[string]bool{}
	for _, m := range messages {
		if m.Role == graph.RoleSystem {
			continue
		}
		for _, term := range text.Terms(m.Speaker) {
			speakers[term] = true
		}
		for part, s := range text.Passages(m.Text, m.Role == graph.RoleUser) {
			words := text.Words(s)
			c := storage.Content{
				ID:   graph.NewID("passage", string(m.Key()), strconv.Itoa(part), s),
				Kind: graph.Passage, Text: s, Role: m.Role, Speaker: m.Speaker, SaidAt: m.SaidAt,
				Cues: cues(words, m.Speaker), Sources: []graph.Source{m.Source},
			}
			c.Happened, _ = dates.Find(s, m.SaidAt)
			index.FinishPassage(&c, m, part, words)
			passages, said = append(passages, c), append(said, words)
		}
	}
	tag := text.Tag(cmp.Or(text.KeyPhrase(said, speakers), smallTag))
	for i := range passages {
		passages[i].Tags = []graph.Label{tag}
	}
	return passages
}

// cues returns the handles of a passage, the last of which is who said it.
func cues(words []text.Word, speaker string) []graph.Label {
	found := text.CuesOf(words, maxCues)
	who := text.Cue(speaker)
	if who.ID == "" || slices.ContainsFunc(found, func(l graph.Label) bool { return l.ID == who.ID }) {
		return found
	}
	return append(found, who)
}
