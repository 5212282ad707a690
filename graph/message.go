package graph

import "time"

// Message is one turn of a conversation. Only Content is required.
type Message struct {
	// ID names the message in its conversation. The same ID with the same
	// text changes nothing, and with another text it is an edit.
	ID           string `json:"id,omitempty"`
	Conversation string `json:"conversation,omitempty"` // "default" if empty
	Role         string `json:"role,omitempty"`         // user (the default), assistant, system or tool
	Speaker      string `json:"speaker,omitempty"`
	Content      string `json:"content"`
	// Time is when it was said, in the speaker's zone. If zero, it is the time
	// of arrival, or unknown for a history.
	Time time.Time `json:"time,omitzero"`
	// Metadata can be filtered by, and means nothing else. Its numbers are
	// read back as json.Number.
	Metadata map[string]any `json:"metadata,omitempty"`
	// ExpiresAt is when it is to be forgotten. If zero, a new message never
	// expires and a stored one keeps its time.
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"When it is to be forgotten; never by default."`
}
