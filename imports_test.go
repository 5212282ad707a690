package recollect_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/recollect/recollect"

// importers lists who alone may import a package, or anything below it. "." is
// the root package, and a name stands for the packages below it too.
var importers = map[string][]string{
	"github.com/neo4j":           {"graph/neo4j", "internal/dev/testenv"},
	"modernc.org/sqlite":         {"graph/sqlite", "internal/model/embedding"},
	"github.com/tmc/langchaingo": {"internal/model/llm", "langchain", "examples"},
	"github.com/go-chi":          {"internal/server/httpapi"},
	"github.com/spf13/cobra":     {"internal/cli"},

	"graph/neo4j":  {".", "internal/dev/testenv", "internal/dev/bench"},
	"graph/sqlite": {".", "internal/dev/testenv", "internal/dev/bench"},
	"cypher":       {"graph/neo4j"},

	// The three pipelines never import each other. Front ends may name their types.
	"distill":     {".", "eval", "internal/ingest"},
	"reconstruct": append([]string{"."}, frontEnds...),
	"trajectory":  append([]string{".", "internal/ingest/episodefile"}, frontEnds...),

	".":                          append([]string{"internal/ledger/ledgertest"}, frontEnds...),
	"internal/ledger":            {".", "eval", "distill", "trajectory", "internal/ledger/archive", "internal/ingest", "internal/dev/bench"},
	"internal/cli":               {"cmd"},
	"internal/model/llm/llmtest": {},
}

var frontEnds = []string{"eval", "langchain", "examples", "internal/cli", "internal/agent", "internal/server/httpapi", "internal/server/mcp", "internal/dev/bench"}

func within(pkg, parent string) bool { return pkg == parent || strings.HasPrefix(pkg, parent+"/") }

func TestDirectionOfImports(t *testing.T) {
	used := map[string]bool{}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "node_modules") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		from := filepath.ToSlash(filepath.Dir(path))
		for _, spec := range file.Imports {
			full := strings.Trim(spec.Path.Value, `"`)
			to := strings.TrimPrefix(full, module+"/")
			if full == module {
				to = "."
			}
			if (from == "graph" || from == "internal/storage") && strings.Contains(full, ".") {
				assert.Equal(t, "graph", to, "%s depends on no driver, nor on anything else", from)
			}
			for guarded, allowed := range importers {
				if within(to, guarded) && !within(from, guarded) {
					used[guarded] = true
					assert.True(t, slices.ContainsFunc(allowed, func(a string) bool { return within(from, a) }), "%s must not import %s", path, to)
				}
			}
		}
		return nil
	})
	require.NoError(t, err)
	for guarded, allowed := range importers {
		assert.Equal(t, len(allowed) > 0, used[guarded], "the rule for %s matches no import", guarded)
	}
}
