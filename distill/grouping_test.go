package distill_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/storage"
)

var subjects = []string{
	"the greyhound needs the vet and a leash", "the sourdough needs the flour and an oven", "the kayak needs the paddle and a river",
}

// talk adds one conversation for each of some subjects, so that nothing but their words groups them.
func (r *rig) talk(round int, subjects ...string) {
	for _, s := range subjects {
		r.add(fmt.Sprint(strings.Fields(s)[1], round), ada("2023-01-10", s))
	}
}

// groups returns the distinct texts under each tag of passages.
func (r *rig) groups() map[string][]string {
	groups := map[string][]string{}
	require.NoError(r, ledger.EachContentPage(r.Context(), r.space, storage.ContentQuery{Kind: graph.Passage}, func(passages []storage.Content) error {
		for _, p := range passages {
			if tag := p.Tags[0].Name; !slices.Contains(groups[tag], p.Text) {
				groups[tag] = append(groups[tag], p.Text)
			}
		}
		return nil
	}))
	return groups
}

func (r *rig) groupedBySubject(subjects ...string) {
	groups := r.groups()
	require.Len(r, groups, len(subjects))
	for tag, texts := range groups {
		require.Len(r, texts, 1, tag)
		assert.Contains(r, subjects, texts[0])
		for word := range strings.SplitSeq(tag, ", ") {
			assert.Contains(r, texts[0], word)
		}
	}
}

func TestPassagesAreTaggedBySubject(t *testing.T) {
	for _, embedded := range []bool{true, false} {
		eachStore(t, func(r *rig) {
			if r.cfg.Model = nil; embedded {
				r.cfg.Embedder = &embeddingtest.Fake{}
			}
			for round := range 4 {
				r.talk(round, subjects...)
			}
			assert.Equal(r, []string{passage.Unsorted.Name}, slices.Collect(maps.Keys(r.groups())))
			r.work()
			r.groupedBySubject(subjects...)

			// A few more passages join the groups that there are, and nothing else is written.
			before, err := r.space.Head(r.Context())
			require.NoError(r, err)
			r.talk(4, subjects[1])
			r.work()
			r.groupedBySubject(subjects...)
			_, changes, err := r.space.Changes(r.Context(), before.Seq, 100)
			require.NoError(r, err)
			assert.Len(r, changes, 1)

			// A new subject gets a group once the space has grown, and a rebuild keeps them all.
			const chess = "the bishop needs the gambit and a rook"
			for round := range 4 {
				r.talk(round, chess)
			}
			r.work()
			require.NoError(r, r.cfg.Ledger.Rebuild(r.Context(), r.space))
			r.groupedBySubject(append(subjects, chess)...)
		})
	}
}

func TestAForgottenWordLeavesTheTagOfOtherPassages(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.cfg.Model = nil
		r.add("a", ada("2023-01-10", "About the zeppelin."))
		r.add("b", by(graph.RoleUser, "Thanks!"), ada("2023-01-10", "About the kayak."))
		r.work()
		require.Len(r, r.groups()["zeppelin, kayak"], 3)

		_, err := r.cfg.Ledger.Forget(r.Context(), r.space, ledger.Selection{Conversation: "a"})
		require.NoError(r, err)
		assert.Len(r, r.groups()[passage.Unsorted.Name], 2)
		groups, err := ledger.ReadGroups(r.Context(), r.space)
		require.NoError(r, err)
		assert.Empty(r, groups.ByTag)

		r.work()
		assert.Len(r, r.groups()["kayak"], 2)
	})
}

// Only a sample is grouped at once. The rest joins in batches, also when the groups are formed anew.
func TestALargeSpaceIsGroupedWhole(t *testing.T) {
	r := newRig(t, t.TempDir()+"/large.db")
	r.cfg.Model, r.cfg.Embedder, r.cfg.NoLinks = nil, nil, true
	for _, s := range subjects {
		r.add(s, slices.Repeat([]storage.Message{ada("2023-01-10", s)}, 1100)...)
	}
	r.work()
	r.groupedBySubject(subjects...)
}
