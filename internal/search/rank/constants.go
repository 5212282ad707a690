package rank

// Every number that shapes a ranking, besides the fitted weights. They are set
// by judgement. Costs and depths are in the units of a score.

// Reading the question.
const (
	// MaxCues is the most cues that are taken from a question.
	MaxCues    = 48
	maxTerms   = 64 // the bits of a termSet
	maxWindows = 16 // each is tested against every content of the space

	commonTermWeight = 0.7 // of an everyday word, against any other
	secondSpeaker    = 0.4 // how central a speaker is who is named after the subject
)

// BM25. Length counts for little: in conversation a longer message is more
// likely to hold something worth remembering, not less.
const (
	saturation             = 1.2
	lengthNorm             = 0.3
	conversationLengthNorm = 0.75
)

// Cosines, on the scale of the built-in model.
const (
	relatedCosine = 0.25 // shows that a content is about the question
	faintCosine   = 0.12 // makes it worth scoring, once another is
	// sameConversationCosine stands in for the cosine of two passages of one
	// conversation, which are alike whether or not they are about the question.
	sameConversationCosine = 0.5

	// A few imagined unrelated texts steady the statistics of a small space.
	priorTexts, priorMean, priorDeviation = 20, 0.1, 0.1
	minDeviation                          = 0.02
	// Past so many deviations above the mean, being nearer still counts half.
	nearEnough = 3
	// A content with no vector yet is taken to be as near as its terms suggest.
	nearPerTerms = 3.5
	// A content in another language than the question's can share no terms with
	// it, so its meaning counts this much more. An English model cannot fit this.
	otherLanguageWeight = 1
	// priorMembers are imagined unrelated members that steady the mean of a small group.
	priorMembers = 2
)

// What sets a content apart from the rest of its space.
const (
	centreSample       = 200 // about so many passages make the space's mean vector
	distinctiveSample  = 16  // terms of a content that are looked up
	distinctiveHolders = 3   // the most contents that hold a distinctive term
	recencySample      = 20  // the best entries, against which a content is early or late
	halfEarly          = 8   // the position in a conversation at which a message is half as early as its first
)

// Tags as wholes.
const (
	minTagDeviation = 0.25
	tagStandsOut    = 2 // standard deviations above the mean of the tags
	tagDepth        = 1 // and no more than so many below the best
	tagEntries      = 40
)

// Ordering candidates against each other.
const (
	repeatCost, maxRepeats = 2, 4 // for each earlier repeat, up to so many
	repeatCosine           = 0.9
	restatementCost        = 2   // of a content that echoes the question, or whose message a better one shows
	crowdingCost           = 0.5 // in a list, times the logarithm of how many share a conversation
	maxOriginals           = 250
	// A later statement on the same matter overtakes the best one from so far behind.
	latestDepth      = 3
	sameMatterCosine = 0.6
)

// Time. A content counts half if it was said so many days outside the days in
// question. People tell of things some days after they happen.
const (
	halfDaysBefore, halfDaysAfter = 2, 6
	// slackDays is how much vaguer than the question a content's date may be.
	slackDays = 7
)

// The rough score that picks where to enter the graph. A fit starts from these weights too.
const (
	minEntries = 120

	roughBase    = 10
	roughTerms   = 3
	roughMeaning = 1
	roughSpeaker = 1.5
	roughWindow  = 3
	roughSide    = 1
)

// The gate, which decides whose text is read.
const (
	// FirstWidth is how many contents are read before any has suggested a cue.
	FirstWidth = 5
	// FirstDepth is how far below the best a score may lie and pass at first.
	FirstDepth = 3
	// GateDepth is the same once evidence has been read.
	GateDepth = 16
	// AnchorDepth is how far below the best evidence may lie and have its cues followed.
	AnchorDepth = 4
	// LocalRounds is the most rounds of a fast recall.
	LocalRounds = 3
)

// Chains: a content may take over the score of the evidence that led to it, less a cost.
const (
	// HopsPerRound is how many contents may do so through a cue in one round.
	HopsPerRound = 4
	// WordHop is what a shared plain word is worth against a shared name.
	WordHop = 0.25
	// LinkCost is the cost of following a link that a model made.
	LinkCost = 3

	hopDilution     = 0.1 // the weight of each term of the evidence, as a rival to its hops
	hopAnsweredCost = 4   // if the evidence has all the question's terms already
	hopDistanceCost = 0.3 // for each deviation by which the content falls short of hopNear
	hopNear         = 2
)

// OutdatedCost is how far a replaced fact falls behind the one that holds now.
const OutdatedCost = 1.5

// The logistic curve that maps a score onto 0 to 1.
const confidenceMiddle, confidenceSpread = 9, 2.5

// Fitting the weights.
const (
	fitPlaces   = 5 // gold is in no trouble while about so many others rank as high
	fitPenalty  = 0.001
	fitSteps    = 50
	fitRounding = 0.05
)
