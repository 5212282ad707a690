package trajectory_test

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/graph/sqlite"
	"github.com/recollect/recollect/internal/dev/testenv"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/search/stepindex"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/trajectory"
)

var (
	stores = []string{"sqlite", "neo4j"}
	noon   = time.Date(2025, 6, 1, 12, 0, 0, 0, time.UTC)
)

// fixture is the traces of a new space.
type fixture struct {
	*trajectory.Traces
	t     testing.TB
	store storage.Store
	cfg   trajectory.Config
}

func newFixture(t testing.TB, kind string) fixture {
	open, where := sqlite.Open, filepath.Join(t.TempDir(), "memory.db")
	if kind == "neo4j" {
		if open, where = neo4j.Open, os.Getenv("RECOLLECT_TEST_NEO4J"); where == "" {
			testenv.Missing(t, "a Neo4j: set RECOLLECT_TEST_NEO4J to what scripts/neo4j.sh start prints")
		}
	}
	store, err := open(t.Context(), where)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	f := fixture{t: t, store: store, cfg: trajectory.Config{
		Indexes: &stepindex.Cache{}, Now: func() time.Time { return noon },
		Update:    func(ctx context.Context, s storage.Space, fn func(storage.Tx) error) error { return s.Update(ctx, fn) },
		TextBytes: 1 << 16, MetadataBytes: 1 << 10, MetadataDepth: 3, IndexBytes: 1 << 30,
	}}
	return f.otherSpace()
}

func onBothStores(t *testing.T, test func(*testing.T, fixture)) {
	for _, kind := range stores {
		t.Run(kind, func(t *testing.T) { test(t, newFixture(t, kind)) })
	}
}

func (f fixture) with(change func(*trajectory.Config)) fixture {
	change(&f.cfg)
	f.Traces = trajectory.New(f.cfg)
	return f
}

func (f fixture) otherSpace() fixture {
	f = f.with(func(c *trajectory.Config) { c.Space = f.store.Space("traces-" + rand.Text()) })
	f.t.Cleanup(f.purge)
	return f
}

func (f fixture) withEmbedder(e embedding.Embedder) fixture {
	return f.with(func(c *trajectory.Config) { c.Embedder = e })
}

// restarted is the same space in a process that has no index of it yet.
func (f fixture) restarted() fixture {
	return f.with(func(c *trajectory.Config) { c.Indexes = &stepindex.Cache{} })
}

func (f fixture) update(fn func(context.Context, storage.Tx) error) {
	ctx := context.Background()
	require.NoError(f.t, f.cfg.Space.Update(ctx, func(tx storage.Tx) error { return fn(ctx, tx) }))
}

func (f fixture) purge() {
	for done := false; !done; {
		f.update(func(ctx context.Context, tx storage.Tx) (err error) {
			done, err = tx.Purge(ctx, 5000)
			return err
		})
	}
}

func (f fixture) forget(id string) {
	f.update(func(ctx context.Context, tx storage.Tx) error {
		keys := []graph.ID{graph.NewID("episode", id)}
		require.NoError(f.t, tx.PutTombstones(ctx, keys))
		return tx.DeleteEpisodes(ctx, keys)
	})
}

func (f fixture) record(episodes ...trajectory.Episode) trajectory.Recorded {
	f.t.Helper()
	recorded, err := f.Record(f.t.Context(), episodes, trajectory.RecordOptions{})
	require.NoError(f.t, err)
	return recorded
}

var jobID = []graph.ID{queue.SingleID(storage.EpisodeJob)}

func (f fixture) embed() error {
	ctx := f.t.Context()
	return f.Embed(ctx, func(tx storage.Tx) error { return tx.DeleteJobs(ctx, jobID) })
}

func (f fixture) queued() bool {
	jobs, err := f.cfg.Space.Jobs(f.t.Context(), jobID)
	require.NoError(f.t, err)
	return len(jobs) > 0
}

func (f fixture) head() storage.Head {
	head, err := f.cfg.Space.Head(f.t.Context())
	require.NoError(f.t, err)
	return head
}

func (f fixture) page(id string) trajectory.Page {
	f.t.Helper()
	page, err := f.Page(f.t.Context(), trajectory.PageQuery{ID: id})
	require.NoError(f.t, err)
	return page
}

func (f fixture) dynamics(id string) trajectory.Dynamics {
	f.t.Helper()
	d, err := f.Dynamics(f.t.Context(), id)
	require.NoError(f.t, err)
	return d
}

func (f fixture) next(q trajectory.NextQuery) trajectory.NextReply {
	f.t.Helper()
	reply, err := f.Next(f.t.Context(), q)
	require.NoError(f.t, err)
	return reply
}

func (f fixture) similar(q trajectory.SimilarQuery) (ids []string, reply trajectory.SimilarReply) {
	f.t.Helper()
	reply, err := f.Similar(f.t.Context(), q)
	require.NoError(f.t, err)
	for _, e := range reply.Episodes {
		ids = append(ids, e.ID)
	}
	return ids, reply
}

func ask(task, state string, actions ...string) trajectory.NextQuery {
	return trajectory.NextQuery{Search: trajectory.Search{Task: task, State: state}, RecentActions: actions}
}

func matched(matches []trajectory.Match) (ids []string) {
	for _, m := range matches {
		ids = append(ids, m.Episode)
	}
	return ids
}

// steps reads each line as "state -> action".
func steps(lines ...string) (all []trajectory.Step) {
	for _, line := range lines {
		state, action, _ := strings.Cut(line, " -> ")
		all = append(all, trajectory.Step{State: state, Action: action})
	}
	return all
}

func episode(id, task string, reward float64, lines ...string) trajectory.Episode {
	return trajectory.Episode{ID: id, Task: task, Reward: &reward, Steps: steps(lines...)}
}

// release is a run in which the same state comes twice, and is met differently.
func release(id, service string, reward float64) trajectory.Episode {
	return episode(id, "release the "+service+" service", reward,
		"the branch is ready -> build "+service,
		"the checks are green -> stage "+service,
		"staging is healthy -> probe "+service,
		"the checks are green -> promote "+service,
		"traffic is moving -> watch dashboards",
		"errors are flat -> announce release",
		"the channel is quiet -> close ticket",
		"nothing is left -> log off",
	)
}
