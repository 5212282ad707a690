package httpapi

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 128 << 10
)

// Serve listens on cfg.Addr, tells ready (if not nil) the address that it got,
// and serves requests and does background work until ctx ends. It then takes no
// new connection, lets requests in flight end, and returns nil if they all did.
func Serve(ctx context.Context, mem *recollect.Memory, cfg Config, ready func(addr string)) error {
	s := newServer(mem, cfg)
	listener, err := s.listen(ctx)
	if err != nil {
		return err
	}
	srv := &http.Server{
		Handler:           s.router,
		ReadHeaderTimeout: min(headerTimeout, s.cfg.ReadTimeout), ReadTimeout: s.cfg.ReadTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(s.cfg.Logger.Handler(), slog.LevelWarn),
	}
	// Work outlasts ctx, since requests that are draining may be waiting for it.
	workCtx, stopWork := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWork()
	ended := make(chan error, 2)
	go func() { ended <- s.work(workCtx) }()
	go func() {
		if err := srv.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			ended <- fmt.Errorf("accept connections: %w", err)
			return
		}
		ended <- nil
	}()
	if ready != nil {
		ready(listener.Addr().String())
	}

	running := 2
	select {
	case <-ctx.Done():
	case err = <-ended:
		running--
	}
	err = errors.Join(err, s.drain(srv))
	stopWork()
	for range running {
		err = errors.Join(err, <-ended)
	}
	return err
}

func (s *server) listen(ctx context.Context) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(s.cfg.Addr); err != nil {
		return nil, fmt.Errorf("%w: write the address as in %s", err, Defaults.Addr)
	}
	for _, origin := range s.cfg.AllowedOrigins {
		if u, err := url.Parse(origin); origin != "*" && (err != nil || u.Host == "" || strings.Trim(u.Path, "/") != "") {
			return nil, fmt.Errorf("the allowed origin %q is none: write it as in https://app.example:8443", origin)
		}
	}
	keyed, err := s.mem.KeysRequired(ctx)
	if err != nil {
		return nil, err
	}
	if !keyed && !onLoopback(s.cfg.Addr) {
		if !s.cfg.AllowNoKeys {
			return nil, fmt.Errorf("will not listen on %s without keys, since whoever reaches it could read and erase all memory: "+
				"create one with `recollect keys create`, or pass --allow-no-keys", s.cfg.Addr)
		}
		s.cfg.Logger.Warn("listening beyond loopback without keys: whoever reaches the port can read and erase all memory")
	}
	s.keyed.Store(keyed)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.cfg.Addr)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --addr", err)
	}
	if !keyed && !s.cfg.AllowNoKeys {
		// A system that can tell whose the listener is can tell the same of a client.
		if _, err := access.SocketOwner(listener.Addr().(*net.TCPAddr).AddrPort(), netip.AddrPort{}); err == nil {
			s.account = new(os.Geteuid())
		} else {
			s.cfg.Logger.Warn("cannot tell which account a client is, so every account of this machine is served: if you share it, run `recollect keys create`", "cause", err)
		}
	}
	return listener, nil
}

// work does background work until ctx ends.
func (s *server) work(ctx context.Context) error {
	if s.cfg.Workers < 0 {
		<-ctx.Done()
		return nil
	}
	_, err := s.mem.Work(ctx, recollect.WorkOptions{Follow: true, Parallel: s.cfg.Workers, Progress: s.metrics.worked})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("background work: %w", err)
	}
	return nil
}

func (s *server) drain(srv *http.Server) error {
	s.draining.Store(true)
	s.cfg.Logger.Info("shutting down", "timeout", s.cfg.ShutdownTimeout)
	// What a waiting request stored is durable, so it is told "pending" rather than cut off.
	defer time.AfterFunc(s.cfg.ShutdownTimeout/2, s.endWaits).Stop()
	ctx, cancel := context.WithTimeout(context.Background(), s.cfg.ShutdownTimeout)
	defer cancel()
	if srv.Shutdown(ctx) == nil {
		return nil
	}
	return errors.Join(fmt.Errorf("requests still running after %s were cut off", s.cfg.ShutdownTimeout), srv.Close())
}
