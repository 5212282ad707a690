package queue

import (
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/tokens"
)

// lineTokens is what a message's handle, speaker and quotes add to a prompt.
const lineTokens = 5

// PersonTokens is the largest allowance: that of a person's message.
const PersonTokens = 3000

// Distillable reports whether a model is ever shown a message. System prompts are not.
func Distillable(m storage.Message) bool {
	return m.Role != graph.RoleSystem && strings.TrimSpace(m.Text) != ""
}

// Allowance returns how many tokens of a message a prompt may show. What
// people say is the matter of memory. Of an assistant's or a tool's words the
// gist is enough, since passages keep the rest.
func Allowance(m storage.Message) int {
	switch m.Role {
	case graph.RoleAssistant:
		return 34
	case graph.RoleTool:
		return 60
	}
	return PersonTokens
}

// PromptTokens estimates what a message adds to a distillation prompt.
func PromptTokens(m storage.Message) int {
	if !Distillable(m) {
		return 0
	}
	most := Allowance(m)
	// No token is longer than this on average, so the rest need not be read.
	head := m.Text[:min(len(m.Text), 8*most)]
	if len(head) < len(m.Text) {
		return lineTokens + most
	}
	return lineTokens + min(tokens.Estimate(head), most)
}
