package neo4j

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/recollect/recollect/cypher"
)

var comment = regexp.MustCompile(`(?m)^//.*\n`)

// queries holds the embedded queries by name. migrations holds the statements
// of each migration; the version of a store is the number that it has had.
var queries, migrations = loadCypher()

func loadCypher() (queries map[string]string, migrations [][]string) {
	queries = map[string]string{}
	files, _ := fs.Glob(cypher.Files, "*/*.cypher") // sorted; the pattern is valid
	for _, file := range files {
		data, _ := cypher.Files.ReadFile(file) // embedded files cannot fail to be read
		text := strings.TrimSpace(comment.ReplaceAllString(string(data), ""))
		if path.Dir(file) == "migrations" {
			migrations = append(migrations, strings.Split(strings.TrimSuffix(text, ";"), ";"))
		} else {
			queries[strings.TrimSuffix(path.Base(file), ".cypher")] = text
		}
	}
	return queries, migrations
}
