package formats

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for zone names, on systems that have none

	"github.com/recollect/recollect/internal/invalid"
)

const (
	dayFirst   = "dmy"
	monthFirst = "mdy"

	firstYear, lastYear = 1000, 9000
)

var (
	errAmbiguous = errors.New("could be day first or month first: set --date-order to dmy or mdy")
	errNotATime  = errors.New("is not a date: write it like 2025-03-10T09:00:00+01:00")
)

// ParseTime reads one time in any spelling that files may use. A date that
// could be day first or month first is an error unless opts.DateOrder is set.
func ParseTime(s string, opts Options) (time.Time, error) {
	if err := opts.Validate(); err != nil {
		return time.Time{}, err
	}
	st, err := parseStamp(s, opts.DateOrder)
	if errors.Is(err, errAmbiguous) { // --date-order is for history files alone
		err = fmt.Errorf("the time %q could be day first or month first: write it like 2025-03-10", clip(s))
	} else if err == nil && st.time.IsZero() {
		err = fmt.Errorf("the time %q %w", clip(s), errNotATime)
	}
	return st.in(opts.Zone), err
}

// FieldTime is ParseTime for a field of a request, which it refuses by name. With
// no offset the time is in UTC.
func FieldTime(field, s string) (time.Time, error) {
	t, err := ParseTime(s, Options{})
	if err != nil {
		return time.Time{}, invalid.Field(field, "must be written as 2025-03-10 or 2025-03-10T09:00:00+01:00")
	}
	return t, nil
}

// stamp is a time as written, before a zone is assumed for it.
type stamp struct {
	time     time.Time
	floating bool   // it had no offset, and time holds its wall clock in UTC
	order    string // the date order that it proves, if any
}

func (s stamp) in(zone *time.Location) time.Time {
	t := s.time
	if !s.floating || zone == nil || t.IsZero() {
		return t
	}
	t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
	_, offset := t.Zone()
	return t.In(time.FixedZone("", offset))
}

// key stands for the time in derived ids. It does not depend on the spelling
// or on Options.Zone, so correcting either does not import a file twice.
func (s stamp) key() string {
	if s.time.IsZero() {
		return ""
	}
	return strconv.FormatInt(s.time.UnixMilli(), 10)
}

var (
	numberPattern  = regexp.MustCompile(`^(\d{1,19})(?:[.,](\d+))?$`)
	floatPattern   = regexp.MustCompile(`^\d\.\d{9,}e\+?\d\d?$`)
	compactPattern = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t_ -]?(\d\d)(\d\d)(\d\d)(z|[+-]\d{4})?)?$`)
)

// parseStamp returns the zero stamp for the usual ways of writing "unknown".
func parseStamp(written, order string) (stamp, error) {
	if written == "" {
		return stamp{}, nil
	}
	if t, err := time.ParseInLocation(time.RFC3339, written, time.UTC); err == nil && plausible(t) {
		return stamp{time: t}, nil
	}
	s := plain(written)
	switch s {
	case "", "0", "0.0", "-", "null", "none", "nan", "nat", "n/a", "na", "unknown", `\n`:
		return stamp{}, nil
	}
	if floatPattern.MatchString(s) {
		f, _ := strconv.ParseFloat(s, 64)
		s = strconv.FormatFloat(f, 'f', -1, 64)
	}
	var st stamp
	var err error
	if m := compactPattern.FindStringSubmatch(s); m != nil {
		st, err = parseSpelled(fmt.Sprintf("%s-%s-%s %s:%s:%s%s", m[1], m[2], m[3],
			cmp.Or(m[4], "00"), cmp.Or(m[5], "00"), cmp.Or(m[6], "00"), m[7]), order)
	} else if m := numberPattern.FindStringSubmatch(s); m != nil {
		st, err = parseCount(m[1], m[2])
	} else {
		st, err = parseSpelled(s, order)
	}
	if err != nil {
		return stamp{}, fmt.Errorf("the time %q %w", clip(written), err)
	}
	return st, nil
}

// plausible leaves years and offsets that only RFC 3339's grammar allows to be refused like any other.
func plausible(t time.Time) bool {
	_, offset := t.Zone()
	return t.IsZero() || t.Year() >= firstYear && t.Year() <= lastYear && max(offset, -offset) < 15*3600
}

// parseCount reads a spreadsheet's day number, or Unix time in the unit that
// puts it between 1973 and 2286.
func parseCount(whole, fraction string) (stamp, error) {
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return stamp{}, errNotATime
	}
	if n >= 20_000 && n < 80_000 {
		part, _ := strconv.ParseFloat("0."+fraction+"0", 64)
		t := time.Date(1899, 12, 30+int(n), 0, 0, int(math.Round(part*86400)), 0, time.UTC)
		return stamp{time: t, floating: true}, nil
	}
	for perSecond := int64(1); perSecond <= 1e9; perSecond *= 1000 {
		if seconds := n / perSecond; seconds >= 1e8 && seconds < 1e10 {
			nanos := n%perSecond*(1e9/perSecond) + int64(nanoseconds(fraction))/perSecond
			return stamp{time: time.Unix(seconds, nanos).UTC()}, nil
		}
	}
	return stamp{}, errNotATime
}

// nanoseconds reads the digits after a decimal point.
func nanoseconds(fraction string) int { return atoi((fraction + "000000000")[:9]) }

// atoi reads digits that a pattern has matched; none are 0.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// clip shortens a value for an error message.
func clip(s string) string {
	const most = 48
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}

// ParseZone reads the name of a zone, such as Europe/Berlin, or an offset such as +01:00.
func ParseZone(s string) (*time.Location, error) {
	if t, err := time.Parse("-07:00", s); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(s, offset), nil
	}
	return time.LoadLocation(s)
}
