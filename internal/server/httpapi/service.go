package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type (
	serverInfo struct {
		Version      string   `json:"version"`
		DefaultMode  string   `json:"default_mode" enum:"fast,deep" doc:"It is deep where a model is configured."`
		KeysRequired bool     `json:"keys_required"`
		Spaces       []string `json:"spaces" doc:"What the caller may read: names, and prefixes that end in *."`
		Write        bool     `json:"write" doc:"Whether the caller may also change those spaces."`
	}
	health struct {
		Status string `json:"status" enum:"ok"`
	}
)

// serviceRoutes are about the server. All but the first need no key, and show nothing of memory.
func (s *server) serviceRoutes() {
	handle(s, route{id: "get-info", method: http.MethodGet, path: "/v1/info", tag: tagService, summary: "Describe the server and the caller's key"},
		func(c *call, _ *none) (serverInfo, error) {
			return serverInfo{s.cfg.Version, string(s.mem.DefaultMode()), c.caller.KeyID != "", c.caller.Spaces, c.caller.Write}, nil
		})
	s.probe("healthz", "Check that the process is up", func(context.Context) error { return nil })
	s.probe("readyz", "Check that the store answers", s.ready)

	s.router.Method(http.MethodGet, "/metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	s.api.OpenAPI().AddOperation(&huma.Operation{
		OperationID: "metrics", Method: http.MethodGet, Path: "/metrics", Tags: []string{tagService}, Summary: "Read Prometheus metrics",
		Responses: map[string]*huma.Response{"200": {Description: "Prometheus text format", Content: map[string]*huma.MediaType{
			"text/plain": {Schema: &huma.Schema{Type: huma.TypeString}},
		}}},
	})
	s.document("/openapi.json", jsonType, func() ([]byte, error) { return json.Marshal(s.api.OpenAPI()) })
	s.document("/docs", "text/html; charset=utf-8", func() ([]byte, error) { return renderReference(s.api.OpenAPI()) })
}

func (s *server) probe(name, summary string, check func(context.Context) error) {
	huma.Register(s.api, huma.Operation{
		OperationID: name, Method: http.MethodGet, Path: "/" + name, Tags: []string{tagService}, Summary: summary,
		Errors: []int{http.StatusForbidden, http.StatusServiceUnavailable},
	}, func(ctx context.Context, _ *none) (*struct{ Body health }, error) {
		if err := check(ctx); err != nil {
			return nil, err
		}
		return &struct{ Body health }{health{"ok"}}, nil
	})
}

func (s *server) ready(ctx context.Context) error {
	if s.draining.Load() {
		return problem(http.StatusServiceUnavailable, "the server is shutting down")
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if err := s.mem.Ping(ctx); err != nil {
		traceOf(ctx).cause = err
		return problem(http.StatusServiceUnavailable, "the store is unavailable: the server's log has the cause")
	}
	return nil
}

// document serves what render gives at its first request.
func (s *server) document(path, mediaType string, render func() ([]byte, error)) {
	render = sync.OnceValues(render)
	s.router.Get(path, func(w http.ResponseWriter, r *http.Request) {
		data, err := render()
		if err != nil {
			refuse(w, r, err)
			return
		}
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
		_, _ = w.Write(data) // a failure means that the client has gone
	})
}
