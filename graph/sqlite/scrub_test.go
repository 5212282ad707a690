package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const marker = "xylograph"

func markersIn(t *testing.T, path string) (count int) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		data, err := os.ReadFile(path + suffix)
		require.NoError(t, err)
		count += bytes.Count(data, []byte(marker))
	}
	return count
}

// item is a row in every table, with a word in each field that holds text.
type item struct {
	id   graph.ID
	word string
}

func (it item) source() graph.Source {
	return graph.Source{Conversation: string(it.id) + it.word, Message: it.word}
}

func (it item) put(ctx context.Context, tx storage.Tx, repeats int) error {
	text := strings.Repeat(it.word+" ", repeats)
	data, labels := []byte(`"`+text+`"`), []graph.Label{{ID: it.id, Name: it.word}, {ID: "common", Name: it.word}}
	return errors.Join(
		tx.PutMessages(ctx, []storage.Message{{Source: it.source(), Speaker: it.word, Text: text, Metadata: data, Ordinal: 1}}),
		tx.PutContents(ctx, []storage.Content{{
			ID: it.id, Kind: graph.Event, Text: text, Context: it.word, Cues: labels, Tags: labels, Entry: data,
			Sources: []graph.Source{it.source()},
		}}),
		tx.PutEmbeddings(ctx, []storage.Embedding{{Content: it.id, Model: "m", Vector: data}}),
		tx.SetLinks(ctx, []graph.ID{it.id}, []graph.Link{{From: it.id, To: it.id, Kind: graph.Related, Relation: text}}),
		tx.PutEpisodes(ctx, []storage.Episode{{Key: it.id, ID: it.word, Task: text, Steps: 1}}),
		tx.PutSteps(ctx, []storage.Step{{Episode: it.id, State: text}}),
		tx.PutRecords(ctx, []storage.Record{{Kind: "k", ID: it.id, Data: data}}),
		tx.PutJobs(ctx, []storage.Job{{ID: it.id, Kind: storage.WindowJob, Error: text}}),
	)
}

func (it item) remove(ctx context.Context, tx storage.Tx) error {
	ids := []graph.ID{it.id}
	return errors.Join(
		tx.DeleteContents(ctx, ids), tx.DeleteMessages(ctx, []graph.ID{it.source().Key()}),
		tx.DeleteEpisodes(ctx, ids), tx.DeleteRecords(ctx, "k", ids), tx.DeleteJobs(ctx, ids), tx.PutTombstones(ctx, ids),
	)
}

func purgeAll(t *testing.T, space storage.Space) {
	for done := false; !done; {
		require.NoError(t, space.Update(t.Context(), func(tx storage.Tx) (err error) {
			done, err = tx.Purge(t.Context(), 200)
			return err
		}))
	}
}

// churn writes and rewrites items of changing sizes, so that pages split, merge
// and overflow. Then it deletes all that holds the marker, and returns how many
// items remain in the space "kept".
func churn(t *testing.T, s *store) (remaining int) {
	const items, rounds = 240, 4
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	kept, forgotten := s.Space("kept"), s.Space("space of "+marker)
	nth := func(i int) item {
		if i%8 == 0 {
			return item{graph.NewID(fmt.Sprint(i)), marker}
		}
		return item{graph.NewID(fmt.Sprint(i)), "harmless"}
	}
	for range rounds {
		require.NoError(t, kept.Update(ctx, func(tx storage.Tx) (err error) {
			for _, i := range random.Perm(items) {
				err = errors.Join(err, nth(i).put(ctx, tx, 1+random.IntN(1<<random.IntN(11))))
			}
			return err
		}))
		require.NoError(t, forgotten.Update(ctx, func(tx storage.Tx) (err error) {
			for range 10 {
				it := nth(8 * random.IntN(items))
				err = errors.Join(err, it.put(ctx, tx, 3), tx.PutTombstones(ctx, []graph.ID{it.id}))
			}
			return err
		}))
	}
	purgeAll(t, forgotten)
	require.NoError(t, kept.Update(ctx, func(tx storage.Tx) (err error) {
		for i := 0; i < items; i += 8 {
			err = errors.Join(err, nth(i).remove(ctx, tx))
		}
		return err
	}))
	return items - items/8
}

func TestScrubLeavesNoByteOfWhatWasDeleted(t *testing.T) {
	ctx, path := t.Context(), tempPath(t)
	s, other := mustOpen(t, path), mustOpen(t, path)
	remaining := churn(t, s)
	contents := func(s *store) []storage.Content {
		found, err := s.Space("kept").ListContents(ctx, storage.ContentQuery{Limit: 1_000_000})
		require.NoError(t, err)
		return found
	}
	before := contents(other)
	require.Len(t, before, remaining)

	mustExec(t, outsider(t, path), `PRAGMA wal_checkpoint(TRUNCATE)`)
	require.Positive(t, markersIn(t, path), "the test must leave copies that secure_delete and a checkpoint miss")

	require.NoError(t, other.Scrub(ctx))
	require.Zero(t, markersIn(t, path))
	require.Equal(t, before, contents(s))
	require.False(t, needsPass(t, s), "one pass makes up for the lost log")

	// The connection that had the old pages in its cache does not write them back.
	require.NoError(t, s.Space("kept").Update(ctx, func(tx storage.Tx) (err error) {
		for _, k := range before {
			err = errors.Join(err, item{k.ID, "harmless"}.put(ctx, tx, 2))
		}
		return err
	}))
	require.Zero(t, markersIn(t, path))
	requireIntact(t, path)

	// Purge leaves no row behind in any table.
	purgeAll(t, s.Space("kept"))
	db := outsider(t, path)
	var tables string
	require.NoError(t, db.QueryRowContext(ctx,
		`SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('tombstones', 'scrubbing')`).Scan(&tables))
	for table := range strings.SplitSeq(tables, ",") {
		var rows int
		require.NoError(t, db.QueryRowContext(ctx, `SELECT count(*) FROM `+table).Scan(&rows))
		require.Zero(t, rows, table)
	}
}

