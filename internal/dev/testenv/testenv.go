// Package testenv finds what tests need from outside the process: a Neo4j
// server, a chat model, the embedding model.
package testenv

import (
	"os"
	"testing"
)

// Missing ends a test that lacks something it needs. It is a skip on a
// developer's machine and a failure under CI=true.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("left out: needs %s", what)
}
