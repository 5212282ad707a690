package recollect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/reconstruct"
)

// The types of a recall. Package reconstruct documents their fields.
type (
	// Query is a question to a space. Only Question is required.
	Query = reconstruct.Query
	// Filter limits a recall, and all that its model sees, to some messages.
	Filter = reconstruct.Filter
	// Condition compares one member of a message's metadata with a value.
	Condition = reconstruct.Condition
	// Result is what a recall found.
	Result = reconstruct.Result
	// Evidence is a content that bears on the question.
	Evidence = reconstruct.Evidence
)

// The modes of a recall.
const (
	Fast = reconstruct.Fast // no model, milliseconds
	Deep = reconstruct.Deep // the model steers, and answers
)

const (
	maxEvidence    = 200
	maxAlso        = 8
	maxModelRounds = 12
	maxSeconds     = 24 * 60 * 60
)

// Recall reconstructs what the space knows about a question. It sees every
// message that has been added, distilled or not. Finding nothing is no error,
// and neither is a model that fails: see the result's Status and Warnings.
func (s *Space) Recall(ctx context.Context, q Query) (Result, error) {
	m := s.memory
	if err := m.checkQuery(q); err != nil {
		return Result{}, err
	}
	q.Mode = cmp.Or(q.Mode, m.DefaultMode())
	q.Limit, q.MaxTokens = cmp.Or(q.Limit, 10), cmp.Or(q.MaxTokens, 2000)
	b := &q.Budget
	b.Rounds, b.Tokens, b.Seconds = cmp.Or(b.Rounds, 3), cmp.Or(b.Tokens, 8000), cmp.Or(b.Seconds, 300)
	if q.Now.IsZero() {
		q.Now = q.AsOf
	}
	if q.Now.IsZero() {
		q.Now = m.now()
	}
	also, err := s.partsOfOthers(q.Also)
	if err != nil {
		return Result{}, err
	}
	return reconstruct.Run(ctx, s.parts(), q, also...)
}

// partsOfOthers returns what it takes to read some more spaces, each once.
func (s *Space) partsOfOthers(also []string) (parts []reconstruct.Config, err error) {
	if len(also) > maxAlso {
		return nil, invalid.Field("also", "names %d spaces, past the limit of %d", len(also), maxAlso)
	}
	for i, name := range also {
		other, err := s.memory.Space(name)
		if refusal, ok := errors.AsType[*InputError](err); ok {
			return nil, invalid.Field(fmt.Sprintf("also[%d]", i), "%s", refusal.Reason)
		}
		if name != s.Name() && !slices.Contains(also[:i], name) {
			parts = append(parts, other.parts())
		}
	}
	return parts, nil
}

// DefaultMode returns the mode of a query that names none: Deep if a model is
// configured for recall, and else Fast.
func (m *Memory) DefaultMode() reconstruct.Mode {
	if m.recallModel == nil {
		return Fast
	}
	return Deep
}

func (s *Space) parts() reconstruct.Config {
	m := s.memory
	return reconstruct.Config{Space: s.store, Indexes: m.indexes, Embedder: m.embedder, Model: m.recallModel}
}

func (m *Memory) checkQuery(q Query) error {
	switch {
	case strings.TrimSpace(q.Question) == "":
		return invalid.Field("question", "is empty")
	case q.Mode != "" && q.Mode != Fast && q.Mode != Deep:
		return invalid.Field("mode", "must be fast or deep")
	case q.Mode == Deep && m.recallModel == nil:
		return invalid.Field("mode", "deep needs a model: set RECOLLECT_LLM_MODEL (or --llm-model), and RECOLLECT_LLM_URL for a local server; or use fast")
	case !(q.MinScore >= 0 && q.MinScore <= 1):
		return invalid.Field("min_score", "must be from 0 to 1")
	case q.MaxTokens < 0:
		return invalid.Field("max_tokens", "must be positive")
	case q.Budget.Rounds < 0 || q.Budget.Rounds > maxModelRounds:
		return invalid.Field("budget.rounds", "must be from 1 to %d", maxModelRounds)
	case q.Budget.Tokens < 0:
		return invalid.Field("budget.tokens", "must be positive")
	case q.Budget.Seconds < 0 || q.Budget.Seconds > maxSeconds:
		return invalid.Field("budget.seconds", "must be from 1 to %d", maxSeconds)
	}
	limits := m.opts.Limits
	return cmp.Or(checkLimit(q.Limit, maxEvidence), invalid.Size("question", len(q.Question), limits.QuestionBytes), reconstruct.CheckFilter(q, limits.MetadataBytes))
}
