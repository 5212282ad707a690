package history

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
)

// dateOrder decides once for a file whether the day or the month comes first.
// From the first date that could be either, entries wait in a spool until a
// later date decides, which works for streams as well as for files.
type dateOrder struct {
	order   string
	held    *spool
	encoder *gob.Encoder
	doubt   *RecordError // why entries are held
}

// add is where parsers hand in their entries.
func (f *file) add(e entry) {
	d := &f.dates
	if d.order == "" {
		f.observe(e, e.When)
		for _, m := range e.Drafts {
			f.observe(e, m.When)
		}
	}
	if d.doubt == nil {
		f.accept(e)
		return
	}
	if d.held == nil {
		d.held = new(spool)
		d.encoder = gob.NewEncoder(d.held)
	}
	if d.encoder == nil {
		return // the spool has failed, and the rest of the file is refused
	}
	if err := d.encoder.Encode(e); err != nil {
		d.doubt.Err, d.encoder = fmt.Errorf("%w (%w)", d.doubt.Err, err), nil
	} else if d.order != "" {
		f.releaseHeld()
	}
}

func (f *file) observe(e entry, when string) {
	d := &f.dates
	if d.order != "" {
		return
	}
	st, err := parseStamp(when, "")
	d.order = st.order
	if errors.Is(err, errAmbiguous) && d.doubt == nil {
		d.doubt = &RecordError{File: f.name, Line: e.Line, Record: e.Record, Err: err}
	}
}

func (f *file) releaseHeld() {
	held := f.dates.held
	defer held.close()
	f.dates = dateOrder{order: f.dates.order}
	for decoder := gob.NewDecoder(bufio.NewReader(held.reader())); !f.done(); {
		var e entry
		if err := decoder.Decode(&e); err != nil {
			if !errors.Is(err, io.EOF) {
				f.fail(f.name, fmt.Errorf("reading back a temporary file: %w", err))
			}
			return
		}
		f.accept(e)
	}
}

// refuseHeld ends a file that never decided.
func (f *file) refuseHeld() {
	if d := &f.dates; d.held != nil {
		d.held.close()
		d.doubt.Err = fmt.Errorf("%w; nothing from here on was read", d.doubt.Err)
		f.report(d.doubt)
	}
}
