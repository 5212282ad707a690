package langchain

import (
	"context"
	"errors"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/text"
)

// NewRecallTool returns the tool "recall", whose input is a question and whose
// output is the evidence, quoted and dated. In deep mode the answer comes first.
func NewRecallTool(space *recollect.Space, opts RecallOptions) tools.Tool {
	return tool{
		name:        "recall",
		description: "Searches long-term memory of earlier conversations. Use it for anything about the past or about the user. The input is a question in plain language.",
		call: func(ctx context.Context, question string) (string, error) {
			result, err := opts.recall(ctx, space, question)
			if err != nil {
				return "", err
			}
			var lines []string
			if result.Answer != nil {
				lines = append(lines, "The memory's answer: "+text.Quote(*result.Answer))
			}
			if len(result.Evidence) == 0 {
				lines = append(lines, "Nothing was found for this question.")
			}
			for _, warning := range result.Warnings {
				lines = append(lines, "Warning: "+warning)
			}
			return strings.TrimSpace(strings.Join(append(lines, result.Context), "\n")), nil
		},
	}
}

// RememberOptions say how the tool "remember" files what it is given.
type RememberOptions struct {
	Conversation string // "default" if empty
	// Role is "user" by default, which suits an agent that notes what its user
	// tells it. Only what a user said becomes a fact about the user.
	Role     string
	Speaker  string
	Metadata map[string]any
}

// NewRememberTool returns the tool "remember", which stores its input as a message.
func NewRememberTool(space *recollect.Space, opts RememberOptions) tools.Tool {
	return tool{
		name:        "remember",
		description: "Stores something in long-term memory for later conversations. The input is a statement that makes sense by itself, with names in place of pronouns.",
		call: func(ctx context.Context, content string) (string, error) {
			message := recollect.Message{Conversation: opts.Conversation, Role: opts.Role, Speaker: opts.Speaker, Metadata: opts.Metadata, Content: content}
			_, err := space.Add(ctx, []recollect.Message{message}, recollect.AddOptions{})
			// An error would end the agent's run, so what the model can mend is an observation.
			if refusal, ok := errors.AsType[*recollect.InputError](err); ok && strings.HasSuffix(refusal.Field, "content") {
				return "Nothing was stored: the input " + refusal.Reason, nil
			}
			if err != nil {
				return "", err
			}
			return "Stored.", nil
		},
	}
}

type tool struct {
	name, description string
	call              func(context.Context, string) (string, error)
}

func (t tool) Name() string        { return t.name }
func (t tool) Description() string { return t.description }

func (t tool) Call(ctx context.Context, input string) (string, error) {
	return t.call(ctx, strings.TrimSpace(input))
}
