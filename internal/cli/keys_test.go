package cli_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect"
)

func TestKeysTakeTheirRightsFromFlags(t *testing.T) {
	s := newShell(t)
	key := decode[recollect.Key](t, s.run("keys", "create", "--json", "--space", "ada", "--write", "--read-space", "team-*", "--no-forget", "--admin", "--expires", "2100-01-31"))
	assert.Equal(t, recollect.KeyOptions{
		Spaces: []string{"ada"}, Write: true, ReadSpaces: []string{"team-*"}, NoForget: true, Admin: true, ExpiresAt: time.Date(2100, 1, 31, 0, 0, 0, 0, time.UTC),
	}, key.Grant)
	assert.Regexp(t, `no forgetting, admin, until 2100-01-31\S* +ada \(only reads team-\*\)`, s.run("keys", "list"))
	for span, want := range map[string]time.Duration{"90d": 90 * 24 * time.Hour, "12h": 12 * time.Hour} {
		key := decode[recollect.Key](t, s.run("keys", "create", "--json", "--space", "ada", "--expires", span))
		assert.WithinDuration(t, key.Created.Add(want), key.ExpiresAt, 2*time.Hour)
	}
	for _, bad := range []string{"soon", "2001-01-01", "-1h"} {
		s.exits(2, "keys", "create", "--space", "ada", "--expires", bad)
	}
}
