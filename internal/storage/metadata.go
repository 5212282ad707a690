package storage

import (
	"bytes"
	"encoding/json"
)

// DecodeMetadata reads stored metadata, with its numbers as json.Number so that
// no digit is lost. It returns nil for anything but a JSON object.
func DecodeMetadata(raw json.RawMessage) (metadata map[string]any) {
	if len(raw) == 0 {
		return nil
	}
	d := json.NewDecoder(bytes.NewReader(raw))
	d.UseNumber()
	if d.Decode(&metadata) != nil {
		return nil
	}
	return metadata
}
