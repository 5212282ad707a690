package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect/internal/invalid"
)

// checkQuery refuses the parameters that huma would pass over in silence, so
// that a request never does something other than was meant.
func checkQuery(hc huma.Context) error {
	query, err := url.ParseQuery(hc.URL().RawQuery)
	if err != nil {
		return invalid.Field("query", "cannot be read: percent-encode its values")
	}
	for _, p := range hc.Operation().Parameters {
		switch given := len(query[p.Name]); {
		case p.In != "query" || given == 0:
		case given > 1 && p.Schema.Type != huma.TypeArray:
			return invalid.Field(p.Name, "can be given only once")
		case !p.AllowEmptyValue && hc.Query(p.Name) == "":
			return invalid.Field(p.Name, "is empty")
		}
	}
	return nil
}

// checkNoBody is for a route that writes and takes no body. To ignore one would
// erase a whole space for a client that put dry_run or a conversation there.
func checkNoBody(r *http.Request) error {
	const most = 64
	data, err := io.ReadAll(io.LimitReader(r.Body, most))
	if err != nil || len(data) == most || !slices.Contains([]string{"", "{}", "null"}, string(bytes.TrimSpace(data))) {
		return invalid.Field("body", "is not taken by this route: its parameters go in the path and the query")
	}
	return nil
}
