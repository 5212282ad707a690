package httpapi

import (
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/server/access"
)

type (
	trajectoryParams struct {
		ID    string `path:"id"`
		From  int    `query:"from" minimum:"0" doc:"The first step, counted from 0."`
		Limit int    `query:"limit" minimum:"1" maximum:"1000" doc:"100 by default."`
	}
	appendRequest struct {
		Task     string           `json:"task,omitempty" doc:"Needed to start the episode."`
		From     *int             `json:"from,omitempty" minimum:"0" doc:"The number of the first of these steps. With it any retry is safe. Without it they go at the end, unless they equal the last ones."`
		Steps    []recollect.Step `json:"steps,omitempty"`
		Reward   *float64         `json:"reward,omitempty"`
		Time     time.Time        `json:"time,omitzero"`
		Metadata map[string]any   `json:"metadata,omitempty"`
	}
	rewardRequest struct {
		Reward *float64 `json:"reward" nullable:"false"`
	}
)

func init() {
	handleJSON(tagEpisodes.route("record-episodes", "POST S/episodes", "Record whole episodes",
		"Stores all or none. A repeat changes nothing, one that goes further adds its new steps, and another run under a known id replaces the stored one."), recordEpisodes)
	handleJSON(tagEpisodes.route("next-steps", "POST S/episodes/next", "Find what was done next from a state like this",
		"One match for each episode, the best first. next[0].action is what was done in the matched state.").needs(access.Read),
		func(c *call, _ *none, q recollect.NextStepsQuery) (recollect.NextStepsReply, error) {
			return c.space.NextSteps(c.ctx, q)
		})
	handleJSON(tagEpisodes.route("similar-episodes", "POST S/episodes/similar", "Find similar episodes", "The nearest by task, first state and, if asked, time.").needs(access.Read),
		func(c *call, _ *none, q recollect.SimilarEpisodesQuery) (recollect.SimilarEpisodesReply, error) {
			return c.space.SimilarEpisodes(c.ctx, q)
		})
	handle(tagEpisodes.route("list-episodes", "GET S/episodes", "List episodes", "Without their steps."),
		func(c *call, p *PageParams) (recollect.Page[recollect.EpisodeSummary], error) {
			return c.space.Episodes(c.ctx, p.paging())
		})
	handle(tagEpisodes.route("get-episode", "GET S/episodes/{id}", "Read an episode", "With a page of its steps, in order."),
		func(c *call, p *trajectoryParams) (recollect.TrajectoryPage, error) {
			return c.space.Trajectory(c.ctx, recollect.TrajectoryQuery(*p))
		})
	handle(tagEpisodes.route("get-dynamics", "GET S/episodes/{id}/dynamics", "Show how an episode moves", "Its velocity, noise and change points."),
		func(c *call, p *idParams) (recollect.Dynamics, error) { return c.space.Dynamics(c.ctx, p.ID) })
	handleJSON(tagEpisodes.route("append-steps", "POST S/episodes/{id}/steps", "Append steps as an agent runs",
		"Starts the episode if it is new and a task is given. Steps that contradict stored ones, or would leave a gap, are a conflict."),
		func(c *call, p *idParams, a appendRequest) (recollect.AppendStepsResult, error) {
			return c.space.AppendSteps(c.ctx, recollect.AppendStepsRequest{
				ID: p.ID, Task: a.Task, From: a.From, Steps: a.Steps, Reward: a.Reward, Time: a.Time, Metadata: a.Metadata,
			})
		})
	handleJSON(tagEpisodes.route("set-reward", "PUT S/episodes/{id}/reward", "Set the reward of an episode", ""),
		func(c *call, p *idParams, body rewardRequest) (none, error) {
			if body.Reward == nil {
				return none{}, invalid.Field("reward", "is required")
			}
			return none{}, c.space.SetReward(c.ctx, p.ID, *body.Reward)
		})
}

func recordEpisodes(c *call, _ *none, req recollect.RecordEpisodesRequest) (recollect.RecordEpisodesResult, error) {
	if req.Episodes == nil {
		return recollect.RecordEpisodesResult{}, invalid.Field("episodes", "is required")
	}
	result, err := c.space.RecordEpisodes(c.ctx, recollect.RecordEpisodesRequest{Episodes: req.Episodes, NoForget: !c.mayForget()})
	if err == nil && req.Wait {
		result.Embedding = c.distillation(true)
	}
	result.IDs = orEmpty(result.IDs)
	return result, err
}
