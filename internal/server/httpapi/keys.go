package httpapi

import (
	"net/http"
	"slices"
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

type createdKey struct {
	recollect.Key
	Secret string `json:"secret" doc:"It is shown only here."`
}

// An admin key deals only with keys that allow no more than it does, so it cannot widen its own reach.
func init() {
	handleJSON(tagKeys.route("create-key", "POST /v1/keys", "Create a key",
		"It may allow no more than the caller's key does, and last no longer.").needs(access.Admin), createKey)
	handle(tagKeys.route("list-keys", "GET /v1/keys", "List keys", "Those that allow no more than the caller's does, the ended ones too, oldest first.").needs(access.Admin),
		func(c *call, _ *none) (list[recollect.Key], error) { return listOf(c.managedKeys()) })
	handle(tagKeys.route("revoke-key", "DELETE /v1/keys/{id}", "Revoke a key", "It ends at once, on every server. The keys that it made stay.").needs(access.Admin), revokeKey)
}

func createKey(c *call, _ *none, grant recollect.KeyOptions) (created createdKey, err error) {
	if action, pattern := c.key.Lacks(grant); pattern != "" {
		return created, fieldProblem(http.StatusForbidden, "spaces", "this key has no %s access to %.140q, so it cannot give any", action, pattern)
	}
	if end := c.key.ExpiresAt; !end.IsZero() && !grant.Expired(end) {
		return created, fieldProblem(http.StatusForbidden, "expires_at", "must be no later than this key's own end, %s", end.Format(time.RFC3339))
	}
	if created.Key, created.Secret, err = c.mem.CreateKey(c.ctx, grant); err == nil {
		c.throttle.passed(created.Secret)
		c.audit("create_key", nil, "subject_key_id", created.ID)
	}
	return created, err
}

func revokeKey(c *call, p *idParams) (none, error) {
	keys, err := c.managedKeys()
	if err != nil {
		return none{}, err
	}
	if !slices.ContainsFunc(keys, func(k recollect.Key) bool { return k.ID == p.ID }) {
		return none{}, newProblem(http.StatusNotFound, "there is no such key: give an id that GET /v1/keys lists")
	}
	err = c.mem.RevokeKey(c.ctx, p.ID)
	c.audit("revoke_key", err, "subject_key_id", p.ID)
	return none{}, err
}

func (c *call) managedKeys() ([]recollect.Key, error) {
	keys, err := c.mem.Keys(c.ctx)
	return slices.DeleteFunc(keys, func(k recollect.Key) bool {
		_, pattern := c.key.Lacks(k.Grant)
		return pattern != ""
	}), err
}
