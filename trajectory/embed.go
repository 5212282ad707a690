package trajectory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/search/stepindex"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

const (
	changePage = 256
	// batchSteps is how many steps are embedded between two commits.
	batchSteps = 256
	// maxCachedTexts is how many vectors one job remembers, since texts recur.
	maxCachedTexts = 20_000

	cursorKind = "episode-cursor"
)

var cursorID = graph.NewID(cursorKind)

// cursor says that every episode last changed up to Seq has vectors of Model.
type cursor struct {
	Model string `json:"model"`
	Seq   int64  `json:"seq"`
}

// errSpaceForgotten means that the space was forgotten while its job ran.
var errSpaceForgotten = errors.New("the space was forgotten")

// Embed embeds the episodes that lack vectors of the configured embedder, and
// calls finish in a transaction in which none is left. It embeds outside
// transactions and commits as it goes, so a call that is cut short loses little.
func (t *Traces) Embed(ctx context.Context, finish func(storage.Tx) error) error {
	if t.cfg.Embedder == nil {
		return t.cfg.Space.Update(ctx, finish)
	}
	head, err := t.cfg.Space.Head(ctx)
	if err != nil {
		return err
	}
	job := embedJob{Traces: t, epoch: head.Epoch, at: cursor{Model: t.vectorModel()}, cache: map[string]vec.Vector{}}
	if err = job.run(ctx, finish); errors.Is(err, errSpaceForgotten) {
		return t.cfg.Space.Update(ctx, finish)
	}
	return err
}

type embedJob struct {
	*Traces
	epoch string
	at    cursor
	cache map[string]vec.Vector
}

