package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"
)

// openAI is the Chat Completions API, which most servers and Gemini speak too.
type openAI struct{}

func (openAI) path(base string) string {
	return strings.TrimSuffix(base, "/chat/completions") + "/chat/completions"
}

func (openAI) client(model string, via *http.Client) (llms.Model, error) {
	return openai.New(openai.WithModel(model), openai.WithHTTPClient(via),
		openai.WithBaseURL(standInURL), openai.WithToken(standInKey), openai.WithOrganization(""))
}

func (openAI) authorize(h http.Header, key string) { h.Set("Authorization", "Bearer "+key) }

func (openAI) patch(body map[string]any, x *exchange) *failure {
	d := x.dialect
	if limit := d.outputCap(x.req.MaxTokens); limit > 0 && d.capRefusals < 2 {
		// Other servers get the old field first: some ignore the new one silently.
		field := "max_tokens"
		if d.newCapField == (d.capRefusals == 0) {
			field = "max_completion_tokens"
		}
		body[field], x.cap, x.capOptional = limit, limit, true
	}
	if schema := x.schema(); schema != nil {
		body["response_format"] = map[string]any{
			"type":        "json_schema",
			"json_schema": map[string]any{"name": cmp.Or(x.req.Name, "reply"), "strict": true, "schema": schema},
		}
	} else if d.format == jsonMode {
		body["response_format"] = map[string]any{"type": "json_object"}
	}
	x.formatSent = d.format != promptOnly
	return nil
}

func (openAI) read(body []byte, a *answer) []byte {
	var reply struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				Content          json.RawMessage
				Refusal          string
				Reasoning        string
				ReasoningContent string `json:"reasoning_content"`
			}
		}
		Usage struct {
			Prompt     int `json:"prompt_tokens"`
			Completion int `json:"completion_tokens"`
			Total      int `json:"total_tokens"`
			Details    struct {
				Reasoning int `json:"reasoning_tokens"`
			} `json:"completion_tokens_details"`
		}
	}
	_ = json.Unmarshal(body, &reply) // a field of an unusual type stays zero; bad syntax leaves no choices
	if len(reply.Choices) == 0 {
		return nil
	}
	choice, used := reply.Choices[0], reply.Usage
	a.usage.InputTokens, a.usage.OutputTokens = used.Prompt, used.Completion
	if used.Prompt > 0 {
		// Gemini counts thinking in the total only.
		a.usage.OutputTokens = max(used.Completion, used.Total-used.Prompt)
	}
	finish := strings.ToLower(choice.FinishReason)
	if finish == "error" {
		return nil
	}
	var text string
	var parts []block
	if json.Unmarshal(choice.Message.Content, &text) != nil && json.Unmarshal(choice.Message.Content, &parts) == nil {
		text, a.thought = joinBlocks(parts)
	}
	a.cut = finish == "length" || finish == "max_tokens" || finish == "model_length"
	a.refused = choice.Message.Refusal != "" || finish == "refusal" || strings.HasPrefix(finish, "content_filter")
	a.thought = a.thought || used.Details.Reasoning > 0 || a.usage.OutputTokens > used.Completion ||
		choice.Message.Reasoning != "" || choice.Message.ReasoningContent != ""
	return encode(map[string]any{"choices": []any{map[string]any{"message": assistant(text)}}})
}

func assistant(text string) map[string]string {
	return map[string]string{"role": "assistant", "content": text}
}
