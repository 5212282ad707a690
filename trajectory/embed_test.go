package trajectory_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/trajectory"
)

// hooked is an embedder that lets a test act before each call, and reads "automobile" as "car".
type hooked struct {
	embeddingtest.Fake
	before func(call int) error
	calls  int
}

func (h *hooked) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	vectors, err := h.Embed(ctx, []string{query})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

func (h *hooked) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if h.calls++; h.before != nil {
		if err := h.before(h.calls); err != nil {
			return nil, err
		}
	}
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], "automobile", "car")
	}
	return h.Fake.Embed(ctx, texts)
}

func TestVectorsAddToTerms(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		model := &hooked{}
		f = f.withEmbedder(model)
		f.record(episode("car", "car", 1, "dirty -> wash", " -> wash", "dirty -> dry"), episode("boat", "boat", 1, "dirty -> wash"))
		assert.True(t, f.queued())
		assert.Equal(t, []string{"car"}, matched(f.next(ask("car", "")).Matches), "found before it is embedded")
		assert.Empty(t, f.next(ask("automobile", "")).Matches)
		assert.Equal(t, "terms", f.dynamics("car").Basis)

		require.NoError(t, f.embed())
		assert.False(t, f.queued())
		assert.Equal(t, 5, model.Texts(), "each distinct text once")
		assert.Equal(t, "embeddings", f.dynamics("car").Basis)
		reply := f.next(ask("automobile", "dirty"))
		assert.Equal(t, []string{"car", "boat"}, matched(reply.Matches))
		assert.Equal(t, 6, model.Texts(), "the state's vector was at hand")
		assert.Equal(t, f.restarted().next(ask("automobile", "dirty")), reply)

		model.Fail(embedding.ErrUnavailable)
		reply = f.next(ask("a red car", ""))
		assert.Equal(t, []string{"car"}, matched(reply.Matches))
		require.Len(t, reply.Warnings, 1)
		assert.Contains(t, reply.Warnings[0], embedding.ErrUnavailable.Error())

		f = f.withEmbedder(&hooked{Fake: embeddingtest.Fake{Name: "another"}})
		assert.Empty(t, f.next(ask("automobile", "")).Matches, "vectors of two models are never compared")
		assert.Equal(t, "terms", f.dynamics("car").Basis)
		require.NoError(t, f.embed())
		assert.Equal(t, "car", f.next(ask("automobile", "")).Matches[0].Episode)
	})
}

func TestEmbeddingResumes(t *testing.T) {
	model := &hooked{before: func(call int) error {
		if call == 2 {
			return embedding.ErrUnavailable
		}
		return nil
	}}
	f, long := newFixture(t, "sqlite").withEmbedder(model), episode("long", "count", 1)
	for i := range 600 {
		long.Steps = append(long.Steps, trajectory.Step{Action: fmt.Sprint("say ", i)})
	}
	f.record(long)
	require.ErrorIs(t, f.embed(), embedding.ErrUnavailable)
	assert.True(t, f.queued())
	require.NoError(t, f.embed())
	assert.Equal(t, 601, model.Texts())
	assert.Equal(t, "embeddings", f.dynamics("long").Basis)
}

func TestWritesDuringEmbedding(t *testing.T) {
	onBothStores(t, func(t *testing.T, f fixture) {
		model := &hooked{}
		f = f.withEmbedder(model)
		f.record(release("gone", "mail", 1), release("rewritten", "maps", 1), release("longer", "billing", 1))
		rewritten := episode("rewritten", "release the maps service", 1, "kettle cold -> boil water")
		model.before = func(call int) (err error) {
			if call == 1 {
				f.forget("gone")
				f.record(rewritten, release("new", "search", 1))
				_, err = f.Append(t.Context(), trajectory.Append{ID: "longer", Steps: steps("dusk -> go home"), Reward: new(0.5)})
			}
			return err
		}
		require.NoError(t, f.embed())
		list, err := f.List(t.Context(), "", 10)
		require.NoError(t, err)
		assert.Len(t, list, 3)
		for _, id := range []string{"rewritten", "longer", "new"} {
			assert.Equal(t, "embeddings", f.dynamics(id).Basis, id)
		}
		assert.Equal(t, rewritten.Steps, f.page("rewritten").Steps)
		assert.Equal(t, new(0.5), f.page("longer").Reward)

		f.record(release("last", "photos", 1))
		model.before = func(int) error { f.purge(); return nil }
		require.NoError(t, f.embed())
		assert.Empty(t, f.head().Epoch, "a forgotten space does not come back")
	})
}

func TestDynamics(t *testing.T) {
	topics := [][]string{
		strings.Fields("dough flour oven yeast knead crust loaf tray"),
		strings.Fields("tyre chain spoke pedal brake saddle pump gear"),
		strings.Fields("invoice ledger audit tax refund receipt balance payroll"),
		strings.Fields("seed soil compost hose weed trowel sprout mulch"),
	}
	for basis, embedder := range map[string]embedding.Embedder{"terms": nil, "embeddings": &embeddingtest.Fake{}} {
		f, r := newFixture(t, "sqlite").withEmbedder(embedder), rand.New(rand.NewPCG(1, 2))
		run := func(words []string) (run []trajectory.Step) {
			word := func() string { return words[r.IntN(len(words))] }
			for range 5 + r.IntN(10) {
				run = append(run, trajectory.Step{State: "you see " + word() + ", " + word() + " and " + word(), Action: "check " + word()})
			}
			return run
		}
		episodes := []trajectory.Episode{episode("constant", "wait", 1, slices.Repeat([]string{"quiet -> wait"}, 12)...), episode("empty", "rest", 1)}
		seams := make([]int, 40)
		for i := range seams {
			first := run(topics[i%4])
			seams[i] = len(first)
			episodes = append(episodes, trajectory.Episode{ID: fmt.Sprint(i), Task: "two jobs", Steps: append(first, run(topics[(i+1)%4])...)})
		}
		f.record(episodes...)
		require.NoError(t, f.embed())

		assert.Equal(t, trajectory.Dynamics{ID: "constant", Basis: basis, Velocity: make([]float64, 11), ChangePoints: []int{}}, f.dynamics("constant"))
		assert.Empty(t, f.dynamics("empty").Velocity)
		found, all := 0, 0
		for i, seam := range seams {
			d := f.dynamics(fmt.Sprint(i))
			assert.Positive(t, d.Noise)
			if all += len(d.ChangePoints); slices.Contains(d.ChangePoints, seam) {
				found++
			}
		}
		assert.GreaterOrEqual(t, found, 36, basis)
		assert.Less(t, all, 80, "%s: most change points are seams", basis)
	}
}

func TestDamagedVectorsAreIgnored(t *testing.T) {
	f := newFixture(t, "sqlite").withEmbedder(&embeddingtest.Fake{})
	f.record(release("r", "mail", 1))
	require.NoError(t, f.embed())
	f.update(func(ctx context.Context, tx storage.Tx) error {
		stored, err := tx.Steps(ctx, []storage.StepSpan{{Episode: graph.NewID("episode", "r"), To: 1}})
		require.NoError(t, err)
		stored[0].Vector = bytes.Repeat([]byte{0xff}, len(stored[0].Vector))
		return tx.PutSteps(ctx, stored)
	})
	assert.Equal(t, "terms", f.dynamics("r").Basis)
	assert.Positive(t, f.next(ask("", "a ready branch")).Matches[0].Score)
}
