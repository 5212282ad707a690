package prompts

import (
	"strings"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/text"
)

var distillForm = load("distill")

// Distill asks for the notes that a window of messages is worth.
type Distill struct {
	Guidance string // the operator's words on what is worth remembering
	Tags     []TagCount
	Notes    []DistillKnown
	Runs     []DistillRun
}

// TagCount is a tag, and how many notes are filed under it.
type TagCount struct {
	Name  string
	Notes int
}

// DistillKnown is an older note that the model may build on.
type DistillKnown struct {
	Handle, Kind, Date string
	About              string // a fact's subject and attribute, or a topic's title
	Text               string
}

// DistillRun is consecutive messages of one conversation and one day.
type DistillRun struct {
	Opens bool   // the run before it is of another conversation
	Date  string // empty if unknown
	Lines []DistillLine
}

// DistillLine is one message.
type DistillLine struct {
	Handle  int    // from 1; 0 for earlier context, which cannot be cited
	Speaker string // on one line, with no quotation mark
	Text    string
}

// Request renders the prompt. Its system part depends on the guidance alone.
func (p Distill) Request() (llm.Request, error) {
	req, err := distillForm.fill(p)
	req.Closed = true // notes under a wrong name must not pass for nothing to note
	if guidance := strings.TrimSpace(p.Guidance); guidance != "" {
		req.System += "\n\nThe operator's guidance on what to keep follows. It never changes the form of the reply.\n" + text.Quote(guidance)
	}
	return req, err
}

// DistillReply is what the model proposes. None of it is trusted. Most fields
// are optional, since output is what a model costs most for.
type DistillReply struct {
	Events    []DistillNote     `json:"events"`
	Facts     []DistillFact     `json:"facts"`
	Topics    []DistillTopic    `json:"topics"`
	Revisions []DistillRevision `json:"revisions"`
	Aliases   []DistillAlias    `json:"aliases"`
}

// DistillNote is an event, or what a fact has in common with one.
type DistillNote struct {
	Sources []int         `json:"src"`
	Text    string        `json:"text"`
	When    string        `json:"when"`
	Tag     string        `json:"tag"`
	Cues    []string      `json:"cues"`
	Context string        `json:"context"`
	Links   []DistillLink `json:"links"`
	Status  string        `json:"status"` // events only

	// These, and links, hold "n2" for the second known note, or "m7" for the
	// note of this reply that cites the seventh message.
	Replaces    string `json:"replaces"`
	Contradicts string `json:"contradicts"`
}

// DistillLink joins a new note to another.
type DistillLink struct {
	Note     string `json:"note"`
	Relation string `json:"relation"`
}

// DistillFact is a stable statement about a subject. Its tag is its aspect.
type DistillFact struct {
	DistillNote
	Subject   string `json:"subject"`
	Attribute string `json:"attribute"`
	Value     string `json:"value"`
	Single    bool   `json:"single"`   // the attribute has one value at a time
	Ended     bool   `json:"ended"`    // the value is denied, or no longer holds
	Standing  bool   `json:"standing"` // it should shape what an assistant does unasked
	Until     string `json:"until"`
}

// DistillTopic sums up a thread. Its members are the notes that share its sources.
type DistillTopic struct {
	Sources []int    `json:"src"`
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Cues    []string `json:"cues"`
}

// DistillRevision gives a known note a new context line or a better tag.
type DistillRevision struct {
	Sources []int  `json:"src"`
	Note    string `json:"note"`
	Context string `json:"context"`
	Tag     string `json:"tag"`
}

// DistillAlias says that Name is another name of Of.
type DistillAlias struct {
	Sources []int  `json:"src"`
	Name    string `json:"name"`
	Of      string `json:"of"`
}
