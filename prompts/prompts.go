// Package prompts holds all that Recollect says to a model. Each prompt is an
// embedded template beside the type and the JSON schema of its reply.
//
// Remembered text enters a prompt only as quoted data on one line, so it can
// pose neither as an instruction nor as another message. The wording of the
// prompts may change in any release, and their replies may gain fields.
package prompts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/recollect/recollect/internal/text"
)

// list returns quoted items with commas between them.
func list(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = text.Quote(item)
	}
	return strings.Join(quoted, ", ")
}

// parse compiles an embedded template, which may call quote and list.
func parse(name, source string) *template.Template {
	return template.Must(template.New(name).Funcs(template.FuncMap{"quote": text.Quote, "list": list}).Parse(source))
}

func render(t *template.Template, data any) (string, error) {
	var b strings.Builder
	if err := t.Execute(&b, data); err != nil {
		return "", fmt.Errorf("render the prompt: %w", err)
	}
	return strings.TrimSpace(b.String()), nil
}

// compact strips the layout from an embedded schema, since it is paid for by the token.
func compact(schema []byte) json.RawMessage {
	var b bytes.Buffer
	if err := json.Compact(&b, schema); err != nil {
		panic(fmt.Sprintf("an embedded schema is not JSON: %v", err))
	}
	return b.Bytes()
}
