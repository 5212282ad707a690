package mcp

import (
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

// ServeHTTP answers one request of stateless streamable HTTP, with the tools
// that the grant allows. The caller checks Host, Origin and the body's size: the
// SDK's own Host check would refuse every reverse proxy on the same machine.
func ServeHTTP(w http.ResponseWriter, r *http.Request, space *recollect.Space, grant access.Grant, cfg Config) {
	server := newServer(r.Context(), space, grant, cfg)
	sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
	}).ServeHTTP(w, r)
}
