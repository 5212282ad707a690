package prompts

import (
	_ "embed"
	"errors"
	"strings"

	"github.com/recollect/recollect/internal/llm"
)

var (
	//go:embed judge.system.txt
	judgeSystem string
	//go:embed judge.user.txt
	judgeSource string
	//go:embed judge.schema.json
	judgeSchemaFile []byte

	judgeUser   = parse("judge", judgeSource)
	judgeSchema = compact(judgeSchemaFile)
)

// Judge asks whether an answer is right. It is the only prompt that holds a
// reference, and it does not say whose answer it is.
type Judge struct {
	Question, Reference, Answer string
	Rubric                      bool // Reference describes a good answer, and is not one itself
	Unanswerable                bool // the history does not hold what the question asks for
}

// Request renders the prompt. Its system part never changes.
func (p Judge) Request() (llm.Request, error) {
	user, err := render(judgeUser, p)
	return llm.Request{Name: "judge", System: strings.TrimSpace(judgeSystem), User: user, Schema: judgeSchema}, err
}

// JudgeReply is the judge's finding.
type JudgeReply struct {
	Reasoning string `json:"reasoning"`
	Verdict   string `json:"verdict"`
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
