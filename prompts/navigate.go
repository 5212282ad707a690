package prompts

import (
	"errors"
	"strconv"
	"strings"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/tokens"
)

var navigateForm = load("navigate")

// Navigate asks for the answer to a question, or for where to look next.
type Navigate struct {
	Question, Today string
	Evidence        []NavigateEvidence
	Paths           []NavigatePath // the outline
	MorePaths       int            // tags that did not fit into it
	Done            []NavigateDone
	Finding         string // of the round before
	Last            bool   // it will not be asked again
}

// NavigateDone is an opened tag or a move, and what came of it.
type NavigateDone struct{ Name, Outcome string }

// NavigateEvidence is a content that has been read.
type NavigateEvidence struct {
	Handle string
	Line   string // with its date and speaker, and its text already quoted
}

// NavigatePath is a line of the outline: a tag, or its part under a cue or in some days.
type NavigatePath struct {
	Handle, Cue, Tag, Days string
	Unread, Count          int
}

// String writes the line without its handle.
func (p NavigatePath) String() string {
	line := text.Quote(p.Tag) + " "
	if p.Cue != "" {
		line = text.Quote(p.Cue) + " > " + line
	}
	if p.Unread < p.Count {
		line += strconv.Itoa(p.Unread) + "/"
	}
	return strings.TrimSpace(line + strconv.Itoa(p.Count) + " " + p.Days)
}

// Request renders the prompt. Its system part never changes.
func (p Navigate) Request() (llm.Request, error) { return navigateForm.fill(p) }

// Tokens estimates the size of the prompt.
func (p Navigate) Tokens() int {
	req, _ := p.Request() // a failure is reported when the prompt is sent
	return tokens.Estimate(req.System) + tokens.Estimate(req.User) + tokens.Estimate(string(req.Schema))
}

// The statuses with which a NavigateReply ends a reconstruction.
const (
	Answered = "answered"
	NotFound = "not_found"
)

// NavigateReply is the model's turn.
type NavigateReply struct {
	Finding  string      `json:"finding"`
	Evidence []string    `json:"evidence"`
	Status   string      `json:"status"`
	Answer   string      `json:"answer"`
	Paths    []PathScore `json:"paths"`
	Cues     []string    `json:"cues"`
	Moves    []Move      `json:"moves"`
}

// PathScore is how promising the model finds a path, from 0 to 10.
type PathScore struct {
	Path  string  `json:"path"`
	Score float64 `json:"score"`
}

// Move is a way of looking that the model asks for.
type Move struct {
	Move   string `json:"move"`
	Target string `json:"target"`
}

// Check refuses a reply that neither answers nor says what else it does.
func (r NavigateReply) Check() error {
	switch r.Status {
	case Answered:
		if strings.TrimSpace(r.Answer) == "" {
			return errors.New(`status is "answered", but answer is empty`)
		}
	case NotFound, "continue":
	default:
		return errors.New(`status must be "answered", "continue" or "not_found"`)
	}
	return nil
}
