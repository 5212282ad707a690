package distill

import (
	"fmt"
	"maps"
	"slices"

	"github.com/recollect/recollect/internal/ledger"
)

// Why a run stopped.
const (
	stoppedDone        = "done"
	stoppedCancelled   = "cancelled"
	stoppedCeiling     = "token_limit"
	stoppedDenied      = "denied"
	stoppedUnavailable = "model_unavailable"
	stoppedEmbedder    = "embedder_unavailable"
	stoppedStore       = "store_error"
)

// Report says what a run has done.
type Report struct {
	Windows    int            `json:"windows"`    // distilled
	Pending    int            `json:"pending"`    // windows that a model could take, and that are still queued
	Notes      int            `json:"notes"`      // events, facts and topics accepted, repeats included
	Links      int            `json:"links"`      // chosen by the model, or made by similarity
	Superseded int            `json:"superseded"` // facts that were closed
	Revisions  int            `json:"revisions"`
	Aliases    int            `json:"aliases"`
	MergedTags int            `json:"merged_tags"`
	Refused    map[string]int `json:"refused,omitempty"` // proposals of the model that code refused, by reason
	Embedded   int            `json:"embedded"`          // passages and notes

	Splits   int       `json:"splits"`             // windows that were too much for the model, or refused
	Retries  int       `json:"retries"`            // failed attempts, whether or not a later one succeeded
	Failed   int       `json:"failed"`             // parked jobs, those of earlier runs included
	Failures []Failure `json:"failures,omitempty"` // their causes

	Calls        int `json:"llm_calls"` // failed calls count, here and in the tokens
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`

	Warnings []string `json:"warnings,omitempty"`
	// Stopped is empty while the run lasts, then done, cancelled, token_limit,
	// denied, model_unavailable, embedder_unavailable or store_error.
	Stopped string `json:"stopped,omitempty"`
}

// Failure is jobs of one kind and space that failed for one cause.
type Failure struct {
	Space     string `json:"space"`
	Kind      string `json:"kind"` // window, reconcile, index, episodes or erase
	Cause     string `json:"cause"`
	Jobs      int    `json:"jobs"`
	Parked    bool   `json:"parked"` // if not, they are tried again unasked
	Transient bool   `json:"transient" doc:"The fault is not the jobs' own, so the next run tries them again even if they are parked."`
}

func (r *Report) add(o Report) {
	r.Windows += o.Windows
	r.Pending = max(r.Pending-o.Windows+o.Splits, 0)
	r.Notes += o.Notes
	r.Links += o.Links
	r.Superseded += o.Superseded
	r.Revisions += o.Revisions
	r.Aliases += o.Aliases
	r.MergedTags += o.MergedTags
	r.Embedded += o.Embedded
	r.Splits += o.Splits
	r.Retries += o.Retries
	r.Failed += o.Failed
	r.spend(o.cost())
	r.refuse(o.Refused)
	for _, warning := range o.Warnings {
		r.warn(warning)
	}
}

// Cost is model calls and their tokens.
type Cost struct {
	Calls        int `json:"llm_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

func (c Cost) plus(o Cost) Cost {
	return Cost{c.Calls + o.Calls, c.InputTokens + o.InputTokens, c.OutputTokens + o.OutputTokens}
}

func (c Cost) tokens() int { return c.InputTokens + c.OutputTokens }

func (r *Report) cost() Cost { return Cost{r.Calls, r.InputTokens, r.OutputTokens} }

func (r *Report) spend(c Cost) {
	c = c.plus(r.cost())
	r.Calls, r.InputTokens, r.OutputTokens = c.Calls, c.InputTokens, c.OutputTokens
}

func (r *Report) refuse(counts map[string]int) {
	for reason, n := range counts {
		if r.Refused == nil {
			r.Refused = map[string]int{}
		}
		r.Refused[reason] += n
	}
}

func (r *Report) committed(o ledger.Outcome) {
	r.add(Report{
		Notes: o.Events + o.Facts + o.Topics, Links: o.Links,
		Superseded: o.Superseded, Revisions: o.Revisions, Aliases: o.Aliases, Refused: o.Refused,
	})
}

func (r *Report) warn(warning string) {
	const most = 20
	if len(r.Warnings) < most && !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

// snapshot returns a copy that later work leaves alone.
func (r *Report) snapshot() Report {
	c := *r
	c.Refused, c.Warnings = maps.Clone(r.Refused), slices.Clone(r.Warnings)
	return c
}

// parkedError names the first cause of parked work, and is nil if there is none.
func (r *Report) parkedError() error {
	if len(r.Failures) == 0 {
		return nil
	}
	count := "1 job has"
	if r.Failed > 1 {
		count = fmt.Sprintf("%d jobs have", r.Failed)
	}
	return fmt.Errorf("%s failed too often and will wait for a retry (see `recollect status`); in space %s: %s", count, r.Failures[0].Space, r.Failures[0].Cause)
}
