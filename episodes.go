package recollect

import (
	"context"

	"github.com/recollect/recollect/internal/search/stepindex"
	"github.com/recollect/recollect/trajectory"
)

// The types of trace memory. Package trajectory describes their fields.
type (
	// Episode is one run of a task: ordered steps, and a reward that may come later.
	Episode = trajectory.Episode
	// Step is what an agent saw and did at one point of an episode.
	Step = trajectory.Step
	// EpisodeSummary is a stored episode without its steps.
	EpisodeSummary = trajectory.Summary
	// EpisodeSearch is what the queries for next steps and similar episodes share.
	EpisodeSearch = trajectory.Search
	// EpisodeFilter narrows an EpisodeSearch by time, metadata, noise and id.
	EpisodeFilter = trajectory.Filter

	// AppendStepsRequest is the request of [Space.AppendSteps].
	AppendStepsRequest = trajectory.Append
	// AppendStepsResult is its result.
	AppendStepsResult = trajectory.Appended
	// TrajectoryQuery is the request of [Space.Trajectory].
	TrajectoryQuery = trajectory.PageQuery
	// TrajectoryPage is its result.
	TrajectoryPage = trajectory.Page
	// SimilarEpisodesQuery is the request of [Space.SimilarEpisodes].
	SimilarEpisodesQuery = trajectory.SimilarQuery
	// SimilarEpisodesReply is its result.
	SimilarEpisodesReply = trajectory.SimilarReply
	// NextStepsQuery is the request of [Space.NextSteps].
	NextStepsQuery = trajectory.NextQuery
	// NextStepsReply is its result.
	NextStepsReply = trajectory.NextReply
	// Dynamics is the result of [Space.Dynamics].
	Dynamics = trajectory.Dynamics
)

// episodeState is the part of Memory that trace memory keeps.
type episodeState struct {
	episodeIndexes stepindex.Cache
}

func (s *Space) traces() *trajectory.Traces {
	m, limits := s.memory, s.memory.opts.Limits
	return trajectory.New(trajectory.Config{
		Space: s.store, Indexes: &m.episodeIndexes, Embedder: m.embedder, Update: m.ledger().Update, Now: m.now,
		TextBytes: limits.MessageBytes, MetadataBytes: limits.MetadataBytes, MetadataDepth: limits.MetadataDepth,
		MaskStored: s.memory.opts.MaskStored,
		IndexBytes: limits.IndexBytes,
	})
}

// embeddingState reports on the work that a write has queued. The write is
// durable by now, so a failure to look leaves the work pending and is no error.
func (s *Space) embeddingState(ctx context.Context, wait bool) Distillation {
	look := s.Distillation
	if wait {
		look = s.Wait
	}
	state, err := look(ctx)
	if err != nil {
		return Distillation{State: DistillationPending, Error: new(err.Error())}
	}
	return state
}

// RecordEpisodesRequest is the request of [Space.RecordEpisodes].
type RecordEpisodesRequest struct {
	Episodes []Episode `json:"episodes"`
	Wait     bool      `json:"wait,omitempty" doc:"Return only once the episodes are embedded, or the wait has ended. They can be found before that, by their words."`
	// NoForget is for a caller who may not forget. Replacing a stored episode is then ErrConflict.
	NoForget bool `json:"-"`
}

// RecordEpisodesResult says what became of the episodes.
type RecordEpisodesResult struct {
	Stored    int          `json:"stored"` // new or changed
	Unchanged int          `json:"unchanged"`
	IDs       []string     `json:"ids"`
	Embedding Distillation `json:"embedding"` // of the space's background work
}

// RecordEpisodes stores whole episodes, all or none, and brings back any that
// were forgotten. A repeat changes nothing, and one that goes further adds its
// new steps. Another run under a known id replaces the stored one.
func (s *Space) RecordEpisodes(ctx context.Context, req RecordEpisodesRequest) (RecordEpisodesResult, error) {
	recorded, err := s.traces().Record(ctx, req.Episodes, trajectory.RecordOptions{NoForget: req.NoForget})
	if err != nil {
		return RecordEpisodesResult{}, err
	}
	s.memory.wake()
	return RecordEpisodesResult{recorded.Stored, recorded.Unchanged, recorded.IDs, s.embeddingState(ctx, req.Wait)}, nil
}

// AppendSteps adds steps to an episode as an agent runs, and starts the episode
// if it is new and the request has a task. A repeat changes nothing. Steps that
// contradict stored ones or would leave a gap fail with [ErrConflict].
func (s *Space) AppendSteps(ctx context.Context, req AppendStepsRequest) (AppendStepsResult, error) {
	defer s.memory.wake()
	return s.traces().Append(ctx, req)
}

// SetReward sets or changes the reward of an episode, or fails with [ErrNotFound].
func (s *Space) SetReward(ctx context.Context, id string, reward float64) error {
	_, err := s.AppendSteps(ctx, AppendStepsRequest{ID: id, Reward: &reward})
	return err
}

// Episodes lists a page of the space's episodes, without their steps.
func (s *Space) Episodes(ctx context.Context, p Paging) (Page[EpisodeSummary], error) {
	after, limit, err := p.open()
	if err != nil {
		return Page[EpisodeSummary]{}, err
	}
	found, err := s.traces().List(ctx, after, limit+1)
	return pageOf(found, limit, func(e EpisodeSummary) string { return e.ID }, func(e EpisodeSummary) EpisodeSummary { return e }), err
}

// Trajectory returns an episode with a page of its steps, or fails with [ErrNotFound].
func (s *Space) Trajectory(ctx context.Context, q TrajectoryQuery) (TrajectoryPage, error) {
	return s.traces().Page(ctx, q)
}

// SimilarEpisodes finds the episodes nearest by task, first state and, if
// asked, time. The reply holds their actions as a block for a prompt.
func (s *Space) SimilarEpisodes(ctx context.Context, q SimilarEpisodesQuery) (SimilarEpisodesReply, error) {
	return s.traces().Similar(ctx, q)
}

// NextSteps finds where earlier runs stood as an agent stands now, and returns
// what they did next, also as a block for a prompt.
func (s *Space) NextSteps(ctx context.Context, q NextStepsQuery) (NextStepsReply, error) {
	return s.traces().Next(ctx, q)
}

// Dynamics returns the velocity, noise and change points of an episode, or
// fails with [ErrNotFound].
func (s *Space) Dynamics(ctx context.Context, id string) (Dynamics, error) {
	return s.traces().Dynamics(ctx, id)
}
