package trajectory

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/secrets"
)

const maxIDBytes = 1024

// checker validates the fields of a request, and keeps the first fault.
type checker struct {
	cfg    *Config
	prefix string // of field names, such as "episodes[2]."
	err    error
}

func (c *checker) keepFirst(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *checker) refuse(field, format string, args ...any) {
	c.keepFirst(invalid.Field(c.prefix+field, format, args...))
}

func (c *checker) textUpTo(field, s string, limit int) {
	c.keepFirst(invalid.Text(c.prefix+field, s, limit))
}

func (c *checker) text(field, s string) { c.textUpTo(field, s, c.cfg.TextBytes) }

func (c *checker) required(field, s, advice string) {
	if blank(s) {
		c.refuse(field, "is missing: %s", advice)
	}
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func (c *checker) id(s string) {
	c.textUpTo("id", s, maxIDBytes)
	c.required("id", s, "name the episode")
}

func (c *checker) number(field string, v *float64) {
	if v != nil && (math.IsNaN(*v) || math.IsInf(*v, 0)) {
		c.refuse(field, "is %v: give a finite number", *v)
	}
}

// count returns a count that is within its bounds, or its default for 0.
func (c *checker) count(field string, n, byDefault, most int) int {
	if n < 0 || n > most {
		c.refuse(field, "is %d: give a number from 0 to %d", n, most)
	}
	if n == 0 {
		return byDefault
	}
	return n
}

func (c *checker) time(field string, t time.Time) time.Time {
	t, err := invalid.Time(c.prefix+field, t)
	c.keepFirst(err)
	return t
}

func (c *checker) metadata(field string, metadata map[string]any) json.RawMessage {
	raw, err := invalid.Metadata(c.prefix+field, metadata, c.cfg.MetadataBytes, c.cfg.MetadataDepth)
	c.keepFirst(err)
	if c.cfg.MaskStored {
		return secrets.MaskJSON(raw)
	}
	return raw
}

// masked masks the credentials in a text, if they are not to be stored.
func (c *checker) masked(s string) string {
	if c.cfg.MaskStored {
		return secrets.Mask(s)
	}
	return s
}

func (c *checker) steps(steps []Step) []storage.Step {
	stored := make([]storage.Step, len(steps))
	for i, s := range steps {
		at := checker{cfg: c.cfg, prefix: fmt.Sprintf("%ssteps[%d].", c.prefix, i)}
		at.required("action", s.Action, "every step says what was done")
		at.text("action", s.Action)
		at.text("state", s.State)
		at.text("observation", s.Observation)
		stored[i] = storage.Step{
			State: c.masked(s.State), Action: c.masked(s.Action), Observation: c.masked(s.Observation),
			Time: at.time("time", s.Time), Metadata: at.metadata("metadata", s.Metadata),
		}
		c.keepFirst(at.err)
	}
	return stored
}

// run is an episode with steps, as the store takes them.
type run struct {
	storage.Episode
	steps []storage.Step
}

// run validates an episode, and derives its id if it has none.
func (c *checker) run(e Episode) run {
	c.text("task", e.Task)
	c.number("reward", e.Reward)
	r := run{
		storage.Episode{ID: e.ID, Task: c.masked(e.Task), Reward: e.Reward, Time: c.time("time", e.Time), Metadata: c.metadata("metadata", e.Metadata)},
		c.steps(e.Steps),
	}
	if r.ID == "" && c.err == nil {
		// Stored ids are hashes of this JSON: a new field of Episode or Step must be omitted when empty.
		whole, err := json.Marshal(e)
		if err != nil {
			c.refuse("id", "is missing, and cannot be derived: %v", err)
		}
		r.ID = string(graph.NewID("run", string(whole)))
	}
	c.id(r.ID)
	r.Key = storage.EpisodeKey(r.ID)
	return r
}
