// Package formats reads interaction histories from files, folders, archives
// and streams. It tells the format from the content, holds one record in
// memory at a time, and gives every message an id that is the same on every
// run, so that reading a file again adds only what is new.
package formats

import (
	"io"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/recollect/recollect/internal/invalid"
)

// The roles that a Message can have.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleSystem    = "system"
	RoleTool      = "tool"
)

// DefaultMaxMessageBytes is the limit on one message's text unless Options sets another.
const DefaultMaxMessageBytes = 1 << 20

// Message is one turn of a conversation.
type Message struct {
	ID       string    // never empty; one that comes again in its conversation is an edit
	Role     string    // one of the Role constants
	Speaker  string    // empty if the file names nobody
	Text     string    // valid UTF-8, never blank
	Time     time.Time // zero if unknown; keeps the speaker's offset
	Metadata map[string]any
	Line     int // where its record starts
}

// Batch holds consecutive messages of one conversation, in file order: at most
// 500 messages, and about 4 MB. A conversation can span many batches.
type Batch struct {
	File, Format string
	Space        string // the record's own, or a benchmark sample's id; empty if none
	Conversation string // never empty
	Messages     []Message
}

// Options tunes reading. The zero value is ready to use.
type Options struct {
	// DateOrder says how to read 01/02/2024: "dmy" or "mdy". If it is empty,
	// each file's other dates decide, and a file that they leave open is refused.
	DateOrder string
	// Encoding names the encoding of text with no byte-order mark. Empty means UTF-8.
	Encoding string
	// Zone is the zone of times that have no offset. Nil means UTC.
	Zone *time.Location
	// MaxMessageBytes bounds one message's text. Zero means DefaultMaxMessageBytes.
	MaxMessageBytes int
	// MaxRecordBytes bounds one JSON record, which is held in memory whole. Zero means 256 MiB.
	MaxRecordBytes int64
	// MaxExpandedBytes bounds what one gzip or zip file may expand to. Zero
	// means 256 MiB plus 200 times the compressed size.
	MaxExpandedBytes int64
	// Stdin is read for the path "-". Nil means os.Stdin.
	Stdin io.Reader
	// Progress is told how many bytes, as stored, have been read from all
	// paths so far. Size gives the total.
	Progress func(bytesRead int64)
}

// Validate reports a setting that has no meaning.
func (o Options) Validate() error {
	if o.DateOrder != "" && o.DateOrder != dayFirst && o.DateOrder != monthFirst {
		return invalid.Field("date_order", "is %q: use dmy or mdy", o.DateOrder)
	}
	if _, err := htmlindex.Get(o.Encoding); o.Encoding != "" && err != nil {
		return invalid.Field("encoding", "is %q: use a name such as windows-1252, iso-8859-2, shift_jis or gbk", o.Encoding)
	}
	return nil
}
