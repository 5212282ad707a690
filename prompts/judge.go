package prompts

import (
	"errors"

	"github.com/recollect/recollect/internal/model/llm"
)

var judgeForm = load("judge")

// Judge asks whether an answer is right. It is the only prompt that holds a
// reference, and it does not say whose answer it is.
type Judge struct {
	Question, Reference, Answer string
	Rubric                      bool // Reference describes a good answer, and is not one itself
	Unanswerable                bool // the history does not hold what the question asks for
}

// Request renders the prompt. Its system part never changes.
func (p Judge) Request() (llm.Request, error) { return judgeForm.fill(p) }

// JudgeReply is the judge's verdict, with its grounds.
type JudgeReply struct {
	Finding string `json:"finding"`
	Verdict string `json:"verdict"`
}

// Right reports whether the answer was accepted.
func (r JudgeReply) Right() bool { return r.Verdict == "right" }

// Check refuses a reply with no verdict.
func (r JudgeReply) Check() error {
	if r.Right() || r.Verdict == "wrong" {
		return nil
	}
	return errors.New(`verdict must be "right" or "wrong"`)
}
