// Package report holds an evaluation's results: the record of each question,
// the summary over them, and their forms as a table, as JSON and as a page.
package report

import (
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/reconstruct"
)

// The names of the scores beside recall. Each is between 0 and 1.
const (
	F1             = "f1"
	Correct        = "correct"        // by the judge; of a rubric, the share that is met
	Abstained      = "abstained"      // the model said that memory holds no answer
	CitedFromTag   = "cited_from_tag" // the answer cites evidence that an opened tag supplied
	NewestReturned = "newest_returned"
	NewestFirst    = "newest_first"
	// ByAuthors goes before the name of a recall that is taken as the benchmark's own script does.
	ByAuthors = "authors_"
)

// Record is all that was measured on one question: a line of questions.jsonl.
type Record struct {
	ID           string `json:"id"`
	Sample       string `json:"sample"`
	Category     string `json:"category"`
	Question     string `json:"question"`
	Answer       string `json:"answer"` // the reference
	Unanswerable bool   `json:"unanswerable,omitempty"`
	Disputed     bool   `json:"disputed,omitempty"`
	Gold         []Gold `json:"gold,omitempty"`

	Arms map[string]*Outcome `json:"arms"`
	// Miss is set if the first arm missed evidence, answered wrongly or failed.
	Miss *Miss `json:"miss,omitempty"`
	// Distilled is of the whole sample, by the name of the memory that was built from it.
	Distilled map[string]Distillation `json:"distilled,omitempty"`
	// Run stands for the settings, the data and the build.
	Run string `json:"run"`
}

// Gold is a unit that holds the answer.
type Gold struct {
	Unit string `json:"unit"`
	Rank int    `json:"rank"`           // in the first arm, from 1; 0 if it was not returned
	Text string `json:"text,omitempty"` // its opening, for a miss
}

// Outcome is how one arm did on one question.
type Outcome struct {
	// Scores lack what could not be measured, as after a failed call.
	Scores map[string]float64 `json:"scores"`
	Ranked []string           `json:"ranked,omitempty"` // distinct units, best first
	// Answer is nil unless a model was asked and gave one.
	Answer   *string  `json:"answer,omitempty"`
	Verdict  string   `json:"verdict,omitempty"` // the judge's finding
	Failure  string   `json:"failure,omitempty"` // of a model call
	Partial  bool     `json:"partial,omitempty"` // a budget of rounds or tokens ended
	Warnings []string `json:"warnings,omitempty"`

	Usage         llm.Usage `json:"usage,omitzero"`
	JudgeUsage    llm.Usage `json:"judge_usage,omitzero"`
	ContextTokens int       `json:"context_tokens"`
	// SourceTokens is the size of the first k units, for each k that is scored.
	SourceTokens   []int   `json:"source_tokens,omitempty"`
	ContentsScored int     `json:"contents_scored,omitempty"`
	ContentsRead   int     `json:"contents_read,omitempty"`
	Milliseconds   float64 `json:"milliseconds"`
}

// Miss shows how the first arm went about a question.
type Miss struct {
	Evidence []Found             `json:"evidence"`
	Rounds   []reconstruct.Round `json:"rounds,omitempty"`
}

// Found is a piece of evidence.
type Found struct {
	ID    string  `json:"id"`
	Unit  string  `json:"unit"`
	Gold  bool    `json:"gold,omitempty"`
	Score float64 `json:"score"`
	Text  string  `json:"text"` // its opening
}

// Distillation is what distilling a sample has cost, in whichever run that was.
type Distillation struct {
	llm.Usage
	FailedWindows int    `json:"failed_windows,omitempty"`
	Failure       string `json:"failure,omitempty"`
}

// Failed reports whether the record rests on a failed model call.
func (r *Record) Failed() bool {
	for _, o := range r.Arms {
		if o.Failure != "" {
			return true
		}
	}
	for _, d := range r.Distilled {
		if d.FailedWindows > 0 {
			return true
		}
	}
	return false
}
