package llm

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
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
			"json_schema": map[string]any{"name": cmp.Or(x.req.Name, "reply"), "strict": requiresAll(gjson.ParseBytes(schema)), "schema": schema},
		}
	} else if d.format == jsonMode {
		body["response_format"] = map[string]any{"type": "json_object"}
	}
	x.formatSent = d.format != promptOnly
	if x.cfg.Effort != "" {
		body["reasoning_effort"] = x.cfg.Effort
	}
	return nil
}

func (openAI) read(reply gjson.Result, a *answer) []byte {
	choice, used := reply.Get("choices.0"), reply.Get("usage")
	prompt, completion := int(used.Get("prompt_tokens").Int()), int(used.Get("completion_tokens").Int())
	a.usage.InputTokens, a.usage.OutputTokens = prompt, completion
	if prompt > 0 { // Gemini counts thinking in the total only
		a.usage.OutputTokens = max(completion, int(used.Get("total_tokens").Int())-prompt)
	}
	message, finish := choice.Get("message"), strings.ToLower(choice.Get("finish_reason").Str)
	if !choice.IsObject() || finish == "error" {
		return nil
	}
	text, thought := joinBlocks(message.Get("content"))
	reasoning := cmp.Or(message.Get("reasoning_content").Str, message.Get("reasoning").Str)
	a.cut = finish == "length" || finish == "max_tokens" || finish == "model_length"
	if strings.TrimSpace(text) == "" && !a.cut && gjson.Valid(reasoning) {
		text = reasoning // LM Studio holds a model's thinking to the schema, and ends there
	}
	a.refused = message.Get("refusal").Str != "" || finish == "refusal" || strings.HasPrefix(finish, "content_filter")
	a.thought = thought || reasoning != "" || used.Get("completion_tokens_details.reasoning_tokens").Int() > 0 || a.usage.OutputTokens > completion
	return encode(map[string]any{"choices": []any{map[string]any{"message": assistant(text)}}})
}

func assistant(text string) map[string]string {
	return map[string]string{"role": "assistant", "content": text}
}

// requiresAll reports whether a schema has no optional property. OpenAI's strict
// mode refuses any other.
func requiresAll(schema gjson.Result) bool {
	properties := schema.Get("properties").Map()
	for _, p := range properties {
		if !requiresAll(p) {
			return false
		}
	}
	items := schema.Get("items")
	return len(properties) == len(schema.Get("required").Array()) && (!items.Exists() || requiresAll(items))
}
