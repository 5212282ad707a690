package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

const (
	inSpace  = "/v1/spaces/{space}"
	jsonType = "application/json"
	// accessKey is the OpenAPI extension that says what a key must grant: read or write.
	accessKey = "x-access"
	// bodyKey carries a route's body past huma.Register to finishOperation. Were
	// huma to know of it sooner, it would read the body itself, without our limits.
	bodyKey = "body"
)

// route describes an operation that touches memory. Every one is guarded.
type route struct {
	id, method, path  string
	tag, summary, doc string
	// reads marks a POST that changes nothing. Other methods than GET need write access.
	reads  bool
	errors []int // beyond those that any route can give
	// unhurried routes move files, and are bound by progress rather than by RequestTimeout.
	unhurried bool
	body      *huma.RequestBody
	reply     *huma.Response // if it is not JSON
}

// call is a request that has been let in.
type call struct {
	ctx    context.Context
	w      http.ResponseWriter
	r      *http.Request
	caller access.Caller
	space  *recollect.Space // nil on a route without one
}

type callKey struct{}

// none stands for no parameters, or no reply.
type none struct{}

// PageParams are the parameters of a paged list. Huma reads only exported embedded fields.
type PageParams struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"The size of the page; 100 by default."`
}

func (p PageParams) paging() recollect.Paging { return recollect.Paging(p) }

// list is a list that is never paged.
type list[T any] struct {
	Items []T `json:"items"`
}

func listOf[T any](items []T, err error) (list[T], error) { return list[T]{orEmpty(items)}, err }

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// handle registers a route with parameters P and the JSON reply R, or 204 if that is none.
func handle[P, R any](s *server, rt route, fn func(*call, *P) (R, error)) {
	run := func(ctx context.Context, params *P) (R, error) {
		reply, err := fn(ctx.Value(callKey{}).(*call), params)
		if err != nil {
			err = asProblem(ctx, err)
		}
		return reply, err
	}
	if reflect.TypeFor[R]() == reflect.TypeFor[none]() {
		huma.Register(s.api, s.operation(rt), func(ctx context.Context, params *P) (*struct{}, error) {
			_, err := run(ctx, params)
			return nil, err
		})
		return
	}
	huma.Register(s.api, s.operation(rt), func(ctx context.Context, params *P) (*struct{ Body R }, error) {
		reply, err := run(ctx, params)
		return &struct{ Body R }{reply}, err
	})
}

// handleJSON is handle for a route with the JSON body B.
func handleJSON[P, B, R any](s *server, rt route, fn func(*call, *P, B) (R, error)) {
	read := bodyOf[B](s, &rt)
	handle(s, rt, func(c *call, params *P) (reply R, err error) {
		body, release, err := read(c)
		if err != nil {
			return reply, err
		}
		defer release()
		return fn(c, params, body)
	})
}

// handleStream registers a route that writes its own reply. fn may return an
// error only as long as it has written nothing.
func handleStream(s *server, rt route, fn func(*call) error) {
	huma.Register(s.api, s.operation(rt), func(ctx context.Context, _ *none) (*huma.StreamResponse, error) {
		c := ctx.Value(callKey{}).(*call)
		return &huma.StreamResponse{Body: func(huma.Context) {
			if err := fn(c); err != nil {
				refuse(c.w, c.r, err)
			}
		}}, nil
	})
}

func (s *server) operation(rt route) huma.Operation {
	write, needs := rt.method != http.MethodGet && !rt.reads, "read"
	if write {
		needs = "write"
	}
	op := huma.Operation{
		OperationID: rt.id, Method: rt.method, Path: rt.path, Tags: []string{rt.tag}, Summary: rt.summary, Description: rt.doc,
		Metadata: map[string]any{bodyKey: rt.body}, Extensions: map[string]any{accessKey: needs},
		// A misspelt dry_run must not go unnoticed.
		RejectUnknownQueryParameters: true,
		Security:                     []map[string][]string{{securityScheme: {}}, {}},
		Errors: append(slices.Clone(rt.errors), http.StatusUnauthorized, http.StatusForbidden, http.StatusUnprocessableEntity,
			http.StatusTooManyRequests, http.StatusServiceUnavailable),
		Middlewares: huma.Middlewares{s.guard(rt, write)},
	}
	if rt.body != nil {
		op.Errors = append(op.Errors, http.StatusBadRequest, http.StatusRequestTimeout)
	}
	if strings.HasPrefix(rt.path, inSpace) {
		op.Parameters = []*huma.Param{spaceParam()}
		op.Errors = append(op.Errors, http.StatusNotFound, http.StatusRequestEntityTooLarge)
	}
	if rt.reply != nil {
		op.Responses = map[string]*huma.Response{"200": rt.reply}
	}
	return op
}

// guard admits a request before its parameters or its body are looked at.
func (s *server) guard(rt route, write bool) func(huma.Context, func(huma.Context)) {
	return func(hc huma.Context, next func(huma.Context)) {
		r, w := humachi.Unwrap(hc)
		c := &call{ctx: r.Context(), w: w, r: r}
		var err error
		c.caller, c.space, err = s.admit(r, hc.Param("space"), write)
		if err == nil && c.space == nil && strings.HasPrefix(rt.path, inSpace) {
			_, err = s.mem.Space("")
		}
		if err == nil {
			err = checkQuery(hc)
		}
		if err == nil && write && rt.body == nil {
			err = checkNoBody(r)
		}
		if err != nil {
			refuse(w, r, err)
			return
		}
		if rt.body != nil && rt.body.Content[jsonType] != nil && s.refusedForLength(w, r) {
			return
		}
		if !rt.unhurried {
			var cancel context.CancelFunc
			c.ctx, cancel = context.WithTimeout(c.ctx, s.cfg.RequestTimeout)
			defer cancel()
		}
		next(huma.WithValue(hc, callKey{}, c))
	}
}
