package compat_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/recollect/recollect/internal/dev/testenv/surface"
	"github.com/recollect/recollect/internal/server/httpapi"
)

func TestRoutesStay(t *testing.T) {
	memory, _ := open(t, filepath.Join(t.TempDir(), "memory.db"))
	reply := httptest.NewRecorder()
	httpapi.Handler(memory, httpapi.Config{}).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "http://localhost/openapi.json", nil))
	doc := gjson.Parse(reply.Body.String())

	fields := schemas(doc.Get("components.schemas").Map()).fields
	var lines []string
	for route, methods := range doc.Get("paths").Map() {
		for method, op := range methods.Map() {
			at := strings.ToUpper(method) + " " + route
			for _, p := range op.Get("parameters").Array() {
				lines = append(lines, fields(at+" "+p.Get("in").Str+" "+p.Get("name").Str, p.Get("schema"))...)
			}
			for media, body := range op.Get("requestBody.content").Map() {
				lines = append(lines, fields(at+" takes "+media, body.Get("schema"))...)
			}
			for status, response := range op.Get("responses").Map() {
				if strings.HasPrefix(status, "2") {
					lines = append(lines, at+" gives "+status)
					for media, body := range response.Get("content").Map() {
						lines = append(lines, fields(at+" gives "+media, body.Get("schema"))...)
					}
				}
			}
		}
	}
	surface.Keep(t, "testdata/surface/http.txt", lines, nil)
}

func TestToolsStay(t *testing.T) {
	memory, _ := open(t, filepath.Join(t.TempDir(), "memory.db"))
	server := httptest.NewServer(httpapi.Handler(memory, httpapi.Config{}))
	defer server.Close()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: server.URL + "/mcp"}, nil)
	require.NoError(t, err)
	defer session.Close()

	fields := schemas{}.fields
	var lines []string
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		raw, err := json.Marshal(tool)
		require.NoError(t, err)
		lines = append(lines, fields(tool.Name+" takes", gjson.GetBytes(raw, "inputSchema"))...)
		lines = append(lines, fields(tool.Name+" gives", gjson.GetBytes(raw, "outputSchema"))...)
	}
	surface.Keep(t, "testdata/surface/mcp.txt", lines, nil)
}

// schemas are those that others refer to, by names that are no promise.
type schemas map[string]gjson.Result

// fields lists what a JSON schema allows: each type and named value, at every depth.
func (s schemas) fields(at string, schema gjson.Result) (lines []string) {
	if ref := schema.Map()["$ref"]; ref.Exists() {
		return s.fields(at, s[path.Base(ref.Str)])
	}
	for _, kind := range schema.Get("type").Array() {
		if kind.Str != "null" {
			lines = append(lines, at+" "+kind.Str)
		}
	}
	for _, value := range schema.Get("enum").Array() {
		lines = append(lines, at+" = "+value.Raw)
	}
	for name, property := range schema.Get("properties").Map() {
		lines = append(lines, s.fields(at+"."+name, property)...)
	}
	if items := schema.Get("items"); items.Exists() {
		lines = append(lines, s.fields(at+"[]", items)...)
	}
	for _, choice := range append(schema.Get("oneOf").Array(), schema.Get("anyOf").Array()...) {
		lines = append(lines, s.fields(at, choice)...)
	}
	return lines
}
