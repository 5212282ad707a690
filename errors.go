package recollect

import (
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
)

// InputError is a request that was refused: Field names the part at fault,
// Reason says why, and TooLarge is set if it is past a size limit. Nothing of
// the request was stored. Match it as *InputError with [errors.As].
type InputError = invalid.Error

// Errors to match with [errors.Is].
var (
	// ErrUnavailable means that the store cannot be reached. A retry may succeed.
	ErrUnavailable = storage.ErrUnavailable
	// ErrNewerStore means that a later release has migrated the store.
	ErrNewerStore = storage.ErrNewerStore
	// ErrNotFound means that the thing asked for by id does not exist.
	ErrNotFound = invalid.ErrNotFound
	// ErrConflict means that a request contradicts what is stored.
	ErrConflict = invalid.ErrConflict
)
