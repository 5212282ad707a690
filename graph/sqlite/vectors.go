package sqlite

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var (
	// Two ranges of the index, so that the contents with this model are never visited.
	selectUnembedded = prepared(contentColumns + `WHERE space = ?1 AND model < ?2 UNION ALL ` +
		contentColumns + `WHERE space = ?1 AND model > ?2 LIMIT ?3+0`)
	selectEmbedding = prepared(`SELECT k.id, k.vector_of, k.model, v.vector
		FROM contents k CROSS JOIN vectors v ON v.content = k.n WHERE k.space = ? AND k.id = ?`)

	selectEmbeddable = prepared(`SELECT n FROM contents WHERE space = ? AND id = ? AND vector_of = ?`)
	setModel         = prepared(`UPDATE OR FAIL contents SET seq = ?, model = ? WHERE n = ?`)
	putVector        = prepared(`INSERT OR REPLACE INTO vectors (content, vector) VALUES (?, ?)`)
	deleteVector     = prepared(`DELETE FROM vectors WHERE content = ?`)
)

func (r reader) Unembedded(ctx context.Context, model string, limit int) ([]storage.Content, error) {
	return read(ctx, r, "list unembedded contents", func(c *call) []storage.Content {
		return collect(c, c.scanContent, selectUnembedded, c.space, model, limit)
	})
}

func (r reader) Embeddings(ctx context.Context, ids []graph.ID) ([]storage.Embedding, error) {
	return read(ctx, r, "read embeddings", func(c *call) []storage.Embedding {
		return lookUp(c, func(r row) storage.Embedding {
			return storage.Embedding{Content: r.id(0), Of: r.id(1), Model: r.text(2), Vector: r.bytes(3)}
		}, selectEmbedding, ids, c.space)
	})
}

func (t tx) PutEmbeddings(ctx context.Context, embeddings []storage.Embedding) error {
	return t.write(ctx, "put embeddings", func(c *call) {
		for _, e := range embeddings {
			if n := c.number(selectEmbeddable, c.space, e.Content, e.Of); n != 0 {
				c.exec(setModel, c.nextSeq(), e.Model, n)
				c.exec(putVector, n, e.Vector)
			}
		}
	})
}
