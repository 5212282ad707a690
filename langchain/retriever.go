package langchain

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tmc/langchaingo/schema"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
)

// Retriever is a [schema.Retriever] whose documents are the evidence of a
// recall. It is safe for concurrent use.
type Retriever struct {
	space *recollect.Space
	opts  RecallOptions
}

var _ schema.Retriever = (*Retriever)(nil)

// NewRetriever returns a retriever over a space.
func NewRetriever(space *recollect.Space, opts RecallOptions) *Retriever {
	return &Retriever{space: space, opts: opts}
}

// GetRelevantDocuments returns the evidence for a query, best first.
//
// Chains show a model nothing but a document's content, so that holds the day
// and the speaker as well as the quoted text. The metadata holds "id", "kind",
// "text" (verbatim), "role" and "speaker" as strings, "outdated" as a bool,
// "sources" as a []graph.Source and, where they are known, "said_at" as a
// time.Time and "happened" as a graph.Interval.
func (r *Retriever) GetRelevantDocuments(ctx context.Context, query string) ([]schema.Document, error) {
	result, err := r.opts.recall(ctx, r.space, query)
	if err != nil {
		return nil, err
	}
	documents := make([]schema.Document, len(result.Evidence))
	for i, e := range result.Evidence {
		documents[i] = documentOf(e)
	}
	return documents, nil
}

func documentOf(e recollect.Evidence) schema.Document {
	metadata := map[string]any{
		"id": e.ID, "kind": string(e.Kind), "text": e.Text, "role": e.Role, "speaker": e.Speaker, "outdated": e.Outdated, "sources": e.Sources,
	}
	day, who := "undated", cmp.Or(text.Name(e.Speaker), e.Role, string(e.Kind))
	if e.SaidAt != nil {
		day, metadata["said_at"] = e.SaidAt.Format("Mon 2006-01-02"), *e.SaidAt
	}
	if e.Speaker != "" && e.Role != "" && e.Role != graph.RoleUser {
		who += " (" + e.Role + ")"
	}
	content := fmt.Sprintf("[%s] %s: %s", day, who, text.Quote(e.Text))
	if e.Happened != nil {
		metadata["happened"] = *e.Happened
		content += fmt.Sprintf(" (concerns %s..%s)", e.Happened.From, e.Happened.To)
	}
	for _, remark := range e.Remarks() {
		content += " (" + remark + ")"
	}
	return schema.Document{PageContent: content, Metadata: metadata, Score: float32(e.Score)}
}
