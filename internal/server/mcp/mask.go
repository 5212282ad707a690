package mcp

import (
	"bytes"
	"encoding/json"

	"github.com/recollect/recollect/internal/text/secrets"
)

// masked returns a tool's result without credentials, since it goes straight to
// the client's model.
func masked[Out any](out Out) (Out, error) {
	whole, err := json.Marshal(out)
	safe := secrets.MaskJSON(whole)
	if err != nil || bytes.Equal(safe, whole) {
		return out, err
	}
	var changed Out
	err = json.Unmarshal(safe, &changed)
	return changed, err
}
