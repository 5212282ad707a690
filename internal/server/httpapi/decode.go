package httpapi

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/invalid"
)

// syntax takes what encoding/json takes, such as the escaped half of an emoji that a client has cut.
var syntax = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

var decoding = json.JoinOptions(syntax, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, t *time.Time) (err error) {
			var written *string
			if err = json.UnmarshalDecode(dec, &written); err == nil && written != nil {
				*t, err = formats.FieldTime("", *written)
			}
			return err
		}),
		// Numbers in metadata keep all their digits.
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *any) error {
			if dec.PeekKind() != '0' {
				return json.SkipFunc
			}
			digits, err := dec.ReadValue()
			*v = stdjson.Number(digits)
			return err
		}),
		// Logs of runs often hold more than is kept.
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, e *recollect.Episode) error {
			type plain recollect.Episode
			return json.UnmarshalDecode(dec, (*plain)(e), json.RejectUnknownMembers(false))
		}),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, s *recollect.Step) error {
			type plain recollect.Step
			return json.UnmarshalDecode(dec, (*plain)(s), json.RejectUnknownMembers(false))
		}),
	)))

var (
	listIndex = regexp.MustCompile(`/(\d+)\b`)
	kindNames = map[jsontext.Kind]string{'"': "text", '0': "this number", 't': "true", 'f': "false", '[': "a list", '{': "an object"}
)

// decode reads a JSON body. An error names the field at fault.
func decode(data []byte, body any) error {
	if !utf8.Valid(data) {
		return fieldProblem(http.StatusBadRequest, "body", "is not valid UTF-8")
	}
	if string(bytes.TrimSpace(data)) == "null" {
		return invalid.Field("body", "must be an object")
	}
	err := json.Unmarshal(data, body, decoding)
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return syntaxProblem(err)
	}
	path := strings.ReplaceAll(listIndex.ReplaceAllString(string(wrong.JSONPointer), "[$1]"), "/", ".")
	field := strings.TrimPrefix("body"+path, "body.")
	if refusal, ok := errors.AsType[*recollect.InputError](err); ok {
		return invalid.Field(field, "%s", refusal.Reason)
	}
	if errors.Is(err, json.ErrUnknownName) {
		return invalid.Field(field, "is not a field of this request: see /docs")
	}
	return invalid.Field(field, "cannot be %s: see /docs", kindNames[wrong.JSONKind])
}

func syntaxProblem(err error) error {
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fieldProblem(http.StatusBadRequest, "body", "is not JSON: %v, at byte %d", bad.Err, bad.ByteOffset)
	}
	return err
}

// checkIgnoredInput refuses the input that would otherwise be passed over in
// silence. A dry_run that is empty, or sent in a body, must not erase a space.
func checkIgnoredInput(hc huma.Context, rt route) error {
	query, err := url.ParseQuery(hc.URL().RawQuery)
	if err != nil {
		return invalid.Field("query", "cannot be read: percent-encode its values")
	}
	for _, p := range hc.Operation().Parameters {
		switch given := len(query[p.Name]); {
		case p.In != "query" || given == 0:
		case given > 1 && p.Schema.Type != huma.TypeArray:
			return invalid.Field(p.Name, "can be given only once")
		case p.Name == "dry_run" && hc.Query(p.Name) == "":
			return invalid.Field(p.Name, "is empty")
		}
	}
	if rt.op.Method == http.MethodGet || rt.body != nil || rt.file {
		return nil
	}
	const most = 64
	data, err := io.ReadAll(io.LimitReader(hc.BodyReader(), most))
	if err != nil || len(data) == most || !slices.Contains([]string{"", "{}", "null"}, string(bytes.TrimSpace(data))) {
		return invalid.Field("body", "is not taken by this route: its parameters go in the path and the query")
	}
	return nil
}
