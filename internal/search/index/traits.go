package index

import (
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

var wordTraits = map[string]Traits{
	"i": FirstPerson, "i'm": FirstPerson, "i've": FirstPerson, "i'd": FirstPerson, "i'll": FirstPerson,
	"my": FirstPerson, "me": FirstPerson, "we": FirstPerson, "we're": FirstPerson, "we've": FirstPerson, "our": FirstPerson,
	"ich": FirstPerson, "mein": FirstPerson, "meine": FirstPerson, "je": FirstPerson, "我": FirstPerson, "私": FirstPerson,
	"two": Counts, "three": Counts, "four": Counts, "five": Counts, "six": Counts, "seven": Counts, "eight": Counts,
	"nine": Counts, "ten": Counts, "twice": Counts, "second": Counts, "third": Counts, "dozen": Counts,
}

func traitsOf(c *storage.Content, words []text.Word) Traits {
	var traits Traits
	set := func(t Traits, on bool) {
		if on {
			traits |= t
		}
	}
	set(ByPerson, c.Role == graph.RoleUser)
	set(ByTool, c.Role == graph.RoleTool)
	set(Timed, !c.SaidAt.IsZero())
	set(Retracted, c.Retracted)
	set(Standing, c.Standing)
	set(Planned, c.Status == graph.Planned)
	set(Ended, c.Kind == graph.Fact && c.Status == graph.Done)
	set(Asks, strings.ContainsAny(c.Text, "?？"))
	set(EndsAsking, strings.LastIndexAny(c.Text, "?？") > strings.LastIndexAny(c.Text, ".!。！"))
	set(NotEnglish, text.NotEnglish(words))
	set(Counts, strings.ContainsAny(c.Text, "0123456789"))
	set(Names, strings.ContainsAny(c.Text, `"“`))
	for _, w := range words {
		traits |= wordTraits[w.Term]
		// A name after a comma or a greeting only addresses the listener.
		set(Names, w.Follows && !w.Common && text.IsName(w.Text) && !greeted(words, w))
	}
	return traits
}

func greeted(words []text.Word, name text.Word) bool {
	return len(words) > 1 && words[0].Common && !words[0].Stop && words[1].Term == name.Term
}
