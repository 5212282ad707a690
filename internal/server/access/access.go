// Package access holds API keys and what they grant, and tells which account of
// this machine a connection comes from.
//
// A key is one shared record: its name, its grant and the SHA-256 of its
// secret. A revoked key keeps its record, so a store that has ever had a key
// stays closed.
package access

import (
	"slices"
	"strings"
	"time"
)

// Everything is the pattern that matches every space.
const Everything = "*"

// Action is what a route or a tool does.
type Action string

// The actions.
const (
	Read   Action = "read"
	Write  Action = "write"
	Forget Action = "forget"
	Admin  Action = "admin" // making, listing and revoking keys
)

// Grant is what a key allows. The zero value allows nothing.
type Grant struct {
	Name       string    `json:"name" required:"false" doc:"A label for people. It need not be unique."`
	Spaces     []string  `json:"spaces" doc:"Each a name, or a prefix followed by *. A lone * is all."`
	Write      bool      `json:"write" required:"false" doc:"It may also change those spaces."`
	ReadSpaces []string  `json:"read_spaces,omitempty" doc:"Further spaces, which it may only read."`
	NoForget   bool      `json:"no_forget,omitempty" doc:"It may add, but neither forget nor replace a stored message or episode."`
	Admin      bool      `json:"admin,omitempty" doc:"It may make, list and revoke keys that allow no more than it does."`
	ExpiresAt  time.Time `json:"expires_at,omitzero" doc:"When it ends; never by default."`
}

// Key is an API key, without its secret.
type Key struct {
	ID string `json:"id"` // not secret
	Grant
	Created time.Time `json:"created"`
	Revoked time.Time `json:"revoked,omitzero"` // zero unless it has been revoked
}

// Owner stands for whoever needs no key. It has no ID.
var Owner = Key{Grant: Grant{Spaces: []string{Everything}, Write: true}}

// Patterns returns the spaces in which the grant allows an action.
func (g Grant) Patterns(action Action) []string {
	switch {
	case action == Read, action == Admin && g.Admin:
		return slices.Concat(g.Spaces, g.ReadSpaces)
	case action == Write && g.Write, action == Forget && g.Write && !g.NoForget:
		return g.Spaces
	}
	return nil
}

// May reports whether the grant allows an action in a space, or in all that a pattern matches.
func (g Grant) May(action Action, space string) bool {
	return space != "" && slices.ContainsFunc(g.Patterns(action), func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, Everything)
		return space == pattern || open && strings.HasPrefix(space, prefix)
	})
}

// Lacks returns something that another grant allows and this one does not. The
// pattern is empty if there is nothing.
func (g Grant) Lacks(other Grant) (action Action, pattern string) {
	for _, action := range []Action{Read, Write, Forget, Admin} {
		for _, pattern := range other.Patterns(action) {
			if !g.May(action, pattern) {
				return action, pattern
			}
		}
	}
	return "", ""
}

// Expired reports whether the grant has ended by a time.
func (g Grant) Expired(now time.Time) bool { return !g.ExpiresAt.IsZero() && !now.Before(g.ExpiresAt) }
