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

// Distillable reports whether a model is ever shown a message. System prompts,
// documents and facts that were added by hand are not.
func Distillable(m storage.Message) bool {
	document := m.Role == graph.RoleTool && strings.HasPrefix(m.Conversation, graph.DocumentPrefix)
	return m.Role != graph.RoleSystem && !document && !m.HoldsFact() && strings.TrimSpace(m.Text) != ""
}

// Allowance returns how many tokens of a message a prompt may show. What people
// say is the matter of memory. A short message of an assistant or a tool is
// mostly its conclusion, and is shown whole. Of a long one a few sentences are
// enough, since passages keep the rest.
func Allowance(m storage.Message) int {
	const short, ofAssistant, ofTool = 240, 60, 120
	switch {
	case m.Role == graph.RoleUser:
		return PersonTokens
	case tokensUpTo(m.Text, short+1) <= short:
		return short
	case m.Role == graph.RoleTool:
		return ofTool
	}
	return ofAssistant
}

// PromptTokens estimates what a message adds to a distillation prompt.
func PromptTokens(m storage.Message) int {
	if !Distillable(m) {
		return 0
	}
	return lineTokens + tokensUpTo(m.Text, Allowance(m))
}

// tokensUpTo estimates the tokens of s, up to most.
func tokensUpTo(s string, most int) int {
	if len(s) > 8*most { // no token is longer on average, so s need not be read
		return most
	}
	return min(tokens.Estimate(s), most)
}
