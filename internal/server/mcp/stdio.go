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

// lastWords is how long requests may go on after the input has ended.
const lastWords = 10 * time.Second

// ServeStdio serves cfg.Space to one client and, unless it is read-only, does
// the space's background work. It returns nil when the input or ctx ends. Work
// that is pending then stays queued.
func ServeStdio(ctx context.Context, memory *recollect.Memory, cfg Config, in io.Reader, out io.Writer) error {
	cfg = cfg.withDefaults()
	space, err := memory.Space(cfg.Space)
	if err != nil {
		return err
	}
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
	if !cfg.ReadOnly {
		run("background work", func() error {
			_, err := memory.Work(ctx, recollect.WorkOptions{Space: cfg.Space, Follow: true})
			return err
		})
	}
	owner := access.Caller{Grant: access.Grant{Spaces: []string{cfg.Space}, Write: true}}
	server := (&client{Config: cfg, memory: memory, space: space, caller: owner, present: ctx}).server()
	run("talk to the MCP client, one JSON-RPC message a line", func() error {
		return server.Run(ctx, &patient{stopped: ctx.Done(), Transport: &sdk.IOTransport{Reader: io.NopCloser(in), Writer: leftOpen{out}}})
	})
	return group.Wait()
}

type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }

// patient is a transport that holds back the end of input until the requests
// before it are answered. The SDK would cancel them, and so lose what a script
// has piped in.
type patient struct {
	sdk.Transport
	sdk.Connection
	stopped <-chan struct{} // the server is stopping, and will answer no more
	open    sync.Map        // from the id of a request to a channel that its answer closes
}

func (p *patient) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	p.Connection, err = p.Transport.Connect(ctx)
	return p, err
}

func (p *patient) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := p.Connection.Read(ctx)
	if err != nil {
		p.awaitAnswers(ctx)
		return nil, err
	}
	// A subscription has no answer until it ends.
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		p.open.LoadOrStore(req.ID, make(chan struct{}))
	}
	return msg, nil
}

func (p *patient) Write(ctx context.Context, msg jsonrpc.Message) error {
	err := p.Connection.Write(ctx, msg)
	if reply, ok := msg.(*jsonrpc.Response); ok {
		if answered, ok := p.open.LoadAndDelete(reply.ID); ok {
			close(answered.(chan struct{}))
		}
	}
	return err
}

func (p *patient) awaitAnswers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastWords)
	defer cancel()
	for _, answered := range p.open.Range {
		select {
		case <-answered.(chan struct{}):
		case <-ctx.Done():
			return
		case <-p.stopped:
			return
		}
	}
}
