// Package reconstruct answers a question from a space's graph. It starts from
// the question's cues, scores paths from labels and index data alone, reads a
// content only once it passes the gate, and lets what it reads suggest the next
// cues. One loop serves two navigators: the local one, and a model.
//
// Programs call it through package recollect, which checks queries and fills
// in their defaults.
package reconstruct

import (
	"context"
	"errors"
	"fmt"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/storage"
)

// Config is what a reconstruction works with.
type Config struct {
	Space    storage.Space
	Indexes  *index.Cache
	Embedder embedding.Embedder // nil for none
	Model    llm.Model          // needed in deep mode
}

// A navigator looks at the evidence and the frontier after each round. It
// scores tags, prunes paths, adds cues or makes moves, and says whether to stop.
type navigator interface {
	steer(ctx context.Context, r *run) (stop bool, err error)
}

// progress is what the spaces of one reconstruction share.
type progress struct {
	runs        []*run  // one for each space
	unexplained []*path // walked, and in no round's explanation yet
	round       Round
	result      Result
}

// run is the state of a reconstruction in one space.
type run struct {
	Config
	*progress
	name     string  // of the space, if several are read
	handicap float32 // added to its scores where they meet those of other spaces
	query    Query
	view     *index.View
	look     func(context.Context) (*index.View, error) // at the space as it is by now, unfiltered
	probe    *rank.Match

	candidates map[index.Ref]*candidate
	cues       map[graph.ID]*cue
	waiting    []*cue       // active, and not yet walked
	anchors    []*candidate // evidence whose links are not yet followed
	width      int          // how many of the best candidates the gate lets through
	depth      float32      // and how far below the best
}

// Run reconstructs the answer to a query whose defaults are filled in, from one
// space or several. A store that fails is an error. A model or an embedder that
// fails is a warning, and what was found without it is returned. With an error,
// only Usage is set.
func Run(ctx context.Context, parts Config, q Query, also ...Config) (Result, error) {
	var usage Usage
	for spent := newSpending(ctx, q.Budget); ; {
		r, err := begin(ctx, append([]Config{parts}, also...), q)
		if err != nil {
			return Result{Usage: usage}, err
		}
		if r.result.Usage = usage; r.isIdle() {
			return r.finish(), nil
		}
		var nav navigator = newLocalNavigators(r, q.Limit)
		if q.Mode == Deep {
			nav = newModelNavigator(r, spent)
		}
		if err = r.loop(ctx, nav); err == nil {
			return r.finish(), nil
		}
		if usage = r.result.Usage; !errors.Is(err, errForgotten) {
			return Result{Usage: usage}, err
		}
	}
}

// loop runs rounds until the navigator stops.
func (r *run) loop(ctx context.Context, nav navigator) (err error) {
	for number, stop := 1, false; !stop; number++ {
		r.round = Round{Number: number, Navigator: "local", Cues: []RoundCue{}, Tags: []RoundTag{}, Pruned: []RoundTag{}, Read: []Reading{}}
		for _, r := range r.runs {
			// Go from the active cues through tags to contents, by labels and ids.
			if err = r.walk(ctx); err != nil {
				return err
			}
			// Score what has been reached, from index data alone.
			r.score()
			// Read the text of the best, and of what the navigator has opened.
			if err = r.gate(ctx); err != nil {
				return err
			}
		}
		// Open and prune tags, make moves, and activate the cues of the evidence.
		if stop, err = nav.steer(ctx, r); err != nil {
			return err
		}
		r.endRound(stop)
	}
	return nil
}

// begin loads the index of each space, binds the filter, and enters the graph.
// It returns the run of the first space.
func begin(ctx context.Context, spaces []Config, q Query) (*run, error) {
	filter, err := q.indexFilter()
	if err != nil {
		return nil, err
	}
	var first *run
	for _, parts := range spaces {
		r, err := newRun(ctx, parts, q, filter)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = r
		} else {
			r.progress, first.runs = first.progress, append(first.runs, r)
		}
		r.probe = r.newProbe(ctx, q.Question)
		r.warnOfMissingVectors()
		if r.enter(); len(spaces) > 1 {
			r.name, r.handicap = parts.Space.Name(), r.handicapAmongSpaces()
		}
	}
	return first, ctx.Err()
}

// newRun returns a run that has reached nothing, and has no question to score by.
func newRun(ctx context.Context, parts Config, q Query, filter index.Filter) (*run, error) {
	vectorModel := ""
	if parts.Embedder != nil {
		vectorModel = parts.Embedder.Model()
	}
	look := func(ctx context.Context) (*index.View, error) {
		return parts.Indexes.View(ctx, parts.Space, vectorModel)
	}
	view, err := look(ctx)
	if err != nil {
		return nil, err
	}
	view.Restrict(filter)
	if q.Without.Vectors {
		parts.Embedder = nil
	}
	r := &run{
		Config: parts, query: q, view: view, look: look, probe: rank.NoQuestion(view), width: rank.FirstWidth, depth: rank.FirstDepth,
		candidates: map[index.Ref]*candidate{}, cues: map[graph.ID]*cue{},
	}
	r.progress = &progress{runs: []*run{r}, result: Result{Status: OK, Warnings: []string{}}}
	return r, nil
}

func (r *run) warn(format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(format, args...))
}

func (r *run) warnOfMissingVectors() {
	if r.Embedder == nil {
		return
	}
	switch missing, others := r.view.Unembedded(); {
	case len(others) > 0:
		r.warn("%d of the contents must be matched by terms alone, having no vector of %s: vectors of %q are never compared with it; run `recollect distill` to embed them again",
			missing, r.Embedder.Model(), others)
	case missing > 0:
		r.warn("%d of the contents must be matched by terms alone, until embedding catches up", missing)
	}
}
