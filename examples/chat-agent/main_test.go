package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func TestItRemembersAcrossRestarts(t *testing.T) {
	server := llmtest.NewServer(t, func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.User, `"My cat is called Miso."`) {
			return llmtest.Reply{Text: "Miso."}
		}
		return llmtest.Reply{Text: "I see."}
	})
	store := filepath.Join(t.TempDir(), "chat.db")
	session := func(space, input string) string {
		var out strings.Builder
		args := []string{"-model", "mock", "-url", server.URL, "-store", store, "-embedder", "none", "-space", space}
		require.NoError(t, run(t.Context(), args, strings.NewReader(input), &out))
		return out.String()
	}
	assert.Equal(t, "> I see.\n> > \n", session("ada", "My cat is called Miso.\n\n"))
	assert.Equal(t, "> Miso.\n> \n", session("ada", "What is my cat called?\n"))
	assert.Equal(t, "> I see.\n> \n", session("bo", "What is my cat called?\n"))
}
