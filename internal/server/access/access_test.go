package access_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

func open(t *testing.T, dir string) *recollect.Memory {
	mem, err := recollect.Open(t.Context(), recollect.Options{Store: filepath.Join(dir, "memory.db"), Embedder: recollect.EmbedderOptions{Source: "none"}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, mem.Close()) })
	return mem
}

func TestGrants(t *testing.T) {
	grant := access.Key{Grant: access.Grant{Spaces: []string{"ada", "team-*"}}}
	for space, allowed := range map[string]bool{"ada": true, "ada2": false, "ad": false, "Ada": false, "team-": true, "team-a": true, "team": false} {
		assert.Equal(t, allowed, grant.May(access.Read, space), space)
		assert.False(t, grant.May(access.Write, space), space)
	}
	assert.False(t, access.Owner.May(access.Read, ""))
	assert.False(t, access.Key{}.May(access.Read, "ada"))
}

func TestTheLifeOfAKey(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	mem := open(t, dir)
	key, secret, err := mem.CreateKey(ctx, recollect.KeyOptions{Name: "agent", Spaces: []string{"team-*"}, Write: true})
	require.NoError(t, err)
	found, err := mem.Authenticate(ctx, secret)
	require.NoError(t, err)
	assert.True(t, found.May(access.Write, "team-a"))

	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	var stored string
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		stored += string(data)
	}
	assert.True(t, strings.Contains(stored, key.ID))
	assert.False(t, strings.Contains(stored, secret[len(secret)-32:]), "the secret is in the store")

	err = mem.RevokeKey(ctx, secret)
	require.ErrorIs(t, err, recollect.ErrNotFound)
	assert.NotContains(t, err.Error(), secret)
	for range 2 {
		require.NoError(t, mem.RevokeKey(ctx, key.ID))
	}
	_, err = mem.Authenticate(ctx, secret)
	assert.ErrorIs(t, err, recollect.ErrBadKey)
	keys, err := mem.Keys(ctx)
	require.NoError(t, err)
	require.Len(t, keys, 1)
	assert.NotZero(t, keys[0].Revoked)
}

func TestBadKeyOptions(t *testing.T) {
	mem := open(t, t.TempDir())
	for _, opts := range []recollect.KeyOptions{
		{}, {Spaces: []string{""}}, {Spaces: []string{"a*b"}}, {Spaces: []string{"**"}}, {Spaces: []string{"a b*"}}, {Spaces: []string{"a"}, Name: "a\nb"},
		{Spaces: []string{"a"}, ReadSpaces: []string{"a*b"}}, {Spaces: []string{"a"}, ExpiresAt: time.Now().Add(-time.Second)},
	} {
		_, _, err := mem.CreateKey(t.Context(), opts)
		assert.ErrorAs(t, err, new(*recollect.InputError), "%+v", opts)
	}
	required, err := mem.KeysRequired(t.Context())
	require.NoError(t, err)
	assert.False(t, required)
}
