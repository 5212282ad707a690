// Package prompts holds all that Recollect says to a model. A prompt is four
// files that share a name:
//
//   - name.system.txt, which never changes, so that providers can cache it;
//   - name.user.txt, a text/template for the rest;
//   - name.schema.json, the shape of the reply;
//   - name.go, the template's data and the type of the reply.
//
// Remembered text enters a prompt only as quoted data on one line, so it can
// pose neither as an instruction nor as another message. A prompt asks for what
// was found, never for the model's reasoning, which some providers refuse to give.
//
// The package is for Recollect's own use, and may change in any release.
package prompts

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/text"
)

//go:embed *.txt *.json
var files embed.FS

// form is the three files of one prompt.
type form struct {
	name, system string
	user         *template.Template // may call quote
	schema       json.RawMessage    // without layout, since it is paid for by the token
}

// load panics on a missing or broken file, which any test run would meet.
func load(name string) form {
	read := func(suffix string) []byte {
		file, err := files.ReadFile(name + suffix)
		if err != nil {
			panic(err)
		}
		return file
	}
	var schema bytes.Buffer
	if err := json.Compact(&schema, read(".schema.json")); err != nil {
		panic(fmt.Sprintf("the schema of %s is not JSON: %v", name, err))
	}
	user := template.New(name).Funcs(template.FuncMap{"quote": text.Quote})
	return form{name, strings.TrimSpace(string(read(".system.txt"))), template.Must(user.Parse(string(read(".user.txt")))), schema.Bytes()}
}

func (f form) fill(data any) (llm.Request, error) {
	var user strings.Builder
	if err := f.user.Execute(&user, data); err != nil {
		return llm.Request{}, fmt.Errorf("render the prompt: %w", err)
	}
	return llm.Request{Name: f.name, System: f.system, User: strings.TrimSpace(user.String()), Schema: f.schema}, nil
}
