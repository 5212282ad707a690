package neo4j

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func decodeRecord(r row) storage.Record {
	return storage.Record{Kind: r.str("kind"), ID: rowID(r), Data: r.json("data")}
}

func (r reader) Records(ctx context.Context, kind string, ids []graph.ID) ([]storage.Record, error) {
	rows, err := r.get(ctx, "records_get", ids, params{"kind": kind})
	return each(rows, decodeRecord), err
}

func (r reader) ListRecords(ctx context.Context, kind string, after graph.ID, limit int) ([]storage.Record, error) {
	rows, err := r.ask(ctx, "records_list", params{"kind": kind, "after": after, "limit": limit})
	return each(rows, decodeRecord), err
}

// records writes records through any reader. Outside a transaction, each write is
// one statement, and so atomic.
type records struct{ reader }

func (s records) PutRecords(ctx context.Context, list []storage.Record) error {
	if len(list) == 0 {
		return nil
	}
	return s.do(ctx, "records_put", params{"records": each(list, func(r storage.Record) any {
		data := encodeJSON(r.Data)
		if data == nil {
			data = "" // a record without the property would pass for one being deleted
		}
		return params{"kind": r.Kind, "id": r.ID, "data": data}
	})})
}

func (s records) DeleteRecords(ctx context.Context, kind string, ids []graph.ID) error {
	_, err := s.about(ctx, "records_delete", ids, params{"kind": kind})
	return err
}

// shared holds the records of no space. Each write commits, and is waited for as a commit is.
type shared struct{ records }

func (s shared) PutRecords(ctx context.Context, list []storage.Record) error {
	ctx, release := lingering(ctx)
	defer release()
	return s.records.PutRecords(ctx, list)
}

func (s shared) DeleteRecords(ctx context.Context, kind string, ids []graph.ID) error {
	ctx, release := lingering(ctx)
	defer release()
	return s.records.DeleteRecords(ctx, kind, ids)
}

func (t *tx) PutRecords(ctx context.Context, list []storage.Record) error {
	if len(list) > 0 {
		t.create()
	}
	return records{t.reader}.PutRecords(ctx, list)
}

func (t *tx) DeleteRecords(ctx context.Context, kind string, ids []graph.ID) error {
	return records{t.reader}.DeleteRecords(ctx, kind, ids)
}

func (r reader) Tombstoned(ctx context.Context, keys []graph.ID) ([]graph.ID, error) {
	rows, err := r.get(ctx, "tombstones_get", keys, params{})
	return each(rows, rowID), err
}

func (r reader) Tombstones(ctx context.Context, after graph.ID, limit int) ([]graph.ID, error) {
	rows, err := r.ask(ctx, "tombstones_list", params{"after": after, "limit": limit})
	return each(rows, rowID), err
}

func (t *tx) PutTombstones(ctx context.Context, keys []graph.ID) error {
	_, err := t.about(ctx, "tombstones_put", keys, params{})
	return err
}

func (t *tx) DeleteTombstones(ctx context.Context, keys []graph.ID) error {
	_, err := t.about(ctx, "tombstones_delete", keys, params{})
	return err
}
