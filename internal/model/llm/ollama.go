package llm

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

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

	delete(body, "format")
	if schema := x.schema(); schema != nil {
		body["format"] = schema
	} else if x.dialect.format == jsonMode {
		body["format"] = "json"
	}
	x.formatSent = x.dialect.format != promptOnly
	return nil
}

func (ollamaAPI) read(body []byte, a *answer) []byte {
	var reply struct {
		Message    struct{ Content, Thinking string }
		Done       bool
		DoneReason string `json:"done_reason"`
		Prompt     int    `json:"prompt_eval_count"`
		Output     int    `json:"eval_count"`
	}
	if json.Unmarshal(body, &reply) != nil || !reply.Done {
		return nil
	}
	a.usage.InputTokens, a.usage.OutputTokens = reply.Prompt, reply.Output
	a.cut, a.thought = reply.DoneReason == "length", reply.Message.Thinking != ""
	return encode(map[string]any{"message": assistant(reply.Message.Content), "done": true})
}
