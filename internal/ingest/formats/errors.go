package formats

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

var (
	// ErrUnfinished marks a last line that is still being written. It is a
	// notice, not a failure: a later reading of the file takes the line.
	ErrUnfinished = errors.New("the last line is unfinished and was left out: read or send the file again once it is whole")
	// ErrBadRecords means that some records or files were refused, and all others taken.
	ErrBadRecords = errors.New("some records could not be read")
)

// RecordError is a fault in one record or, if Line is 0, in a whole file.
type RecordError struct {
	File   string
	Line   int
	Record int // counts from 1; set only where several records share the line
	Err    error
}

// Error returns "file:line: cause".
func (e *RecordError) Error() string {
	switch {
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	case e.Record > 0:
		return fmt.Sprintf("%s:%d: record %d: %v", e.File, e.Line, e.Record, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

// Unwrap returns the cause.
func (e *RecordError) Unwrap() error { return e.Err }

// notHistory says why a file is in no known format. A file that the user named
// is refused with it, and one that was found in a folder is passed over.
type notHistory struct{ reason, advice string }

func (n notHistory) Error() string { return n.reason + n.advice }

func unknownFormat(found string) notHistory {
	return notHistory{"no history in a known format: found " + found,
		". Read prose with --format document, map columns or keys with --map text=NAME, or name the format with --format: " + strings.Join(Names(), ", ")}
}

// namesOf lists the first of a record's keys or a table's columns.
func namesOf(kind string, names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), 20)] {
		shown = append(shown, fmt.Sprintf("%.40q", name))
	}
	return "the " + kind + " " + cmp.Or(strings.Join(shown, ", "), "(none)")
}

// Listed is how many refusals, or warnings, a report lists.
const Listed = 100

// Refusals counts faults, and keeps the first of them.
type Refusals struct {
	Refused int
	Errors  []string
}

// Add counts a fault.
func (r *Refusals) Add(fault error) {
	if r.Refused++; r.Refused <= Listed {
		r.Errors = append(r.Errors, fault.Error())
	}
}

// Err returns ErrBadRecords with the first fault, or nil if there was none.
func (r Refusals) Err() error {
	if r.Refused == 0 {
		return nil
	}
	return fmt.Errorf("%w (%d in all), the first being %s", ErrBadRecords, r.Refused, r.Errors[0])
}
