package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/server/access"
)

type (
	serverInfo struct {
		Version      string    `json:"version"`
		DefaultMode  string    `json:"default_mode" enum:"fast,deep" doc:"It is deep where a model is configured."`
		Formats      []string  `json:"formats" doc:"The formats of history that it reads."`
		KeysRequired bool      `json:"keys_required"`
		Spaces       []string  `json:"spaces" doc:"What the caller may read: names, and prefixes that end in *."`
		Write        bool      `json:"write" doc:"Whether the caller may also change any of them."`
		WriteSpaces  []string  `json:"write_spaces" doc:"Those that it may change."`
		Forget       bool      `json:"forget" doc:"Whether it may forget in those."`
		Admin        bool      `json:"admin" doc:"Whether it may make and revoke keys."`
		ExpiresAt    time.Time `json:"expires_at,omitzero" doc:"When its key ends."`
	}
	health struct {
		Status string `json:"status" enum:"ok"`
	}
)

func init() {
	handle(tagService.route("get-info", "GET /v1/info", "Describe the server and the caller's key", ""),
		func(c *call, _ *none) (serverInfo, error) {
			k := c.key
			return serverInfo{
				Version: c.cfg.Version, DefaultMode: string(c.mem.DefaultMode()), Formats: formats.Names(), KeysRequired: k.ID != "", Spaces: k.Patterns(access.Read),
				Write: k.Write, WriteSpaces: orEmpty(k.Patterns(access.Write)), Forget: k.Write && !k.NoForget, Admin: k.Admin, ExpiresAt: k.ExpiresAt,
			}, nil
		})
}

// openRoutes need no key, and show nothing of memory.
func (s *server) openRoutes() {
	s.probe("healthz", "Check that the process is up", func(context.Context) error { return nil })
	s.probe("readyz", "Check that the store answers, and that its disk is not full", s.ready)

	s.router.Method(http.MethodGet, "/metrics", s.metrics)
	s.api.OpenAPI().AddOperation(&huma.Operation{
		OperationID: "metrics", Method: http.MethodGet, Path: "/metrics", Tags: []string{string(tagService)}, Summary: "Read Prometheus metrics",
		Responses: map[string]*huma.Response{"200": {Description: "Prometheus text format", Content: media("text/plain", &huma.Schema{Type: huma.TypeString})}},
	})
	s.document("/openapi.json", jsonType, func() ([]byte, error) { return json.Marshal(s.api.OpenAPI()) })
	s.document("/docs", "text/html; charset=utf-8", func() ([]byte, error) { return renderReference(s.api.OpenAPI()) })
}

func (s *server) probe(name, summary string, check func(context.Context) error) {
	huma.Register(s.api, huma.Operation{
		OperationID: name, Method: http.MethodGet, Path: "/" + name, Tags: []string{string(tagService)}, Summary: summary,
	}, func(ctx context.Context, _ *none) (*struct{ Body health }, error) {
		if err := check(ctx); err != nil {
			return nil, err
		}
		return &struct{ Body health }{health{"ok"}}, nil
	})
}

func (s *server) ready(ctx context.Context) error {
	if s.draining.Load() {
		return newProblem(http.StatusServiceUnavailable, "the server is shutting down")
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if err := s.mem.Ping(ctx); err != nil {
		traceOf(ctx).cause = err
		return newProblem(http.StatusServiceUnavailable, "the store is unavailable or its disk is full: the server's log has the cause")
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
