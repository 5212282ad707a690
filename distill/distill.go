// Package distill does a store's background work. It embeds and links new
// contents, has a model distil windows of messages into events, facts and
// topics, and finishes erasures.
//
// A window goes through four steps, of which only the last is a transaction:
// the prompt is built from the messages and the nearest known notes, the model
// proposes, code checks each proposal against the messages that it cites, and
// what is left is committed whole or not at all.
//
// A space's first window runs alone. The notes of windows that then run at once
// are reconciled by a further call, which merges tags and pairs competing notes.
//
// A run works on the queue until it is empty. A follower is a run that goes on
// waiting for more, as in a server. Any number of runners, in any processes, may
// share a store. Programs reach this package through recollect.Memory.
package distill

import "sync"

// Runner runs jobs. It is safe for concurrent use.
type Runner struct {
	cfg      Config
	overhead int      // tokens of a prompt beside its messages
	runs     sync.Map // its keys are the runs in progress
}

// New returns a Runner, which does nothing until it is asked to.
func New(cfg Config) *Runner { return &Runner{cfg: cfg, overhead: overhead(cfg.Guidance)} }

// Wake tells the runs in progress that work has been queued, which spares
// them the wait for their next look at the store.
func (r *Runner) Wake() {
	for x := range r.runs.Range {
		x.(*run).wake()
	}
}

func (r *Runner) vectorModel() string {
	if r.cfg.Embedder == nil {
		return ""
	}
	return r.cfg.Embedder.Model()
}
