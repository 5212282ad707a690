package mcp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArgumentsAreTakenAsModelsWriteThem(t *testing.T) {
	s := newSession(t)
	for _, absent := range []any{nil, ""} {
		stored := s.call("remember", args{"content": "Tomasz plays the oboe.", "conversation": absent, "role": absent, "speaker": absent, "time": absent})
		assert.Equal(t, "default", stored.Conversation)
		assert.NotEmpty(t, s.call("recall", args{"question": "oboe", "limit": absent, "mode": absent, "after": absent, "conversation": absent}).Evidence)
		assert.NotEmpty(t, s.call("timeline", args{"from": absent, "cursor": absent, "limit": absent}).Evidence)
		s.call("next_steps", args{"task": "tea", "recent_actions": absent, "min_reward": absent})

		id := s.call("record_episode", args{"task": "tea", "episode": absent, "reward": absent, "steps": []args{{"action": "boil", "state": absent}}}).Episode
		assert.Equal(t, "Erased.", s.call("forget", args{"episode": id, "conversation": absent, "message": absent, "dry_run": absent}).Note)
		assert.Contains(t, s.fails("forget", args{"conversation": "default", "message": absent}), "whole_conversation")
		s.call("forget", args{"conversation": "default", "message": absent, "whole_conversation": "true"})
		assert.Empty(t, s.recall("oboe"))
	}

	for _, content := range []string{"Tomasz plays the oboe.", "Tomasz teaches the oboe."} {
		assert.Equal(t, "12345678901234567890", s.call("remember", args{"content": content, "conversation": json.Number("12345678901234567890")}).Conversation)
	}
	assert.Len(t, s.call("recall", args{"question": "oboe", "limit": "1"}).Evidence, 1)
	for _, cues := range []any{`["nobody", "Tomasz"]`, "Tomasz"} {
		assert.NotEmpty(t, s.call("list_tags", args{"cues": cues}).Paths, cues)
	}
	s.call("record_episode", args{"task": "make tea", "reward": "0.75", "steps": `[{"state": "cold kettle", "action": "boil", "observation": null}]`})
	assert.Len(t, s.call("next_steps", args{"task": "make tea", "min_reward": "0.7"}).Matches, 1)
	assert.Empty(t, s.call("next_steps", args{"task": "make tea", "min_reward": "0.8"}).Matches)

	assert.Contains(t, s.fails("recall", args{"question": "oboe", "limit": "many"}), "limit")
	assert.Empty(t, s.call("recall", args{"question": "oboe", "where": `[{"key": "room", "op": "eq", "value": ""}]`}).Evidence)
	assert.Contains(t, s.fails("recall", args{"question": nil}), "question")
	assert.Contains(t, s.fails("list_tags", args{"cues": `["Tomasz"`}), "cues")
	assert.Contains(t, s.fails("forget", args{"conversation": "12345678901234567890", "dry_run": "perhaps"}), "dry_run")
}

func TestAClippedHitKeepsTheSentenceThatMatched(t *testing.T) {
	s := newSession(t)
	const filler, hit = "The garden needs weeding again this week. ", "The garden key is under the blue flowerpot. "
	for i := range 40 {
		s.call("remember", args{"role": "assistant", "conversation": fmt.Sprint(i),
			"content": strings.Repeat(filler, i%30) + hit + strings.Repeat(filler, 30-i%30) + fmt.Sprintf("That is day %d.", i)})
	}
	found := s.call("recall", args{"question": "Where is the garden key?", "limit": 40}).Evidence
	require.Greater(t, len(found), 20)
	for _, e := range found {
		assert.True(t, e.Clipped)
		assert.Contains(t, e.Text, strings.TrimSpace(hit))
	}
}
