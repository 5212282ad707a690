package mcp

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

// drainTimeout is how long requests may go on after the input has ended.
const drainTimeout = 10 * time.Second

// ServeStdio serves a space to one client and, if it may write, does the
// space's background work. It returns nil when the input or ctx ends. Work that
// is pending then stays queued.
func ServeStdio(ctx context.Context, memory *recollect.Memory, space *recollect.Space, grant access.Grant, cfg Config, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var group errgroup.Group
	// Whichever part ends first stops the other, which is then not at fault.
	run := func(what string, part func() error) {
		group.Go(func() error {
			defer stop()
			if err := part(); err != nil && ctx.Err() == nil {
				return fmt.Errorf("%s: %w", what, err)
			}
			return nil
		})
	}
	if grant.Write {
		run("background work", func() error {
			_, err := memory.Work(ctx, recollect.WorkOptions{Space: space.Name(), Follow: true})
			return err
		})
	}
	server := newServer(ctx, space, grant, cfg)
	run("talk to the MCP client, one JSON-RPC message a line", func() error {
		return server.Run(ctx, &drainingTransport{stopped: ctx.Done(), Transport: &sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}}})
	})
	return group.Wait()
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// drainingTransport holds back the end of input until the requests
// before it are answered. The SDK would cancel them, and so lose what a script
// has piped in.
type drainingTransport struct {
	sdk.Transport
	sdk.Connection
	stopped <-chan struct{} // the server is stopping, and will answer no more
	open    sync.Map        // from the id of a request to a channel that its answer closes
}

func (t *drainingTransport) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *drainingTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := t.Connection.Read(ctx)
	if err != nil {
		t.awaitAnswers(ctx)
		return nil, err
	}
	// A subscription has no answer until it ends.
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		t.open.LoadOrStore(req.ID, make(chan struct{}))
	}
	return msg, nil
}

func (t *drainingTransport) Write(ctx context.Context, msg jsonrpc.Message) error {
	err := t.Connection.Write(ctx, msg)
	if reply, ok := msg.(*jsonrpc.Response); ok {
		if answered, ok := t.open.LoadAndDelete(reply.ID); ok {
			close(answered.(chan struct{}))
		}
	}
	return err
}

func (t *drainingTransport) awaitAnswers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for _, answered := range t.open.Range {
		select {
		case <-answered.(chan struct{}):
		case <-ctx.Done():
			return
		case <-t.stopped:
			return
		}
	}
}
