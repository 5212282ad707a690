package httpapi

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
)

const (
	schemaPrefix   = "#/components/schemas/"
	securityScheme = "key"
	bodyKey        = "body" // in an operation's metadata
)

// section is a part of the reference, and an OpenAPI tag.
type section string

const (
	tagRemember section = "Remember"
	tagRecall   section = "Recall"
	tagBrowse   section = "Browse"
	tagFacts    section = "Facts"
	tagEpisodes section = "Episodes"
	tagForget   section = "Forget"
	tagBackup   section = "Backup"
	tagWork     section = "Background work"
	tagKeys     section = "Keys"
	tagService  section = "Service"
)

func apiConfig(version string) huma.Config {
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{Title: "Recollect", Version: version, Description: "Long-term memory for LLM agents. " +
			"A space is one user's or one agent's memory, and exists from its first write. Ids are percent-encoded in paths. " +
			"Errors are RFC 9457 problems that name the field. An optional field of a request may be null."},
		Components: &huma.Components{Schemas: newRegistry(), SecuritySchemes: map[string]*huma.SecurityScheme{securityScheme: {
			Type: "http", Scheme: "bearer", Description: "From `recollect keys create`. Required once any key has been created.",
		}}},
		OnAddOperation: []huma.AddOpFunc{attachBody},
	}
	for _, name := range []section{tagRemember, tagRecall, tagBrowse, tagFacts, tagEpisodes, tagForget, tagBackup, tagWork, tagKeys, tagService} {
		doc.Tags = append(doc.Tags, &huma.Tag{Name: string(name)})
	}
	return huma.Config{OpenAPI: doc, DefaultFormat: jsonType, Formats: huma.DefaultFormats}
}

func attachBody(_ *huma.OpenAPI, op *huma.Operation) {
	if content, ok := op.Metadata[bodyKey].(map[string]*huma.MediaType); ok {
		op.RequestBody = &huma.RequestBody{Required: true, Content: content}
	}
}

func media(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

func spaceParam() *huma.Param {
	return &huma.Param{
		Name: "space", In: "path", Required: true, Example: "default", Description: "1 to 128 of letters, digits and ._@:+- and not dots alone.",
		Schema: &huma.Schema{Type: huma.TypeString, Pattern: `^[A-Za-z0-9._@:+-]+$`},
	}
}

// schemaNames names the types whose Go names would clash or say too little.
var schemaNames = map[string]string{
	"distill.Status": "WorkStatus", "distill.Failure": "WorkFailure",
	"access.Grant": "NewKey", "trajectory.Filter": "EpisodeFilter", "trajectory.Page": "Trajectory", "trajectory.Summary": "EpisodeSummary",
	reflect.TypeFor[recollect.Page[recollect.EpisodeSummary]]().String(): "PageEpisodeSummary",
}

// kindSchema stands in for graph.Kind.
type kindSchema struct{}

func (kindSchema) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, kind := range graph.Kinds {
		schema.Enum = append(schema.Enum, string(kind))
	}
	return schema
}

func init() { huma.DefaultArrayNullable = false }

func newRegistry() huma.Registry {
	registry := huma.NewMapRegistry(schemaPrefix, func(t reflect.Type, hint string) string {
		return cmp.Or(schemaNames[strings.TrimPrefix(t.String(), "*")], huma.DefaultSchemaNamer(t, hint))
	})
	registry.RegisterTypeAlias(reflect.TypeFor[graph.Kind](), reflect.TypeFor[kindSchema]())
	return registry
}

// publish makes the generated schemas say what decode accepts: null for any
// optional field, any spelling of a time, and extra fields in logs. A reply has
// null only for a pointer, also in a type that it shares with requests, and may
// gain fields in a later release.
func publish(schemas, requests, replies huma.Registry) {
	for name, schema := range schemas.Map() {
		_, inRequest := requests.Map()[name]
		if !inRequest || slices.Contains([]string{"NewMessage", "Episode", "Step"}, name) {
			schema.AdditionalProperties = nil
		}
		if name == "Message" { // a stored one has its defaults filled in
			schema.Required = append(schema.Required, "id", "conversation", "role")
		}
		fields := jsonFields(schemas.TypeFromRef(schemaPrefix + name))
		for _, field := range slices.Sorted(maps.Keys(schema.Properties)) {
			p := schema.Properties[field]
			if inRequest && p.Format == "date-time" {
				p.Format, p.Title = "", "time"
				p.Description = strings.TrimSpace(p.Description + " As in 2025-03-10T09:00:00+01:00. With no offset it is in UTC, and a day alone is its first moment.")
			}
			required := slices.Contains(schema.Required, field)
			if !inRequest && !required && !strings.Contains(fields[field].Tag.Get("json"), ",omit") {
				schema.Required, required = append(schema.Required, field), true
			}
			schema.Properties[field] = withNull(p, inRequest && replies.Map()[name] == nil && !required || !inRequest && required && fields[field].Type.Kind() == reflect.Pointer)
		}
	}
}

func jsonFields(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		fields[name] = f
	}
	return fields
}

func withNull(s *huma.Schema, nullable bool) *huma.Schema {
	if nullable && s.Ref != "" {
		return &huma.Schema{Description: s.Description, AnyOf: []*huma.Schema{{Ref: s.Ref}, {Type: "null"}}}
	}
	if s.Nullable = nullable && s.Type != ""; s.Nullable && s.Enum != nil {
		s.Enum = append(slices.Clone(s.Enum), nil)
	}
	return s
}
