package storage

import (
	"context"
	"encoding/json"
	"time"

	"github.com/recollect/recollect/graph"
)

// Episode is one run of a task.
type Episode struct {
	Key            graph.ID // derived from ID
	ID, Task       string
	Reward         *float64 // nil until it is known
	Time, StoredAt time.Time
	Metadata       json.RawMessage // a JSON object, or nil
	Steps          int             // how many it has
	Revision       graph.ID        // changes when stored steps are rewritten, not when steps are appended
	Embedded       int             // how many of its first steps have vectors
	Model          string          // of its vectors and its steps'
	Vector         []byte          // opaque to the store
}

// Step is what an agent saw and did at one point of an episode.
type Step struct {
	Episode                    graph.ID // the episode's key
	Index                      int      // from 0, without gaps
	State, Action, Observation string
	Time                       time.Time
	Metadata                   json.RawMessage
	Vector                     []byte // opaque to the store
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
