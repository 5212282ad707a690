package rank

import (
	"regexp"
	"slices"
	"strings"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text"
)

// intent is the sort of answer that a question wants, as far as its grammar
// shows it. The rules are for English. A question in another language has
// hardly any intent, and is ranked by the signals that need none.
type intent struct {
	// AsksPast means an earlier state or a named time, not what holds now.
	AsksPast bool
	// AsksOverview means the course of something or an order of events, not one fact.
	AsksOverview bool

	aboutAsker    bool // "I", "my": about a person's own affairs
	aboutListener bool // "you": about what the assistant said
	asksWhen      bool
	asksCount     bool
	asksName      bool

	asksList    bool // all things of a kind, or their number
	asksSummary bool // an overview of what was said on both sides, not an order of events
	asksCurrent bool // what holds now
	requests    bool // it asks for something to be done, not remembered
}

func anyOf(pattern string) func(string) bool {
	return regexp.MustCompile(`\b(` + pattern + `)\b`).MatchString
}

var (
	// "Can you…" only makes a request. "You said" and "did you" ask what was said.
	politeYou    = regexp.MustCompile(`\b(can|could|would|do|will|if) your?\b`)
	firstPerson  = regexp.MustCompile(`\b(i|my|we|our|ich|meine?)\b|我`).MatchString
	secondPerson = anyOf(`your?|the (assistant|tool|bot)`)

	whenWords    = anyOf(`^when|^wann|how long|(which|what) (year|month|day|date)`)
	countWords   = anyOf(`how (many|much|long|old|often)`)
	nameWords    = anyOf(`which|who|where|names?|named|call|called`)
	earlierWords = anyOf(`when (did|was|were)|before|previous(ly)?|former(ly)?|original(ly)?|earlier|initial(ly)?|first|used to`)
	nowWords     = anyOf(`now|nowadays|current(ly)?|these days|at the moment|at present|latest|still`)
	pastTense    = anyOf(`did|was|were|had|has|have (i|we|you)`)

	overviewWords = anyOf(`timeline|chronolog\w+|evolved|progress(ed|ion)|over (time|the (year|months))|` +
		`(what|which) order|order (in which|of events|that)|sequence of|(walk|take) me through|(history|story) of (my|our)`)
	summaryWords  = anyOf(`summar\w+|sum up|overview|recap`)
	inOrder       = regexp.MustCompile(`\bin order([^ ]|$)`).MatchString
	listWords     = anyOf(`^list|how many|total|all|(which|what) (\w+ ){0,3}\w+[^s\W]s (did|have|has|do|does|were|and|of)`)
	questionWords = anyOf(`(^|[,.] )(\w+ )?(what|which|who|when|where|how|why)|^(is|are|am|do|does)`)
	adviceWords   = anyOf(`should|could|would|can|suggest|recommend`)
)

// readIntent reads a question that names a speaker, or names none.
func readIntent(question string, namesSpeaker, namesTime bool) intent {
	s := strings.Join(strings.Fields(text.Fold(question)), " ")
	in := intent{
		AsksPast:      earlierWords(s) || namesTime,
		aboutAsker:    firstPerson(s),
		aboutListener: secondPerson(politeYou.ReplaceAllString(s, "")),
		asksWhen:      whenWords(s), asksCount: countWords(s), asksName: nameWords(s), asksSummary: summaryWords(s),
	}
	in.AsksOverview = in.asksSummary || overviewWords(s) || inOrder(s)
	in.asksList = !in.AsksOverview && listWords(s)
	present := !pastTense(s) && !in.AsksOverview && !namesSpeaker
	in.requests = present && (!questionWords(s) || adviceWords(s))
	in.asksCurrent = nowWords(s) || present && !in.requests && !in.asksList && !in.AsksPast
	return in
}

// overviewFrame is how a question asks for an overview, up to where it names the subject.
var overviewFrame = regexp.MustCompile(`(?i)^(please |(can|could) you )*(summari[sz]e|sum up|recap|` +
	`\w+ (me )?(through )?(an?|the) (\w+ )?((summary|overview|recap|timeline) of|order in which)) (how )?|\bover time\b`)

// subjectOf returns what an overview is to be about. The words that ask for one
// would only find other requests for one.
func subjectOf(question string) string {
	if subject := overviewFrame.ReplaceAllString(question, ""); len(text.Terms(subject)) > 0 {
		return subject
	}
	return question
}

// Words by which a content answers to an intent.
var (
	// ruleTerms mark a rule or a preference, which bears on requests long after it was said.
	ruleTerms = index.HashAll(text.Terms("always never whenever prefer rather allergic allergy"))
	// changeTerms mark that a value replaces an earlier one.
	changeTerms = index.HashAll(text.Terms("now new switched changed moved updated replaced increased instead anymore longer"))
)

func (m *Match) holdsAny(ref index.Ref, terms []index.Hash) bool {
	return slices.ContainsFunc(terms, func(t index.Hash) bool { return m.view.Holds(ref, t) })
}
