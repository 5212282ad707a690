// Package httpapi is the HTTP service: a thin layer over package recollect
// that adds keys, limits, logs, metrics and an OpenAPI document.
//
// A request passes observe (request id, log, metrics), then screen (Host and
// Origin), and then, if its route touches memory, admit (key, grant, rate).
package httpapi

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"github.com/recollect/recollect/reconstruct"
)

// The defaults of Config.
const (
	DefaultAddr            = "127.0.0.1:8420"
	DefaultMaxBodyBytes    = 32 << 20
	DefaultMaxUploadBytes  = 2 << 30
	DefaultRatePerKey      = 500
	DefaultMaxDeep         = 8
	DefaultWaitTimeout     = 2 * time.Minute
	DefaultReadTimeout     = time.Minute
	DefaultWriteTimeout    = time.Minute
	DefaultRequestTimeout  = 10 * time.Minute
	DefaultShutdownTimeout = 25 * time.Second
)

// Config configures the service. A zero field takes its default.
type Config struct {
	Addr string
	// AllowNoKeys lets a store without keys be served beyond loopback. It has
	// no effect once a key has been created.
	AllowNoKeys bool
	// AllowedHosts are the names that a request's Host may have, besides
	// localhost and IP addresses; * is any. If there are none, any name will do
	// where keys are required.
	AllowedHosts []string
	// AllowedOrigins are the web origins, such as https://app.example, whose
	// pages may call the service, besides its own; * is any.
	AllowedOrigins []string

	MaxBodyBytes   int64   // of a JSON request, and of one record in an uploaded file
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
	// MCP is mounted at /mcp and /mcp/{space}, behind the guards. It learns the
	// caller from access.From, and must check each tool against it.
	MCP http.Handler
}

var defaultCeiling = reconstruct.Budget{Rounds: 8, Tokens: 32000, Seconds: 300}

func (c Config) withDefaults() Config {
	c.Addr = cmp.Or(c.Addr, DefaultAddr)
	c.Version = cmp.Or(c.Version, "dev")
	c.RatePerKey = cmp.Or(c.RatePerKey, DefaultRatePerKey)
	c.MaxDeep = cmp.Or(c.MaxDeep, DefaultMaxDeep)
	fill(&c.MaxBodyBytes, DefaultMaxBodyBytes)
	fill(&c.MaxUploadBytes, DefaultMaxUploadBytes)
	fill(&c.WaitTimeout, DefaultWaitTimeout)
	fill(&c.ReadTimeout, DefaultReadTimeout)
	fill(&c.WriteTimeout, DefaultWriteTimeout)
	fill(&c.RequestTimeout, DefaultRequestTimeout)
	fill(&c.ShutdownTimeout, DefaultShutdownTimeout)
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	return c
}

func fill[T ~int64](v *T, otherwise T) {
	if *v <= 0 {
		*v = otherwise
	}
}