// needsPass empties the log, and reports whether Scrub would go on to read the whole file.
func needsPass(t *testing.T, s *store) bool {
	seen, err := s.writer.emptyLog(t.Context(), nil)
	require.NoError(t, err)
	return !seen.complete()
}

func TestScrubNeedsOnlyThePagesInTheLog(t *testing.T) {
	for name, next := range map[string]func(t *testing.T, s *store, path string) *store{
		"at once":            func(_ *testing.T, s *store, _ string) *store { return s },
		"in another process": func(t *testing.T, _ *store, path string) *store { return mustOpen(t, path) },
		"after a restart": func(t *testing.T, s *store, path string) *store {
			require.NoError(t, s.Close())
			return mustOpen(t, path)
		},
		"after a checkpoint": func(t *testing.T, s *store, path string) *store {
			long := []storage.Record{{Kind: "k", ID: "long", Data: make([]byte, checkpointPages*4096)}}
			require.NoError(t, errors.Join(s.Shared().PutRecords(t.Context(), long), touch(t.Context(), s, "a")))
			pages, _ := loggedSince(path+"-wal", 1)
			require.Less(t, len(pages), 100, "the log has begun anew")
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			s := mustOpen(t, path)
			churn(t, s)
			require.False(t, needsPass(t, next(t, s, path)))
			require.Zero(t, markersIn(t, path))
			requireIntact(t, path)
		})
	}
}

func TestAFileThatAnotherProgramRewroteIsReadWhole(t *testing.T) {
	path := tempPath(t)
	s := mustOpen(t, path)
	writeAndDelete(t, s)
	require.False(t, needsPass(t, s))
	mustExec(t, outsider(t, path), `VACUUM`)
	require.True(t, needsPass(t, s))
}

// writeAndDelete leaves the marker in the log.
func writeAndDelete(t *testing.T, s *store) {
	ctx, it := t.Context(), item{"id", marker}
	require.NoError(t, s.Space("a").Update(ctx, func(tx storage.Tx) error { return it.put(ctx, tx, 1) }))
	require.NoError(t, s.Space("a").Update(ctx, func(tx storage.Tx) error { return it.remove(ctx, tx) }))
}

func TestScrubReportsAReaderInItsWay(t *testing.T) {
	path := tempPath(t)
	s, db := mustOpen(t, path), outsider(t, path)
	mustExec(t, db, `BEGIN; SELECT count(*) FROM spaces`)
	writeAndDelete(t, s)

	s.writer.patience = 20 * time.Millisecond
	err := s.Scrub(t.Context())
	require.ErrorIs(t, err, storage.ErrUnavailable)
	require.ErrorContains(t, err, "deleted text may remain")
	require.Positive(t, markersIn(t, path))

	mustExec(t, db, `COMMIT`)
	require.NoError(t, s.Scrub(t.Context()))
	require.Zero(t, markersIn(t, path))
}

func TestThoseWhoArriveDuringAPassShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, failure := passes{turn: semaphore.NewWeighted(1)}, errors.New("failed")
		outcomes, results := make(chan error), make(chan error, 5)
		for range cap(results) {
			go func() { results <- p.share(t.Context(), func() error { return <-outcomes }) }()
			synctest.Wait()
		}
		outcomes <- nil // began before the other four had deleted anything
		require.NoError(t, <-results)
		outcomes <- failure // serves nobody
		require.ErrorIs(t, <-results, failure)
		outcomes <- nil
		require.NoError(t, errors.Join(<-results, <-results, <-results))
		require.EqualValues(t, 3, p.begun.Load())
	})
}

// Scrub takes this way for a file that is too large to build in a test.
func TestVacuumKeepsTheStore(t *testing.T) {
	ctx, path := t.Context(), tempPath(t)
	s, b := mustOpen(t, path), newChat(1).batch(3)
	writeAndDelete(t, s)
	require.NoError(t, b.add(ctx, s.Space("b")))
	require.NoError(t, errors.Join(s.writer.vacuum(ctx), s.Scrub(ctx), s.Ping(ctx)))
	require.Zero(t, markersIn(t, path))
	found, err := s.Space("b").Dependents(ctx, []graph.ID{b.messages[2].Key()})
	require.NoError(t, err)
	require.Len(t, found, 1)
	require.Equal(t, b.contents[2].ID, found[0].ID)
}
