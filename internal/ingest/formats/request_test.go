package formats_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/ingest/formats"
)

func TestParseMessage(t *testing.T) {
	at := time.Unix(1741597200, 0).UTC()
	for raw, want := range map[string][]formats.Message{
		`{"type":"ai","content":"Hi","created_at":1741597200}`: {{Role: "assistant", Text: "Hi", Time: at}},
		`{"id":"m","content":[{"type":"tool_result","content":"42"},{"type":"text","text":"So?"}]}`: {
			{ID: "m.1", Role: "tool", Text: "42"}, {ID: "m", Role: "user", Text: "So?"},
		},
		`{"role":"assistant","content":null,"tool_calls":[{"id":"c"}]}`: nil,
	} {
		_, got, err := formats.ParseMessage([]byte(raw))
		require.NoError(t, err, raw)
		assert.Equal(t, want, got, raw)
	}
	for raw, field := range map[string]string{
		`{"content":" "}`: "content", `{"content":5}`: "content", `{}`: "content", `{"role":"boss","content":"x"}`: "role",
		`{"content":"x","timestamp":"01/02/2025"}`: "time", `{"content":"x","metadata":3}`: "metadata",
	} {
		_, _, err := formats.ParseMessage([]byte(raw))
		assert.ErrorContains(t, err, field, raw)
	}
}
