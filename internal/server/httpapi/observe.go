package httpapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/go-chi/chi/v5"
)

// trace is what the log says of a request, beyond its route and status.
type trace struct {
	id, keyID string
	cause     error // of a failure that is not the caller's
}

type traceKey struct{}

func traceOf(ctx context.Context) *trace { return ctx.Value(traceKey{}).(*trace) }

var (
	requestID    = regexp.MustCompile(`^[\w.:-]{1,64}$`)
	knownMethods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions}
	probes       = []string{"/healthz", "/readyz", "/metrics"}
)

// observe gives a request its id, turns a panic into an error, and logs and counts the outcome.
func (s *server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t := &trace{id: r.Header.Get("X-Request-Id")}
		if !requestID.MatchString(t.id) {
			t.id = rand.Text()[:16]
		}
		w.Header().Set("X-Request-Id", t.id)
		r = r.WithContext(context.WithValue(r.Context(), traceKey{}, t))
		reply := &recorder{ResponseWriter: w, timeout: s.cfg.WriteTimeout}
		began := time.Now()
		s.metrics.inFlight.Inc()
		defer func() {
			s.metrics.inFlight.Dec()
			abort := reply.recovered(r, recover())
			reply.extend() // for what net/http has yet to flush
			s.report(r, cmp.Or(reply.status, http.StatusOK), reply.bytes, time.Since(began))
			if abort {
				panic(http.ErrAbortHandler)
			}
		}()
		next.ServeHTTP(reply, r)
		if reply.status == http.StatusRequestEntityTooLarge {
			s.discardBody(reply, r)
		}
	})
}

// report names a request by its route's pattern, since its path and query hold the caller's words.
func (s *server) report(r *http.Request, status int, bytes int64, took time.Duration) {
	t := traceOf(r.Context())
	route, method := cmp.Or(chi.RouteContext(r.Context()).RoutePattern(), "other"), r.Method
	if !slices.Contains(knownMethods, method) {
		method = "other"
	}
	s.metrics.served(route, method, status, took)

	level := slog.LevelInfo
	attrs := []slog.Attr{
		slog.String("request_id", t.id), slog.String("method", method), slog.String("route", route),
		slog.Int("status", status), slog.Int64("bytes", bytes), slog.Float64("ms", float64(took.Microseconds())/1000),
	}
	if t.keyID != "" {
		attrs = append(attrs, slog.String("key_id", t.keyID))
	}
	if t.cause != nil {
		level, attrs = slog.LevelError, append(attrs, slog.String("cause", t.cause.Error()))
	} else if slices.Contains(probes, route) {
		level = slog.LevelDebug
	}
	s.cfg.Logger.LogAttrs(r.Context(), level, "request", attrs...)
}

// audit logs who took memory out, brought it in or changed a key. An action
// that failed may have been done in part.
func (c *call) audit(action string, err error, details ...any) {
	attrs := []any{"action", action, "key_id", cmp.Or(c.key.ID, "none"), "request_id", traceOf(c.ctx).id, "ok", err == nil}
	if c.space != nil {
		attrs = append(attrs, "space", c.space.Name())
	}
	c.cfg.Logger.InfoContext(c.ctx, "audit", append(attrs, details...)...)
}

// recorder notes a reply's status and size. It also sets the write deadline
// afresh for each part, which lets a long reply last and ends a stalled one.
type recorder struct {
	http.ResponseWriter
	timeout time.Duration
	status  int
	bytes   int64
}

func (w *recorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *recorder) WriteHeader(status int) {
	w.status = cmp.Or(w.status, status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *recorder) Write(p []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	w.extend()
	n, err := w.ResponseWriter.Write(p)
	w.bytes += int64(n)
	return n, err
}

func (w *recorder) Flush() {
	w.extend()
	_ = http.NewResponseController(w.ResponseWriter).Flush() // the next write fails likewise
}

func (w *recorder) extend() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.timeout)) // not every writer has deadlines
}

// recovered deals with the value of a panic, if any, and reports whether the
// connection must be cut because a part of the reply has gone out.
func (w *recorder) recovered(r *http.Request, value any) (abort bool) {
	if value == nil {
		return false
	}
	t := traceOf(r.Context())
	if err, _ := value.(error); !errors.Is(err, http.ErrAbortHandler) && r.Context().Err() == nil {
		t.cause = fmt.Errorf("panic of type %T\n%s", value, debug.Stack()) // the value itself may hold memory text
	}
	if w.status == 0 && t.cause != nil {
		refuse(w, r, t.cause)
		return false
	}
	if w.status = statusHungUp; t.cause != nil {
		w.status = http.StatusInternalServerError
	}
	return true
}
