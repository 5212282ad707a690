package embedding

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	_ "modernc.org/sqlite" // the cache's driver
)

// Cache is an Embedder that keeps another's vectors in a SQLite file, for
// evaluations. It holds hashes and no text, but nothing is ever removed from
// it: do not put it in front of memory that must be able to forget. Several
// processes may share it.
type Cache struct {
	Embedder
	db *sql.DB
}

// Cached puts a cache in dir in front of e.
func Cached(e Embedder, dir string) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("open the embedding cache: %w", err)
	}
	db, err := sql.Open("sqlite", filepath.Join(dir, "vectors.db")+"?_pragma=busy_timeout(60000)&_pragma=synchronous(normal)&_txlock=immediate")
	if err != nil {
		return nil, fmt.Errorf("open the embedding cache: %w", err)
	}
	if _, err := db.ExecContext(context.Background(), `CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, floats BLOB NOT NULL)`); err != nil {
		return nil, errors.Join(fmt.Errorf("open the embedding cache: %w", err), db.Close())
	}
	return &Cache{e, db}, nil
}

// Embed computes only the vectors that the cache lacks, each once.
func (c *Cache) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return c.lookUp(ctx, texts, func(missing []string) ([][]float32, error) { return c.Embedder.Embed(ctx, missing) })
}

// EmbedQuery keeps the vector of a query apart from that of the same text stored.
func (c *Cache) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	return only(c.lookUp(ctx, []string{"query\x00" + query}, func([]string) ([][]float32, error) {
		vector, err := c.Embedder.EmbedQuery(ctx, query)
		return [][]float32{vector}, err
	}))
}

func (c *Cache) lookUp(ctx context.Context, texts []string, compute func([]string) ([][]float32, error)) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var missing []string
	for i, text := range texts {
		var packed []byte
		err := c.db.QueryRowContext(ctx, `SELECT floats FROM vectors WHERE key = ?`, c.key(text)).Scan(&packed)
		if err == nil {
			vectors[i] = make([]float32, len(packed)/4)
			_, err = binary.Decode(packed, binary.LittleEndian, vectors[i])
		}
		if errors.Is(err, sql.ErrNoRows) {
			missing = append(missing, text)
		} else if err != nil {
			return nil, fmt.Errorf("read the embedding cache: %w", err)
		}
	}
	if missing == nil {
		return vectors, nil
	}
	slices.Sort(missing)
	missing = slices.Compact(missing)
	made, err := compute(missing)
	if err != nil {
		return nil, err
	}
	for i, text := range texts {
		if at, found := slices.BinarySearch(missing, text); found {
			vectors[i] = slices.Clone(made[at])
		}
	}
	return vectors, c.put(ctx, missing, made)
}

func (c *Cache) put(ctx context.Context, texts []string, vectors [][]float32) error {
	tx, err := c.db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("write the embedding cache: %w", err)
	}
	for i, text := range texts {
		packed, _ := binary.Append(nil, binary.LittleEndian, vectors[i]) // floats have a fixed size
		if _, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO vectors VALUES (?, ?)`, c.key(text), packed); err != nil {
			return errors.Join(fmt.Errorf("write the embedding cache: %w", err), tx.Rollback())
		}
	}
	return tx.Commit()
}

func (c *Cache) key(text string) []byte {
	sum := sha256.Sum256([]byte(c.Model() + "\x00" + text))
	return sum[:16]
}

// Close releases the cache's file.
func (c *Cache) Close() error { return c.db.Close() }
