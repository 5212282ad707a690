// Package episodefile reads episodes from JSON: as they are written for the
// API, or as tool-calling transcripts with a reward.
package episodefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/trajectory"
)

// Entry is one episode of a file.
type Entry struct {
	trajectory.Episode
	Transcript bool // its steps are the tool calls of a transcript
}

// Parse reads a JSON object that has either "steps" or "messages". An error
// names the field at fault.
func Parse(raw json.RawMessage) (Entry, error) {
	var fault error
	o := objectOf(raw, "", &fault)
	if fault != nil {
		return Entry{}, fault
	}
	e := Entry{Episode: trajectory.Episode{
		ID: o.id(), Task: o.text("task"), Reward: o.reward(), Time: o.time(), Metadata: o.metadata(),
	}}
	switch {
	case o.has("steps"):
		e.Steps = o.steps()
	case o.has("messages"):
		turns, err := formats.Turns(o.members["messages"])
		if err != nil {
			o.refuse("messages", "%v", err)
		}
		e.Transcript = true
		fromTranscript(&e.Episode, turns)
	case !o.has("task"):
		o.refuse("steps", `is missing: give an episode's "task" and "steps", or a transcript's "messages"`)
	}
	if fault != nil {
		return Entry{}, fault
	}
	return e, nil
}

// object reads the members of a JSON object, and keeps the first fault.
type object struct {
	members map[string]json.RawMessage
	prefix  string
	fault   *error
}

func objectOf(raw json.RawMessage, field string, fault *error) object {
	o := object{fault: fault}
	err := json.Unmarshal(raw, &o.members)
	switch {
	case err != nil && field == "":
		*fault = errors.New("an episode must be a JSON object")
	case err != nil:
		o.refuse(field, "must be an object")
	case field != "":
		o.prefix = field + "."
	}
	return o
}

func (o object) refuse(field, format string, args ...any) {
	if *o.fault == nil {
		*o.fault = invalid.Field(o.prefix+field, format, args...)
	}
}

func (o object) has(field string) bool {
	raw, ok := o.members[field]
	return ok && string(raw) != "null"
}

// text reads a string. An object, array or number is kept as its JSON, since
// environments often log states and actions as data.
func (o object) text(field string) string {
	if !o.has(field) {
		return ""
	}
	var s string
	if json.Unmarshal(o.members[field], &s) == nil {
		return s
	}
	return compact(string(o.members[field]))
}

// compact returns JSON without its spaces, and any other text as it is.
func compact(s string) string {
	var buf bytes.Buffer
	if json.Compact(&buf, []byte(s)) != nil {
		return s
	}
	return buf.String()
}

func (o object) id() string {
	if o.has("id") && bytes.ContainsAny(o.members["id"][:1], "{[") {
		o.refuse("id", "must be a string or a number")
	}
	return o.text("id")
}

func (o object) reward() *float64 {
	if !o.has("reward") {
		return nil
	}
	reward, err := strconv.ParseFloat(string(o.members["reward"]), 64)
	if err != nil {
		o.refuse("reward", "is not a number: give one such as 1 or 0, or leave it out")
	}
	return &reward
}

func (o object) time() time.Time {
	s := o.text("time")
	if s == "" {
		return time.Time{}
	}
	t, err := formats.ParseTime(s, formats.Options{})
	if err != nil {
		o.refuse("time", "%v", err)
	}
	return t
}

func (o object) metadata() (metadata map[string]any) {
	if !o.has("metadata") {
		return nil
	}
	d := json.NewDecoder(bytes.NewReader(o.members["metadata"]))
	d.UseNumber()
	if d.Decode(&metadata) != nil {
		o.refuse("metadata", "must be an object")
	}
	return metadata
}

func (o object) steps() []trajectory.Step {
	var items []json.RawMessage
	if json.Unmarshal(o.members["steps"], &items) != nil {
		o.refuse("steps", "must be an array")
	}
	steps := make([]trajectory.Step, len(items))
	for i, item := range items {
		s := objectOf(item, fmt.Sprintf("steps[%d]", i), o.fault)
		steps[i] = trajectory.Step{
			State: s.text("state"), Action: s.text("action"), Observation: s.text("observation"),
			Time: s.time(), Metadata: s.metadata(),
		}
	}
	return steps
}
