package trajectory_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/trajectory"
)

// randomVectors stands in for a model under its stamp, to fill a store quickly.
type randomVectors struct {
	model  string
	dim    int
	random *rand.Rand
}

func (v randomVectors) Model() string { return v.model }

func (v randomVectors) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	vectors, err := v.Embed(ctx, []string{query})
	return vectors[0], err
}

func (v randomVectors) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i := range vectors {
		vectors[i] = make([]float32, v.dim)
		for d := range vectors[i] {
			vectors[i][d] = v.random.Float32() - 0.4
		}
	}
	return vectors, nil
}

// inventedRun returns a run whose states, of about 40 tokens, are all different.
func inventedRun(r *rand.Rand, length int) trajectory.Episode {
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[r.IntN(len(all))]
	}
	thing := func() string {
		return pick("red blue small heavy broken spare old wet empty sealed") + " " +
			pick("crate valve cable drill ladder bucket pallet filter pump lamp hose barrel wrench tarp sensor gauge")
	}
	e := trajectory.Episode{Task: fmt.Sprintf("bring the %s to the %s in bay %d", thing(), thing(), r.IntN(500)), Reward: new(float64(r.IntN(2)))}
	for range length {
		first := thing()
		e.Steps = append(e.Steps, trajectory.Step{
			State: fmt.Sprintf("You are in aisle %d of the %s hall. On the rack you see a %s, a %s and a %s. A %s lies on the floor beside the %s.",
				r.IntN(500), pick("north south east west"), first, thing(), thing(), thing(), thing()),
			Action: fmt.Sprintf("%s %s %d", pick("lift inspect drop scan open move weigh label"), first, r.IntN(20)),
		})
	}
	return e
}

// BenchmarkNext asks for next steps among 50,000. Stored vectors are random;
// each query's task and state are new, and go through the built-in model.
func BenchmarkNext(b *testing.B) {
	const episodes, length = 2500, 20
	model := embeddingtest.Real(b)
	sample, err := model.Embed(b.Context(), []string{"sample"})
	require.NoError(b, err)
	for _, kind := range stores {
		b.Run(kind, func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 2))
			f := newFixture(b, kind).withEmbedder(randomVectors{model.Model(), len(sample[0]), r})
			batch := make([]trajectory.Episode, 100)
			for range episodes / len(batch) {
				for i := range batch {
					batch[i] = inventedRun(r, length)
				}
				f.record(batch...)
			}
			require.NoError(b, f.embed())
			f = f.withEmbedder(model)
			began := time.Now()
			f.next(ask("load the index", ""))
			load := time.Since(began)

			var took []time.Duration
			for b.Loop() {
				run := inventedRun(r, 9)
				q := ask(run.Task, run.Steps[8].State)
				for _, s := range run.Steps[:8] {
					q.RecentActions = append(q.RecentActions, s.Action)
				}
				began := time.Now()
				reply := f.next(q)
				took = append(took, time.Since(began))
				require.Len(b, reply.Matches, 5)
				require.Empty(b, reply.Warnings)
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
			b.ReportMetric(load.Seconds(), "first-query-s")
		})
	}
}
