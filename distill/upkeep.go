package distill

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

const (
	// embedBatch is one request, so that a rate limit loses no vector that was made.
	embedBatch = embedding.Batch
	linkBatch  = 2000
	// turnLength is how long an index job goes on before other spaces get a turn.
	turnLength = 3 * time.Second
)

// index embeds a space's new contents, and then tags and links its new passages.
func (t *task) index(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < turnLength; {
		if t.cfg.Embedder != nil {
			contents, err := t.space.Unembedded(ctx, t.vectorModel(), embedBatch)
			if err != nil {
				return err
			}
			if _, err := t.embed(ctx, contents); err != nil {
				return err
			}
			if len(contents) == embedBatch {
				continue
			}
		}
		if done, err := t.group(ctx); err != nil {
			return err
		} else if !done {
			continue
		}
		if done, err := t.link(ctx); done || err != nil {
			return err
		}
	}
	return errYield
}

// embed makes the vectors of contents, outside any transaction, and stores them.
func (t *task) embed(ctx context.Context, contents []storage.Content) ([]storage.Embedding, error) {
	if len(contents) == 0 {
		return nil, nil
	}
	texts := make([]string, len(contents))
	for i, c := range contents {
		texts[i] = index.VectorText(c)
	}
	stamp := t.vectorModel()
	vectors, err := t.cfg.Embedder.Embed(ctx, texts)
	if errors.Is(err, embedding.ErrChanged) {
		return t.embed(ctx, contents)
	}
	if err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	made := make([]storage.Embedding, len(contents))
	for i, c := range contents {
		made[i] = storage.Embedding{Content: c.ID, Of: c.VectorOf, Model: stamp, Vector: vec.Pack(vectors[i])}
		if vec.Cosine(made[i].Vector, made[i].Vector) == 0 {
			warning := fmt.Sprintf("the embedder cannot embed %s %s of space %s, which recall finds by its terms alone", c.Kind, c.ID, t.space.Name())
			t.cfg.Logger.Warn(warning)
			t.done.warn(warning)
		}
	}
	err = t.update(func(tx storage.Tx) error {
		if _, err := queue.Held(t.writes, tx, t.job); err != nil {
			return err
		}
		return tx.PutEmbeddings(t.writes, made)
	})
	if err != nil {
		return nil, err
	}
	t.tell(Report{Embedded: len(made)})
	return made, nil
}

// link joins the passages that changed since the cursor to their strong
// proposals, and finishes the job if nothing is left. The links of notes are
// the model's to choose.
func (t *task) link(ctx context.Context) (done bool, err error) {
	state, err := ledger.ReadState(ctx, t.space)
	if err != nil {
		return false, err
	}
	head, changes, err := t.space.Changes(ctx, state.LinkCursor, linkBatch)
	if err != nil {
		return false, err
	}
	cursor := head.Seq
	if len(changes) == linkBatch {
		cursor = changes[linkBatch-1].Seq
	}
	from, links, err := t.proposals(ctx, changes)
	if err != nil {
		return false, err
	}
	err = t.update(func(tx storage.Tx) (err error) {
		if _, err := queue.Held(t.writes, tx, t.job); err != nil {
			return err
		}
		if err := tx.SetLinks(t.writes, from, links); err != nil {
			return err
		}
		var reached int64
		if err := changeState(t.writes, tx, func(s *ledger.State) {
			if s.LinkCursor == state.LinkCursor { // else a rebuild has set it back
				s.LinkCursor = cursor
			}
			reached, s.Embedder = s.LinkCursor, t.vectorModel()
		}); err != nil {
			return err
		}
		if done, err = t.indexed(tx, reached); err != nil || !done {
			return err
		}
		return tx.DeleteJobs(t.writes, []graph.ID{t.job.ID})
	})
	if err == nil {
		t.done.Links += len(links)
	}
	return done && err == nil, err
}

func (t *task) proposals(ctx context.Context, changes []storage.Change) (from []graph.ID, links []graph.Link, err error) {
	if t.cfg.NoLinks || len(changes) == 0 {
		return nil, nil, nil
	}
	view, err := t.cfg.Indexes.View(ctx, t.space, t.vectorModel())
	if err != nil {
		return nil, nil, err
	}
	seen := map[graph.ID]bool{}
	for _, change := range changes {
		ref := view.Find(change.Content)
		// One that still lacks its vector will change again when it gets it.
		if ref == index.None || seen[change.Content] || view.Doc(ref).Kind != graph.Passage ||
			t.cfg.Embedder != nil && change.Model != t.vectorModel() {
			continue
		}
		seen[change.Content] = true
		similar := view.Similar(change.Content)
		if len(similar) > 0 {
			from = append(from, change.Content)
		}
		for _, to := range similar {
			links = append(links, graph.Link{From: change.Content, To: to, Kind: graph.Related, Relation: "similar"})
		}
	}
	return from, links, nil
}

// indexed reports whether all contents have tags and vectors, and none changed after a cursor.
func (t *task) indexed(tx storage.Tx, cursor int64) (bool, error) {
	if unsorted, err := tx.Tagged(t.writes, []graph.ID{passage.Unsorted.ID}, 1); err != nil || len(unsorted) > 0 {
		return false, err
	}
	_, later, err := tx.Changes(t.writes, cursor, 1)
	if err != nil || len(later) > 0 || t.cfg.Embedder == nil {
		return len(later) == 0, err
	}
	left, err := tx.Unembedded(t.writes, t.vectorModel(), 1)
	return len(left) == 0, err
}

// episodes embeds a space's new steps.
func (t *task) episodes(ctx context.Context) error {
	return t.cfg.Episodes(ctx, t.space, func(tx storage.Tx) error {
		if err := queue.Finish(ctx, tx, t.job); err != nil || t.cfg.Embedder != nil {
			return err
		}
		// The next run that has an embedder must see that vectors are missing.
		return changeState(ctx, tx, func(s *ledger.State) { s.Embedder = "" })
	})
}

// erase removes what is left of a forgotten space.
func (t *task) erase(ctx context.Context) error {
	defer t.cfg.Indexes.Forget(ctx, t.space)
	return t.cfg.Ledger.Erase(ctx, t.space)
}
