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

func (c *checker) note(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *checker) refuse(field, format string, args ...any) {
	c.note(invalid.Field(c.prefix+field, format, args...))
}

func (c *checker) sized(field, s string, limit int) { c.note(invalid.Text(c.prefix+field, s, limit)) }

func (c *checker) text(field, s string) { c.sized(field, s, c.cfg.TextBytes) }

func (c *checker) required(field, s, advice string) {
	if blank(s) {
		c.refuse(field, "is missing: %s", advice)
	}
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

func (c *checker) id(s string) {
	c.sized("id", s, maxIDBytes)
	c.required("id", s, "name the episode")
}

func (c *checker) number(field string, v *float64) {
	if v != nil && (math.IsNaN(*v) || math.IsInf(*v, 0)) {
		c.refuse(field, "is %v: give a finite number", *v)
	}
}

// count returns a count that is within its bounds, or its default for 0.
func (c *checker) count(field string, n, otherwise, most int) int {
	if n < 0 || n > most {
		c.refuse(field, "is %d: give a number from 0 to %d", n, most)
	}
	if n == 0 {
		return otherwise
	}
	return n
}

func (c *checker) time(field string, t time.Time) time.Time {
	t, err := invalid.Time(c.prefix+field, t)
	c.note(err)
	return t
}

func (c *checker) metadata(field string, metadata map[string]any) json.RawMessage {
	raw, err := invalid.Metadata(c.prefix+field, metadata, c.cfg.MetadataBytes, c.cfg.MetadataDepth)
	c.note(err)
	if c.cfg.MaskStored {
		return secrets.MaskJSON(raw)
	}
	return raw
}

// stored returns a text as it is to be stored.
func (c *checker) stored(s string) string {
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
			State: c.stored(s.State), Action: c.stored(s.Action), Observation: c.stored(s.Observation),
			Time: at.time("time", s.Time), Metadata: at.metadata("metadata", s.Metadata),
		}
		c.note(at.err)
	}
	return stored
}

// run is an episode with steps, as the store takes them.
type run struct {
	storage.Episode
	steps []storage.Step
}

func (c *checker) run(e Episode) run {
	c.text("task", e.Task)
	c.number("reward", e.Reward)
	r := run{
		storage.Episode{ID: e.ID, Task: c.stored(e.Task), Reward: e.Reward, Time: c.time("time", e.Time), Metadata: c.metadata("metadata", e.Metadata)},
		c.steps(e.Steps),
	}
	if r.ID == "" && c.err == nil {
		// Stored ids rest on this JSON: a new field of Episode or Step must be omitted when empty.
		whole, err := json.Marshal(e)
		if err != nil {
			c.refuse("id", "is missing, and cannot be derived: %v", err)
		}
		r.ID = string(graph.NewID("run", string(whole)))
	}
	c.id(r.ID)
	r.Key = keyOf(r.ID)
	return r
}
