package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/notes"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
)

const (
	// unlockedTries is how often an export starts again because the space
	// changed under it, before it makes the writers wait.
	unlockedTries = 3
	stepPage      = 500
)

var errChanged = errors.New("the space changed while it was exported")

// Export writes a space as it was at one moment. It writes nothing to w until
// it has read all, so a slow reader holds up nobody.
func Export(ctx context.Context, l ledger.Ledger, sp storage.Space, w io.Writer) error {
	var out spool
	defer out.discard()
	read := func(r storage.Reader, settled headReader) error {
		out.discard()
		return (&exporter{r: r, settled: settled, store: l.Store}).run(ctx, &out, sp.Name(), l.Now())
	}
	err := errChanged
	for try := 0; try < unlockedTries && errors.Is(err, errChanged); try++ {
		err = read(sp, betweenWrites(sp))
	}
	if errors.Is(err, errChanged) {
		err = sp.Update(ctx, func(tx storage.Tx) error { return read(tx, tx.Head) })
	}
	if err != nil {
		return err
	}
	whole, err := out.reader()
	if err == nil {
		_, err = io.Copy(w, whole)
	}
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
	r       storage.Reader
	settled headReader // equal heads from it prove that nothing changed in between
	store   storage.Store
	head    storage.Head
	enc     *json.Encoder
	records int
	err     error // the first failure to write
}

func encoderOn(w io.Writer) *json.Encoder {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc
}

func (x *exporter) run(ctx context.Context, w io.Writer, name string, now time.Time) (err error) {
	if x.head, err = x.settled(ctx); err != nil {
		return err
	}
	indexing, err := x.r.Jobs(ctx, []graph.ID{queue.SingleID(storage.IndexJob)})
	if err != nil {
		return err
	}
	if err := encoderOn(w).Encode(header{formatName, version, name, now.UTC().Truncate(time.Second), len(indexing) == 0}); err != nil {
		return err
	}
	sum := sha256.New()
	x.enc = encoderOn(io.MultiWriter(w, sum))
	sections := []func(context.Context) error{x.space, x.tombstones, x.messages, x.notes, x.vectorsAndLinks, x.peoplesWord, x.episodes}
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
	if err := x.compare(x.settled(ctx)); err != nil {
		return err
	}
	return encoderOn(w).Encode(end{typed{typeEnd}, x.records, hex.EncodeToString(sum.Sum(nil))})
}

func (x *exporter) put(record any) {
	if x.err == nil {
		x.records++
		x.err = x.enc.Encode(record)
	}
}

// steady gives up early on a space that has changed, without waiting for writers.
func (x *exporter) steady(ctx context.Context) error { return x.compare(x.r.Head(ctx)) }

// compare checks that all was written so far, and that the head is as it was.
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
	x.put(space{typed{typeSpace}, state.Ordinal, state.Generation})
	return state.Import.Refuse(x.head.Name)
}

func (x *exporter) tombstones(ctx context.Context) error {
	return ledger.EachTombstonePage(ctx, x.r, func(keys []graph.ID) error {
		for _, key := range keys {
			x.put(tombstone{typed{typeTombstone}, key})
		}
		return x.err
	})
}

func (x *exporter) messages(ctx context.Context) error {
	pending := map[graph.ID]bool{}
	// The third look finds a window that was retried between the first two.
	for _, parked := range []bool{false, true, false} {
		jobs, err := x.store.Jobs(ctx, storage.JobQuery{Space: x.head.Name, Kind: storage.WindowJob, Parked: parked, Limit: math.MaxInt32})
		if err != nil {
			return err
		}
		for _, job := range jobs {
			for _, key := range job.Messages {
				pending[key] = true
			}
		}
	}
	return ledger.EachMessagePage(ctx, x.r, func(messages []storage.Message) error {
		for _, m := range messages {
			x.put(messageOf(m, pending[m.Key()]))
		}
		return x.steady(ctx)
	})
}

func (x *exporter) notes(ctx context.Context) error {
	return ledger.EachNotePage(ctx, x.r, func(contents []storage.Content) error {
		for _, c := range contents {
			n, err := noteOf(c)
			if err != nil {
				return err
			}
			x.put(n)
		}
		return x.steady(ctx)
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
			x.put(vector{typed{typeVector}, e.Content, e.Of, e.Model, e.Vector})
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
				x.put(links{typed{typeLinks}, id, from[id]})
			}
		}
		return x.steady(ctx)
	})
}

func (x *exporter) peoplesWord(ctx context.Context) error {
	corrections, err := ledger.Corrections(ctx, x.r)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(corrections)) {
		x.put(correction{typed{typeCorrection}, corrections[id]})
	}
	aliases, err := ledger.Aliases(ctx, x.r)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(aliases)) {
		x.put(alias{typed{typeAlias}, aliases[id]})
	}
	ids, err := ledger.Undone(ctx, x.r)
	for _, id := range ids {
		x.put(undone{typed{typeUndone}, id})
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
					x.put(episodeOf(byKey[span.Episode]))
				}
				for ; len(steps) > 0 && steps[0].Episode == span.Episode && steps[0].Index < span.To; steps = steps[1:] {
					s := steps[0]
					x.put(step{typed{typeStep}, s.Index, s.State, s.Action, s.Observation, s.Time, s.Metadata, s.Vector})
				}
			}
			spans, size = nil, 0
			return errors.Join(err, x.steady(ctx))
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
