package mcp

import (
	"context"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
	"github.com/recollect/recollect/trajectory"
)

func init() {
	define("record_episode", "Record an episode", access.Write, (*client).recordEpisode,
		"Store how you carried out a task, step by step, and how well it went, so that next_steps can guide later attempts. Failures are worth recording too.")
	define("next_steps", "Next steps", access.Read, (*client).nextSteps,
		"Find where recorded episodes stood as you stand now in a task, and see what was done next and whether it succeeded.")
}

// stepSchema is the part of a step that a model is asked for.
var stepSchema = &jsonschema.Schema{Type: "object", Required: []string{"action"}, Properties: map[string]*jsonschema.Schema{
	"state":       {Type: "string", Description: "What you saw before acting."},
	"action":      {Type: "string", Description: "What you did."},
	"observation": {Type: "string", Description: "What came of it."},
}}

type recordArgs struct {
	Task    string           `json:"task,omitempty" jsonschema:"What was to be done. Required for a new episode."`
	Steps   []recollect.Step `json:"steps,omitempty" jsonschema:"The steps, in order."`
	Reward  *float64         `json:"reward,omitempty" jsonschema:"1 for success, 0 for failure, or between. Leave it out until it is known."`
	Episode string           `json:"episode,omitempty" jsonschema:"The id of an episode, to add steps to its end or to give its reward."`
}

type recorded struct {
	Episode string `json:"episode"`
}

func (c *client) recordEpisode(ctx context.Context, in recordArgs) (recorded, error) {
	if in.Episode != "" {
		_, err := c.space.AppendSteps(ctx, recollect.AppendStepsRequest{ID: in.Episode, Task: in.Task, Steps: in.Steps, Reward: in.Reward})
		return recorded{Episode: in.Episode}, err
	}
	result, err := c.space.RecordEpisodes(ctx, recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{Task: in.Task, Steps: in.Steps, Reward: in.Reward}}})
	if err != nil {
		return recorded{}, err
	}
	return recorded{Episode: result.IDs[0]}, nil
}

type nextArgs struct {
	Task          string   `json:"task" jsonschema:"What you are trying to do."`
	State         string   `json:"state,omitempty" jsonschema:"What you see now."`
	RecentActions []string `json:"recent_actions,omitempty" jsonschema:"What you have just done, oldest first."`
	MinReward     *float64 `json:"min_reward,omitempty" jsonschema:"Only episodes with at least this reward."`
	Limit         int      `json:"limit,omitempty" jsonschema:"The most episodes to return; 5 by default."`
}

type match struct {
	Episode string             `json:"episode"`
	Task    string             `json:"task"`
	Outcome trajectory.Outcome `json:"outcome"`
	Reward  *float64           `json:"reward,omitempty"`
	Next    []recollect.Step   `json:"next"` // the first is what was done in the matched state
}

type matches struct {
	Note     string   `json:"note"`
	Warnings []string `json:"warnings,omitempty"`
	Matches  []match  `json:"matches"`
}

func (c *client) nextSteps(ctx context.Context, in nextArgs) (matches, error) {
	reply, err := c.space.NextSteps(ctx, recollect.NextStepsQuery{
		Search: recollect.EpisodeSearch{Task: in.Task, State: in.State, MinReward: in.MinReward, Limit: in.Limit}, RecentActions: in.RecentActions,
	})
	texts := 0
	for _, m := range reply.Matches {
		texts += 1 + 3*len(m.Next)
	}
	size := share(texts)
	out := matches{Note: noteFor(len(reply.Matches), "No recorded episode is like this."), Warnings: reply.Warnings, Matches: []match{}}
	for _, m := range reply.Matches {
		brief := match{Episode: m.Episode, Task: clip(m.Task, size), Outcome: m.Outcome, Reward: m.Reward}
		for _, s := range m.Next {
			brief.Next = append(brief.Next, recollect.Step{State: clip(s.State, size), Action: clip(s.Action, size), Observation: clip(s.Observation, size)})
		}
		out.Matches = append(out.Matches, brief)
	}
	return out, err
}
