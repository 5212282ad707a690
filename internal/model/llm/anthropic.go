package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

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
	if schema := x.schema(); schema != nil {
		body["output_config"] = map[string]any{"format": map[string]any{"type": "json_schema", "schema": schema}}
		x.formatSent = true
	}
	return nil
}

func (anthropicAPI) read(body []byte, a *answer) []byte {
	var reply struct {
		Content     []block
		StopReason  string                    `json:"stop_reason"`
		StopDetails struct{ Category string } `json:"stop_details"`
		Usage       struct {
			Input        int `json:"input_tokens"`
			CacheWritten int `json:"cache_creation_input_tokens"`
			CacheRead    int `json:"cache_read_input_tokens"`
			Output       int `json:"output_tokens"`
		}
	}
	if json.Unmarshal(body, &reply) != nil || reply.Content == nil && reply.StopReason == "" {
		return nil
	}
	a.usage.InputTokens = reply.Usage.Input + reply.Usage.CacheWritten + reply.Usage.CacheRead
	a.usage.OutputTokens = reply.Usage.Output
	a.cut = reply.StopReason == "max_tokens" || reply.StopReason == "model_context_window_exceeded"
	a.refused, a.category = reply.StopReason == "refusal", reply.StopDetails.Category
	// langchaingo fails on a kind of block that it does not know, and on none.
	var text string
	text, a.thought = joinBlocks(reply.Content)
	return encode(map[string]any{"content": []block{{Type: "text", Text: text}}})
}

// block is one part of a reply's content.
type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func joinBlocks(blocks []block) (text string, thought bool) {
	var all strings.Builder
	for _, b := range blocks {
		if b.Type == "text" {
			all.WriteString(b.Text)
		}
		thought = thought || strings.HasSuffix(b.Type, "thinking")
	}
	return all.String(), thought
}
