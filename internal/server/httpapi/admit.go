package httpapi

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

// lookupTimeout bounds the small reads that come before a request's own work,
// so that a store that hangs counts as down.
const lookupTimeout = 10 * time.Second

// admit lets a request in to read or write, or says why not. It returns the
// handle of the space, or nil if the route names none.
func (s *server) admit(r *http.Request, name string, write bool) (access.Caller, *recollect.Space, error) {
	caller, err := s.identify(r)
	if err != nil {
		return access.Caller{}, nil, err
	}
	caller.Deep, caller.OnRecall, traceOf(r.Context()).keyID = s.deep, s.metrics.recalled, caller.KeyID
	if wait := s.throttle.spend(caller.KeyID); wait > 0 {
		return caller, nil, retryAfter(problem(http.StatusTooManyRequests, "this key is past its limit of %g requests a second", s.cfg.RatePerKey), wait)
	}
	if write && !caller.Write {
		return caller, nil, problem(http.StatusForbidden, "this key may only read")
	}
	if name == "" {
		return caller, nil, nil
	}
	space, err := s.mem.Space(name)
	if err == nil && !caller.Allows(name, write) {
		return caller, nil, fieldProblem(http.StatusForbidden, "space", "is not one that this key may use")
	}
	return caller, space, err
}

func (s *server) identify(r *http.Request) (access.Caller, error) {
	keyed, err := s.keysRequired(r.Context())
	if err != nil {
		return access.Caller{}, err
	}
	if !keyed {
		return access.Caller{Grant: access.Grant{Spaces: []string{access.Everything}, Write: true}}, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return access.Caller{}, unauthorized("send a key as `Authorization: Bearer KEY`; `recollect keys create` makes one")
	}
	from := peerOf(r)
	if s.throttle.barred(from, secret) {
		return access.Caller{}, retryAfter(problem(http.StatusTooManyRequests, "too many wrong keys have come from this address"), time.Second)
	}
	ctx, cancel := context.WithTimeout(r.Context(), lookupTimeout)
	defer cancel()
	key, err := s.mem.Authenticate(ctx, secret)
	if errors.Is(err, recollect.ErrBadKey) {
		s.throttle.failed(from, secret)
		return access.Caller{}, unauthorized(err.Error())
	}
	if err != nil {
		return access.Caller{}, err
	}
	s.throttle.passed(secret)
	return access.Caller{KeyID: key.ID, Grant: access.Grant{Spaces: key.Spaces, Write: key.Write}}, nil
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
	return huma.ErrorWithHeaders(fieldProblem(http.StatusUnauthorized, "Authorization", "%s", reason),
		http.Header{"Www-Authenticate": {`Bearer realm="recollect"`}})
}
