package neo4j

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseURL(t *testing.T) {
	for raw, want := range map[string]target{
		"neo4j://db.example":                   {server: "neo4j://db.example"},
		" BOLT://[::1]:7688/\n":                {server: "bolt://[::1]:7688"},
		"neo4j+s://ada:p%2Fw@db.example/notes": {server: "neo4j+s://db.example", user: "ada", password: "p/w", database: "notes"},
		"bolt+ssc://ada:p@w:x@db.example":      {server: "bolt+ssc://db.example", user: "ada", password: "p@w:x"},
		"neo4j://db.example?policy=eu":         {server: "neo4j://db.example", routing: "policy=eu"},
	} {
		got, err := parseURL(raw)
		require.NoError(t, err, raw)
		assert.Equal(t, want, got, raw)
	}
}

func TestBadURLsKeepThePasswordSecret(t *testing.T) {
	for _, raw := range []string{
		"neo4j://ada:4711 x@db.example", "neo4j://ada:4711%zz@db.example", "neo4j://ada:4711/x@db.example",
		"neo4j://ada:4711?x@db.example", "neo4j://ada:4711#x@db.example", "neo4j://ada:4711@db.example:port",
		"neo4j://ada:4711@", "neo4j://4711@db.example", "neo4j://:4711@db.example", "neo4j:ada:4711@db.example",
		"http://ada:4711@db.example", "ada:4711@db.example", "neo4j://ada:4711@db.example/a/b",
		"bolt://db.example?password=4711", "neo4j://ada:x@4711/y@db.example", "",
	} {
		_, err := parseURL(raw)
		require.ErrorContains(t, err, "the Neo4j URL", raw)
		assert.NotContains(t, err.Error(), "4711", raw)
	}
}

// A password comes through whole if it is encoded. If it is not, the URL is
// refused or still names the right server, and no part of it is shown.
func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"", "a/b", "1?x", "@", "a@b/", "%", "#", "ü \n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, password string) {
		got, err := parseURL("neo4j://" + url.UserPassword("ada", password).String() + "@db.example")
		require.NoError(t, err)
		assert.Equal(t, password, got.password)

		got, err = parseURL("neo4j://ada:4711" + password + "@db.example")
		if err != nil {
			assert.False(t, strings.Contains(err.Error(), "4711"))
		} else {
			assert.Equal(t, "neo4j://db.example", got.server)
		}
	})
}
