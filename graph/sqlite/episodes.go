package sqlite

import (
	"context"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

const episodeColumns = `SELECT key, id, task, reward, time, time_offset, stored_at,
	metadata, steps, revision, embedded, model, vector, seq FROM episodes `

var (
	selectEpisode     = prepared(episodeColumns + `WHERE space = ? AND key = ? AND id IS NOT NULL`)
	selectEpisodePage = prepared(episodeColumns + `WHERE space = ? AND key > ? AND id IS NOT NULL
		ORDER BY key LIMIT ?+0`)
	selectEpisodeChanges = prepared(episodeColumns + `WHERE space = ? AND seq > ? ORDER BY seq LIMIT ?+0`)
	selectSteps          = prepared(`SELECT episode, position, state, action, observation, time, time_offset,
		metadata, vector FROM steps
		WHERE space = ? AND episode = ? AND position >= ? AND position < ? ORDER BY position`)
)

func scanEpisode(r row) storage.Episode {
	e := storage.Episode{
		Key: r.id(0), ID: r.text(1), Task: r.text(2), Time: r.time(4), StoredAt: r.utc(6),
		Metadata: r.bytes(7), Steps: r.int(8), Revision: r.id(9), Embedded: r.int(10),
		Model: r.text(11), Vector: r.bytes(12),
	}
	if reward, known := r[3].(float64); known {
		e.Reward = &reward
	}
	return e
}

func scanStep(r row) storage.Step {
	return storage.Step{
		Episode: r.id(0), Index: r.int(1), State: r.text(2), Action: r.text(3), Observation: r.text(4),
		Time: r.time(5), Metadata: r.bytes(7), Vector: r.bytes(8),
	}
}

func (r reader) Episodes(ctx context.Context, keys []graph.ID) ([]storage.Episode, error) {
	return read(ctx, r, "read episodes", func(c *call) []storage.Episode {
		return lookUp(c, scanEpisode, selectEpisode, keys, c.space)
	})
}

func (r reader) ListEpisodes(ctx context.Context, after graph.ID, limit int) ([]storage.Episode, error) {
	return read(ctx, r, "list episodes", func(c *call) []storage.Episode {
		return collect(c, scanEpisode, selectEpisodePage, c.space, after, limit)
	})
}

func (r reader) Steps(ctx context.Context, spans []storage.StepSpan) ([]storage.Step, error) {
	return read(ctx, r, "read steps", func(c *call) (steps []storage.Step) {
		for _, s := range distinct(spans) {
			c.each(func(r row) { steps = append(steps, scanStep(r)) }, selectSteps, c.space, s.Episode, s.From, s.To)
		}
		return steps
	})
}

func (r reader) EpisodeChanges(ctx context.Context, after int64, limit int) (storage.Head, []storage.EpisodeChange, error) {
	return changes(ctx, r, selectEpisodeChanges, after, limit, func(_ *call, r row) storage.EpisodeChange {
		change := storage.EpisodeChange{Seq: r.int64(13), Key: r.id(0)}
		if !r.null(1) {
			change.Episode = new(scanEpisode(r))
		}
		return change
	})
}

var (
	putEpisode = prepared(`INSERT OR REPLACE INTO episodes (space, key, seq, id, task, reward, time, time_offset,
		stored_at, metadata, steps, revision, embedded, model, vector)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	deleteEpisode        = prepared(`DELETE FROM episodes WHERE space = ? AND key = ? AND id IS NOT NULL`)
	insertDeletedEpisode = prepared(`INSERT INTO episodes (space, key, seq) VALUES (?, ?, ?)`)

	putStep = prepared(`INSERT OR REPLACE INTO steps (space, episode, position, state, action, observation,
		time, time_offset, metadata, vector) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	deleteStepsFrom = prepared(`DELETE FROM steps WHERE space = ? AND episode = ? AND position >= ?`)
)

func (t tx) PutEpisodes(ctx context.Context, episodes []storage.Episode) error {
	return t.put(ctx, "put episodes", len(episodes), func(c *call) {
		for _, e := range episodes {
			var reward any
			if e.Reward != nil {
				reward = *e.Reward
			}
			c.exec(putEpisode, c.space, e.Key, c.nextSeq(), e.ID, e.Task, reward,
				e.Time.UnixMicro(), offsetOf(e.Time), e.StoredAt.UnixMicro(),
				e.Metadata, e.Steps, e.Revision, e.Embedded, e.Model, e.Vector)
			c.exec(deleteStepsFrom, c.space, e.Key, e.Steps)
		}
	})
}

func (t tx) PutSteps(ctx context.Context, steps []storage.Step) error {
	return t.put(ctx, "put steps", len(steps), func(c *call) {
		for _, s := range steps {
			c.exec(putStep, c.space, s.Episode, s.Index, s.State, s.Action, s.Observation,
				s.Time.UnixMicro(), offsetOf(s.Time), s.Metadata, s.Vector)
		}
	})
}

func (t tx) DeleteEpisodes(ctx context.Context, keys []graph.ID) error {
	return t.write(ctx, "delete episodes", func(c *call) {
		for _, key := range keys {
			if c.exec(deleteEpisode, c.space, key) > 0 {
				c.exec(insertDeletedEpisode, c.space, key, c.nextSeq())
			}
			c.exec(deleteStepsFrom, c.space, key, 0)
		}
	})
}
