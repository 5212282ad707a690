// Package recollect is long-term memory for LLM agents.
//
// [Open] returns a [Memory], and [Memory.Space] the handle of one user's or
// one agent's part of it. Messages go in with [Space.Add], are distilled into
// a graph by [Memory.Work], and come back as evidence from [Space.Recall].
package recollect

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

// DefaultSpace is the space that is used where none is named.
const DefaultSpace = "default"

// Memory is an open store with the models that work on it. It is safe for
// concurrent use, and any number of processes may open the same store.
type Memory struct {
	store        storage.Store
	indexes      *index.Cache
	embedder     embedding.Embedder // nil when embeddings are off
	distillModel llm.Model          // nil when there is none
	recallModel  llm.Model          // likewise
	opts         Options            // with defaults filled in
	log          *slog.Logger
	now          func() time.Time
	closers      []func() error

	runner func() *distill.Runner // made at its first use
	episodeState
}

// Open opens a store, creating or migrating it as needed. It contacts no
// model, and starts no background work: see [Memory.Work].
func Open(ctx context.Context, opts Options) (*Memory, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	m := &Memory{opts: opts, log: opts.Logger, now: opts.Now, indexes: index.NewCache(opts.Limits.IndexBytes)}
	m.runner = sync.OnceValue(m.newRunner)
	if err := m.wire(ctx); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	if err := m.ledger().Upgrade(ctx, m.log); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close releases the store. Pending work stays queued in it.
func (m *Memory) Close() error {
	var errs []error
	for _, release := range m.closers {
		errs = append(errs, release())
	}
	return errors.Join(errs...)
}

// Ping checks that the store answers.
func (m *Memory) Ping(ctx context.Context) error { return m.store.Ping(ctx) }

// Space is one user's or one agent's memory. Nothing done through it reads or
// changes another space. It exists from its first write.
type Space struct {
	memory *Memory
	store  storage.Space
}

var spaceName = regexp.MustCompile(`^[A-Za-z0-9._@:+-]+$`)

// Space returns the handle of a space. It fails only for a name that is not 1
// to 128 letters, digits and ._@:+- or that is dots alone.
func (m *Memory) Space(name string) (*Space, error) {
	longest := m.opts.Limits.SpaceName
	if len(name) > longest || !spaceName.MatchString(name) || strings.Trim(name, ".") == "" {
		shown := name[:min(len(name), longest+1)]
		return nil, invalid.Field("space", "%q is not a space name: use 1 to %d of letters, digits and ._@:+- and not dots alone", shown, longest)
	}
	return &Space{memory: m, store: m.ledger().Unexpired(m.store.Space(name))}, nil
}

// Name returns the name of the space.
func (s *Space) Name() string { return s.store.Name() }
