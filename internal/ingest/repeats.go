package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
)

// originKind is the kind of record that says which log a message's id belongs
// to. It holds two hashes: the message's key, and the formats.Message.Origin.
const originKind = "origin"

// doubt is what a file alone cannot tell of a message with no id and no time of
// its own. The fields are those of formats.Message.
type doubt struct {
	Origin string
	Resent bool
}

// settleDoubts compares such messages with what earlier runs have stored, and changes them in place.
func (r *run) settleDoubts(ctx context.Context, b batch) error {
	if !slices.ContainsFunc(b.Doubts, func(d doubt) bool { return d != doubt{} }) {
		return nil
	}
	given := slices.Clone(b.Messages)
	return r.write(ctx, b, func(space storage.Space) error {
		if err := keepEarlierTimes(ctx, space, b); err != nil {
			return err
		}
		unclaimed, err := separateOrigins(ctx, space, given, b)
		if err != nil || len(unclaimed) == 0 || r.DryRun {
			return err
		}
		err = r.Ledger.Update(ctx, space, func(tx storage.Tx) error {
			if unclaimed, err = separateOrigins(ctx, tx, given, b); err != nil { // another run may have come between
				return err
			}
			return tx.PutRecords(ctx, unclaimed)
		})
		if errors.Is(err, invalid.ErrConflict) { // storing the batch reports it
			return nil
		}
		return err
	})
}

// separateOrigins keeps equal lines of two logs apart. The first log to give an
// id keeps it, and any other gets its origin appended. It returns the records
// for the ids that no log had yet.
func separateOrigins(ctx context.Context, r storage.Reader, given []storage.Message, b batch) (unclaimed []storage.Record, err error) {
	records, err := r.Records(ctx, originKind, keysWhere(given, b.Doubts, func(d doubt) bool { return d.Origin != "" }))
	owners := map[graph.ID]string{}
	for _, record := range records {
		owners[record.ID] = string(record.Data)
	}
	for i, d := range b.Doubts {
		if d.Origin == "" {
			continue
		}
		key, origin := given[i].Key(), strconv.Quote(d.Origin)
		if owners[key] == "" {
			owners[key], unclaimed = origin, append(unclaimed, storage.Record{Kind: originKind, ID: key, Data: json.RawMessage(origin)})
		}
		if b.Messages[i].Message = given[i].Message; owners[key] != origin {
			b.Messages[i].Message += "~" + d.Origin
		}
	}
	return unclaimed, err
}

// keepEarlierTimes clears the time of resent turns that are stored, which leaves the stored time alone.
func keepEarlierTimes(ctx context.Context, r storage.Reader, b batch) error {
	stored, err := r.Messages(ctx, keysWhere(b.Messages, b.Doubts, func(d doubt) bool { return d.Resent }))
	said := map[graph.Source]time.Time{}
	for _, m := range stored {
		said[m.Source] = m.SaidAt
	}
	for i, m := range b.Messages {
		// The same request, read with another zone, is at the same time of day.
		if at := said[m.Source]; !at.IsZero() && at.Format(time.DateTime) != m.SaidAt.Format(time.DateTime) {
			b.Messages[i].SaidAt = time.Time{}
		}
	}
	return err
}

func keysWhere(messages []storage.Message, doubts []doubt, wanted func(doubt) bool) (keys []graph.ID) {
	for i, d := range doubts {
		if wanted(d) {
			keys = append(keys, messages[i].Key())
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
