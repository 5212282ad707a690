package mcp

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

// Handler returns the tools as stateless streamable HTTP. It belongs behind the
// guards of package httpapi, which check Host, Origin and the body's size, and
// name the caller. Without a caller it serves nothing.
func Handler(memory *recollect.Memory, cfg Config) http.Handler {
	cfg = cfg.withDefaults()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller := access.From(r.Context())
		space, err := memory.Space(cmp.Or(r.PathValue("space"), onlySpace(caller.Grant), cfg.Space))
		if err != nil {
			refuse(w, http.StatusUnprocessableEntity, err.Error())
			return
		}
		if !caller.Allows(space.Name(), false) {
			refuse(w, http.StatusForbidden, "name one of this key's spaces in the URL, as in /mcp/SPACE")
			return
		}
		// Each request has a server of its own, so that callers share nothing.
		server := (&client{Config: cfg, memory: memory, space: space, caller: caller, present: r.Context()}).server()
		sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
			Stateless: true, JSONResponse: true,
			// The guards do both, by the operator's settings. The SDK's own Host
			// check would refuse every reverse proxy on the same machine.
			DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
		}).ServeHTTP(w, r)
	})
}

// onlySpace returns the space of a grant that reaches exactly one, or else nothing.
func onlySpace(g access.Grant) string {
	if len(g.Spaces) != 1 || strings.HasSuffix(g.Spaces[0], access.Everything) {
		return ""
	}
	return g.Spaces[0]
}

// refuse answers with an RFC 9457 problem, as the guards do.
func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"title": http.StatusText(status), "status": status, "detail": detail}) // fails only if the client has gone
}
