package llm_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A mock accepts any schema, so this holds the product's own to what the strict
// modes of OpenAI and Anthropic both take, apart from limits that can be moved
// into descriptions.
func TestThePromptsSchemasAreStrict(t *testing.T) {
	paths, err := filepath.Glob("../../../prompts/*.schema.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		var root map[string]any
		require.NoError(t, json.Unmarshal(data, &root))
		assert.Equal(t, "object", root["type"], path)
		assertStrict(t, path, root)
	}
}

func assertStrict(t *testing.T, at string, schema map[string]any) {
	assert.Subset(t, []string{
		"type", "description", "enum", "items", "properties", "required", "additionalProperties",
		"minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum",
	}, slices.Collect(maps.Keys(schema)), at)
	switch schema["type"] {
	case "array":
		assertStrict(t, at+"[]", schema["items"].(map[string]any))
	case "object":
		properties := schema["properties"].(map[string]any)
		assert.Equal(t, false, schema["additionalProperties"], at)
		assert.ElementsMatch(t, slices.Collect(maps.Keys(properties)), schema["required"], at)
		for name, property := range properties {
			assertStrict(t, at+" "+name, property.(map[string]any))
		}
	default:
		assert.Contains(t, []any{"string", "integer", "number", "boolean"}, schema["type"], at)
	}
}
