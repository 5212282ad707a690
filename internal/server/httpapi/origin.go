package httpapi

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// checkOrigin keeps web pages away from the service. The Host check stops a page
// whose own name has been pointed at this address, and the Origin check stops
// one that calls across sites.
func (s *server) checkOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("X-Content-Type-Options", "nosniff")
		if touchesMemory(r.URL.Path) {
			h.Set("Cache-Control", "no-store")
		}
		if err := s.checkHost(r); err != nil {
			refuse(w, r, err)
			return
		}
		origin := r.Header.Get("Origin")
		switch {
		case origin != "" && listed(s.cfg.AllowedOrigins, origin, func(o string) string { return strings.TrimSuffix(o, "/") }):
			if allowOrigin(h, r, origin) {
				w.WriteHeader(http.StatusNoContent)
				return
			}
		case crossSite(r):
			refuse(w, r, fieldProblem(http.StatusForbidden, "Origin", "pages of other sites may not call this server, unless --allowed-origins lists them"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) checkHost(r *http.Request) error {
	host := hostOf(r.Host)
	if _, err := netip.ParseAddr(host); err == nil || isLocalhost(host) || host == hostOf(s.cfg.Addr) || listed(s.cfg.AllowedHosts, host, hostOf) {
		return nil
	}
	if len(s.cfg.AllowedHosts) == 0 {
		// A page has no key to send, so it gains nothing by reaching a server that needs one.
		if keyed, err := s.keysRequired(r.Context()); keyed || err != nil {
			return err
		}
	}
	return fieldProblem(http.StatusForbidden, "Host", "this server does not answer to that name, unless --allowed-hosts lists it")
}

// crossSite reports whether a browser sent r for a page of another origin.
func crossSite(r *http.Request) bool {
	if r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate" && !touchesMemory(r.URL.Path) {
		return false // another site may link to the inspector or the reference
	}
	// The standard check passes every GET, but here a GET reads memory.
	return new(http.CrossOriginProtection).Check(&http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}) != nil
}

// allowOrigin sets the CORS headers, and reports whether r is a preflight.
func allowOrigin(h http.Header, r *http.Request, origin string) (preflight bool) {
	h.Add("Vary", "Origin")
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "Retry-After, X-Request-Id")
	if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
		return false
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
	h.Set("Access-Control-Allow-Headers", "Authorization, *")
	h.Set("Access-Control-Max-Age", "600")
	return true
}

func listed(list []string, value string, normal func(string) string) bool {
	return slices.ContainsFunc(list, func(entry string) bool { return entry == "*" || strings.EqualFold(normal(entry), value) })
}

// hostOf returns the host of "host" or "host:port", in lower case.
func hostOf(hostport string) string {
	if host, _, err := net.SplitHostPort(hostport); err == nil {
		hostport = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(hostport, "[]"), "."))
}

func isLocalhost(host string) bool { return strings.HasSuffix("."+host, ".localhost") }

// onLoopback reports whether a listening address is reached from this machine only.
func onLoopback(addr string) bool {
	host := hostOf(addr)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
