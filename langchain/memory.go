package langchain

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/schema"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/reconstruct"
)

// MemoryOptions configure a [Memory]. A zero field takes its default.
type MemoryOptions struct {
	// Conversation is where turns are stored. Name one to continue it after a
	// restart. By default each Memory begins a new one.
	Conversation string
	Speaker      string         // the user's name
	Metadata     map[string]any // stored with each message

	// MemoryKey is the prompt's variable for the memory; "history".
	MemoryKey string
	// InputKey and OutputKey name the chain's values that hold what the user
	// and the model said. Each is needed only where several values are strings.
	InputKey, OutputKey string
	// ReturnMessages makes the variable a []llms.ChatMessage, for a chat prompt,
	// in which what was recalled is a first human message. Otherwise it is a string.
	ReturnMessages bool
	// Recent is how many of the conversation's last messages are given word for
	// word: 10 by default, and none if negative.
	Recent int

	Recall RecallOptions
}

// Memory is a [schema.Memory] that stores every turn of a chain. Before each
// turn it gives the prompt the block of [recollect.Space.Context], and then
// the last messages of its own conversation. It is safe for concurrent use.
type Memory struct {
	space *recollect.Space
	opts  MemoryOptions
	last  atomic.Pointer[string] // the id of the latest message that was seen
}

var _ schema.Memory = (*Memory)(nil)

// NewMemory returns a memory of one conversation in a space.
func NewMemory(space *recollect.Space, opts MemoryOptions) *Memory {
	opts.Conversation = cmp.Or(opts.Conversation, "chat-"+newID())
	opts.MemoryKey = cmp.Or(opts.MemoryKey, "history")
	opts.Recent = cmp.Or(opts.Recent, 10)
	return &Memory{space: space, opts: opts}
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

// Conversation returns the id of the conversation that turns are stored in.
func (m *Memory) Conversation() string { return m.opts.Conversation }

// GetMemoryKey returns the name of the prompt's variable.
func (m *Memory) GetMemoryKey(context.Context) string { return m.opts.MemoryKey }

// MemoryVariables returns the one name that [Memory.LoadMemoryVariables] sets.
func (m *Memory) MemoryVariables(context.Context) []string { return []string{m.opts.MemoryKey} }

// LoadMemoryVariables returns what is recalled about the input, and the recent
// messages. With no inputs it returns those alone.
func (m *Memory) LoadMemoryVariables(ctx context.Context, inputs map[string]any) (map[string]any, error) {
	input, err := m.pick(inputs, m.opts.InputKey, "InputKey")
	if err != nil && len(inputs) > 0 {
		return nil, err
	}
	recent, err := m.recent(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the conversation: %w", err)
	}
	recalled, err := m.remember(ctx, input, recent)
	if err != nil {
		return nil, fmt.Errorf("recall: %w", err)
	}

	turns := make([]llms.ChatMessage, len(recent))
	for i, message := range recent {
		turns[i] = llms.HumanChatMessage{Content: message.Content}
		if message.Role == graph.RoleAssistant {
			turns[i] = llms.AIChatMessage{Content: message.Content}
		}
	}
	if m.opts.ReturnMessages {
		if recalled != "" {
			// Not a system message: remembered words must not gain its authority.
			turns = slices.Insert(turns, 0, llms.ChatMessage(llms.HumanChatMessage{Content: recalled}))
		}
		return map[string]any{m.opts.MemoryKey: turns}, nil
	}
	transcript, err := llms.GetBufferString(turns, "Human", "AI")
	return map[string]any{m.opts.MemoryKey: strings.TrimSpace(recalled + "\n" + transcript)}, err
}

// remember returns the block for a turn or, in deep mode, what a recall finds.
func (m *Memory) remember(ctx context.Context, input string, recent []recollect.Message) (string, error) {
	o := m.opts.Recall
	if o.Mode == recollect.Deep || strings.TrimSpace(input) == "" {
		result, err := o.recall(ctx, m.space, input)
		return result.Context, err
	}
	// The conversation is not named, since all but its last turns are still to be recalled.
	turn := recollect.Turn{Message: text.Head(strings.TrimSpace(input), questionBytes), MaxTokens: o.MaxTokens, Limit: o.Limit, Filter: o.Filter}
	for _, message := range recent {
		turn.Recent = append(turn.Recent, message.Content)
	}
	block, err := m.space.Context(ctx, turn)
	if err == nil && o.OnResult != nil {
		result := recollect.Result{Status: reconstruct.NotFound, Context: block.Context, Warnings: block.Warnings, Usage: block.Usage}
		for _, e := range block.Evidence {
			result.Status, result.Evidence = reconstruct.OK, append(result.Evidence, e.Evidence)
		}
		o.OnResult(result)
	}
	return block.Context, err
}

// SaveContext stores the user's input and the model's output, both or neither.
// One that is blank is left out.
func (m *Memory) SaveContext(ctx context.Context, inputs, outputs map[string]any) error {
	input, inputErr := m.pick(inputs, m.opts.InputKey, "InputKey")
	output, outputErr := m.pick(outputs, m.opts.OutputKey, "OutputKey")
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return err
	}
	// With ids, a turn that repeats the opening is not taken for a transcript sent again.
	turn := slices.DeleteFunc([]recollect.Message{
		{ID: newID(), Conversation: m.opts.Conversation, Metadata: m.opts.Metadata, Role: graph.RoleUser, Speaker: m.opts.Speaker, Content: input},
		{ID: newID(), Conversation: m.opts.Conversation, Metadata: m.opts.Metadata, Role: graph.RoleAssistant, Content: output},
	}, func(message recollect.Message) bool { return strings.TrimSpace(message.Content) == "" })
	if len(turn) == 0 {
		return nil
	}
	if _, err := m.space.Add(ctx, turn, recollect.AddOptions{}); err != nil {
		return fmt.Errorf("store the turn: %w", err)
	}
	return nil
}

// Clear permanently forgets this Memory's conversation, and what was derived
// from it. The rest of the space stays, and is still recalled. To start afresh
// and lose nothing, make a new Memory instead.
func (m *Memory) Clear(ctx context.Context) error {
	_, err := m.space.Forget(ctx, recollect.Forget{Conversation: m.opts.Conversation})
	return err
}

// pick returns the string under key or, if there is no key, the only string.
func (m *Memory) pick(values map[string]any, key, option string) (string, error) {
	var keys []string
	for k, v := range values {
		if _, ok := v.(string); ok && k != m.opts.MemoryKey {
			keys = append(keys, k)
		}
	}
	if key == "" && len(keys) == 1 {
		key = keys[0]
	}
	if s, ok := values[key].(string); ok {
		return s, nil
	}
	slices.Sort(keys)
	return "", fmt.Errorf("MemoryOptions.%s is %q: set it to one of the chain's values that are strings, which are %q", option, key, keys)
}
