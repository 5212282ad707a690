package reconstruct

import (
	"errors"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
)

// Mode chooses who steers a reconstruction.
type Mode string

// The modes.
const (
	Fast Mode = "fast" // the local navigator: no model, milliseconds
	Deep Mode = "deep" // the model steers, and answers
)

// Query is a question to a space. Only Question is required.
type Query struct {
	Question  string    `json:"question"`
	Mode      Mode      `json:"mode,omitempty" doc:"Deep where a model is configured, and else fast. Without a model, deep is an error." enum:"fast,deep"`
	Limit     int       `json:"limit,omitempty" doc:"The most evidence to return; 10 by default." minimum:"1" maximum:"200"`
	MaxTokens int       `json:"max_tokens,omitempty" doc:"Bounds context, and nothing else; 2,000 by default." minimum:"1"`
	MinScore  float64   `json:"min_score,omitempty" doc:"Leaves out evidence that scores less. At 0.5 a question on which memory has nothing finds nothing, and calls no model." minimum:"0" maximum:"1"`
	Now       time.Time `json:"now,omitzero" doc:"Anchors relative dates in the question. By default as_of, or else the present."`
	AsOf      time.Time `json:"as_of,omitzero" doc:"Answer from what had been said by then."`
	Filter    Filter    `json:"filter,omitzero" doc:"Binds all that is read, and all that the model sees."`
	Budget    Budget    `json:"budget,omitzero" doc:"Bounds the model's part in deep mode."`
	Also      []string  `json:"also,omitempty" doc:"More spaces to read, at most 8. Each is ranked by its own statistics, and evidence names its space."`
	Explain   bool      `json:"explain,omitempty" doc:"Add rounds to the result."`

	// Without switches parts of the method off, to measure what they add.
	Without Ablation `json:"-"`
	// OnRound, if set, is called as each round ends.
	OnRound func(Round) `json:"-"`
}

// Filter limits a reconstruction, and all that its model sees, to some
// messages. Each field that is set must match.
type Filter struct {
	Conversations []string       `json:"conversations,omitempty"`
	Speakers      []string       `json:"speakers,omitempty" doc:"Names in any letter case. A role stands for those who spoke in it without a name."`
	After         time.Time      `json:"after,omitzero" doc:"Said at or after this. Leaves out what has no time."`
	Before        time.Time      `json:"before,omitzero" doc:"Said before this. Leaves out what has no time."`
	Metadata      map[string]any `json:"metadata,omitempty" doc:"Each member must be there with an equal value."`
	Where         []Condition    `json:"where,omitempty" doc:"Conditions on the metadata, all of which must hold."`
}

// Condition compares one member of a message's metadata with a value.
type Condition struct {
	Key   string `json:"key" doc:"A member of the metadata. Dots reach into nested objects."`
	Op    string `json:"op" doc:"Only ne holds of a message that lacks the key." enum:"eq,ne,lt,lte,gt,gte,in,contains"`
	Value any    `json:"value" doc:"A list for in, and a number or a string for lt, lte, gt and gte."`
}

// Budget bounds the model's part in a deep reconstruction. A zero field takes
// its default.
type Budget struct {
	Rounds  int `json:"rounds,omitempty" doc:"In which the model is asked; 3 by default." minimum:"1" maximum:"12"`
	Tokens  int `json:"tokens,omitempty" doc:"In and out together; 8,000 by default." minimum:"1"`
	Seconds int `json:"seconds,omitempty" doc:"300 by default." minimum:"1"`
}

// Ablation lists the parts of the method to do without.
type Ablation struct {
	Tags       bool // walk no path from a cue through a tag
	Rounds     bool // stop after the first round
	Neighbours bool // take no score from nearby messages or the conversation
	Vectors    bool
	Links      bool
}

// Status says how a reconstruction ended.
type Status string

// The statuses.
const (
	OK       Status = "ok"
	NotFound Status = "not_found" // nothing passed the gate, or the model found no answer in what did
	Partial  Status = "partial"   // a budget ended or the model failed; the warnings say which
)

// ErrOutOfTime means that the budget of seconds, or the caller's deadline, came before the model had replied.
var ErrOutOfTime = errors.New("the model ran out of time")

