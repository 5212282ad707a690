package recollect

import (
	"cmp"
	"context"
	"io"

	"github.com/recollect/recollect/internal/ingest/episodefile"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/trajectory"
)

// An import commits after so many episodes, or bytes of the file.
const episodeBatch, episodeBatchBytes = 100, 4 << 20

// ImportEpisodesRequest is the request of [Space.ImportEpisodes].
type ImportEpisodesRequest struct {
	// Path is a file, an archive or a folder, or "-" for standard input. With a
	// Reader it is only the name that errors show.
	Path   string
	Reader io.Reader
	// Restore brings back forgotten episodes, which are otherwise passed over.
	Restore bool
	// Encoding and MaxRecordBytes are as in [IngestOptions].
	Encoding       string
	MaxRecordBytes int64
	// Wait is as in [RecordEpisodesRequest].
	Wait bool
}

// ImportEpisodesResult says what became of the episodes of a file.
type ImportEpisodesResult struct {
	Stored    int          `json:"stored"` // new or changed
	Unchanged int          `json:"unchanged"`
	Forgotten int          `json:"forgotten"` // passed over
	Refused   int          `json:"refused"`   // records, or whole files
	Errors    []string     `json:"errors"`    // the first 100, as "file:line: cause"
	Embedding Distillation `json:"embedding"`
}

// ImportEpisodes streams JSON Lines of episodes, or of tool-calling transcripts
// with a reward, into the space. Bad records do not stop it: it stores the
// rest, and then fails with [ErrBadRecords]. The result is valid with any
// error, and running it again is safe.
func (s *Space) ImportEpisodes(ctx context.Context, req ImportEpisodesRequest) (ImportEpisodesResult, error) {
	result := ImportEpisodesResult{Errors: []string{}}
	reading := formats.Options{Encoding: req.Encoding, MaxRecordBytes: req.MaxRecordBytes}
	if err := reading.Validate(); err != nil {
		return result, err
	}
	values := formats.Values(ctx, req.Path, reading)
	if req.Reader != nil {
		values = formats.StreamValues(ctx, cmp.Or(req.Path, "input"), req.Reader, reading)
	} else if req.Path == "" {
		return result, invalid.Field("path", "is missing: name a file of episodes")
	}
	traces := s.traces()
	var batch []Episode
	var size int
	flush := func() error {
		recorded, err := traces.Record(ctx, batch, trajectory.RecordOptions{FromFile: true, KeepForgotten: !req.Restore})
		result.Stored += recorded.Stored
		result.Unchanged += recorded.Unchanged
		result.Forgotten += recorded.Forgotten
		batch, size = nil, 0
		s.memory.wake()
		return err
	}
	for value, err := range values {
		if ctx.Err() != nil {
			break
		}
		var episode Episode
		if err == nil {
			episode, err = episodeOf(traces, value)
		}
		if err != nil {
			if result.Refused++; result.Refused <= listedFaults {
				result.Errors = append(result.Errors, err.Error())
			}
			continue
		}
		if batch, size = append(batch, episode), size+len(value.Raw); len(batch) == episodeBatch || size >= episodeBatchBytes {
			if err := flush(); err != nil {
				return result, err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if err := flush(); err != nil {
		return result, err
	}
	result.Embedding = s.embeddingState(ctx, req.Wait)
	return result, badRecords(result.Refused, result.Errors)
}

func episodeOf(traces *trajectory.Traces, value formats.Value) (Episode, error) {
	entry, err := episodefile.Parse(value.Raw)
	if err == nil {
		err = traces.Check(entry.Episode)
	}
	if err != nil {
		return Episode{}, value.Fail(err)
	}
	return entry.Episode, nil
}
