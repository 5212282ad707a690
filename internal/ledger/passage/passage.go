// Package passage is the local distiller. It turns messages into passages with
// cues and dates, by rule and with no model.
package passage

import (
	"slices"
	"strconv"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

const maxCues = 7

// Unsorted is the tag of a passage until background work has grouped it with
// others on its subject.
var Unsorted = text.Tag("unsorted")

// Derive returns the passages of messages, in order. Those of a message depend on
// that message alone.
func Derive(messages []storage.Message) []storage.Content {
	var passages []storage.Content
	for _, m := range messages {
		if m.Role == graph.RoleSystem {
			continue
		}
		for part, s := range text.Passages(m.Text, m.Role == graph.RoleUser) {
			words := text.Words(s)
			c := storage.Content{
				ID:   graph.NewID("passage", string(m.Key()), strconv.Itoa(part), s),
				Kind: graph.Passage, Text: s, Role: m.Role, Speaker: m.Speaker, SaidAt: m.SaidAt,
				Cues: cues(words, m.Speaker), Tags: []graph.Label{Unsorted}, Sources: []graph.Source{m.Source},
			}
			c.Happened, _ = dates.Find(s, m.SaidAt)
			index.FinishPassage(&c, m, part, words)
			passages = append(passages, c)
		}
	}
	return passages
}

// cues returns the cues of a passage, the last of which is who said it. It has
// at least one, since a store files a content under its tag only by way of a cue.
func cues(words []text.Word, speaker string) []graph.Label {
	found := text.CuesOf(words, maxCues)
	who := text.Cue(speaker)
	if who.ID == "" && len(found) == 0 {
		who = text.Cue("small talk")
	}
	if who.ID == "" || slices.ContainsFunc(found, func(l graph.Label) bool { return l.ID == who.ID }) {
		return found
	}
	return append(found, who)
}
