package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

const stateKind = "state"

var stateID = graph.NewID(stateKind)

// State is a space's counters. Read and write it in one transaction.
type State struct {
	Ordinal    int64     `json:"ordinal"`               // of the latest message
	Generation int       `json:"generation,omitempty"`  // how often the space was rebuilt
	Removals   int64     `json:"removals,omitempty"`    // how often messages were forgotten or edited
	Expiries   int64     `json:"expiries,omitempty"`    // how often something was forgotten because it had expired
	LinkCursor int64     `json:"link_cursor,omitempty"` // the change up to which contents have been linked
	Embedder   string    `json:"embedder,omitempty"`    // the stamp of the vectors that its contents were last given
	Retention  Retention `json:"retention,omitzero"`
	Usage      Usage     `json:"usage,omitzero"`
	Import     Import    `json:"import,omitzero"`
	Upgrade    Upgrade   `json:"upgrade,omitzero"`
}

// Upgrade is how far a space of format 1 has been brought to today's.
type Upgrade struct {
	Ordinal int64 `json:"ordinal"` // of the last message whose passages were derived again
	Done    bool  `json:"done,omitempty"`
}

// Usage is what distilling a space has cost.
type Usage struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Import is how far an export has been read into a space. It is cleared by the
// first change after that.
type Import struct {
	Checksum   string `json:"checksum"`
	Batches    int    `json:"batches"` // written so far
	Unfinished bool   `json:"unfinished,omitempty"`
}

// Refuse returns an error while the space holds only a part of an export.
func (i Import) Refuse(space string) error {
	if !i.Unfinished {
		return nil
	}
	return fmt.Errorf("%w: an import into space %q has not finished: run it again, or forget the space", invalid.ErrConflict, space)
}

// ReadState returns the state of a space, which is zero for a new one.
func ReadState(ctx context.Context, r storage.Reader) (State, error) {
	state, _, err := readRecord[State](ctx, r, stateKind, stateID)
	return state, err
}

// Write stores the state.
func (s State) Write(ctx context.Context, tx storage.Tx) error {
	return writeRecords(ctx, tx, stateKind, map[graph.ID]State{stateID: s})
}

// RecordKind names the records of a space that hold values of one type.
type RecordKind[T any] string

// The kinds of record that an export holds.
const (
	Corrections RecordKind[notes.Correction] = "correction"
	Aliases     RecordKind[notes.Alias]      = index.AliasKind
	Undone      RecordKind[struct{}]         = "alias_undone" // pairs of names that no model may join
)

// All returns the records by their IDs.
func (k RecordKind[T]) All(ctx context.Context, r storage.RecordReader) (map[graph.ID]T, error) {
	return readRecords[T](ctx, r, string(k))
}

// Put stores records as they are, and leaves notes alone.
func (k RecordKind[T]) Put(ctx context.Context, tx storage.Tx, values map[graph.ID]T) error {
	return writeRecords(ctx, tx, string(k), values)
}

// update turns the records that were read into the next ones, and advances the
// change sequence if they differ.
func (k RecordKind[T]) update(ctx context.Context, tx storage.Tx, read, next map[graph.ID]T) error {
	gone, changed := maps.Clone(read), maps.Clone(next)
	for id, value := range next {
		if delete(gone, id); reflect.DeepEqual(value, read[id]) {
			delete(changed, id)
		}
	}
	if len(gone)+len(changed) == 0 {
		return nil
	}
	return cmp.Or(tx.DeleteRecords(ctx, string(k), slices.Collect(maps.Keys(gone))), k.Put(ctx, tx, changed), tx.Touch(ctx))
}

func readRecord[T any](ctx context.Context, r storage.Reader, kind string, id graph.ID) (value T, found bool, err error) {
	records, err := r.Records(ctx, kind, []graph.ID{id})
	if err != nil || len(records) == 0 {
		return value, false, err
	}
	value, err = decodeRecord[T](records[0])
	return value, true, err
}

func decodeRecord[T any](record storage.Record) (value T, err error) {
	if err := json.Unmarshal(record.Data, &value); err != nil {
		return value, fmt.Errorf("read %s record %s: %w", record.Kind, record.ID, err)
	}
	return value, nil
}

// readRecords returns all the records of a kind.
func readRecords[T any](ctx context.Context, r storage.RecordReader, kind string) (map[graph.ID]T, error) {
	values := map[graph.ID]T{}
	err := eachPage("", func(record storage.Record) graph.ID { return record.ID },
		func(after graph.ID) ([]storage.Record, error) { return r.ListRecords(ctx, kind, after, page) },
		func(records []storage.Record) (err error) {
			for _, record := range records {
				if values[record.ID], err = decodeRecord[T](record); err != nil {
					return err
				}
			}
			return nil
		})
	return values, err
}

func writeRecords[T any](ctx context.Context, tx storage.Tx, kind string, values map[graph.ID]T) error {
	records := make([]storage.Record, 0, len(values))
	for id, value := range values {
		data, err := json.Marshal(value)
		if err != nil {
			return fmt.Errorf("write %s record %s: %w", kind, id, err)
		}
		records = append(records, storage.Record{Kind: kind, ID: id, Data: data})
	}
	return tx.PutRecords(ctx, records)
}