// Result is what a reconstruction found.
type Result struct {
	Status    Status     `json:"status" doc:"not_found: nothing passed the gate, or the model found no answer. partial: a budget ended or the model failed." enum:"ok,not_found,partial"`
	Answer    *string    `json:"answer" doc:"The model's, in deep mode."`
	Citations []string   `json:"citations,omitzero" doc:"Ids of the evidence that the answer rests on. Deep mode always gives a list."`
	Warnings  []string   `json:"warnings" doc:"In what way the result is degraded, and why."`
	Evidence  []Evidence `json:"evidence" doc:"Best first."`
	Context   string     `json:"context" doc:"The evidence as a block to paste into a prompt, within max_tokens."`
	LeftOut   int        `json:"left_out,omitempty" doc:"How much of the evidence did not fit into context."`
	Usage     Usage      `json:"usage"`
	Rounds    []Round    `json:"rounds,omitempty"`

	// ModelError is why a call of the model gave no reply, if one did not. The
	// result is then partial. It is [ErrOutOfTime] if Budget.Seconds ended the call.
	ModelError error `json:"-"`
}

// Evidence is a content that bears on the question.
type Evidence struct {
	ID       string          `json:"id"`
	Kind     graph.Kind      `json:"kind"`
	Text     string          `json:"text"`
	Role     string          `json:"role,omitempty"`
	Speaker  string          `json:"speaker"`
	Score    float64         `json:"score" doc:"From 0 to 1. That of the best evidence estimates how likely it is that memory holds anything on the question."`
	SaidAt   *time.Time      `json:"said_at"` // nil if unknown
	Happened *graph.Interval `json:"happened" doc:"When it happened or, for a fact, when it holds."`
	Sources  []graph.Source  `json:"sources"`
	Cues     []string        `json:"cues,omitempty" doc:"Given when a tag or a timeline is listed."`
	Space    string          `json:"space,omitempty"`
	Marks
}

// Usage is what a reconstruction cost.
type Usage struct {
	LLMCalls       int `json:"llm_calls"`
	InputTokens    int `json:"input_tokens"`
	OutputTokens   int `json:"output_tokens"`
	ContentsScored int `json:"contents_scored"` // from labels and index data alone
	ContentsRead   int `json:"contents_read"`   // whose text was fetched
}

// Round is one turn of the loop, as an explanation shows it.
type Round struct {
	Number int `json:"number"` // from 1
	// Navigator steered at the end of the round: "local" or "model".
	Navigator string     `json:"navigator"`
	Cues      []RoundCue `json:"cues"`   // that became active
	Tags      []RoundTag `json:"tags"`   // the best paths that were scored and stay open
	Pruned    []RoundTag `json:"pruned"` // paths that were closed
	Read      []Reading  `json:"read"`
	// Moves are those that the model asked for, such as "search: oboe".
	Moves []string `json:"moves,omitempty"`
	// Finding is the model's word on what the evidence shows or lacks.
	Finding      string `json:"finding,omitempty"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
}

// RoundCue is an active cue.
type RoundCue struct {
	Name string `json:"name"`
	// From is "question", "model", "alias", or the id of the
	// evidence that suggested it.
	From     string `json:"from"`
	Contents int    `json:"contents"` // filed under it; 0 if they were not counted
}

// RoundTag is a scored tag: a whole one, or the part of one under a cue or in some days.
type RoundTag struct {
	Cue      string   `json:"cue" doc:"Empty unless this is a path from a cue."`
	Tag      string   `json:"tag"`
	Days     string   `json:"days,omitempty"`
	Score    float64  `json:"score" doc:"From 0 to 1."`
	Contents int      `json:"contents"`
	Opened   bool     `json:"opened,omitempty" doc:"The model had it read."`
	Reaches  []string `json:"reaches,omitempty" doc:"The ids of the contents read through it. For an opened tag, those that the model had not yet seen."`
}

// Reading is a content that passed the gate.
type Reading struct {
	ID    string     `json:"id"`
	Kind  graph.Kind `json:"kind"`
	Text  string     `json:"text"` // its opening
	Score float64    `json:"score"`
	// Via says how it was reached: "path", "terms", "vector", "time",
	// "speaker", "neighbour", "link", "tag", "standing", or the name of a move.
	Via string `json:"via"`
	// Cue and Tag are the path, and From is the id of the evidence that led
	// here, where there is one.
	Cue  string `json:"cue,omitempty"`
	Tag  string `json:"tag,omitempty"`
	From string `json:"from,omitempty"`

	Outdated bool `json:"outdated,omitempty" doc:"It no longer holds, or is retracted."`
}

// CitedFromTags returns those of the citations that the model saw only because
// it opened a tag. It needs the rounds of an explanation.
func (r Result) CitedFromTags() []string {
	var supplied []string
	for _, round := range r.Rounds {
		for _, tag := range round.Tags {
			if tag.Opened {
				supplied = append(supplied, tag.Reaches...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Citations), func(id string) bool { return !slices.Contains(supplied, id) })
}
