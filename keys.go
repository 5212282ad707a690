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

// ErrBadKey means that a secret is no key's, or that of one which has ended.
var ErrBadKey = access.ErrBadKey

// KeyOptions describe a key to create. Spaces is required: each is a name, or a
// prefix followed by *. The key reads them, and with Write also changes them and,
// unless NoForget is set, forgets in them. It only reads its ReadSpaces. With
// Admin it makes and revokes keys over HTTP. It ends at ExpiresAt, if that is set.
type KeyOptions = access.Grant

// Key is an API key, without its secret. Keys guard the HTTP service; whoever
// can open the store needs none.
type Key = access.Key

// CreateKey stores a new key and returns it with its secret, of which only a
// hash is kept. From the first key on, every server on this store requires one.
func (m *Memory) CreateKey(ctx context.Context, opts KeyOptions) (key Key, secret string, err error) {
	if err := m.checkKey(opts); err != nil {
		return Key{}, "", err
	}
	opts.Spaces, opts.ReadSpaces = slices.Compact(slices.Sorted(slices.Values(opts.Spaces))), slices.Compact(slices.Sorted(slices.Values(opts.ReadSpaces)))
	return m.keyring().Create(ctx, Key{Grant: opts, Created: m.now().UTC()})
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
	return m.keyring().Authenticate(ctx, secret, m.now())
}

func (m *Memory) keyring() access.Keyring { return access.Keyring{Records: m.store.Shared()} }

func (m *Memory) checkKey(opts KeyOptions) error {
	if len(opts.Spaces) == 0 {
		return invalid.Field("spaces", "is empty: give a space, a prefix such as team-*, or * for all")
	}
	if opts.Expired(m.now()) {
		return invalid.Field("expires_at", "is in the past")
	}
	for _, pattern := range opts.Patterns(access.Read) {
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
