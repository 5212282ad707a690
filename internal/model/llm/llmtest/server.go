package llmtest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/text/tokens/bpe"
)

// Request is what a Server was asked.
type Request struct {
	// Name and Schema are empty if the request carried no schema as an option.
	Name         string
	Schema       json.RawMessage
	Model        string
	System, User string
	MaxTokens    int
	Header       http.Header
	Body         []byte
}

// Reply is what a Server answers. The zero Status is 200.
type Reply struct {
	// Text is the model's raw reply, or the error's message under another Status.
	Text   string
	Status int
	Header http.Header
	// FinishReason is "stop" by default; "length" marks a reply as cut.
	FinishReason string
	// Delay is waited out first, unless the client hangs up.
	Delay time.Duration
	// Body, if set, is sent in place of a well-formed body.
	Body string
}

// Server is an OpenAI-compatible server on loopback. The usage that it reports
// is counted with a real tokeniser, schema included.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string

	handler func(Request) Reply
	log[Request]
}

// NewServer starts a server that lasts as long as the test. The handler is
// called concurrently.
func NewServer(t testing.TB, handler func(Request) Reply) *Server {
	t.Helper()
	s := &Server{handler: handler}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Config returns the settings of a gateway to s that retries at once.
func (s *Server) Config() llm.Config {
	return llm.Config{Model: "mock", URL: s.URL, RetryWait: time.Millisecond}
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	req, err := readRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.record(req)
	reply := s.handler(req)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context().Done():
		return
	}
	status := cmp.Or(reply.Status, http.StatusOK)
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(status)
	type object = map[string]any
	// A failed write means that the client has gone, which is its own affair.
	switch {
	case reply.Body != "":
		_, _ = io.WriteString(w, reply.Body)
	case status != http.StatusOK:
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": reply.Text}})
	default:
		in, out := bpe.Count(req.System)+bpe.Count(req.User)+bpe.Count(string(req.Schema)), bpe.Count(reply.Text)
		_ = json.NewEncoder(w).Encode(object{
			"object": "chat.completion",
			"model":  req.Model,
			"choices": []object{{
				"index":         0,
				"message":       object{"role": "assistant", "content": reply.Text},
				"finish_reason": cmp.Or(reply.FinishReason, "stop"),
			}},
			"usage": object{"prompt_tokens": in, "completion_tokens": out, "total_tokens": in + out},
		})
	}
}

func readRequest(r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var sent struct {
		Model    string
		Messages []struct{ Role, Content string }
		OldCap   int `json:"max_tokens"`
		NewCap   int `json:"max_completion_tokens"`
		Format   struct {
			Spec struct {
				Name   string
				Schema json.RawMessage
			} `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.Unmarshal(body, &sent); err != nil {
		return Request{}, err
	}
	req := Request{
		Name: sent.Format.Spec.Name, Schema: sent.Format.Spec.Schema, Model: sent.Model,
		MaxTokens: cmp.Or(sent.OldCap, sent.NewCap), Header: r.Header.Clone(), Body: body,
	}
	for _, m := range sent.Messages {
		if m.Role == "system" {
			req.System += m.Content
		} else {
			req.User += m.Content
		}
	}
	return req, nil
}
