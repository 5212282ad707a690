package mcp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResultsHoldNoCredentials(t *testing.T) {
	s := newSession(t)
	s.call("record_episode", args{"task": "migrate", "steps": []args{{"state": "the schema is old", "action": "psql postgres://ada:hunter2@db"}}})
	query := args{"task": "migrate", "state": "the schema is old"}
	assert.Equal(t, "psql postgres://ada:[password]@db", s.call("next_steps", query).Matches[0].Next[0].Action)
	assert.NotContains(t, s.text("next_steps", query, false), "hunter2")

	id := s.call("remember", args{"content": "postgres://ada:hunter2@db", "conversation": "c"}).Message
	assert.NotContains(t, s.text("read_messages", args{"conversation": "c", "message": id, "offset": 11}, false), "hunter2")
}
