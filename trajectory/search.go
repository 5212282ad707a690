package trajectory

import (
	"context"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/search/stepindex"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

const (
	defaultLimit, maxLimit   = 5, 200
	defaultTokens, maxTokens = 600, 1 << 20
	defaultSuccess           = 0.5
	// searchAttempts is how often a query is tried while its hits keep being rewritten.
	searchAttempts = 3
)

// Filter says which episodes a search may find. It applies before the cut to the limit.
type Filter struct {
	After    time.Time      `json:"after,omitzero" doc:"Inclusive. Leaves out episodes with no time."`
	Before   time.Time      `json:"before,omitzero" doc:"Exclusive. Leaves out episodes with no time."`
	Metadata map[string]any `json:"metadata,omitempty" doc:"Each member must be there with an equal value."`
	MaxNoise *float64       `json:"max_noise,omitempty" doc:"Leaves out episodes whose velocity varies more."`
	Exclude  []string       `json:"exclude,omitempty" doc:"Ids of episodes to leave out, such as the one that is running."`
}

// Search is what both kinds of query have. It needs a task or a state.
type Search struct {
	Task          string   `json:"task,omitempty" doc:"A task or a state is needed."`
	State         string   `json:"state,omitempty"`
	MinReward     *float64 `json:"min_reward,omitempty" doc:"Inclusive. Leaves out runs with no reward."`
	MaxReward     *float64 `json:"max_reward,omitempty" doc:"Inclusive. Leaves out runs with no reward."`
	Filter        Filter   `json:"filter,omitzero"`
	Limit         int      `json:"limit,omitempty" doc:"5 by default." minimum:"1" maximum:"200"`
	MaxTokens     int      `json:"max_tokens,omitempty" doc:"Bounds context; 600 by default." minimum:"1"`
	SuccessReward *float64 `json:"success_reward,omitempty" doc:"The least reward of a run that counts as a success; 0.5 by default."`
}

// search is a valid query.
type search struct {
	query            stepindex.Query
	filter           stepindex.Filter
	limit, maxTokens int
	successAt        float64
	warnings         []string
}

func (c *checker) search(q Search) *search {
	c.text("task", q.Task)
	c.text("state", q.State)
	c.required("task", q.Task+q.State, "give a task, a state or both")
	c.number("min_reward", q.MinReward)
	c.number("max_reward", q.MaxReward)
	c.number("success_reward", q.SuccessReward)
	c.number("filter.max_noise", q.Filter.MaxNoise)
	s := &search{
		filter: stepindex.Filter{
			MinReward: q.MinReward, MaxReward: q.MaxReward, MaxNoise: q.Filter.MaxNoise,
			After: q.Filter.After, Before: q.Filter.Before, Metadata: c.metadata("filter.metadata", q.Filter.Metadata),
		},
		limit:     c.count("limit", q.Limit, defaultLimit, maxLimit),
		maxTokens: c.count("max_tokens", q.MaxTokens, defaultTokens, maxTokens),
		successAt: defaultSuccess,
		warnings:  []string{},
	}
	c.keepFirst(invalid.Range(q.Filter.After, q.Filter.Before))
	c.keepFirst(invalid.Operators(s.filter.Metadata, "give the value itself"))
	if !blank(q.Task) {
		s.query.Task = q.Task
	}
	if !blank(q.State) {
		s.query.State = q.State
	}
	if q.SuccessReward != nil {
		s.successAt = *q.SuccessReward
	}
	for _, id := range q.Filter.Exclude {
		s.filter.Exclude = append(s.filter.Exclude, storage.EpisodeKey(id))
	}
	return s
}

func (t *Traces) read(ctx context.Context, s *search, fn func(*stepindex.Index)) error {
	req := stepindex.Request{Space: t.cfg.Space, Model: t.vectorModel(), Noise: s.filter.MaxNoise != nil, MaxBytes: t.cfg.IndexBytes}
	return t.cfg.Indexes.Read(ctx, req, fn)
}

// embedQuery gives the query its vectors, if there are any to compare them
// with. If the embedder fails, the search goes by terms and says so.
func (t *Traces) embedQuery(ctx context.Context, s *search) error {
	if t.cfg.Embedder == nil {
		return nil
	}
	q, vectors, useful := &s.query, map[string]vec.Vector{}, false
	err := t.read(ctx, s, func(x *stepindex.Index) {
		useful = x.HasVectors()
		vectors[embedInput(q.Task)], vectors[embedInput(q.State)] = x.Vectors(q.Task, q.State)
	})
	if err != nil || !useful {
		return err
	}
	for text, known := range vectors {
		if text == "" || known != nil {
			continue
		}
		vector, err := t.cfg.Embedder.EmbedQuery(ctx, text)
		if err != nil {
			s.warnings = append(s.warnings, "matched by words alone: "+err.Error())
			return ctx.Err()
		}
		vectors[text] = vec.Pack(vector)
	}
	q.TaskVector, q.StateVector = vectors[embedInput(q.Task)], vectors[embedInput(q.State)]
	return nil
}

// loadedHit is a hit with what the store has of it.
type loadedHit struct {
	stepindex.Hit
	episode storage.Episode
	steps   []storage.Step
}

// find ranks in the index, and reads the hits with a span of the steps of each.
// If a hit was forgotten or rewritten in between, it searches again.
func (t *Traces) find(ctx context.Context, s *search, rank func(*stepindex.Index) []stepindex.Hit, span func(int, stepindex.Hit) (from, to int)) ([]loadedHit, error) {
	if err := t.embedQuery(ctx, s); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		var hits []stepindex.Hit
		if err := t.read(ctx, s, func(x *stepindex.Index) { hits = rank(x) }); err != nil || len(hits) == 0 {
			return nil, err
		}
		results, err := t.fetch(ctx, hits, span)
		if err != nil || len(results) == len(hits) {
			return results, err
		}
		if attempt == searchAttempts {
			s.warnings = append(s.warnings, "some matches are left out, since their episodes kept changing: ask again")
			return results, nil
		}
	}
}

func (t *Traces) fetch(ctx context.Context, hits []stepindex.Hit, span func(int, stepindex.Hit) (from, to int)) ([]loadedHit, error) {
	keys := make([]graph.ID, len(hits))
	var spans []storage.StepSpan
	for i, hit := range hits {
		keys[i] = hit.Episode
		if from, to := span(i, hit); from < to {
			spans = append(spans, storage.StepSpan{Episode: hit.Episode, From: from, To: to})
		}
	}
	// Steps are read first: if the revision is unchanged afterwards, they belong to it.
	steps, err := t.cfg.Space.Steps(ctx, spans)
	if err != nil {
		return nil, err
	}
	episodes, err := t.cfg.Space.Episodes(ctx, keys)
	if err != nil {
		return nil, err
	}
	stepsOf, episodeOf := stepindex.ByEpisode(steps), map[graph.ID]storage.Episode{}
	for _, e := range episodes {
		episodeOf[e.Key] = e
	}
	var results []loadedHit
	for _, hit := range hits {
		if e, ok := episodeOf[hit.Episode]; ok && e.Revision == hit.Revision {
			results = append(results, loadedHit{hit, e, stepsOf[hit.Episode]})
		}
	}
	return results, nil
}
