package eval

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/prompts"
)

// probedBatches is how many batches of a history distillerFingerprint looks at.
const probedBatches = 50

// fingerprint is a short hash of values that hold no pointers.
func fingerprint(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", values))
	return fmt.Sprintf("%x", sum[:8])
}

// settingsFingerprint hashes everything that affects a distilled space, except its messages.
func (r *run) settingsFingerprint(o recollect.Options) string {
	parts := []any{r.plan.distiller, o.Distill.NoLinks}
	if r.embedder != nil {
		parts = append(parts, r.embedder.Model())
	}
	if m, d := o.LLM, o.Distill; m.DistillModel != "" {
		parts = append(parts, m.Provider, m.URL, m.DistillModel+m.Effort, m.ContextTokens, d.Guidance, d.WindowTokens, d.NoEvolution)
	}
	return fingerprint(parts...)
}

// distillerFingerprint hashes how this build distils: the passages and windows that
// it makes of a history's start, and its prompt. So a build that changes only
// recall can reuse the spaces of an earlier one.
func (r *run) distillerFingerprint(ctx context.Context, s *dataset.Sample) (string, error) {
	start := &dataset.Sample{History: s.History[:min(len(s.History), probedBatches)]}
	var parts []any
	for _, batch := range start.History {
		var messages []storage.Message
		for i, m := range batch.Messages {
			source := graph.Source{Conversation: batch.Conversation, Message: m.ID}
			messages = append(messages, storage.Message{Source: source, Role: m.Role, Speaker: m.Speaker, Text: m.Text, SaidAt: m.Time, Position: i})
		}
		for _, c := range passage.Derive(messages) {
			parts = append(parts, c.ID, c.Cues, c.Tags, c.Happened, string(c.Entry), c.VectorOf)
		}
	}
	if r.opts.Memory.LLM.DistillModel == "" {
		return fingerprint(parts...), nil
	}
	request, _ := prompts.Distill{}.Request() // the system part needs no rendering
	windows, err := r.queuedCost(ctx, start)
	return fingerprint(parts, request.System, string(request.Schema), windows), err
}

// queuedCost adds a history to a temporary store, and returns the cost of the work
// that this queues. That reflects the build's defaults, which the options do not.
func (r *run) queuedCost(ctx context.Context, s *dataset.Sample) (cost recollect.Cost, err error) {
	dir, err := os.MkdirTemp("", "recollect-eval-")
	if err != nil {
		return cost, err
	}
	defer os.RemoveAll(dir)
	m, err := recollect.Open(ctx, recollect.Options{
		Store: filepath.Join(dir, "memory.db"), Embedder: recollect.EmbedderOptions{Source: "none"},
		Distill: r.opts.Memory.Distill, Limits: r.opts.Memory.Limits,
	})
	if err != nil {
		return cost, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	space, err := m.Space(recollect.DefaultSpace)
	if err == nil {
		err = addHistory(ctx, space, s)
	}
	if err != nil {
		return cost, err
	}
	return m.Estimate(ctx, "")
}
