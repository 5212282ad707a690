package embedding

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

// ErrChanged means that Model returns another stamp from now on. It comes with
// ErrUnavailable, but the next call may succeed.
var ErrChanged = fmt.Errorf("%w: it has changed", ErrUnavailable)

const (
	choiceKind = "embedder"
	// rereadAfter is how long a query may go by the choice that was last read.
	rereadAfter = 5 * time.Second
	// resizeAfter keeps a server that answers in two sizes from causing endless work.
	resizeAfter = time.Minute
)

var choiceID = graph.NewID(choiceKind)

// choice is a store's embedder, as the store keeps it. It holds no key.
type choice struct {
	Source string `json:"source,omitempty"` // as in Config.Spec; empty if nobody named one
	Model  string `json:"model,omitempty"`
	// Base is the embedder's own stamp, and Stamp that of the vectors. They
	// differ once the model behind a name has changed its size.
	Base       string `json:"base"`
	Stamp      string `json:"stamp"`
	Dimensions int    `json:"dimensions"`
}

// remembered is an Embedder that keeps the processes of one store in step.
type remembered struct {
	records storage.SharedRecords
	config  Config

	mu       sync.Mutex
	embedder Embedder
	used     choice // by this process
	stored   choice // as last read or written
	read     time.Time
	resized  time.Time
	replaced bool // another process has named another embedder since this one began
}

// Remember ties e, which Open made from c, to a store. If c names no embedder,
// the store's own is used in its place. If it does, e becomes the store's with
// the first text that it embeds for storing; a query changes nothing.
func Remember(ctx context.Context, store storage.Store, c Config, e Embedder) (Embedder, error) {
	r := &remembered{
		records: store.Shared(), config: c, embedder: e,
		used: choice{Source: portable(c.Spec), Model: c.Model, Base: e.Model(), Stamp: e.Model()},
	}
	err := r.reread(ctx)
	r.replaced = false
	if err == nil && r.stored.Base == "" {
		var found choice
		found, err = choiceOfVectors(ctx, store)
		r.follow(found)
	}
	return r, err
}

// portable returns a source as any process can use it, and without credentials.
func portable(source string) string {
	if address, err := url.Parse(source); err == nil && strings.Contains(source, "://") {
		address.User, address.RawQuery = nil, ""
		return address.String()
	}
	if _, builtIn := builtIns[source]; !builtIn && source != "" {
		source, _ = filepath.Abs(source) // Open has done the same
	}
	return source
}

// choiceOfVectors tells the embedder of a store that names none, such as one
// that was filled by an import, from the first vector that it finds.
func choiceOfVectors(ctx context.Context, store storage.Store) (choice, error) {
	const spaces, contents = 16, 64
	heads, err := store.Spaces(ctx, "", "", spaces)
	for _, head := range heads {
		_, changes, err := store.Space(head.Name).Changes(ctx, 0, contents)
		if err != nil {
			return choice{}, err
		}
		if i := slices.IndexFunc(changes, func(c storage.Change) bool { return c.Model != "" }); i >= 0 {
			return choice{Base: changes[i].Model, Stamp: changes[i].Model, Dimensions: vec.Vector(changes[i].Vector).Dim()}, nil
		}
	}
	return choice{}, err
}

func (r *remembered) reread(ctx context.Context) error {
	records, err := r.records.Records(ctx, choiceKind, []graph.ID{choiceID})
	var stored choice
	if err == nil && len(records) > 0 {
		err = json.Unmarshal(records[0].Data, &stored)
	}
	if err != nil {
		return fmt.Errorf("read which embedder the store has: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.read = time.Now(); stored != r.stored {
		r.stored, r.replaced = stored, r.config.Spec != "" && stored.Source != "" && stored.Base != r.used.Base
		r.follow(stored)
	}
	return nil
}

// follow takes on as much of a store's choice as this process's settings allow.
func (r *remembered) follow(stored choice) {
	switch {
	case r.config.Spec == "" && stored.Base != "":
		if stored.Base != r.used.Base || stored.Source != r.used.Source {
			r.embedder = reopen(r.config, stored)
		}
		r.used = stored
	case stored.Base == r.used.Base:
		r.used.Stamp, r.used.Dimensions = stored.Stamp, stored.Dimensions
	}
}

// reopen returns the embedder that a store has chosen, or one that says what is missing.
func reopen(c Config, stored choice) Embedder {
	c.Model = stored.Model
	for _, c.Spec = range []string{stored.Source, "local", "multilingual"} {
		if e, err := Open(c); err == nil && e != nil && e.Model() == stored.Base {
			return e
		}
	}
	return absent(stored.Base)
}

func (r *remembered) Model() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.used.Stamp
}

