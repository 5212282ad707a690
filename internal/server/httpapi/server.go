package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

type server struct {
	mem     *recollect.Memory
	cfg     Config
	router  *chi.Mux
	api     huma.API
	bodies  huma.Registry // the schemas that request bodies are checked against
	metrics *metrics

	keyed                atomic.Bool // keys are known to be required; it never goes back
	throttle             *throttle
	deep                 access.Slots
	largeBodies, uploads room
	decoding             sync.Mutex // of a large body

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
		mem: mem, cfg: cfg, router: chi.NewRouter(), bodies: newRegistry(), metrics: newMetrics(mem, cfg.Version),
		throttle: newThrottle(cfg.RatePerKey),
		// There is room beside the largest body, so that one slow client does not take it all.
		largeBodies: newRoom(cfg.MaxBodyBytes+cfg.MaxBodyBytes/2, largeBodiesAtOnce, cfg.ReadTimeout),
		uploads:     newRoom(uploadsAtOnce, uploadsAtOnce, cfg.ReadTimeout),
	}
	s.waits, s.endWaits = context.WithCancel(context.Background())
	s.keyed.Store(!cfg.AllowNoKeys && !onLoopback(cfg.Addr))
	if cfg.MaxDeep > 0 {
		s.deep = make(access.Slots, cfg.MaxDeep)
	}
	s.router.Use(s.observe, s.screen)
	s.router.NotFound(s.noRoute)
	s.router.MethodNotAllowed(s.wrongMethod)
	s.api = humachi.New(s.router, apiConfig(cfg.Version))

	s.messageRoutes()
	s.recallRoutes()
	s.browseRoutes()
	s.factRoutes()
	s.episodeRoutes()
	s.forgetRoutes()
	s.transferRoutes()
	s.workRoutes()
	s.serviceRoutes()
	if cfg.MCP != nil {
		s.router.HandleFunc("/mcp", s.serveMCP)
		s.router.HandleFunc("/mcp/{space}", s.serveMCP)
	}
	annotate(s.bodies)
	publish(s.api.OpenAPI().Components.Schemas, s.bodies)
	return s
}

func (s *server) serveMCP(w http.ResponseWriter, r *http.Request) {
	space := r.PathValue("space")
	if unescaped, err := url.PathUnescape(space); err == nil && r.URL.RawPath != "" {
		space = unescaped
		r.SetPathValue("space", space)
	}
	caller, _, err := s.admit(r, space, false)
	if err != nil {
		refuse(w, r, err)
		return
	}
	if s.refusedForLength(w, r) {
		return
	}
	release, err := s.bufferBody(w, r)
	if err != nil {
		refuse(w, r, err)
		return
	}
	defer release()
	s.cfg.MCP.ServeHTTP(w, r.WithContext(access.With(r.Context(), caller)))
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
	refuse(w, r, problem(http.StatusNotFound, "there is no such route: see /docs, and percent-encode ids in paths"))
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
	refuse(w, r, problem(http.StatusMethodNotAllowed, "this route does not take that method: see the Allow header"))
}
