package neo4j

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// target is a store URL taken apart.
type target struct {
	server         string // scheme and address, safe to show
	routing        string // the query string, a routing context for the driver
	database       string // empty for the user's home database
	user, password string
}

var (
	schemes      = []string{"neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc"}
	databaseName = regexp.MustCompile(`^[\pL\pN._-]*$`)
)

// parseURL never quotes its input: where a URL is malformed, any part of it
// may be the password.
func parseURL(raw string) (target, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil {
		return target{}, badURL("cannot be parsed")
	}
	t := target{server: u.Scheme + "://" + u.Host, routing: u.RawQuery, database: strings.Trim(u.Path, "/")}
	t.user = u.User.Username()
	password, hasPassword := u.User.Password()
	t.password = password
	switch {
	case !slices.Contains(schemes, u.Scheme):
		return target{}, badURL("must start with one of " + strings.Join(schemes, "://, ") + "://")
	case u.Hostname() == "":
		return target{}, badURL("names no host")
	case u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@"):
		return target{}, badURL("has a # or a misplaced @")
	case u.User != nil && (t.user == "" || !hasPassword):
		return target{}, badURL("must have both a user and a password, or neither")
	case !databaseName.MatchString(t.database):
		return target{}, badURL("has a path that is not the name of a database")
	case t.routing != "" && strings.HasPrefix(u.Scheme, "bolt"):
		return target{}, badURL("has a query string, which only neo4j:// takes")
	}
	return t, nil
}

func badURL(fault string) error {
	return errors.New("the Neo4j URL " + fault + ": write neo4j://user:password@host:7687/database, " +
		"with any of / ? # % @ and space in the password percent-encoded")
}
