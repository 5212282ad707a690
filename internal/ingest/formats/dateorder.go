package formats

import (
	"errors"
	"fmt"

	"github.com/recollect/recollect/internal/spool"
)

// dateOrder decides once for a file whether the day or the month comes first.
// From the first date that could be either, entries wait in a spool until a
// later date decides, which works for streams as well as for files.
type dateOrder struct {
	order string
	held  spool.Queue[entry]
	doubt *RecordError // why entries are held
	lost  bool         // the spool has failed, and the rest of the file is refused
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
	if d.lost {
		return
	}
	if err := d.held.Push(e); err != nil {
		d.doubt.Err, d.lost = fmt.Errorf("%w (%w)", d.doubt.Err, err), true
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
	f.dates.doubt = nil
	err := f.dates.held.Drain(func(e entry) error {
		if !f.done() {
			f.accept(e)
		}
		return nil
	})
	if err != nil {
		f.fail(f.source, err)
	}
}

// refuseHeld ends a file that never decided.
func (f *file) refuseHeld() {
	if d := &f.dates; d.doubt != nil {
		d.held.Discard()
		d.doubt.Err = fmt.Errorf("%w; nothing from here on was read", d.doubt.Err)
		f.report(d.doubt)
	}
}
