package storage

import (
	"context"
	"encoding/json"

	"github.com/recollect/recollect/graph"
)

// Record is a small document that is read and written whole: an alias, a
// correction, a space's counters, an API key.
type Record struct {
	Kind string
	ID   graph.ID
	Data json.RawMessage
}

// RecordReader reads records.
type RecordReader interface {
	// Records returns the records of a kind with these IDs, in the order asked.
	Records(ctx context.Context, kind string, ids []graph.ID) ([]Record, error)
	// ListRecords lists up to limit records of a kind after an ID, by ID.
	ListRecords(ctx context.Context, kind string, after graph.ID, limit int) ([]Record, error)
}

// RecordWriter writes records, identified by kind and ID.
type RecordWriter interface {
	PutRecords(ctx context.Context, records []Record) error
	DeleteRecords(ctx context.Context, kind string, ids []graph.ID) error
}

// SharedRecords are records outside all spaces. Each write is atomic and durable.
type SharedRecords interface {
	RecordReader
	RecordWriter
}
