package llm_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/dev/testenv"
	"github.com/recollect/recollect/internal/model/llm"
)

func TestRealModel(t *testing.T) {
	url, model := testenv.Model(t)
	g, err := llm.New(llm.Config{URL: url, Model: model})
	require.NoError(t, err)
	req := llm.Request{
		Name: "capital", System: "Answer in JSON.", User: "What is the capital of France?", MaxTokens: 60,
		Schema: json.RawMessage(`{"type":"object","properties":{"capital":{"type":"string"}},"required":["capital"],"additionalProperties":false}`),
	}
	var got struct{ Capital string }
	used, err := g.Call(t.Context(), req, &got)
	require.NoError(t, err)
	t.Logf("%+v for %+v", got, used)
	assert.Contains(t, got.Capital, "Paris")
	assert.Equal(t, 1, used.Calls)

	req.MaxTokens = 2
	_, err = g.Call(t.Context(), req, &got)
	require.ErrorIs(t, err, llm.ErrTruncated)

	req.User = strings.Repeat("one two three ", 50_000)
	_, err = g.Call(t.Context(), req, &got)
	require.ErrorIs(t, err, llm.ErrTooLong)
}
