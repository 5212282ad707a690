// Package httpapi is the HTTP service: a thin layer over package recollect
// that adds keys, limits, logs, metrics and an OpenAPI document.
//
// A request passes observe (request id, log, metrics), then checkOrigin (Host and
// Origin), and then, if its route touches memory, guard (key, rate, space).
//
// A route is one call of handle or handleJSON in the init function of any file.
// The OpenAPI document is made from its types and their struct tags.
package httpapi

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/mcp"
	"github.com/recollect/recollect/reconstruct"
)

// Config configures the service. A zero field takes its value from Defaults.
type Config struct {
	Addr string
	// AllowNoKeys lets a store without keys be served to other accounts, and beyond
	// loopback. It has no effect once a key has been created.
	AllowNoKeys bool
	// AllowedHosts are the names that a request's Host may have, besides
	// localhost and IP addresses; * is any. If there are none, any name will do
	// where keys are required.
	AllowedHosts []string
	// AllowedOrigins are the web origins, such as https://app.example, whose
	// pages may call the service, besides its own; * is any.
	AllowedOrigins []string

	MaxBodyBytes   int64   // of a JSON request, and of one record in an uploaded file
	MaxMessages    int     // in one request
	MaxUploadBytes int64   // of a history file or an export, which is streamed
	RatePerKey     float64 // requests a second, in bursts of twice as many; negative is unlimited
	MaxDeep        int     // concurrent deep recalls; negative is unlimited
	// Budget is the most that one deep recall may spend, and what it gets if it
	// names none. For a zero field the most is defaultCeiling's.
	Budget reconstruct.Budget

	WaitTimeout     time.Duration // how long "wait": true waits
	ReadTimeout     time.Duration // for a JSON body to arrive, or an upload to make progress
	WriteTimeout    time.Duration // for a client to take more of a reply
	RequestTimeout  time.Duration // for the work of a request, uploads and exports excepted
	ShutdownTimeout time.Duration // for requests in flight to end

	// Workers is how many windows Serve distils at once. If it is negative
	// there is no background work, but a request that waits does its own.
	Workers int
	Logger  *slog.Logger // never given memory text or secrets; nil discards
	Version string

	// Inspector is given the GET requests that match no route. It needs no key,
	// so it must hold no memory.
	Inspector http.Handler
	// MCPSpace is served at /mcp to a client whose key has several spaces.
	MCPSpace   string
	MCPSeconds int // of a deep recall over MCP
}

var defaultCeiling = reconstruct.Budget{Rounds: 8, Tokens: 32000, Seconds: 300}

// Defaults are the settings of a server that is given none.
var Defaults = Config{}.withDefaults()

func (c Config) withDefaults() Config {
	c.Addr = cmp.Or(c.Addr, "127.0.0.1:8420")
	c.Version = cmp.Or(c.Version, "dev")
	c.MCPSpace = cmp.Or(c.MCPSpace, recollect.DefaultSpace)
	c.MCPSeconds = cmp.Or(c.MCPSeconds, mcp.DefaultSeconds)
	c.RatePerKey = cmp.Or(c.RatePerKey, 500)
	c.MaxDeep = cmp.Or(c.MaxDeep, 8)
	c.MaxBodyBytes = cmp.Or(max(c.MaxBodyBytes, 0), 32<<20)
	c.MaxMessages = cmp.Or(max(c.MaxMessages, 0), 10_000)
	c.MaxUploadBytes = cmp.Or(max(c.MaxUploadBytes, 0), 2<<30)
	c.WaitTimeout = cmp.Or(max(c.WaitTimeout, 0), 2*time.Minute)
	c.ReadTimeout = cmp.Or(max(c.ReadTimeout, 0), time.Minute)
	c.WriteTimeout = cmp.Or(max(c.WriteTimeout, 0), time.Minute)
	c.RequestTimeout = cmp.Or(max(c.RequestTimeout, 0), 10*time.Minute)
	c.ShutdownTimeout = cmp.Or(max(c.ShutdownTimeout, 0), 25*time.Second)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return c
}
