// Package formats reads interaction histories from files, folders, archives
// and streams. It tells the format from the content, holds one record in
// memory at a time, and gives every message an id that is the same on every
// run, so that reading a file again adds only what is new.
package formats

import (
	"io"
	"maps"
	"slices"
	"strings"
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

// TitleKey holds a conversation's title in the metadata of its first message,
// with which it is exported and forgotten.
const TitleKey = "conversation_title"

// DefaultMaxMessageBytes is the limit on one message's text unless Options sets another.
const DefaultMaxMessageBytes = 1 << 20

// Message is one turn of a conversation.
type Message struct {
	ID        string    // never empty; one that comes again in its conversation is an edit
	Role      string    // one of the Role constants
	Speaker   string    // empty if the file names nobody
	Text      string    // valid UTF-8, never blank
	Time      time.Time // zero if unknown; keeps the speaker's offset
	ExpiresAt time.Time // zero for never
	Metadata  map[string]any
	Line      int // where its record starts
	// Subject is set where the text is a fact from another memory, and is whom it
	// is about. The messages of a batch are all facts, or none is.
	Subject string
	// Origin is set where ID rests on the text alone, so that another log may
	// give it to another message. It stands for the log, or the request's time.
	Origin string
	// Resent marks a turn that a request repeats as history. Its Time is the
	// request's, so an earlier one stands.
	Resent bool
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
	// Format is one of Names. If it is empty, each file's content tells.
	Format string
	// Fields maps a message's fields to the columns of a table or the keys of
	// JSON Lines: text, reply, role, speaker, time, id, conversation and space.
	Fields map[string]string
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
	// OnFile is told of each file that was read or passed over.
	OnFile func(FileReport)
}

// Validate reports a setting that has no meaning.
func (o Options) Validate() error {
	if o.DateOrder != "" && o.DateOrder != dayFirst && o.DateOrder != monthFirst {
		return invalid.Field("date_order", "is %q: use dmy or mdy", o.DateOrder)
	}
	if _, err := htmlindex.Get(o.Encoding); o.Encoding != "" && err != nil {
		return invalid.Field("encoding", "is %q: use a name such as windows-1252, iso-8859-2, shift_jis or gbk", o.Encoding)
	}
	if !slices.ContainsFunc(Names(), o.allows) {
		return invalid.Field("format", "is %.40q: use one of %s", o.Format, strings.Join(Names(), ", "))
	}
	for name := range o.Fields {
		if fieldKeys[name] == nil {
			return invalid.Field("map", "names %.40q: use one of %s", name, strings.Join(slices.Sorted(maps.Keys(fieldKeys)), ", "))
		}
	}
	if len(o.Fields) > 0 && !o.allows("native") && !o.allows("csv") {
		return invalid.Field("map", "is only for the formats native and csv")
	}
	return nil
}
