package recollect

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/server/access"
)

// ErrBadKey means that a secret is no key's, or a revoked one's.
var ErrBadKey = access.ErrBadKey

// KeyOptions describe a key to create.
type KeyOptions struct {
	Name string // a label for people; it need not be unique
	// Spaces are those that the key reaches: each a name, or a prefix followed
	// by *. A lone * is all. At least one is needed.
	Spaces []string
	Write  bool // if not set, the key only reads
}

// Key is an API key, without its secret. Keys guard the HTTP service; whoever
// can open the store needs none.
type Key = access.Key

// CreateKey stores a new key and returns it with its secret, of which only a
// hash is kept. From the first key on, every server on this store requires one.
func (m *Memory) CreateKey(ctx context.Context, opts KeyOptions) (key Key, secret string, err error) {
	if err := m.checkKey(opts); err != nil {
		return Key{}, "", err
	}
	return m.keyring().Create(ctx, Key{
		Name: opts.Name, Spaces: slices.Compact(slices.Sorted(slices.Values(opts.Spaces))), Write: opts.Write, Created: m.now().UTC(),
	})
}

// Keys lists all keys, the revoked too, oldest first.
func (m *Memory) Keys(ctx context.Context) ([]Key, error) { return m.keyring().List(ctx) }

// KeysRequired reports whether a key has ever been created in this store.
// Revoking them all does not change that.
func (m *Memory) KeysRequired(ctx context.Context) (bool, error) { return m.keyring().Any(ctx) }

// RevokeKey ends the key with this id, at once and in every process, or fails
// with [ErrNotFound].
func (m *Memory) RevokeKey(ctx context.Context, id string) error {
	return m.keyring().Revoke(ctx, id, m.now().UTC())
}

// Authenticate returns the live key that has this secret, or [ErrBadKey].
func (m *Memory) Authenticate(ctx context.Context, secret string) (Key, error) {
	return m.keyring().Authenticate(ctx, secret)
}

func (m *Memory) keyring() access.Keyring { return access.Keyring{Records: m.store.Shared()} }

func (m *Memory) checkKey(opts KeyOptions) error {
	if len(opts.Spaces) == 0 {
		return invalid.Field("spaces", "is empty: give a space, a prefix such as team-*, or * for all")
	}
	for _, pattern := range opts.Spaces {
		_, err := m.Space(pattern)
		if prefix, open := strings.CutSuffix(pattern, access.Everything); open {
			_, err = m.Space(prefix + "x") // some name must start with it
		}
		if err != nil {
			return invalid.Field("spaces", "%.140q is neither a space name nor the start of one followed by *", pattern)
		}
	}
	if strings.ContainsFunc(opts.Name, unicode.IsControl) {
		return invalid.Field("name", "must be one line of text")
	}
	return invalid.Text("name", opts.Name, ledger.NameBytes)
}
