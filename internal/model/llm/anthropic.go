package llm

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
)

// anthropicCap stands in for "no cap", which the Messages API does not have.
const anthropicCap = 8192

// anthropicAPI is Anthropic's Messages API.
type anthropicAPI struct{}

func (anthropicAPI) path(base string) string {
	return strings.TrimSuffix(strings.TrimSuffix(base, "/messages"), "/v1") + "/v1/messages"
}

func (anthropicAPI) client(model string, via *http.Client) (llms.Model, error) {
	return anthropic.New(anthropic.WithModel(model), anthropic.WithHTTPClient(via),
		anthropic.WithBaseURL(standInURL), anthropic.WithToken(standInKey))
}

func (anthropicAPI) authorize(h http.Header, key string) { h.Set("X-Api-Key", key) }

func (anthropicAPI) patch(body map[string]any, x *exchange) *failure {
	x.cap = x.dialect.outputCap(cmp.Or(max(x.req.MaxTokens, 0), anthropicCap))
	body["max_tokens"] = x.cap
	if system, ok := body["system"].(string); ok && !x.dialect.noCaching {
		body["system"] = []any{map[string]any{
			"type": "text", "text": system, "cache_control": map[string]string{"type": "ephemeral"},
		}}
		x.cachingSent = true
	}
	output := map[string]any{}
	if schema := x.schema(); schema != nil {
		output["format"], x.formatSent = map[string]any{"type": "json_schema", "schema": schema}, true
	}
	if x.cfg.Effort != "" {
		output["effort"] = x.cfg.Effort
	}
	if len(output) > 0 {
		body["output_config"] = output
	}
	return nil
}

func (anthropicAPI) read(reply gjson.Result, a *answer) []byte {
	content, stop := reply.Get("content"), reply.Get("stop_reason").Str
	if !content.IsArray() && stop == "" {
		return nil
	}
	count := func(name string) int { return int(reply.Get("usage." + name + "_tokens").Int()) }
	a.usage.InputTokens, a.usage.OutputTokens = count("input")+count("cache_creation_input")+count("cache_read_input"), count("output")
	a.cut, a.refused = stop == "max_tokens" || stop == "model_context_window_exceeded", stop == "refusal"
	// langchaingo fails on a kind of block that it does not know, and on none.
	var text string
	text, a.thought = joinBlocks(content)
	return encode(map[string]any{"content": []map[string]string{{"type": "text", "text": text}}})
}

// joinBlocks returns the text of a reply's content, which is a string or a list of blocks.
func joinBlocks(content gjson.Result) (text string, thought bool) {
	if !content.IsArray() {
		return content.Str, false
	}
	var parts []string
	for _, part := range content.Get(`#(type=="text")#.text`).Array() {
		parts = append(parts, part.Str)
	}
	return strings.Join(parts, ""), content.Get(`#(type%"*thinking")`).Exists()
}
