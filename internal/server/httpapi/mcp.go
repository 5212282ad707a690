package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/server/access"
	"github.com/recollect/recollect/internal/server/mcp"
)

// serveMCP serves /mcp and /mcp/{space}, with the keys and limits of the other routes.
func (s *server) serveMCP(w http.ResponseWriter, r *http.Request) {
	c, err := s.authenticate(w, r)
	if err == nil {
		c.space, err = c.mcpSpace()
	}
	also := r.URL.Query()["also"]
	if err == nil {
		err = c.mayRead(also)
	}
	if err == nil {
		err = c.withBody(func(data []byte) error {
			r.Body = io.NopCloser(bytes.NewReader(data))
			budget := s.cfg.Budget
			budget.Seconds = min(s.cfg.MCPSeconds, cmp.Or(budget.Seconds, defaultCeiling.Seconds))
			mcp.ServeHTTP(w, r, c.space, c.key.Grant, mcp.Config{
				Also: also, Recall: c.mcpRecall, Forget: c.forget, Budget: budget, Timeout: s.cfg.RequestTimeout, Logger: s.cfg.Logger, Version: s.cfg.Version,
			})
			return nil
		})
	}
	if err != nil {
		refuse(w, r, err)
	}
}

// mcpSpace is the space in the path, or else the key's only one, or else the server's default.
func (c *call) mcpSpace() (*recollect.Space, error) {
	name, _ := url.PathUnescape(strings.TrimPrefix(c.r.URL.EscapedPath()+"/", "/mcp/")) // it was escaped by net/url
	if name != "" {
		return c.open(strings.TrimSuffix(name, "/"), access.Read)
	}
	if own := c.key.Spaces; len(own) == 1 && !strings.HasSuffix(own[0], access.Everything) {
		name = own[0]
	}
	if name = cmp.Or(name, c.cfg.MCPSpace); !c.key.May(access.Read, name) {
		return nil, newProblem(http.StatusForbidden, "name one of this key's spaces in the URL, as in /mcp/SPACE")
	}
	return c.mem.Space(name)
}

// mcpRecall falls back on a fast recall when the server is busy, unless a deep one was asked for.
func (c *call) mcpRecall(ctx context.Context, q recollect.Query) (recollect.Result, error) {
	result, err := c.recall(ctx, q)
	if !errors.Is(err, errBusy) {
		return result, err
	}
	if q.Mode == recollect.Deep {
		return result, invalid.Field("mode", "%v", err)
	}
	q.Mode = recollect.Fast
	result, err = c.recall(ctx, q)
	result.Warnings = append(result.Warnings, "the memory's model is busy, so this was a fast recall")
	return result, err
}
