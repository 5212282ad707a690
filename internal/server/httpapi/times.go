package httpapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect/internal/ingest/formats"
)

const (
	timeFormat = "date-time"
	timeDoc    = "As in 2025-03-10T09:00:00+01:00. With no offset it is in UTC, and a day alone is its first moment."
)

// respellTimes rewrites the times of a body in RFC 3339, which is all that the
// Go API's types decode. It reads them as the command line and MCP do.
func (s *server) respellTimes(data []byte, schema *huma.Schema) ([]byte, error) {
	var body any
	if err := decodeExactly(data, &body); err != nil {
		return nil, err
	}
	body, err := s.respell(body, schema, "")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false) // which could make it six times as long
	err = enc.Encode(body)
	return out.Bytes(), err
}

func (s *server) respell(value any, schema *huma.Schema, field string) (_ any, err error) {
	if schema.Ref != "" {
		schema = s.bodies.SchemaFromRef(schema.Ref)
	}
	switch v := value.(type) {
	case string:
		if schema.Format == timeFormat {
			return respellTime(v, strings.TrimPrefix(field, "."))
		}
	case []any:
		for i := 0; i < len(v) && schema.Items != nil && err == nil; i++ {
			v[i], err = s.respell(v[i], schema.Items, fmt.Sprintf("%s[%d]", field, i))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			// Names match in any letter case, as they do in decoding.
			if property := schema.Properties[strings.ToLower(key)]; property != nil && err == nil {
				v[key], err = s.respell(v[key], property, field+"."+key)
			}
		}
	}
	return value, err
}

func respellTime(written, field string) (string, error) {
	if _, err := time.Parse(time.RFC3339, written); err == nil {
		return written, nil
	}
	t, err := formats.FieldTime(field, written)
	if err != nil {
		return "", err
	}
	return t.Format(time.RFC3339Nano), nil
}

// publishTime makes the schema of a time in a request promise no more than is checked.
func publishTime(s *huma.Schema) {
	if s.Format == timeFormat {
		s.Format, s.Title, s.Description = "", "time", strings.TrimSpace(s.Description+" "+timeDoc)
	}
}
