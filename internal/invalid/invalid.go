// Package invalid holds the errors that blame a request, so that every layer
// can raise them and every front end can tell them from failures. It also
// checks the values that messages and episodes have in common.
package invalid

import (
	"errors"
	"fmt"
)

var (
	// ErrNotFound means that the thing asked for by id does not exist.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that a request contradicts what is stored.
	ErrConflict = errors.New("conflict")
	// ErrNoForget is the ErrConflict of a caller who may not forget.
	ErrNoForget = fmt.Errorf("%w: that takes the right to forget", ErrConflict)
)

// Error is a request that was refused. Nothing of it was stored.
type Error struct {
	Field    string // as in the JSON of the HTTP API, such as "messages[2].content"
	Reason   string
	TooLarge bool // it is past a size limit
}

func (e *Error) Error() string { return e.Field + ": " + e.Reason }

// Field refuses a field's value.
func Field(field, format string, args ...any) error {
	return &Error{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// Erasing refuses a field with which a caller who may not forget would erase something.
func Erasing(field, format string, args ...any) error {
	return fmt.Errorf("%w: %w", Field(field, format, args...), ErrNoForget)
}

// Size refuses a field of more than limit bytes, and returns nil for any other.
func Size(field string, size, limit int) error {
	if size <= limit {
		return nil
	}
	return &Error{Field: field, Reason: fmt.Sprintf("is %d bytes, past the limit of %d", size, limit), TooLarge: true}
}
