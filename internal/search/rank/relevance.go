package rank

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/recollect/recollect/internal/search/index"
)

// Bears is the least relevance at which a space is taken to hold something on a message.
const Bears = 0.5

// ScoreSpread is how far below the best a content's score lies when a caller sees it
// at 1/e of the best's.
const ScoreSpread = 8

// What counts towards relevance, in units of cosine. They were set on the lives'
// questions and idle messages in eval/lives, to silence nine in ten of the latter.
const (
	termsWorth    = 0.15  // for holding all of the message's terms
	rareTermWorth = 0.05  // for each of up to three uncommon ones
	personalWorth = 0.2   // if the message speaks of the asker or of a speaker
	windowWorth   = 0.3   // for lying in the days that it names
	evenOdds      = 0.388 // the sum at which relevance is one half
	steepness     = 12

	// Without vectors, terms stand in for the cosine.
	bareCosine, cosinePerTerms = 0.2, 0.4
	// The best of many unrelated contents comes nearer than the best of few.
	usualContents, chancePerLog = 600, 0.02
)

// Bearing estimates, from 0 to 1, how likely it is that the space holds something on
// the message, given that this content is its best match. Unlike a score it is absolute.
func (m *Match) Bearing(ref index.Ref) float64 {
	r := m.Relevance(ref)
	sum := r.Cosine
	if sum == 0 && r.Terms > 0 {
		sum = bareCosine + cosinePerTerms*r.Terms
	}
	sum += termsWorth*r.Terms + rareTermWorth*float32(min(r.RareTerms, 3)) +
		personalWorth*is(m.aboutAsker || len(m.speakers) > 0) + windowWorth*is(r.InWindow)
	chance := chancePerLog * math.Log(max(1, float64(m.view.Count())/usualContents))
	return 1 / (1 + math.Exp(steepness*(evenOdds+chance-float64(sum))))
}

var (
	// pleasantries greet, thank or agree, and padding goes with them.
	pleasantries = strings.Fields(`ok okay k kk thanks thank thx ty cheers hi hello hey hiya good bye goodbye lol haha ha hah hmm hm oh ah wow
		cool nice great perfect awesome lovely brilliant excellent fine alright right got gotcha understood noted sounds makes no nope yes yeah yep sure
		never sorry interesting indeed true fair exactly agreed danke merci gracias grazie obrigado ciao hola hallo bonjour`)
	padding = strings.Fields(`you so much very a lot lots many there morning afternoon evening night see later soon it sense problem worries mind
		please thats that all for now the your help really helpful job again enough then`)
	// reportedThat matches a "that" which opens a clause, and points at nothing.
	reportedThat = regexp.MustCompile(`(?i)\b(thinks?|thought|says?|said|knows?|knew|believes?|hope|remember|sure|true) that (the|an?|i|my|we|our|you|your)\b`)
	// backReferences stand for something that an earlier turn named.
	backReferences = strings.Fields(`it its that this those these one ones them they he she him her his their there same again instead ahead too both former latter`)
)

func plainWords(s string) []string {
	s = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(s))
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// IsSmallTalk reports whether a message only greets, thanks or agrees.
func IsSmallTalk(s string) bool {
	words := plainWords(s)
	rest := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(pleasantries, w) })
	return len(words) == 0 || len(rest) < len(words) && !slices.ContainsFunc(rest, func(w string) bool { return !slices.Contains(padding, w) })
}

// RefersBack reports whether a message needs the turns before it to be understood:
// it is short and points at something, as "book that one" and "yes please" do.
func RefersBack(s string) bool {
	const short = 12
	words := plainWords(reportedThat.ReplaceAllString(s, "$1 $2"))
	if IsSmallTalk(s) {
		return len(words) > 0 && slices.Contains([]string{"yes", "yeah", "yep", "sure"}, words[0]) && !slices.Contains(words, "thanks")
	}
	opening := strings.Join(words[:min(len(words), 2)], " ")
	continues := words[0] == "and" || opening == "what about" || opening == "how about"
	return continues || len(words) <= short && slices.ContainsFunc(words, func(w string) bool { return slices.Contains(backReferences, w) })
}
