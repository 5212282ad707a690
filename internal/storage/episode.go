package storage

import (
	"context"
	"encoding/json"
	"time"

	"github.com/recollect/recollect/graph"
)

// Episode is one run of a task.
type Episode struct {
	Key      graph.ID        `json:"-"` // derived from ID
	ID       string          `json:"id"`
	Task     string          `json:"task"`
	Reward   *float64        `json:"reward,omitempty"` // nil until it is known
	Time     time.Time       `json:"time,omitzero"`
	Metadata json.RawMessage `json:"metadata,omitempty"` // a JSON object, or nil
	StoredAt time.Time       `json:"stored_at"`
	Steps    int             `json:"steps"`              // how many it has
	Revision graph.ID        `json:"revision,omitempty"` // changes when stored steps are rewritten, not when steps are appended
	Embedded int             `json:"embedded,omitempty"` // how many of its first steps have vectors
	Model    string          `json:"model,omitempty"`    // of its vectors and its steps'
	Vector   []byte          `json:"vector,omitempty"`   // opaque to the store
}

// EpisodeKey derives the key of an episode from its ID.
func EpisodeKey(id string) graph.ID { return graph.NewID("episode", id) }

// Step is what an agent saw and did at one point of an episode.
type Step struct {
	Episode     graph.ID        `json:"-"`     // the episode's key
	Index       int             `json:"index"` // from 0, without gaps
	State       string          `json:"state"`
	Action      string          `json:"action"`
	Observation string          `json:"observation,omitempty"`
	Time        time.Time       `json:"time,omitzero"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	Vector      []byte          `json:"vector,omitempty"` // opaque to the store
}

// StepSpan is the steps of an episode from From up to, not including, To.
type StepSpan struct {
	Episode  graph.ID
	From, To int
}

// EpisodeChange is the latest state of one episode.
type EpisodeChange struct {
	Seq     int64
	Key     graph.ID
	Episode *Episode // nil if it was deleted
}

// EpisodeReader reads episodes.
type EpisodeReader interface {
	// Episodes returns the episodes with these keys, in the order asked.
	Episodes(ctx context.Context, keys []graph.ID) ([]Episode, error)
	// ListEpisodes lists up to limit episodes after a key, by key.
	ListEpisodes(ctx context.Context, after graph.ID, limit int) ([]Episode, error)
	// Steps returns the steps of each span in order, span after span.
	Steps(ctx context.Context, spans []StepSpan) ([]Step, error)
	// EpisodeChanges is to episodes what Changes is to contents. Both draw on
	// one sequence.
	EpisodeChanges(ctx context.Context, after int64, limit int) (Head, []EpisodeChange, error)
}

// EpisodeWriter writes episodes. Each episode that is put or deleted takes the
// next number of the change sequence.
type EpisodeWriter interface {
	// PutEpisodes stores episodes, and removes their steps from index Steps on.
	PutEpisodes(ctx context.Context, episodes []Episode) error
	// PutSteps stores steps of episodes that exist, identified by episode and
	// index. The caller puts the episode in the same transaction.
	PutSteps(ctx context.Context, steps []Step) error
	// DeleteEpisodes removes episodes with their steps.
	DeleteEpisodes(ctx context.Context, keys []graph.ID) error
}
