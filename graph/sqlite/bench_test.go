package sqlite

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const importBatch = 500

func fill(b *testing.B, space storage.Space, messages int) {
	for c := newChat(1); c.count < messages; {
		require.NoError(b, c.batch(importBatch).add(b.Context(), space))
	}
}

// BenchmarkImport times an import into a new file, up to the end of Close.
func BenchmarkImport(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				s := mustOpen(b, tempPath(b))
				for c := newChat(1); c.count < size; {
					next := c.batch(importBatch)
					b.StartTimer()
					require.NoError(b, next.add(b.Context(), s.Space("large")))
					b.StopTimer()
				}
				b.StartTimer()
				require.NoError(b, s.Close())
			}
			b.ReportMetric(float64(size*b.N)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}

// BenchmarkAddOne times a durable transaction of one message.
func BenchmarkAddOne(b *testing.B) {
	space, c := mustOpen(b, tempPath(b)).Space("small"), newChat(1)
	for b.Loop() {
		require.NoError(b, c.batch(1).add(b.Context(), space))
	}
}

// BenchmarkReads times the reads of one fast recall in a small space, in a
// large one, and in the small one again once the large one lies beside it.
func BenchmarkReads(b *testing.B) {
	s := mustOpen(b, tempPath(b))
	small, large := s.Space("small"), s.Space("large")
	fill(b, small, 1000)
	b.Run("1000", func(b *testing.B) { benchmarkReads(b, small) })
	fill(b, large, 100_000)
	b.Run("100000", func(b *testing.B) { benchmarkReads(b, large) })
	b.Run("1000-beside-100000", func(b *testing.B) { benchmarkReads(b, small) })
}

// benchmarkReads checks the log, makes two rounds that each walk twelve cues
// and take the filings of ten contents, and reads twenty contents with links.
func benchmarkReads(b *testing.B, space storage.Space) {
	const hub = 64
	ctx, c := b.Context(), newChat(2)
	head, err := space.Head(ctx)
	require.NoError(b, err)
	for b.Loop() {
		_, _, err := space.Changes(ctx, head.Seq, 1000)
		var kept []graph.ID
		for range 2 {
			var cues, found []graph.ID
			for range 12 {
				cues = append(cues, c.label().ID)
			}
			fans, walkErr := space.Walk(ctx, cues, hub)
			for _, fan := range fans {
				for _, branch := range fan.Branches {
					found = append(found, branch.Contents...)
				}
			}
			found = found[:min(len(found), 10)]
			_, filingsErr := space.Filings(ctx, found)
			kept, err = append(kept, found...), errors.Join(err, walkErr, filingsErr)
		}
		_, contentsErr := space.Contents(ctx, kept)
		_, linksErr := space.Links(ctx, kept)
		require.NoError(b, errors.Join(err, contentsErr, linksErr))
	}
}

// BenchmarkScrub times forgetting one message of 100,000, in a file that has
// been scrubbed before.
func BenchmarkScrub(b *testing.B) {
	ctx, s := b.Context(), mustOpen(b, tempPath(b))
	space := s.Space("large")
	fill(b, space, 100_000)
	require.NoError(b, s.Scrub(ctx))
	for c := newChat(1); b.Loop(); {
		one := c.batch(1)
		require.NoError(b, space.Update(ctx, func(tx storage.Tx) error {
			return errors.Join(tx.DeleteContents(ctx, []graph.ID{one.contents[0].ID}),
				tx.DeleteMessages(ctx, []graph.ID{one.messages[0].Key()}))
		}))
		require.NoError(b, s.Scrub(ctx))
	}
}
