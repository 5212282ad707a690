package invalid

import (
	"bytes"
	"encoding/json"
	"time"
	"unicode/utf8"
)

// Text refuses a string that is too long, or that no store could keep.
func Text(field, s string, limit int) error {
	if err := Size(field, len(s), limit); err != nil {
		return err
	}
	if !utf8.ValidString(s) {
		return Field(field, "is not valid UTF-8: convert it first")
	}
	return nil
}

// Time returns a time as a store will give it back, or refuses it.
func Time(field string, t time.Time) (time.Time, error) {
	if _, offset := t.Zone(); offset%60 != 0 || max(offset, -offset) >= 24*3600 {
		t = t.UTC() // RFC 3339 cannot write such an offset
	}
	for _, year := range []int{t.Year(), t.UTC().Year()} { // notes are ordered in UTC
		if year < 1 || year > 9999 {
			return t, Field(field, "is in the year %d: use one from 1 to 9999", year)
		}
	}
	return t.Truncate(time.Microsecond), nil
}

// Metadata returns metadata as JSON, which is nil if there is none, or refuses it.
func Metadata(field string, given map[string]any, maxBytes, maxDepth int) (json.RawMessage, error) {
	if len(given) == 0 {
		return nil, nil
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(given); err != nil {
		return nil, Field(field, "cannot be written as JSON: %v", err)
	}
	data := bytes.TrimSpace(buf.Bytes())
	if err := Text(field, string(data), maxBytes); err != nil {
		return nil, err
	}
	if depth := nesting(data); depth > maxDepth {
		return nil, Field(field, "is nested %d deep, past the limit of %d", depth, maxDepth)
	}
	return data, nil
}

// nesting returns the depth of valid JSON. A flat object has a depth of 1.
func nesting(data []byte) (deepest int) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	for depth := 0; ; {
		token, err := dec.Token()
		if err != nil {
			return deepest
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
			deepest = max(deepest, depth)
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
}
