package formats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	batchMessages = 500
	batchBytes    = 4 << 20
)

// entry is what a parser makes of one record. Its fields are exported so that
// it can be spooled.
type entry struct {
	Space, Conversation string
	// Title is the conversation's.
	Title string
	// Label is an id that may be unique only in its file.
	Label string
	// When is the record's time, for messages that have none.
	When string
	// Whole marks a list that holds its conversation from the start.
	Whole bool
	// Edits marks a native message that names its conversation and its id, and
	// so replaces an earlier one that names the same.
	Edits bool
	// Array numbers the top-level array that the record is in, from 1.
	Array        int
	Line, Record int
	Drafts       []draft
}

// draft is a message as its format gives it, before its time and metadata are parsed.
type draft struct {
	Expires                                          string // as written
	ID, Role, Speaker, Text, When, Metadata, Subject string
}

// checked is a message that lacks at most its id.
type checked struct {
	Message
	digest digest // of role, speaker, its own time and text
	timed  bool   // it has a time of its own
}

// file takes the entries of one source through three steps: the date order is
// settled (add), they are checked and named (accept), and they are batched (put).
type file struct {
	*opener
	source
	format                string // of the record being read; empty until one has fitted
	base, stem, extension string
	age                   uint64 // see rotations
	emit                  func(Batch)

	log     *jsonFormat // set once the file has proved to be an agent's log
	session session
	held    heldCalls
	leftOut map[string]int
	// bareArray is the last array that proved to be one conversation, whatever ids follow in it.
	bareArray int

	dates dateOrder
	names naming
	batch Batch
	bytes int
	title string // of the batch's conversation
	opens bool   // the batch begins it
}

func newFile(o *opener, src source, emit func(Batch)) *file {
	f := &file{opener: o, source: src, emit: emit}
	f.base, f.stem, f.extension = splitName(src.name)
	f.age = rotations(strings.TrimPrefix(f.base, f.stem+f.extension))
	f.dates.order = o.opts.DateOrder
	f.names.identities = &o.known
	return f
}

func (f *file) close() {
	f.addTraces()
	f.refuseHeld()
	f.nameOpening()
	f.flush()
}

func (f *file) failAt(line, record int, err error) {
	f.report(&RecordError{File: f.name, Line: line, Record: record, Err: err})
}

// accept checks an entry's messages, reports the bad ones, and passes on the rest.
func (f *file) accept(e entry) {
	shared, err := parseStamp(e.When, f.dates.order)
	if err != nil {
		f.failAt(e.Line, e.Record, err)
		return
	}
	messages := make([]checked, 0, len(e.Drafts))
	for i, d := range e.Drafts {
		if blank(d.Text) {
			f.leaveOut(noText)
			continue
		}
		m, err := f.check(d, shared)
		if err != nil {
			if e.Whole {
				err = fmt.Errorf("message %d: %w", i+1, err)
			}
			f.failAt(e.Line, e.Record, err)
			continue
		}
		m.Line = e.Line
		messages = append(messages, m)
	}
	if e.Drafts = nil; len(messages) > 0 {
		f.identify(e, messages)
	}
}

func (f *file) maxMessageBytes() int {
	return cmp.Or(max(f.opts.MaxMessageBytes, 0), DefaultMaxMessageBytes)
}

func (f *file) check(d draft, shared stamp) (checked, error) {
	if limit := f.maxMessageBytes(); len(d.Text) > limit {
		return checked{}, fmt.Errorf("the message has %d bytes, over the limit of %d: split it or raise the limit", len(d.Text), limit)
	}
	if !utf8.ValidString(d.Text) || !utf8.ValidString(d.Speaker) {
		return checked{}, errEncoding
	}
	own, err := parseStamp(d.When, f.dates.order)
	if err != nil {
		return checked{}, err
	}
	expires, err := parseStamp(d.Expires, f.dates.order)
	if err != nil {
		return checked{}, fmt.Errorf("expires_at: %w", err)
	}
	metadata, err := parseMetadata(d.Metadata)
	if err != nil {
		return checked{}, err
	}
	when := own
	if own.time.IsZero() {
		when = shared
	}
	return checked{
		Message{ID: d.ID, Role: d.Role, Speaker: d.Speaker, Text: d.Text, Time: when.in(f.opts.Zone), ExpiresAt: expires.in(f.opts.Zone), Metadata: metadata, Subject: d.Subject},
		digestOf(d.Role, d.Speaker, own.key(), wording(d.Text)), !own.time.IsZero(),
	}, nil
}

// wording evens out what saving a file again can change: spacing, and how accents are encoded.
func wording(text string) string { return strings.Join(strings.Fields(norm.NFC.String(text)), " ") }

var longNumber = regexp.MustCompile(`[:,\[]\s*-?\d{16}`)

// parseMetadata gives numbers as float64 unless that could lose digits of an id.
func parseMetadata(raw string) (map[string]any, error) {
	if blank(raw) || raw == "{}" || raw == "[]" {
		return nil, nil
	}
	decoder := json.NewDecoder(strings.NewReader(raw))
	if longNumber.MatchString(raw) {
		decoder.UseNumber()
	}
	var metadata map[string]any
	if decoder.Decode(&metadata) != nil {
		return nil, errors.New("metadata must be a JSON object")
	}
	return metadata, nil
}

// put adds a finished message to the batch of its conversation.
func (f *file) put(e entry, m Message) {
	b := &f.batch
	if b.Conversation != e.Conversation || b.Space != e.Space || b.Format != f.format ||
		len(b.Messages) >= batchMessages || f.bytes >= batchBytes {
		opens := b.Conversation != e.Conversation || b.Space != e.Space
		f.flush()
		f.title, f.opens = "", opens
		f.batch = Batch{File: f.name, Format: f.format, Space: e.Space, Conversation: e.Conversation}
	}
	f.retitle(e.Conversation, e.Title)
	m.Text = strings.Clone(m.Text) // so that it does not keep its whole record alive
	b.Messages = append(b.Messages, m)
	f.bytes += len(m.Text)
}

// retitle gives the current conversation a title, if its first message has not gone yet.
func (f *file) retitle(conversation, title string) {
	if title != "" && conversation == f.batch.Conversation {
		f.title = title
	}
}

func (f *file) flush() {
	if len(f.batch.Messages) > 0 {
		if first := &f.batch.Messages[0]; f.opens && f.title != "" {
			if first.Metadata == nil {
				first.Metadata = map[string]any{}
			}
			first.Metadata[TitleKey] = fmt.Sprintf("%.300s", strings.ToValidUTF8(f.title, ""))
		}
		f.emit(f.batch)
	}
	f.batch, f.bytes = Batch{}, 0
}
