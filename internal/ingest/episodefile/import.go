package episodefile

import (
	"context"
	"iter"

	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/trajectory"
)

// An import commits after so many episodes, or bytes of the file.
const batchEpisodes, batchBytes = 100, 4 << 20

// Imported counts what became of the episodes of a file.
type Imported struct {
	Stored, Unchanged, Forgotten int
	formats.Refusals
}

// Import records the episodes among values, and counts the rest as refused.
func Import(ctx context.Context, traces *trajectory.Traces, values iter.Seq2[formats.Value, error], opts trajectory.RecordOptions) (got Imported, err error) {
	var batch []trajectory.Episode
	var size int
	flush := func() error {
		recorded, err := traces.Record(ctx, batch, opts)
		got.Stored += recorded.Stored
		got.Unchanged += recorded.Unchanged
		got.Forgotten += recorded.Forgotten
		batch, size = nil, 0
		return err
	}
	for value, err := range values {
		if ctx.Err() != nil {
			return got, ctx.Err()
		}
		if err != nil {
			got.Add(err)
			continue
		}
		entry, err := Parse(value.Raw)
		if err == nil {
			err = traces.Check(entry.Episode)
		}
		if err != nil {
			got.Add(value.Fail(err))
		} else if batch, size = append(batch, entry.Episode), size+len(value.Raw); len(batch) == batchEpisodes || size >= batchBytes {
			if err := flush(); err != nil {
				return got, err
			}
		}
	}
	err = flush()
	return got, err
}
