package prompts

import "github.com/recollect/recollect/internal/model/llm"

var reconcileForm = load("reconcile")

// Reconcile asks how notes that were written at the same time fit together.
type Reconcile struct {
	Tags  []TagCount
	Notes []DistillKnown
}

// Request renders the prompt.
func (p Reconcile) Request() (llm.Request, error) { return reconcileForm.fill(p) }

// ReconcileReply is what the model proposes. None of it is trusted.
type ReconcileReply struct {
	Tags []struct {
		From string `json:"from"`
		To   string `json:"to"`
	} `json:"tags"`
	Facts  []ReconcilePair `json:"facts"`
	Events []ReconcilePair `json:"events"`
}

// ReconcilePair says that one note replaces another, or else contradicts it.
type ReconcilePair struct {
	New         string `json:"new"`
	Old         string `json:"old"`
	Contradicts bool   `json:"contradicts"`
}
