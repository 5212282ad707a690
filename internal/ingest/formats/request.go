package formats

import (
	"github.com/tidwall/gjson"

	"github.com/recollect/recollect/internal/invalid"
)

// ParseMessage reads one JSON message of a request, in any shape that a file
// may hold. It gives several messages where tool results come inside a turn,
// with the turn's own text last, and none for a tool call or a picture. Their
// ID, Time and conversation are empty unless raw has them. An error is an
// invalid.Field that names a field of the message, such as "content".
func ParseMessage(raw []byte) (conversation string, messages []Message, err error) {
	v, err := parseJSON(raw)
	if err != nil || !v.IsObject() {
		return "", nil, invalid.Field("content", "is missing: a message is a JSON object")
	}
	o := messageOf(v)
	if role := o.get("role"); role.Exists() && role.Raw != `""` && roleWords[keyword(role.Str)] == 0 {
		return "", nil, invalid.Field("role", "must be user, assistant, system or tool; a name goes in speaker")
	}
	if whenOf(o) == "" && clockOnly(o.str(timeKeys...)) { // the day of arrival would be a guess
		return "", nil, invalid.Field("time", "has no day: write it as 2025-03-10T09:00:00+01:00")
	}
	content := o.get("content")
	drafts, err := draftsOf(o)
	if err != nil || content.Exists() && content.Type != gjson.String && content.Type != gjson.JSON {
		return "", nil, invalid.Field("content", "must be a string or a list of parts")
	}
	for _, d := range drafts {
		if blank(d.Text) {
			continue
		}
		m := Message{ID: d.ID, Role: d.Role, Speaker: d.Speaker, Text: d.Text}
		if d.When != "" {
			if m.Time, err = FieldTime("time", d.When); err != nil {
				return "", nil, err
			}
		}
		if d.Expires != "" {
			if m.ExpiresAt, err = FieldTime("expires_at", d.Expires); err != nil {
				return "", nil, err
			}
		}
		if m.Metadata, err = parseMetadata(d.Metadata); err != nil {
			return "", nil, invalid.Field("metadata", "must be a JSON object")
		}
		messages = append(messages, m)
	}
	textless := content.Get("0.type").Exists() || o.get("toolcalls", "functioncall", "toolcallid", "callid").Exists() || o.str("type") == "reasoning"
	if len(messages) == 0 && !textless {
		return "", nil, invalid.Field("content", "is empty")
	}
	return o.str(conversationKeys...), messages, nil
}
