package llm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Cached returns m with its replies kept as files in dir, so that an
// evaluation can be repeated or resumed without paying again. A replayed call
// reports the usage of the real one. Processes may share a folder.
//
// The files hold text derived from memory and forgetting does not reach them,
// so this is for evaluations only.
func Cached(m Model, dir string) (Model, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the reply cache: %w", err)
	}
	c := &cache{Model: m, dir: dir, name: m.Name()}
	if g, ok := m.(*Gateway); ok && g.cfg.Effort != "" {
		c.name += " at effort " + g.cfg.Effort
	}
	return c, nil
}

type cache struct {
	Model
	dir  string
	name string // of all that shapes a reply besides the request
}

// entry is a recorded call. Of failures only truncation is kept: it is costly,
// and it decides which requests come next.
type entry struct {
	Reply     json.RawMessage `json:"reply,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	Usage     Usage           `json:"usage"`
}

func (c *cache) Call(ctx context.Context, req Request, reply any) (Usage, error) {
	if err := ctx.Err(); err != nil {
		return Usage{}, err
	}
	check := req.Check
	accept := func(raw json.RawMessage) error {
		err := fill(reply, raw)
		if err == nil && check != nil {
			err = check()
		}
		if err != nil {
			zero(reply)
		}
		return err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d", c.name, req.Name, req.System, req.User, req.Schema, req.MaxTokens))
	path := filepath.Join(c.dir, hex.EncodeToString(key[:])+".json")

	// An entry that is unreadable, or fails today's checks, is a miss.
	var old entry
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &old) == nil {
		if old.Truncated {
			zero(reply)
			return old.Usage, fmt.Errorf("%s: %w", c.Name(), ErrTruncated)
		}
		if accept(old.Reply) == nil {
			return old.Usage, nil
		}
	}

	var e entry
	var err error
	req.Check = func() error { return accept(e.Reply) }
	e.Usage, err = c.Model.Call(ctx, req, &e.Reply)
	if e.Truncated = errors.Is(err, ErrTruncated); err != nil && !e.Truncated {
		return e.Usage, err
	}
	if failed := writeWhole(path, encode(e)); failed != nil {
		return e.Usage, errors.Join(err, fmt.Errorf("write to the reply cache: %w", failed))
	}
	return e.Usage, err
}

// writeWhole writes a file so that no reader sees a part of it.
func writeWhole(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
