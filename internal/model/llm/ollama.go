package llm

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/ollama"
)

// ollamaAPI is Ollama's own chat API. Its OpenAI-compatible one cannot set the
// context window.
type ollamaAPI struct{}

func (ollamaAPI) path(base string) string {
	for _, tail := range []string{"/api/chat", "/api", "/v1"} {
		base = strings.TrimSuffix(base, tail)
	}
	return base + "/api/chat"
}

func (ollamaAPI) client(model string, via *http.Client) (llms.Model, error) {
	return ollama.New(ollama.WithModel(model), ollama.WithHTTPClient(via), ollama.WithServerURL(standInURL))
}

func (ollamaAPI) authorize(h http.Header, key string) { h.Set("Authorization", "Bearer "+key) }

func (ollamaAPI) patch(body map[string]any, x *exchange) *failure {
	// Left to itself Ollama drops part of a long prompt, and reports success.
	// Recent versions can be told not to; the estimate covers the others.
	if n := x.promptTokens(); n > x.cfg.ContextTokens {
		return &failure{kind: ErrTooLong, cause: fmt.Sprintf("about %d tokens, for a context window of %d", n, x.cfg.ContextTokens)}
	}
	body["truncate"], body["shift"], body["stream"] = false, false, false

	options := map[string]any{"num_ctx": x.cfg.ContextTokens}
	if x.cap = x.dialect.outputCap(x.req.MaxTokens); x.cap > 0 {
		options["num_predict"] = x.cap
	}
	body["options"] = options
	if x.cfg.Effort == "none" {
		body["think"] = false
	} else if x.cfg.Effort != "" {
		body["think"] = x.cfg.Effort
	}

	delete(body, "format")
	if schema := x.schema(); schema != nil {
		body["format"] = schema
	} else if x.dialect.format == jsonMode {
		body["format"] = "json"
	}
	x.formatSent = x.dialect.format != promptOnly
	return nil
}

func (ollamaAPI) read(reply gjson.Result, a *answer) []byte {
	if !reply.Get("done").Bool() {
		return nil
	}
	a.usage.InputTokens, a.usage.OutputTokens = int(reply.Get("prompt_eval_count").Int()), int(reply.Get("eval_count").Int())
	a.cut, a.thought = reply.Get("done_reason").Str == "length", reply.Get("message.thinking").Str != ""
	return encode(map[string]any{"message": assistant(reply.Get("message.content").Str), "done": true})
}
