package httpapi

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
)

const (
	schemaPrefix   = "#/components/schemas/"
	securityScheme = "key"
)

// The sections of the reference, in order.
const (
	tagRemember = "Remember"
	tagRecall   = "Recall"
	tagBrowse   = "Browse"
	tagFacts    = "Facts"
	tagEpisodes = "Episodes"
	tagForget   = "Forget"
	tagBackup   = "Backup"
	tagWork     = "Background work"
	tagService  = "Service"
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
		OnAddOperation: []huma.AddOpFunc{finishOperation},
	}
	for _, name := range []string{tagRemember, tagRecall, tagBrowse, tagFacts, tagEpisodes, tagForget, tagBackup, tagWork, tagService} {
		doc.Tags = append(doc.Tags, &huma.Tag{Name: name})
	}
	return huma.Config{
		OpenAPI: doc, DefaultFormat: jsonType, Formats: map[string]huma.Format{jsonType: huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat},
		Transformers: []huma.Transformer{rewordParamProblems},
	}
}

func finishOperation(_ *huma.OpenAPI, op *huma.Operation) {
	op.RequestBody, _ = op.Metadata[bodyKey].(*huma.RequestBody)
	for _, p := range op.Parameters {
		if p.In == "path" {
			p.Schema.MinLength = new(1)
		}
		// Huma takes an empty value for none, which for dry_run would be the real thing.
		p.AllowEmptyValue = p.In == "query" && !p.Required && p.Name != "dry_run"
	}
	if busy := op.Responses["429"]; busy != nil {
		busy.Headers = map[string]*huma.Param{"Retry-After": {
			Description: "Seconds to wait.", Required: true, Schema: &huma.Schema{Type: huma.TypeInteger},
		}}
	}
}

func spaceParam() *huma.Param {
	return &huma.Param{
		Name: "space", In: "path", Required: true, Example: "default", Description: "1 to 128 of letters, digits and ._@:+- and not dots alone.",
		Schema: &huma.Schema{Type: huma.TypeString, Pattern: `^[A-Za-z0-9._@:+-]+$`},
	}
}

// schemaNames names the types whose Go names would clash or say too little.
var schemaNames = map[string]string{
	"huma.ErrorModel": "Problem", "huma.ErrorDetail": "Fault", "distill.Status": "WorkStatus", "distill.Failure": "WorkFailure",
	"trajectory.Filter": "EpisodeFilter", "trajectory.Page": "Trajectory", "trajectory.Summary": "EpisodeSummary",
	reflect.TypeFor[recollect.Page[recollect.EpisodeSummary]]().String(): "PageEpisodeSummary",
}

func newRegistry() huma.Registry {
	return huma.NewMapRegistry(schemaPrefix, func(t reflect.Type, hint string) string {
		return cmp.Or(schemaNames[strings.TrimPrefix(t.String(), "*")], huma.DefaultSchemaNamer(t, hint))
	})
}

// publish makes the generated schemas say what the service does. Null stands
// for any optional field of a request, and in a reply only for a pointer. A
// reply may gain fields in a later release.
func publish(schemas, requests huma.Registry) {
	annotate(schemas)
	for name, schema := range schemas.Map() {
		_, inRequest := requests.Map()[name]
		if !inRequest {
			schema.AdditionalProperties = nil
		}
		pointers := pointerFields(schemas.TypeFromRef(schemaPrefix + name))
		for _, field := range slices.Collect(maps.Keys(schema.Properties)) {
			if inRequest {
				publishTime(schema.Properties[field])
			}
			required := slices.Contains(schema.Required, field)
			schema.Properties[field] = withNull(schema.Properties[field], inRequest && !required || required && pointers[field])
		}
	}
	if message := schemas.Map()["NewMessage"]; message != nil {
		message.Properties["content"].AnyOf = []*huma.Schema{
			{Type: huma.TypeString}, {Type: huma.TypeArray, Items: &huma.Schema{}}, {Type: "null"},
		}
	}
}

func pointerFields(t reflect.Type) map[string]bool {
	pointers := map[string]bool{}
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		pointers[name] = f.Type.Kind() == reflect.Pointer
	}
	return pointers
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