func (j *embedJob) run(ctx context.Context, finish func(storage.Tx) error) error {
	records, err := j.cfg.Space.Records(ctx, cursorKind, []graph.ID{cursorID})
	if err != nil {
		return err
	}
	var stored cursor
	if len(records) > 0 && json.Unmarshal(records[0].Data, &stored) == nil && stored.Model == j.at.Model {
		j.at = stored
	}
	for done := false; !done; {
		unembedded, err := j.unembedded(ctx, j.cfg.Space, &j.at)
		if err != nil {
			return err
		}
		if len(unembedded) > 0 {
			err = j.embed(ctx, unembedded)
		} else {
			done, err = j.finish(ctx, finish)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unembedded returns some episodes that lack vectors, and moves a cursor up to the first of them.
func (j *embedJob) unembedded(ctx context.Context, r storage.Reader, at *cursor) (unembedded []storage.Episode, err error) {
	for {
		head, changes, err := r.EpisodeChanges(ctx, at.Seq, changePage)
		if err != nil {
			return nil, err
		}
		if head.Epoch == "" || head.Epoch != j.epoch || head.Erasing {
			return nil, errSpaceForgotten
		}
		listed := map[graph.ID]bool{}
		for _, change := range changes {
			if e := change.Episode; e != nil && !listed[e.Key] && (e.Model != at.Model || e.Embedded < e.Steps) {
				unembedded, listed[e.Key] = append(unembedded, *e), true
			}
			if len(unembedded) == 0 {
				at.Seq = change.Seq
			}
		}
		if len(unembedded) > 0 || len(changes) < changePage {
			return unembedded, nil
		}
	}
}

func (j *embedJob) finish(ctx context.Context, finish func(storage.Tx) error) (done bool, err error) {
	err = j.cfg.Space.Update(ctx, func(tx storage.Tx) error {
		at := j.at
		unembedded, err := j.unembedded(ctx, tx, &at)
		if done = err == nil && len(unembedded) == 0; !done {
			return err
		}
		if err := putCursor(ctx, tx, at); err != nil {
			return err
		}
		if err := j.clearOtherEmbedder(ctx, tx); err != nil {
			return err
		}
		return finish(tx)
	})
	return done, err
}

// clearOtherEmbedder clears the space's record of its embedder, if that is another
// one. The next run with that one then finds that the episodes lack its vectors.
func (j *embedJob) clearOtherEmbedder(ctx context.Context, tx storage.Tx) error {
	state, err := ledger.ReadState(ctx, tx)
	if err != nil || state.Embedder == "" || state.Embedder == j.at.Model {
		return err
	}
	state.Embedder = ""
	return state.Write(ctx, tx)
}

func putCursor(ctx context.Context, tx storage.Tx, at cursor) error {
	data, err := json.Marshal(at)
	if err != nil {
		return err
	}
	return tx.PutRecords(ctx, []storage.Record{{Kind: cursorKind, ID: cursorID, Data: data}})
}

// embed embeds and commits up to batchSteps steps, starting with the first episode.
func (j *embedJob) embed(ctx context.Context, unembedded []storage.Episode) error {
	var spans []storage.StepSpan
	var keys []graph.ID
	var texts []string
	before := map[graph.ID]storage.Episode{}
	for left := batchSteps; len(unembedded) > 0 && left > 0; unembedded = unembedded[1:] {
		e := unembedded[0]
		from := stepindex.Embedded(&e, j.at.Model)
		to := min(e.Steps, from+left)
		spans, keys = append(spans, storage.StepSpan{Episode: e.Key, From: from, To: to}), append(keys, e.Key)
		before[e.Key], left = e, left-(to-from)
		if e.Model != j.at.Model {
			texts = append(texts, e.Task)
		}
	}
	steps, err := j.cfg.Space.Steps(ctx, spans)
	if err != nil {
		return err
	}
	for _, s := range steps {
		texts = append(texts, s.State, s.Action)
	}
	if len(j.cache) > maxCachedTexts {
		clear(j.cache)
	}
	if err := j.embedMissing(ctx, j.cache, texts...); err != nil {
		return err
	}
	for i, s := range steps {
		steps[i].Vector = stepindex.JoinVector(j.cache[embedInput(s.State)], j.cache[embedInput(s.Action)])
	}
	return j.cfg.Space.Update(ctx, func(tx storage.Tx) error { return j.commit(ctx, tx, keys, before, stepindex.ByEpisode(steps)) })
}

// commit stores the vectors of the episodes that have not been rewritten,
// forgotten or embedded by another worker since they were read.
func (j *embedJob) commit(ctx context.Context, tx storage.Tx, keys []graph.ID, before map[graph.ID]storage.Episode, steps map[graph.ID][]storage.Step) error {
	head, err := tx.Head(ctx)
	if err != nil {
		return err
	}
	if head.Epoch != j.epoch || head.Erasing {
		return errSpaceForgotten
	}
	current, err := tx.Episodes(ctx, keys)
	if err != nil {
		return err
	}
	var episodes []storage.Episode
	var done []storage.Step
	for _, e := range current {
		old := before[e.Key]
		if e.Revision != old.Revision || !e.StoredAt.Equal(old.StoredAt) || e.Task != old.Task || e.Model != old.Model || e.Embedded != old.Embedded {
			continue
		}
		if e.Model != j.at.Model {
			e.Model, e.Vector, e.Embedded = j.at.Model, j.cache[embedInput(e.Task)], 0
		}
		e.Embedded += len(steps[e.Key])
		episodes, done = append(episodes, e), append(done, steps[e.Key]...)
	}
	if err := put(ctx, tx, episodes, done); err != nil {
		return err
	}
	return putCursor(ctx, tx, j.at)
}

// embedInput returns what the vector of a text is made from, which is empty for blank text.
func embedInput(s string) string { return text.Gist(strings.TrimSpace(s)) }

// embedMissing embeds the texts that vectors lacks, and adds them under their embedInput.
func (t *Traces) embedMissing(ctx context.Context, vectors map[string]vec.Vector, texts ...string) error {
	var missing []string
	listed := map[string]bool{"": true}
	for _, s := range texts {
		if s = embedInput(s); vectors[s] == nil && !listed[s] {
			missing, listed[s] = append(missing, s), true
		}
	}
	if len(missing) == 0 {
		return nil
	}
	made, err := t.cfg.Embedder.Embed(ctx, missing)
	if err != nil {
		return fmt.Errorf("embed episodes: %w", err)
	}
	for i, s := range missing {
		vectors[s] = vec.Pack(made[i])
	}
	return nil
}
