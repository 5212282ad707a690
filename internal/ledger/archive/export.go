package archive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/spool"
	"github.com/recollect/recollect/internal/storage"
)

const (
	// unlockedTries is how often an export starts again because the space
	// changed under it, before it takes a snapshot, which others may wait for.
	unlockedTries = 3
	stepPage      = 500
)

var errChanged = errors.New("the space changed while it was exported")

// Export writes a space as it was at one moment. It writes nothing to w until
// it has read all, so a slow reader holds up nobody.
func Export(ctx context.Context, l ledger.Ledger, sp storage.Space, w io.Writer) error {
	var out spool.Buffer
	defer out.Discard()
	read := func(r storage.Reader, stableHead headReader) error {
		out.Discard()
		return (&exporter{r: r, stableHead: stableHead}).run(ctx, &out, sp.Name(), l.Now())
	}
	err := errChanged
	for try := 0; try < unlockedTries && errors.Is(err, errChanged); try++ {
		err = read(sp, betweenWrites(sp))
	}
	if errors.Is(err, errChanged) {
		err = sp.Snapshot(ctx, func(r storage.Reader) error { return read(r, r.Head) })
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(w, out.Reader())
	return err
}

type headReader func(context.Context) (storage.Head, error)

// betweenWrites reads the head while no commit is under way. Neo4j shows a
// commit to readers piece by piece, so a head that is read beside one may be
// ahead of the data or behind it.
func betweenWrites(sp storage.Space) headReader {
	return func(ctx context.Context) (head storage.Head, err error) {
		err = sp.Update(ctx, func(tx storage.Tx) (err error) {
			head, err = tx.Head(ctx)
			return err
		})
		return head, err
	}
}

type exporter struct {
	r          storage.Reader
	stableHead headReader // equal heads from it prove that nothing changed in between
	head       storage.Head
	out        io.Writer
	records    int
	err        error // the first failure to write
}

// writeLine writes a struct as a line, with its type as the first field.
func writeLine(w io.Writer, kind string, record any) error {
	var object bytes.Buffer
	enc := json.NewEncoder(&object)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(record); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, `{"type":%q,%s`, kind, object.Bytes()[1:])
	return err
}

func (x *exporter) run(ctx context.Context, w io.Writer, name string, now time.Time) (err error) {
	if x.head, err = x.stableHead(ctx); err != nil {
		return err
	}
	indexing, err := x.r.Jobs(ctx, []graph.ID{queue.SingleID(storage.IndexJob)})
	if err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(header{formatName, version, name, now.UTC().Truncate(time.Second), len(indexing) == 0}); err != nil {
		return err
	}
	sum := sha256.New()
	x.out = io.MultiWriter(w, sum)
	sections := []func(context.Context) error{x.space, x.tombstones, x.messages, x.notes, x.vectorsAndLinks, x.correctionsAndAliases, x.episodes}
	switch {
	case x.head.Erasing:
		sections = nil
	case x.head.Epoch == "":
		sections = sections[1:2]
	}
	for _, section := range sections {
		if err := section(ctx); err != nil {
			return err
		}
	}
	if err := x.compare(x.stableHead(ctx)); err != nil {
		return err
	}
	return writeLine(w, typeEnd, end{x.records, hex.EncodeToString(sum.Sum(nil))})
}

func (x *exporter) put(kind string, record any) {
	if x.err == nil {
		x.records++
		x.err = writeLine(x.out, kind, record)
	}
}

// failIfChanged fails early if the space has changed, without waiting for writers.
func (x *exporter) failIfChanged(ctx context.Context) error { return x.compare(x.r.Head(ctx)) }

// compare fails if a write has failed, or if the head differs from the one at the start.
func (x *exporter) compare(head storage.Head, err error) error {
	if err == nil && head != x.head {
		err = errChanged
	}
	return errors.Join(x.err, err)
}

