package httpapi

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

// lookupTimeout bounds the small reads that come before a request's own work,
// so that a store that hangs counts as down.
const lookupTimeout = 10 * time.Second

// authenticate finds a request's key, and counts the request against its rate.
func (s *server) authenticate(w http.ResponseWriter, r *http.Request) (*call, error) {
	c := &call{server: s, ctx: r.Context(), w: w.(*recorder), r: r, key: access.Owner}
	if keyed, err := s.keysRequired(c.ctx); err != nil {
		return nil, err
	} else if !keyed {
		return c, s.checkAccount(r)
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return nil, unauthorized("send a key as `Authorization: Bearer KEY`; `recollect keys create` makes one")
	}
	from := peerOf(r)
	if s.throttle.barred(from, secret) {
		return nil, newProblem(http.StatusTooManyRequests, "too many wrong keys have come from this address").retryAfter(time.Second)
	}
	ctx, cancel := context.WithTimeout(c.ctx, lookupTimeout)
	defer cancel()
	key, err := s.mem.Authenticate(ctx, secret)
	if errors.Is(err, recollect.ErrBadKey) {
		s.throttle.failed(from, secret)
		return nil, unauthorized(err.Error())
	}
	if err != nil {
		return nil, err
	}
	s.throttle.passed(secret)
	c.key, traceOf(ctx).keyID = key, key.ID
	if wait := s.throttle.spend(key.ID); wait > 0 {
		return nil, newProblem(http.StatusTooManyRequests, "this key is past its limit of %g requests a second", s.cfg.RatePerKey).retryAfter(wait)
	}
	return c, nil
}

// checkAccount keeps a store without keys as private as its file.
func (s *server) checkAccount(r *http.Request) error {
	if s.account == nil {
		return nil
	}
	client, _ := netip.ParseAddrPort(r.RemoteAddr) // no socket has the zero value
	uid, err := access.SocketOwner(client, r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).AddrPort())
	if err != nil || uid != *s.account {
		return newProblem(http.StatusForbidden, "without keys, this server serves only the account that runs it: "+
			"make a key with `recollect keys create`, or serve every account with --allow-no-keys")
	}
	return nil
}

// authorize refuses a key that allows an action in no space at all.
func (c *call) authorize(action access.Action) error {
	switch {
	case len(c.key.Patterns(action)) > 0:
		return nil
	case action == access.Admin:
		return newProblem(http.StatusForbidden, "this needs an admin key: `recollect keys create --admin` makes one")
	}
	return newProblem(http.StatusForbidden, "this key has no %s access", action)
}

// open returns a space in which the caller's key allows an action.
func (c *call) open(name string, action access.Action) (*recollect.Space, error) {
	space, err := c.mem.Space(name)
	if err == nil && !c.key.May(action, name) {
		return nil, fieldProblem(http.StatusForbidden, "space", "this key has no %s access to %s", action, name)
	}
	return space, err
}

// keysRequired asks the store until the answer is yes, so that a first key
// made by another process closes this server at once.
func (s *server) keysRequired(ctx context.Context) (bool, error) {
	if s.keyed.Load() {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	keyed, err := s.mem.KeysRequired(ctx)
	if keyed {
		s.keyed.Store(true)
	}
	return keyed, err
}

func unauthorized(reason string) error {
	return fieldProblem(http.StatusUnauthorized, "Authorization", "%s", reason).with("WWW-Authenticate", `Bearer realm="recollect"`)
}
