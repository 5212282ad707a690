package trajectory

import (
	"context"
	"math"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/pelt"
	"github.com/recollect/recollect/internal/search/stepindex"
	"github.com/recollect/recollect/internal/storage"
)

const defaultPage, maxPage = 100, 1000

// List returns up to limit episodes, from the one after that with the id after,
// in an order that is arbitrary but stable.
func (t *Traces) List(ctx context.Context, after string, limit int) ([]Summary, error) {
	var from graph.ID
	if after != "" {
		from = keyOf(after)
	}
	stored, err := t.cfg.Space.ListEpisodes(ctx, from, limit)
	if err != nil {
		return nil, err
	}
	if head, err := t.cfg.Space.Head(ctx); err != nil || head.Erasing {
		return nil, err
	}
	summaries := make([]Summary, len(stored))
	for i, e := range stored {
		summaries[i] = summaryOf(e)
	}
	return summaries, nil
}

// PageQuery selects a page of an episode's steps.
type PageQuery struct {
	ID    string `json:"id"`
	From  int    `json:"from,omitempty"`  // the first step, counted from 0
	Limit int    `json:"limit,omitempty"` // 100 by default, up to 1,000
}

// Page is an episode with some of its steps, in order.
type Page struct {
	Summary
	From     int    `json:"from"`
	Steps    []Step `json:"steps"`
	NextFrom int    `json:"next_from,omitempty"` // 0 on the last page
}

// Page returns a page of an episode's steps.
func (t *Traces) Page(ctx context.Context, q PageQuery) (Page, error) {
	c := checker{cfg: &t.cfg}
	c.id(q.ID)
	from, limit := c.count("from", q.From, 0, math.MaxInt32-maxPage), c.count("limit", q.Limit, defaultPage, maxPage)
	if c.err != nil {
		return Page{}, c.err
	}
	r, err := t.load(ctx, q.ID, from, from+limit)
	if err != nil {
		return Page{}, err
	}
	page := Page{Summary: summaryOf(r.Episode), From: from, Steps: stepsOf(r.steps)}
	if from+limit < r.Steps {
		page.NextFrom = from + limit
	}
	return page, nil
}

// load reads an episode and a span of its steps, as they were at one moment.
func (t *Traces) load(ctx context.Context, id string, from, to int) (r run, err error) {
	for read := false; ; read = true {
		stored, err := t.cfg.Space.Episodes(ctx, []graph.ID{keyOf(id)})
		if err != nil {
			return run{}, err
		}
		if len(stored) == 0 {
			return run{}, notFound(id)
		}
		if read && stored[0].Revision == r.Revision && stored[0].Model == r.Model {
			break
		}
		r.Episode = stored[0]
		r.steps, err = t.cfg.Space.Steps(ctx, []storage.StepSpan{{Episode: r.Key, From: min(from, r.Steps), To: min(to, r.Steps)}})
		if err != nil {
			return run{}, err
		}
	}
	head, err := t.cfg.Space.Head(ctx)
	if err == nil && (head.Erasing || head.Epoch == "") {
		err = notFound(id)
	}
	return r, err
}

// Dynamics is how an episode moves. Each step is a unit vector of its state and action together.
type Dynamics struct {
	ID string `json:"id"`
	// Basis is "embeddings", or "terms" where not all steps have been embedded.
	// Figures of one basis are not comparable with those of the other.
	Basis        string    `json:"basis"`
	Velocity     []float64 `json:"velocity" doc:"The distance from each step to the next, from 0 to 2."`
	MeanVelocity float64   `json:"mean_velocity"`
	Noise        float64   `json:"noise"` // the variance of Velocity
	ChangePoints []int     `json:"change_points" doc:"The steps at which a new phase begins, in order."`
	Provisional  bool      `json:"provisional,omitempty" doc:"The steps have yet to be embedded, and all the figures will change when they are."`
}

// Dynamics returns the velocity and the change points of an episode.
func (t *Traces) Dynamics(ctx context.Context, id string) (Dynamics, error) {
	c := checker{cfg: &t.cfg}
	if c.id(id); c.err != nil {
		return Dynamics{}, c.err
	}
	r, err := t.load(ctx, id, 0, math.MaxInt)
	if err != nil {
		return Dynamics{}, err
	}
	points, fromEmbeddings := stepindex.Points(r.steps, stepindex.Embedded(&r.Episode, t.vectorModel()))
	velocity := stepindex.Velocity(points)
	d := Dynamics{
		ID: id, Basis: "terms", Velocity: velocity, MeanVelocity: stepindex.Mean(velocity), Noise: stepindex.Noise(velocity),
		ChangePoints: pelt.Changes(points, pelt.Penalty(points)), Provisional: !fromEmbeddings && t.vectorModel() != "",
	}
	if fromEmbeddings {
		d.Basis = "embeddings"
	}
	return d, nil
}
