package sqlite

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var (
	selectRecord     = prepared(`SELECT kind, id, data FROM records WHERE space = ? AND kind = ? AND id = ?`)
	selectRecordPage = prepared(`SELECT kind, id, data FROM records WHERE space = ? AND kind = ? AND id > ?
		ORDER BY id LIMIT ?+0`)
	putRecord = prepared(`INSERT OR FAIL INTO records (space, kind, id, data) VALUES (?, ?, ?, ?)
		ON CONFLICT (space, kind, id) DO UPDATE SET data = excluded.data`)
	deleteRecord = prepared(`DELETE FROM records WHERE space = ? AND kind = ? AND id = ?`)
)

func scanRecord(r row) storage.Record {
	return storage.Record{Kind: r.text(0), ID: r.id(1), Data: r.bytes(2)}
}

func (r reader) Records(ctx context.Context, kind string, ids []graph.ID) ([]storage.Record, error) {
	return read(ctx, r, "read records", func(c *call) []storage.Record {
		return lookUp(c, scanRecord, selectRecord, ids, c.space, kind)
	})
}

func (r reader) ListRecords(ctx context.Context, kind string, after graph.ID, limit int) ([]storage.Record, error) {
	return read(ctx, r, "list records", func(c *call) []storage.Record {
		return collect(c, scanRecord, selectRecordPage, c.space, kind, after, limit)
	})
}

func (t tx) PutRecords(ctx context.Context, records []storage.Record) error {
	return t.put(ctx, "put records", len(records), func(c *call) {
		for _, r := range records {
			c.exec(putRecord, c.space, r.Kind, r.ID, r.Data)
		}
	})
}

func (t tx) DeleteRecords(ctx context.Context, kind string, ids []graph.ID) error {
	return t.write(ctx, "delete records", func(c *call) {
		for _, id := range ids {
			c.exec(deleteRecord, c.space, kind, id)
		}
	})
}

// sharedSpace stands for the space of the records that have none.
const sharedSpace = -1

// outsideSpaces runs calls on the shared records.
type outsideSpaces struct{ access }

func (o outsideSpaces) run(ctx context.Context, fn func(*call)) error {
	return o.access.run(ctx, func(c *call) {
		c.state = &state{space: sharedSpace}
		fn(c)
	})
}

func (s *store) Shared() storage.SharedRecords {
	return struct {
		storage.RecordReader
		storage.RecordWriter
	}{reader{access: outsideSpaces{s.readers}}, tx{reader{access: outsideSpaces{s.writer}}}}
}
