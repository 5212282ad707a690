package prompts

import (
	"fmt"

	"github.com/recollect/recollect/internal/model/llm"
)

var rubricForm = load("rubric")

// Rubric asks which of the points that a good answer makes are in an answer.
type Rubric struct {
	Question, Answer string
	Points           []string
}

// Request renders the prompt. Its system part never changes.
func (p Rubric) Request() (llm.Request, error) { return rubricForm.fill(p) }

// RubricReply has a verdict for each point, in their order.
type RubricReply struct {
	Finding  string   `json:"finding"`
	Verdicts []string `json:"verdicts"`
}

var verdictScores = map[string]float64{"met": 1, "partly": 0.5, "missed": 0}

// Score returns the share of the points that were met.
func (r *RubricReply) Score() (share float64) {
	for _, verdict := range r.Verdicts {
		share += verdictScores[verdict]
	}
	return share / float64(len(r.Verdicts))
}

// Check refuses a reply that has not one known verdict for each point.
func (r *RubricReply) Check(points int) error {
	valid := len(r.Verdicts) == points
	for _, verdict := range r.Verdicts {
		_, known := verdictScores[verdict]
		valid = valid && known
	}
	if !valid {
		return fmt.Errorf(`verdicts must have %d entries, each "met", "partly" or "missed"`, points)
	}
	return nil
}
