package httpapi

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

//go:embed reference.html
var referenceTemplate string

// typePart is a piece of a type's description. Ref is set if it names a schema.
type typePart struct {
	Text string
	Ref  bool
}

// renderReference writes the OpenAPI document as one page that loads nothing else.
func renderReference(doc *huma.OpenAPI) ([]byte, error) {
	page, err := template.New("reference").Funcs(template.FuncMap{
		"operations": func(tag string) []*huma.Operation { return operationsOf(doc, tag) },
		"typeOf":     typeOf,
		"fields":     fieldNames,
		"has":        slices.Contains[[]string],
	}).Parse(referenceTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, doc)
	return out.Bytes(), err
}

func operationsOf(doc *huma.OpenAPI, tag string) (ops []*huma.Operation) {
	for _, path := range slices.Sorted(maps.Keys(doc.Paths)) {
		item := doc.Paths[path]
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Delete} {
			if op != nil && slices.Contains(op.Tags, tag) {
				ops = append(ops, op)
			}
		}
	}
	return ops
}

// fieldNames lists the required fields of an object, and then the others by name.
func fieldNames(s *huma.Schema) []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
	return slices.Concat(s.Required, others)
}

func typeOf(s *huma.Schema) (parts []typePart) {
	switch choices := slices.Concat(s.AnyOf, s.OneOf); {
	case s.Ref != "":
		return []typePart{{strings.TrimPrefix(s.Ref, schemaPrefix), true}}
	case len(choices) > 0:
		for _, choice := range choices {
			parts = append(append(parts, typePart{Text: " or "}), typeOf(choice)...)
		}
		return parts[1:]
	case s.Items != nil:
		parts = append([]typePart{{Text: "list of "}}, typeOf(s.Items)...)
	default:
		parts = []typePart{{Text: plainType(s)}}
	}
	if s.Nullable {
		parts = append(parts, typePart{Text: " or null"})
	}
	return parts
}

func plainType(s *huma.Schema) string {
	var values []string
	for _, v := range s.Enum {
		if v != nil {
			values = append(values, fmt.Sprint(v))
		}
	}
	switch {
	case len(values) > 0:
		return strings.Join(values, " | ")
	case s.Minimum != nil && s.Maximum != nil:
		return fmt.Sprintf("%s from %g to %g", s.Type, *s.Minimum, *s.Maximum)
	case s.Type == huma.TypeString && s.Format != "":
		return s.Format
	}
	return cmp.Or(s.Title, s.Type, "any")
}
