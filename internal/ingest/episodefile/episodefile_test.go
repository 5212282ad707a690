package episodefile

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/trajectory"
)

const (
	episode = `{"id": 7, "task": "water the ferns", "reward": 0.5, "time": "2025-03-10T09:00:00+01:00",
		"metadata": {"run": 9007199254740993},
		"steps": [{"state": {"soil": "dry"}, "action": "fill can", "observation": "full"}, {"action": 3}]}`
	openAI = `{"reward": 1, "messages": [
		{"role": "system", "content": "You run a library."},
		{"role": "user", "content": "Renew my loans."},
		{"role": "assistant", "content": "Your card number?"},
		{"role": "user", "content": "It is 41."},
		{"role": "assistant", "content": null, "tool_calls": [
			{"id": "a", "function": {"name": "loans", "arguments": "{\"card\": 41}"}},
			{"id": "b", "function": {"name": "fines", "arguments": "not JSON"}},
			{"id": "c", "function": {"name": "holds", "arguments": "{}"}}]},
		{"role": "tool", "tool_call_id": "b", "content": "no fines"},
		{"role": "tool", "tool_call_id": "a", "content": "one atlas"},
		{"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "renew", "arguments": "{}"}}]},
		{"role": "tool", "tool_call_id": "c", "content": "renewed"}]}`
	anthropic = `{"task": "forecast", "messages": [
		{"role": "user", "content": "Will it rain?"},
		{"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "weather", "input": {"day": 1}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "showers"}]}]}`
)

func TestEpisode(t *testing.T) {
	e, err := Parse(json.RawMessage(episode))
	require.NoError(t, err)
	assert.False(t, e.Transcript)
	assert.Equal(t, "7", e.ID)
	assert.Equal(t, new(0.5), e.Reward)
	assert.Equal(t, "2025-03-10T09:00:00+01:00", e.Time.Format(time.RFC3339))
	assert.Equal(t, json.Number("9007199254740993"), e.Metadata["run"])
	assert.Equal(t, []trajectory.Step{{State: `{"soil":"dry"}`, Action: "fill can", Observation: "full"}, {Action: "3"}}, e.Steps)
}

func TestTranscripts(t *testing.T) {
	e, err := Parse(json.RawMessage(openAI))
	require.NoError(t, err)
	assert.True(t, e.Transcript)
	assert.Equal(t, "Renew my loans.", e.Task)
	assert.Equal(t, []trajectory.Step{
		{State: "It is 41.", Action: `loans({"card":41})`, Observation: "one atlas"},
		{State: "It is 41.", Action: "fines(not JSON)", Observation: "no fines"},
		{State: "It is 41.", Action: "holds({})"},
		{State: "one atlas", Action: "renew({})", Observation: "renewed"},
	}, e.Steps)
	assert.Equal(t, "loans", Tool(e.Steps[0].Action))

	e, err = Parse(json.RawMessage(anthropic))
	require.NoError(t, err)
	assert.Equal(t, "forecast", e.Task)
	assert.Nil(t, e.Reward)
	assert.Equal(t, []trajectory.Step{{State: "Will it rain?", Action: `weather({"day":1})`, Observation: "showers"}}, e.Steps)
}

func TestFaultsNameTheirField(t *testing.T) {
	for line, field := range map[string]string{
		`{"task": "t", "reward": "high"}`:                   "reward",
		`{"task": "t", "reward": "1"}`:                      "reward",
		`{"task": "t", "reward": true}`:                     "reward",
		`{"task": "t", "reward": 1e999}`:                    "reward",
		`{"task": "t", "id": {}}`:                           "id",
		`{"task": "t", "metadata": []}`:                     "metadata",
		`{"task": "t", "steps": {}}`:                        "steps",
		`{"task": "t", "steps": [{"action": "a"}, "b"]}`:    "steps[1]",
		`{"steps": [{"action": "a", "time": "some time"}]}`: "steps[0].time",
		`{"messages": "hello"}`:                             "messages",
		`{"content": "a message"}`:                          "steps",
	} {
		_, err := Parse(json.RawMessage(line))
		var refusal *invalid.Error
		require.ErrorAs(t, err, &refusal, line)
		assert.Equal(t, field, refusal.Field, line)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{episode, openAI, anthropic, `[]`, `null`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		e, err := Parse(raw)
		if err != nil {
			assert.Zero(t, e)
		} else {
			assert.True(t, json.Valid(raw), "accepted what is not JSON")
		}
	})
}
