package sqlite

import (
	"bufio"
	"context"
	"database/sql/driver"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/storage"
)

const childStore = "RECOLLECT_TEST_SQLITE_CHILD"

// TestMain lets the test binary stand in for another process on the same file.
func TestMain(m *testing.M) {
	if path := os.Getenv(childStore); path != "" {
		fmt.Println(importUntilKilled(path, os.Args[1]))
		os.Exit(1)
	}
	m.Run()
}

// importUntilKilled writes batches back to back, and prints a line after each.
func importUntilKilled(path, space string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	s, err := Open(ctx, path)
	for c := newChat(1); err == nil; {
		if err = c.batch(childBatch).add(ctx, s.Space(space)); err == nil {
			fmt.Println("stored")
		}
	}
	return err
}

const childBatch = 10

type child struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func startImport(t *testing.T, path, space string) child {
	cmd := exec.CommandContext(t.Context(), os.Args[0], space)
	cmd.Env, cmd.Stderr = append(os.Environ(), childStore+"="+path), os.Stderr
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return child{cmd, bufio.NewScanner(out)}
}

func (c child) awaitBatch(t *testing.T) {
	t.Helper()
	require.True(t, c.lines.Scan())
	require.Equal(t, "stored", c.lines.Text())
}

// Three imports start on a missing file and never pause. Each gets its turns,
// so does a fourth writer, and what they acknowledged survives their being killed.
func TestProcessesShareAFile(t *testing.T) {
	ctx, path := t.Context(), tempPath(t)
	children := map[string]child{}
	for _, space := range []string{"a", "b", "c"} {
		children[space] = startImport(t, path, space)
	}
	s := mustOpen(t, path)
	for _, c := range children {
		c.awaitBatch(t)
		require.NoError(t, touch(ctx, s, "guest"))
	}
	require.NoError(t, s.Scrub(ctx))

	for space, c := range children {
		require.NoError(t, c.Process.Kill())
		acknowledged := childBatch
		for ; c.lines.Scan(); acknowledged += childBatch {
			require.Equal(t, "stored", c.lines.Text())
		}
		messages, err := s.Space(space).ListMessages(ctx, 0, 1_000_000)
		require.NoError(t, err)
		require.Contains(t, []int{acknowledged, acknowledged + childBatch}, len(messages))
		head, err := s.Space(space).Head(ctx)
		require.NoError(t, err)
		require.EqualValues(t, len(messages), head.Seq)
	}
	requireIntact(t, path)
}

func TestWriterGivesUpOnAnotherProcess(t *testing.T) {
	ctx, path := t.Context(), tempPath(t)
	s, db := mustOpen(t, path), outsider(t, path)
	mustExec(t, db, `BEGIN IMMEDIATE`)

	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, touch(brief, s, "a"), context.DeadlineExceeded)
	s.writer.patience = 20 * time.Millisecond
	require.ErrorIs(t, touch(ctx, s, "a"), storage.ErrUnavailable)

	mustExec(t, db, `ROLLBACK`)
	require.NoError(t, touch(ctx, s, "a"))
}

func TestQueuedWriterHonoursItsContext(t *testing.T) {
	s := mustOpen(t, tempPath(t))
	require.NoError(t, s.Space("a").Update(t.Context(), func(storage.Tx) error {
		brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, touch(brief, s, "b"), context.DeadlineExceeded)
		return nil
	}))
}

func TestFullDiskLosesNothing(t *testing.T) {
	ctx, s, c := t.Context(), mustOpen(t, tempPath(t)), newChat(1)
	space, first, second := s.Space("a"), c.batch(5), c.batch(100)
	require.NoError(t, first.add(ctx, space))

	restore := s.writer.conn.set(`max_page_count = 1`, `max_page_count = 1000000`)
	err := space.Update(ctx, func(tx storage.Tx) error {
		require.Error(t, tx.PutMessages(ctx, second.messages))
		_ = tx.Touch(ctx)
		return nil // ignoring the error must not commit half a batch
	})
	require.ErrorIs(t, err, storage.ErrUnavailable)
	require.ErrorContains(t, err, "free space")
	messages, err := space.ListMessages(ctx, 0, 1000)
	require.NoError(t, err)
	require.Len(t, messages, 5)

	restore()
	require.NoError(t, second.add(ctx, space))
}

func TestTransactionEndsWithUpdate(t *testing.T) {
	s := mustOpen(t, tempPath(t))
	var kept storage.Tx
	require.NoError(t, s.Space("a").Update(t.Context(), func(tx storage.Tx) error { kept = tx; return nil }))
	require.ErrorIs(t, kept.Touch(t.Context()), errFinished)
	require.ErrorContains(t, touch(t.Context(), s, ""), "no name")
}

func TestCommitsAreDurable(t *testing.T) {
	s := mustOpen(t, tempPath(t))
	rows, err := s.writer.conn.db.(driver.QueryerContext).QueryContext(t.Context(), `PRAGMA synchronous`, nil)
	require.NoError(t, err)
	defer rows.Close()
	level := make(row, 1)
	require.NoError(t, rows.Next(level))
	require.Equal(t, 2, level.int(0), "FULL syncs the log at every commit")
}