func (x *exporter) space(ctx context.Context) error {
	state, err := ledger.ReadState(ctx, x.r)
	if err != nil {
		return err
	}
	x.put(typeSpace, space{state.Ordinal, state.Generation, state.Retention.Days})
	return state.Import.Refuse(x.head.Name)
}

func (x *exporter) tombstones(ctx context.Context) error {
	return ledger.EachTombstonePage(ctx, x.r, func(keys []graph.ID) error {
		for _, key := range keys {
			x.put(typeTombstone, tombstone{key})
		}
		return x.err
	})
}

func (x *exporter) messages(ctx context.Context) error {
	pending, err := queue.Pending(ctx, x.r)
	if err != nil {
		return err
	}
	return ledger.EachMessagePage(ctx, x.r, func(messages []storage.Message) error {
		for _, m := range messages {
			x.put(typeMessage, messageOf(m, pending[m.Key()]))
		}
		return x.failIfChanged(ctx)
	})
}

func (x *exporter) notes(ctx context.Context) error {
	return ledger.EachNotePage(ctx, x.r, func(contents []storage.Content) error {
		for _, c := range contents {
			h, err := notes.HistoryOf(c)
			if err != nil {
				return err
			}
			x.put(typeNote, note{c, h})
		}
		return x.failIfChanged(ctx)
	})
}

func (x *exporter) vectorsAndLinks(ctx context.Context) error {
	return ledger.EachContentPage(ctx, x.r, storage.ContentQuery{}, func(contents []storage.Content) error {
		ids := make([]graph.ID, len(contents))
		for i, c := range contents {
			ids[i] = c.ID
		}
		embeddings, err := x.r.Embeddings(ctx, ids)
		if err != nil {
			return err
		}
		for _, e := range embeddings {
			x.put(typeVector, e)
		}
		all, err := x.r.Links(ctx, ids)
		if err != nil {
			return err
		}
		from := map[graph.ID][]notes.Link{}
		for _, l := range all {
			from[l.From] = append(from[l.From], notes.Link{To: l.To, Kind: l.Kind, Relation: l.Relation})
		}
		for _, id := range ids {
			if len(from[id]) > 0 {
				x.put(typeLinks, links{id, from[id]})
			}
		}
		return x.failIfChanged(ctx)
	})
}

func (x *exporter) correctionsAndAliases(ctx context.Context) error {
	corrections, err := ledger.Corrections.All(ctx, x.r)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(corrections)) {
		x.put(typeCorrection, corrections[id])
	}
	aliases, err := ledger.Aliases.All(ctx, x.r)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(aliases)) {
		x.put(typeAlias, aliases[id])
	}
	undoneAliases, err := ledger.Undone.All(ctx, x.r)
	for _, id := range slices.Sorted(maps.Keys(undoneAliases)) {
		x.put(typeUndone, undone{id})
	}
	return err
}

// episodes writes each episode before its steps, which it reads for many
// episodes at a time, but never more than a page.
func (x *exporter) episodes(ctx context.Context) error {
	return ledger.EachEpisodePage(ctx, x.r, func(episodes []storage.Episode) error {
		var spans []storage.StepSpan
		byKey, size := map[graph.ID]storage.Episode{}, 0
		flush := func() error {
			steps, err := x.r.Steps(ctx, spans)
			for _, span := range spans {
				if span.From == 0 {
					x.put(typeEpisode, byKey[span.Episode])
				}
				for ; len(steps) > 0 && steps[0].Episode == span.Episode && steps[0].Index < span.To; steps = steps[1:] {
					x.put(typeStep, steps[0])
				}
			}
			spans, size = nil, 0
			return errors.Join(err, x.failIfChanged(ctx))
		}
		for _, e := range episodes {
			byKey[e.Key] = e
			for from := 0; from == 0 || from < e.Steps; from += stepPage {
				to := min(from+stepPage, e.Steps)
				spans, size = append(spans, storage.StepSpan{Episode: e.Key, From: from, To: to}), size+to-from
				if size < stepPage {
					continue
				}
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return flush()
	})
}
