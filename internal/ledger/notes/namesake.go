package notes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
)

var (
	nounBefore = regexp.MustCompile(`\b(?:[Mm]y|[Oo]ur) (?:old |new |best )?(\p{Ll}+),? $`)
	nounAfter  = regexp.MustCompile(`^(?:, | \()(?:my|our|the) (?:old |new |best )?(\p{Ll}+)[,.)]`)
)

// deed matches a fact whose verb says that someone made or achieved something.
var deed = regexp.MustCompile(`^(?:(?:[Tt]he user |\p{Lu}\S* )+|(?:\S+ ){1,3}was )(?:originally |first |co-)?` +
	`(wrote|written|authored|built|created|developed the|implemented|founded|designed|invented|composed|published|won|graduated|born)\b`)

// byDeed parts statements that cannot end each other. A deed stays true whoever
// takes over, so only another word on that deed competes with it.
func byDeed(statements []Statement) map[string][]Statement {
	groups := map[string][]Statement{}
	for _, st := range statements {
		var verb string
		if match := deed.FindStringSubmatch(st.Text); match != nil {
			verb = strings.Join(text.Terms(match[1]), " ")
		}
		for _, term := range text.Terms(st.Text) { // as in "did not write"
			if verb == "" && groups[term] != nil {
				verb = term
			}
		}
		groups[verb] = append(groups[verb], st)
	}
	return groups
}

// Introduction returns a hash of the noun in "my friend Apple" or "Apple, the
// company,". It is empty if the message does not introduce the name so.
func Introduction(name, message string) graph.ID {
	before, after, found := strings.Cut(message, name)
	if !found || !text.IsName(name) {
		return ""
	}
	match := nounAfter.FindStringSubmatch(after)
	if match == nil {
		match = nounBefore.FindStringSubmatch(before)
	}
	if match == nil {
		return ""
	}
	return graph.NewID("introduction", match[1])
}

// namesakes parts the statements of a slot, sorted by when they were said, among
// those who bear the subject's name. A new introduction is a new bearer, unless
// the model says that it replaces a fact. With none, it is the last one spoken of.
func namesakes(statements []Statement) (bearers [][]Statement) {
	var introductions []graph.ID // of each bearer
	at := 0
	for _, st := range statements {
		intro := st.Claim.Introduction
		replaced := slices.IndexFunc(bearers, func(earlier []Statement) bool {
			return slices.ContainsFunc(earlier, func(e Statement) bool { return e.ID == st.Replaces })
		})
		switch known := slices.Index(introductions, intro); {
		case replaced >= 0:
			at = replaced
		case intro != "" && known >= 0:
			at = known
		case len(bearers) == 0 || intro != "" && introductions[at] != "":
			at, bearers, introductions = len(bearers), append(bearers, nil), append(introductions, "")
		}
		bearers[at], introductions[at] = append(bearers[at], st), cmp.Or(introductions[at], intro)
	}
	return bearers
}
