package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

const (
	inSpace  = "/v1/spaces/{space}"
	jsonType = "application/json"
)

// routes are added by the init function of each file, with handle and handleJSON.
var routes []func(*server)

// route describes an operation that touches memory. Every one checks the caller's key.
type route struct {
	op         huma.Operation
	action     access.Action
	untimed    bool
	body       reflect.Type // of a JSON body
	file       bool         // the body is a file
	streamType string       // the media type of a reply that the handler writes itself
}

// route begins a route of this section, such as "GET S/facts", where S is the
// path of a space. A GET needs read access, and other methods write access.
func (t section) route(id, line, summary, doc string) route {
	method, path, _ := strings.Cut(strings.Replace(line, " S", " "+inSpace, 1), " ")
	rt := route{op: huma.Operation{OperationID: id, Method: method, Path: path, Tags: []string{string(t)}, Summary: summary, Description: doc}, action: access.Write}
	if method == http.MethodGet {
		rt.action = access.Read
	}
	return rt
}

// needs sets what a key must allow, as for a POST that only reads.
func (rt route) needs(action access.Action) route {
	rt.action = action
	return rt
}

// withoutTimeout frees a route from Config.RequestTimeout.
func (rt route) withoutTimeout() route {
	rt.untimed = true
	return rt
}

// call is a request whose caller has been authenticated.
type call struct {
	*server
	ctx   context.Context
	w     *recorder
	r     *http.Request
	key   access.Key
	space *recollect.Space // nil on a route without one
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

func orEmpty[T any](items []T) []T { return append([]T{}, items...) }

// handle adds a route with parameters P and the JSON reply R, or 204 if that is
// none. A route that writes its own reply may fail only before it has begun.
func handle[P, R any](rt route, fn func(*call, *P) (R, error)) {
	routes = append(routes, func(s *server) {
		op := s.operation(rt, reflect.TypeFor[R]())
		huma.Register(s.api, op, func(ctx context.Context, params *P) (*huma.StreamResponse, error) {
			c := ctx.Value(callKey{}).(*call)
			return &huma.StreamResponse{Body: func(huma.Context) {
				if reply, err := fn(c, params); err != nil {
					refuse(c.w, c.r, err)
				} else if rt.streamType == "" {
					writeJSON(c.w, op.DefaultStatus, jsonType, reply)
				}
			}}, nil
		})
	})
}

// handleJSON is handle for a route with the JSON body B. Only its syntax, names
// and types are checked: the values are for fn, or the Go API, to judge.
func handleJSON[P, B, R any](rt route, fn func(*call, *P, B) (R, error)) {
	rt.body = reflect.TypeFor[B]()
	handle(rt, func(c *call, params *P) (reply R, err error) {
		err = c.withBody(func(data []byte) (err error) {
			var body B
			if err = decode(data, &body); err == nil {
				reply, err = fn(c, params, body)
			}
			return err
		})
		return reply, err
	})
}

func (s *server) operation(rt route, reply reflect.Type) huma.Operation {
	op, schemas := rt.op, s.api.OpenAPI().Components.Schemas
	op.Extensions = map[string]any{"x-access": rt.action}
	op.Security = []map[string][]string{{securityScheme: {}}, {}}
	op.RejectUnknownQueryParameters = true // a misspelt dry_run must not go unnoticed
	op.Middlewares = huma.Middlewares{s.guard(rt)}
	if strings.HasPrefix(op.Path, inSpace) {
		op.Parameters = []*huma.Param{spaceParam()}
	}
	// The body is attached after registration, or huma would read it without our limits.
	if rt.body != nil {
		s.requests.Schema(rt.body, true, "")
		op.Metadata = map[string]any{bodyKey: media(jsonType, schemas.Schema(rt.body, true, ""))}
	} else if rt.file {
		op.Metadata = map[string]any{bodyKey: media("application/octet-stream", &huma.Schema{Type: huma.TypeString, Format: "binary"})}
	}
	response := &huma.Response{}
	switch op.DefaultStatus = http.StatusOK; {
	case rt.streamType != "":
		response.Content = media(rt.streamType, &huma.Schema{Type: huma.TypeString})
	case reply == reflect.TypeFor[none]():
		op.DefaultStatus = http.StatusNoContent
	default:
		s.replies.Schema(reply, true, "")
		response.Content = media(jsonType, schemas.Schema(reply, true, ""))
	}
	op.Responses = map[string]*huma.Response{strconv.Itoa(op.DefaultStatus): response}
	return op
}

// guard checks a request's key before its parameters or its body are read.
func (s *server) guard(rt route) func(huma.Context, func(huma.Context)) {
	return func(hc huma.Context, next func(huma.Context)) {
		r, w := humachi.Unwrap(hc)
		c, err := s.authenticate(w, r)
		if err == nil {
			err = c.authorize(rt.action)
		}
		if err == nil && strings.HasPrefix(rt.op.Path, inSpace) {
			c.space, err = c.open(hc.Param("space"), rt.action)
		}
		if err == nil {
			err = checkIgnoredInput(hc, rt)
		}
		if err != nil {
			refuse(w, r, err)
			return
		}
		if !rt.untimed {
			var cancel context.CancelFunc
			c.ctx, cancel = context.WithTimeout(c.ctx, s.cfg.RequestTimeout)
			defer cancel()
		}
		next(huma.WithValue(hc, callKey{}, c))
	}
}
