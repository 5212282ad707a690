package trajectory

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// Step is what an agent saw and did at one point of an episode. Only Action is required.
type Step struct {
	State       string         `json:"state" doc:"What the agent saw." required:"false"`
	Action      string         `json:"action" doc:"What it did."`
	Observation string         `json:"observation,omitempty" doc:"What the action brought."`
	Time        time.Time      `json:"time,omitzero"`
	Metadata    map[string]any `json:"metadata,omitempty"`
}

// Episode is one run of a task. Only Task is required.
type Episode struct {
	ID       string         `json:"id,omitempty" doc:"Derived from the rest if empty."`
	Task     string         `json:"task"`
	Reward   *float64       `json:"reward,omitempty" doc:"It can be set later."`
	Time     time.Time      `json:"time,omitzero" doc:"By default that of the first step, or of arrival."`
	Metadata map[string]any `json:"metadata,omitempty"`
	Steps    []Step         `json:"steps,omitempty"`
}

// Summary is a stored episode without its steps.
type Summary struct {
	ID        string         `json:"id"`
	Task      string         `json:"task"`
	Reward    *float64       `json:"reward"`
	Time      time.Time      `json:"time,omitzero"`
	Metadata  map[string]any `json:"metadata,omitempty"`
	StepCount int            `json:"step_count"`
}

// Outcome says how a run went, by its reward.
type Outcome string

// The outcomes of a run.
const (
	Success Outcome = "success"
	Failure Outcome = "failure"
	Unknown Outcome = "unknown" // it has no reward yet
)

func outcomeOf(reward *float64, successAt float64) Outcome {
	switch {
	case reward == nil:
		return Unknown
	case *reward >= successAt:
		return Success
	}
	return Failure
}

func keyOf(id string) graph.ID { return storage.EpisodeKey(id) }

func summaryOf(e storage.Episode) Summary {
	return Summary{ID: e.ID, Task: e.Task, Reward: e.Reward, Time: e.Time, Metadata: storage.DecodeMetadata(e.Metadata), StepCount: e.Steps}
}

func stepsOf(stored []storage.Step) []Step {
	steps := make([]Step, len(stored))
	for i, s := range stored {
		steps[i] = Step{State: s.State, Action: s.Action, Observation: s.Observation, Time: s.Time, Metadata: storage.DecodeMetadata(s.Metadata)}
	}
	return steps
}

func sameJSON(a, b json.RawMessage) bool {
	return reflect.DeepEqual(storage.DecodeMetadata(a), storage.DecodeMetadata(b))
}
