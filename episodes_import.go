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
	// Wait and NoForget are as in [RecordEpisodesRequest].
	Wait, NoForget bool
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
	reading := formats.Options{Encoding: req.Encoding, MaxRecordBytes: req.MaxRecordBytes}
	if err := reading.Validate(); err != nil {
		return ImportEpisodesResult{}, err
	}
	values := formats.Values(ctx, req.Path, reading)
	if req.Reader != nil {
		values = formats.StreamValues(ctx, cmp.Or(req.Path, "input"), req.Reader, reading)
	} else if req.Path == "" {
		return ImportEpisodesResult{}, invalid.Field("path", "is missing: name a file of episodes")
	}
	got, err := episodefile.Import(ctx, s.traces(), values, trajectory.RecordOptions{FromFile: true, KeepForgotten: !req.Restore, NoForget: req.NoForget})
	s.memory.wake()
	result := ImportEpisodesResult{
		Stored: got.Stored, Unchanged: got.Unchanged, Forgotten: got.Forgotten, Refused: got.Refused, Errors: append([]string{}, got.Errors...),
	}
	if err != nil {
		return result, err
	}
	result.Embedding = s.embeddingState(ctx, req.Wait)
	return result, got.Err()
}
