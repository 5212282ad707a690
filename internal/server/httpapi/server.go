package httpapi

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"github.com/recollect/recollect"
)

type server struct {
	mem               *recollect.Memory
	cfg               Config
	router            *chi.Mux
	api               huma.API
	requests, replies huma.Registry // the schemas that occur in each
	metrics           *metrics

	keyed                atomic.Bool // keys are known to be required; it never goes back
	account              *int        // if set, the one user id that is served while there are no keys
	throttle             *throttle
	deep                 deepRecalls
	largeBodies, uploads limiter
	uploadTurns          turns // so that one space never holds every place for uploads

	draining atomic.Bool
	// waits ends when requests must stop waiting for background work.
	waits    context.Context
	endWaits context.CancelFunc
}

// Handler returns the service. It does no background work: see Serve.
func Handler(mem *recollect.Memory, cfg Config) http.Handler { return newServer(mem, cfg).router }

func newServer(mem *recollect.Memory, cfg Config) *server {
	cfg = cfg.withDefaults()
	s := &server{
		mem: mem, cfg: cfg, router: chi.NewRouter(), requests: newRegistry(), replies: newRegistry(), metrics: newMetrics(mem, cfg.Version),
		throttle: newThrottle(cfg.RatePerKey),
		// More than the largest body, so that one slow client does not hold up all others.
		largeBodies: newLimiter(cfg.MaxBodyBytes+cfg.MaxBodyBytes/2, largeBodiesAtOnce, cfg.ReadTimeout),
		uploads:     newLimiter(uploadsAtOnce, uploadsAtOnce, cfg.ReadTimeout),
	}
	s.waits, s.endWaits = context.WithCancel(context.Background())
	s.keyed.Store(!cfg.AllowNoKeys && !onLoopback(cfg.Addr))
	s.router.Use(s.observe, s.checkOrigin)
	s.router.NotFound(s.noRoute)
	s.router.MethodNotAllowed(s.wrongMethod)
	s.api = humachi.New(s.router, apiConfig(cfg.Version))

	for _, register := range routes {
		register(s)
	}
	s.openRoutes()
	s.router.HandleFunc("/mcp", s.serveMCP)
	s.router.HandleFunc("/mcp/{space}", s.serveMCP)
	publish(s.api.OpenAPI().Components.Schemas, s.requests, s.replies)
	return s
}

// touchesMemory reports whether a path belongs to the API or to MCP.
func touchesMemory(path string) bool {
	return strings.HasPrefix(path+"/", "/v1/") || strings.HasPrefix(path+"/", "/mcp/")
}

func (s *server) noRoute(w http.ResponseWriter, r *http.Request) {
	if s.cfg.Inspector != nil && !touchesMemory(r.URL.Path) && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		s.cfg.Inspector.ServeHTTP(w, r)
		return
	}
	refuse(w, r, newProblem(http.StatusNotFound, "there is no such route: see /docs, and percent-encode ids in paths"))
}

func (s *server) wrongMethod(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	var matched string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		// As in OpenAPI, /episodes/next goes before /episodes/{id}.
		switch pattern := s.router.Find(chi.NewRouteContext(), method, r.URL.EscapedPath()); {
		case pattern == "":
		case pattern == matched:
			allowed = append(allowed, method)
		case matched == "" || strings.Count(pattern, "{") < strings.Count(matched, "{"):
			allowed, matched = []string{method}, pattern
		}
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	refuse(w, r, newProblem(http.StatusMethodNotAllowed, "this route does not take that method: see the Allow header"))
}
