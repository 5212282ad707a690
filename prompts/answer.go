package prompts

import (
	"errors"
	"strings"

	"github.com/recollect/recollect/internal/model/llm"
)

var answerForm = load("answer")

// AnswerDay is the layout of the dates in an Answer.
const AnswerDay = "Mon 2006-01-02"

// Answer asks for an answer in one shot, from excerpts that were chosen
// beforehand. An evaluation's baselines use it. It gives the same advice as
// Navigate, so that wording favours neither.
type Answer struct {
	Question, Today string
	Runs            []AnswerRun // oldest first
}

// AnswerRun is excerpts of one conversation and one day.
type AnswerRun struct {
	Date  string // empty if unknown
	Lines []AnswerLine
}

// AnswerLine is one excerpt.
type AnswerLine struct {
	Speaker string // on one line
	Text    string
}

// Request renders the prompt. Its system part never changes.
func (p Answer) Request() (llm.Request, error) { return answerForm.fill(p) }

// AnswerReply is the model's answer. Its Status is Answered or NotFound.
type AnswerReply struct {
	Finding string `json:"finding"`
	Status  string `json:"status"`
	Answer  string `json:"answer"`
}

// Check refuses a reply that neither answers nor declines to.
func (r AnswerReply) Check() error {
	if r.Status == NotFound || r.Status == Answered && strings.TrimSpace(r.Answer) != "" {
		return nil
	}
	return errors.New(`status must be "not_found", or "answered" with an answer`)
}
