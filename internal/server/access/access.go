// Package access holds API keys and what they grant.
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

// Action is what a route or a tool does to a space.
type Action string

// The actions.
const (
	Read   Action = "read"
	Write  Action = "write"
	Forget Action = "forget"
)

// Key is an API key, without its secret. The zero value allows nothing.
type Key struct {
	ID      string    `json:"id"` // not secret
	Name    string    `json:"name"`
	Spaces  []string  `json:"spaces"` // each a name, or a prefix followed by *
	Write   bool      `json:"write"`
	Created time.Time `json:"created"`
	Revoked time.Time `json:"revoked,omitzero"` // zero while the key is live
}

// Owner stands for whoever needs no key. It has no ID.
var Owner = Key{Spaces: []string{Everything}, Write: true}

// Patterns returns the spaces in which the key allows an action.
func (k Key) Patterns(action Action) []string {
	if !k.Revoked.IsZero() || action != Read && !k.Write {
		return nil
	}
	return k.Spaces
}

// May reports whether the key allows an action in a space.
func (k Key) May(action Action, space string) bool {
	return space != "" && slices.ContainsFunc(k.Patterns(action), func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, Everything)
		return space == pattern || open && strings.HasPrefix(space, prefix)
	})
}

// Allows reports whether the key may read a space or, if write is set, change it.
func (k Key) Allows(space string, write bool) bool {
	return k.May(Write, space) || !write && k.May(Read, space)
}
