// Package langchain adapts a space of Recollect to langchaingo: as the [Memory]
// of a chain, as a [Retriever], and as tools for an agent.
//
// What the adapters store can be recalled at once. To have it embedded and
// distilled too, run [recollect.Memory.Work] beside them.
package langchain

import (
	"cmp"
	"context"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/reconstruct"
)

// questionBytes is how much of a long input, such as a pasted document, is asked.
const questionBytes = 4 << 10

// RecallOptions say how an adapter recalls. A zero field takes its default.
type RecallOptions struct {
	// Mode is [recollect.Fast] by default, even where Recollect has a model,
	// since the chain's own model does the answering.
	Mode      reconstruct.Mode
	Limit     int // the most evidence; 10
	MaxTokens int // of the evidence as a block of text; 2,000
	Filter    recollect.Filter
	// OnResult, if set, is given the result of each recall. Its warnings and
	// usage have no other place in langchaingo's interfaces.
	OnResult func(recollect.Result)
}

// recall asks the opening of an input. A blank one finds nothing.
func (o RecallOptions) recall(ctx context.Context, space *recollect.Space, input string) (recollect.Result, error) {
	question := text.Head(strings.TrimSpace(input), questionBytes)
	if question == "" {
		return recollect.Result{Status: reconstruct.NotFound}, nil
	}
	result, err := space.Recall(ctx, recollect.Query{
		Question: question, Mode: cmp.Or(o.Mode, recollect.Fast), Limit: o.Limit, MaxTokens: o.MaxTokens, Filter: o.Filter,
	})
	if err == nil && o.OnResult != nil {
		o.OnResult(result)
	}
	return result, err
}
