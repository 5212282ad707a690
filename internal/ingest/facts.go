package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/standing"
)

// factsAtOnce bounds a transaction of facts, each of which is filed by itself.
const factsAtOnce = 50

// factOf makes a checked message the source of a fact about a subject.
func factOf(m storage.Message, subject string) (ledger.HandFact, error) {
	_, badSubject := ledger.Name("subject", subject)
	m.Message = storage.FactMessageID(graph.NewID(m.Message))
	return ledger.HandFact{Message: m, Single: new(false), Statement: ledger.Statement{
		Text: m.Text, Subject: text.Cue(subject), Standing: standing.InNote(m.Text, "") || standing.Find(m.Text).Kind > standing.Release,
	}}, cmp.Or(badSubject, invalid.Text("text", m.Text, ledger.FactBytes))
}

// storeFacts stores the facts of another memory, with no model.
func (r *run) storeFacts(ctx context.Context, b batch) error {
	for facts := range slices.Chunk(b.Facts, factsAtOnce) {
		var added ledger.Added
		err := r.write(ctx, b, func(space storage.Space) (err error) {
			added, err = r.Ledger.ImportFacts(ctx, space, facts, ledger.AddOptions{Restore: r.Restore, NoForget: r.NoForget, DryRun: r.DryRun})
			return err
		})
		r.report.Facts += added.Stored - added.Edited
		added.Changed = nil // no model is shown them
		if r.count(b, added); err != nil {
			return err
		}
	}
	return nil
}