func (r *remembered) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return r.call(ctx, true, func(e Embedder) ([][]float32, error) { return e.Embed(ctx, texts) })
}

func (r *remembered) EmbedQuery(ctx context.Context, query string) ([]float32, error) {
	return only(r.call(ctx, false, func(e Embedder) ([][]float32, error) {
		vector, err := e.EmbedQuery(ctx, query)
		return [][]float32{vector}, err
	}))
}

// call returns vectors only if they go with the stamp that Model gave before it.
func (r *remembered) call(ctx context.Context, storing bool, embed func(Embedder) ([][]float32, error)) ([][]float32, error) {
	r.mu.Lock()
	stamp, fresh := r.used.Stamp, time.Since(r.read) < rereadAfter
	r.mu.Unlock()
	if storing || !fresh {
		if err := r.reread(ctx); err != nil {
			return nil, err
		}
	}
	r.mu.Lock()
	e, replaced, stored := r.embedder, r.replaced, r.stored
	r.mu.Unlock()
	if storing && replaced {
		return nil, fmt.Errorf("%w: another process has changed the store's embedder to %s: unset RECOLLECT_EMBEDDER to follow it", ErrUnavailable, stored.Stamp)
	}
	vectors, err := embed(e)
	if err != nil {
		return nil, err
	}
	if err := r.accept(ctx, stamp, vectors, storing); err != nil {
		return nil, err
	}
	return vectors, nil
}

// accept checks the size of new vectors, and tells the store what it should know.
func (r *remembered) accept(ctx context.Context, stamp string, vectors [][]float32, storing bool) (err error) {
	r.mu.Lock()
	if r.used.Stamp != stamp {
		err = fmt.Errorf("%w to %s", ErrChanged, r.used.Stamp)
	}
	for _, v := range vectors {
		switch before := r.used.Dimensions; {
		case err != nil || len(v) == before:
		case before == 0:
			r.used.Dimensions = len(v)
		case time.Since(r.resized) < resizeAfter:
			err = fmt.Errorf("%w: %s answers in both %d and %d dimensions", ErrUnavailable, r.used.Base, before, len(v))
		default:
			r.used.Stamp, r.used.Dimensions, r.resized = fmt.Sprintf("%s@%d", r.used.Base, len(v)), len(v), time.Now()
			err = fmt.Errorf("%w from %d dimensions to %d, so `recollect distill` will embed everything again", ErrChanged, before, len(v))
		}
	}
	used := r.used
	resized := used.Stamp != stamp && (r.stored.Base == used.Base || r.stored.Base == "")
	tell := used != r.stored && (resized || storing && err == nil && used.Dimensions > 0)
	r.mu.Unlock()
	if tell {
		data, _ := json.Marshal(used) // strings and a number
		if err := r.records.PutRecords(ctx, []storage.Record{{Kind: choiceKind, ID: choiceID, Data: data}}); err != nil {
			return fmt.Errorf("store which embedder is used: %w", err)
		}
		return cmp.Or(r.reread(ctx), err)
	}
	return err
}

// absent stands in for a store's embedder that this process cannot open.
type absent string

func (a absent) Model() string { return string(a) }

func (a absent) Embed(context.Context, []string) ([][]float32, error) {
	return nil, fmt.Errorf("%w: the store's vectors are those of %s: name it with RECOLLECT_EMBEDDER, or name another and run `recollect distill` to embed everything again",
		ErrUnavailable, string(a))
}

func (a absent) EmbedQuery(ctx context.Context, _ string) ([]float32, error) {
	return only(a.Embed(ctx, nil))
}
