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
// into descriptions, and optional properties, which turn OpenAI's off.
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
		assert.LessOrEqual(t, assertStrict(t, path, root), 24, "Anthropic takes no more optional properties")
	}
}

func assertStrict(t *testing.T, at string, schema map[string]any) (optional int) {
	assert.Subset(t, []string{
		"type", "description", "enum", "items", "properties", "required", "additionalProperties",
		"minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum",
	}, slices.Collect(maps.Keys(schema)), at)
	switch schema["type"] {
	case "array":
		return assertStrict(t, at+"[]", schema["items"].(map[string]any))
	case "object":
		properties := schema["properties"].(map[string]any)
		assert.Equal(t, false, schema["additionalProperties"], at)
		assert.Subset(t, slices.Collect(maps.Keys(properties)), schema["required"], at)
		optional = len(properties) - len(schema["required"].([]any))
		for name, property := range properties {
			optional += assertStrict(t, at+" "+name, property.(map[string]any))
		}
	default:
		assert.Contains(t, []any{"string", "integer", "number", "boolean"}, schema["type"], at)
	}
	return optional
}
