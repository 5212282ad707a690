package formats

import "bytes"

// mendJSON rewrites the departures from JSON that have one meaning: a comma
// before a closing bracket, and the NaN and Infinity that Python writes, which become null.
func mendJSON(raw []byte) []byte {
	out := make([]byte, 0, len(raw))
	for inString := false; len(raw) > 0; {
		n, with := 1, raw[:1]
		switch c := raw[0]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' && len(raw) > 1 {
				n, with = 2, raw[:2]
			}
		case c == ',':
			if rest := bytes.TrimLeft(raw[1:], " \t\r\n"); len(rest) > 0 && (rest[0] == '}' || rest[0] == ']') {
				with = []byte(" ")
			}
		default:
			for _, word := range []string{"NaN", "Infinity", "-Infinity"} {
				if bytes.HasPrefix(raw, []byte(word)) {
					n, with = len(word), []byte("null")
				}
			}
		}
		out, raw = append(out, with...), raw[n:]
	}
	return out
}
