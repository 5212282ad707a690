package neo4j

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func decodeEpisode(r row) storage.Episode {
	e := storage.Episode{
		Key: rowID(r), ID: r.str("name"), Task: r.str("task"),
		Time: r.time("time"), StoredAt: r.time("stored_at"), Metadata: r.json("metadata"),
		Steps: r.int("steps"), Revision: r.id("revision"), Embedded: r.int("embedded"),
		Model: r.str("model"), Vector: r.bytes("vector"),
	}
	if reward, known := r["reward"].(float64); known {
		e.Reward = &reward
	}
	return e
}

func decodeStep(r row) storage.Step {
	return storage.Step{
		Episode: r.id("episode_id"), Index: r.int("position"),
		State: r.str("state"), Action: r.str("action"), Observation: r.str("observation"),
		Time: r.time("time"), Metadata: r.json("metadata"), Vector: r.bytes("vector"),
	}
}

func (r reader) Episodes(ctx context.Context, keys []graph.ID) ([]storage.Episode, error) {
	rows, err := r.get(ctx, "episodes_get", keys, params{})
	return each(rows, decodeEpisode), err
}

func (r reader) ListEpisodes(ctx context.Context, after graph.ID, limit int) ([]storage.Episode, error) {
	rows, err := r.ask(ctx, "episodes_list", params{"after": after, "limit": limit})
	return each(rows, decodeEpisode), err
}

func (r reader) Steps(ctx context.Context, spans []storage.StepSpan) ([]storage.Step, error) {
	rows, err := r.spans(ctx, "steps_spans", each(spans, func(s storage.StepSpan) run { return run{s.Episode, s.From, s.To} }))
	return each(rows, decodeStep), err
}

func (t *tx) PutEpisodes(ctx context.Context, episodes []storage.Episode) error {
	if len(episodes) == 0 {
		return nil
	}
	t.create()
	if err := t.undelete(ctx, episodeChange, each(episodes, func(e storage.Episode) graph.ID { return e.Key })); err != nil {
		return err
	}
	return t.do(ctx, "episodes_put", params{"episodes": each(episodes, func(e storage.Episode) any {
		var reward any
		if e.Reward != nil {
			reward = *e.Reward
		}
		return params{
			"space": t.name, "id": e.Key, "seq": t.number(episodeChange, e.Key),
			"name": e.ID, "task": e.Task, "reward": reward,
			"time": encodeTime(e.Time), "stored_at": encodeTime(e.StoredAt.UTC()), "metadata": encodeJSON(e.Metadata),
			"steps": e.Steps, "revision": optional(e.Revision), "embedded": e.Embedded,
			"model": optional(e.Model), "vector": optionalList(e.Vector),
		}
	})})
}

func (t *tx) PutSteps(ctx context.Context, steps []storage.Step) error {
	if len(steps) == 0 {
		return nil
	}
	t.create()
	// The step after each is chained too, in case it was stored first.
	joints := make([]run, 0, 2*len(steps))
	err := t.do(ctx, "steps_put", params{"steps": each(steps, func(s storage.Step) any {
		joints = append(joints, run{id: s.Episode, from: s.Index}, run{id: s.Episode, from: s.Index + 1})
		return params{
			"space": t.name, "episode_id": s.Episode, "position": s.Index,
			"state": optional(s.State), "action": optional(s.Action), "observation": optional(s.Observation),
			"time": encodeTime(s.Time), "metadata": encodeJSON(s.Metadata), "vector": optionalList(s.Vector),
		}
	})})
	if err != nil {
		return err
	}
	return t.do(ctx, "steps_chain", params{"steps": each(distinct(joints), func(j run) any {
		return params{"id": j.id, "position": j.from}
	})})
}

func (t *tx) DeleteEpisodes(ctx context.Context, keys []graph.ID) error {
	rows, err := t.get(ctx, "episodes_delete", keys, params{})
	if err != nil || len(rows) == 0 {
		return err
	}
	return t.recordDeletions(ctx, episodeChange, each(rows, rowID))
}
