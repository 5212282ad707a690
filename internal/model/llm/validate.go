package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// shape is the part of a JSON schema that replies are held to: names and
// types. Enums and limits guide the model, but one odd value should not cost
// a whole reply, so the caller judges those.
type shape struct {
	Type       typeNames         `json:"type"`
	Properties map[string]*shape `json:"properties"`
	Items      *shape            `json:"items"`
	AnyOf      []*shape          `json:"anyOf"`
	Enum       []any             `json:"enum"`
}

// typeNames is a schema's "type": one name or a list.
type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*t = typeNames{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(t))
}

func parseShape(schema json.RawMessage) (*shape, error) {
	var s shape
	if err := json.Unmarshal(schema, &s); err != nil {
		return nil, fmt.Errorf("read the schema: %w", err)
	}
	if len(s.Properties) == 0 {
		return nil, errors.New("the schema must describe an object with properties")
	}
	return &s, nil
}

func (s *shape) mentionedIn(object map[string]any) bool {
	for name := range s.Properties {
		if _, ok := object[name]; ok {
			return true
		}
	}
	return false
}

// validate returns a whole reply, reduced to the schema's properties and types.
func (s *shape) validate(object map[string]any) (map[string]any, error) {
	if _, nested := object["properties"].(map[string]any); nested && s.Properties["properties"] == nil && object["type"] == "object" {
		return nil, errors.New("it repeats the schema instead of filling it in")
	}
	clean, err := s.fitObject(object, "")
	if err != nil {
		return nil, err
	}
	for name, p := range s.Properties {
		if v, ok := object[name]; ok && (v != nil || p != nil && slices.Contains(p.Type, "null")) {
			return clean, nil
		}
	}
	return nil, fmt.Errorf("it has none of the properties %s", s.names())
}

func (s *shape) names() string { return strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ") }

// fills reports whether an object has a list or an object that is not empty,
// under a name that the schema knows, or under one that it does not.
func (s *shape) fills(object map[string]any, known bool) bool {
	for name, v := range object {
		list, _ := v.([]any)
		nested, _ := v.(map[string]any)
		if _, ok := s.Properties[name]; ok == known && len(list)+len(nested) > 0 {
			return true
		}
	}
	return false
}

func (s *shape) fitObject(object map[string]any, prefix string) (map[string]any, error) {
	if s.Properties == nil {
		return object, nil
	}
	clean := make(map[string]any, len(object))
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if v := object[name]; v != nil {
			var err error
			if clean[name], err = s.Properties[name].fit(v, prefix+name); err != nil {
				return nil, err
			}
		}
	}
	return clean, nil
}

// fit returns v, which is not null, as a value of s's type.
func (s *shape) fit(v any, path string) (any, error) {
	if s == nil {
		return v, nil
	}
	var err error
	for _, choice := range s.AnyOf {
		var fitted any
		if fitted, err = choice.fit(v, path); err == nil {
			return fitted, nil
		}
	}
	if len(s.Type) == 0 {
		return v, err
	}
	is := func(name string) bool { return slices.Contains(s.Type, name) }
	switch v := v.(type) {
	case map[string]any:
		if is("object") {
			return s.fitObject(v, path+".")
		}
	case []any:
		if is("array") {
			return s.fitItems(v, path)
		}
	case bool:
		if is("boolean") {
			return v, nil
		}
	case json.Number:
		if n, ok := s.number(string(v)); ok {
			return n, nil
		}
		if is("string") {
			return string(v), nil
		}
	case string:
		if is("string") {
			return s.spelled(v), nil
		}
		if n, ok := s.number(strings.TrimSpace(v)); ok {
			return n, nil
		}
		if is("boolean") && (v == "true" || v == "false") {
			return v == "true", nil
		}
	}
	return nil, fmt.Errorf("%s must be of type %s", path, strings.Join(s.Type, " or "))
}

// spelled returns a choice as the schema writes it. Even a server that enforces
// the schema may change its letter case.
func (s *shape) spelled(text string) string {
	for _, choice := range s.Enum {
		if word, ok := choice.(string); ok && strings.EqualFold(word, text) {
			return word
		}
	}
	return text
}

// fitItems drops nulls, which would decode as items that the model never gave.
func (s *shape) fitItems(items []any, path string) ([]any, error) {
	clean := make([]any, 0, len(items))
	for i, item := range items {
		if item == nil {
			continue
		}
		fitted, err := s.Items.fit(item, path+"["+strconv.Itoa(i)+"]")
		if err != nil {
			return nil, err
		}
		clean = append(clean, fitted)
	}
	return clean, nil
}

// number reads text as the kind of number that s allows. 3.0 is an integer.
func (s *shape) number(text string) (any, bool) {
	fractions := slices.Contains(s.Type, "number")
	if !fractions && !slices.Contains(s.Type, "integer") {
		return nil, false
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, false
	}
	return f, fractions || f == math.Trunc(f)
}
