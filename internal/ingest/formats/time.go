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

const dayFirst, monthFirst = "dmy", "mdy"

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
		err = fmt.Errorf("the time %.48q could be day first or month first: write it like 2025-03-10", s)
	} else if err == nil && st.time.IsZero() {
		err = fmt.Errorf("the time %.48q %w", s, errNotATime)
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

// ParseZone reads the name of a zone, such as Europe/Berlin, or an offset such as +01:00.
func ParseZone(s string) (*time.Location, error) {
	if t, err := time.Parse("-07:00", s); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(s, offset), nil
	}
	return time.LoadLocation(s)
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

// parseStamp returns the zero stamp for the usual ways of writing "unknown".
func parseStamp(written, order string) (st stamp, err error) {
	if written == "" {
		return stamp{}, nil
	}
	if st.time, err = time.ParseInLocation(time.RFC3339, written, time.UTC); err != nil {
		switch s := plain(written); s {
		case "", "0", "0.0", "-", "null", "none", "nan", "nat", "n/a", "na", "unknown", `\n`:
			return stamp{}, nil
		default:
			if st, err = parseCount(s); err != nil {
				st, err = parseWritten(s, order)
			}
		}
	}
	_, offset := st.time.Zone()
	if year := st.time.Year(); err == nil && !st.time.IsZero() && (year < 1000 || year > 9000 || max(offset, -offset) >= 15*3600) {
		err = errNotATime
	}
	if err != nil {
		return stamp{}, fmt.Errorf("the time %.48q %w", written, err)
	}
	return st, nil
}

var countPattern = regexp.MustCompile(`^(\d{5,19})(?:[.,](\d+))?$`)

// parseCount reads a spreadsheet's day number, or Unix time in the unit that
// puts it between 1973 and 2286.
func parseCount(s string) (stamp, error) {
	if f, err := strconv.ParseFloat(s, 64); err == nil && strings.Index(s, "e") > 10 { // with fewer digits, the time was rounded away
		s = strconv.FormatFloat(f, 'f', -1, 64)
	}
	m := countPattern.FindStringSubmatch(s)
	if m == nil {
		return stamp{}, errNotATime
	}
	n, _ := strconv.ParseInt(m[1], 10, 64)
	billionths, _ := strconv.ParseInt((m[2] + "000000000")[:9], 10, 64)
	if n >= 20_000 && n < 80_000 {
		seconds := math.Round(float64(billionths) * 86400 / 1e9)
		return stamp{time: time.Date(1899, 12, 30+int(n), 0, 0, int(seconds), 0, time.UTC), floating: true}, nil
	}
	for perSecond := int64(1); perSecond <= 1e9; perSecond *= 1000 {
		if seconds := n / perSecond; seconds >= 1e8 && seconds < 1e10 && n < math.MaxInt64 {
			return stamp{time: time.Unix(seconds, n%perSecond*(1e9/perSecond)+billionths/perSecond).UTC()}, nil
		}
	}
	return stamp{}, errNotATime
}

// parseWritten takes the clock out of s, which is in lower case, respells the
// rest as numbers and an English month, and tries the layouts on each.
func parseWritten(s, order string) (st stamp, err error) {
	s = compactPattern.ReplaceAllString(s, "$1 $2:$3:$4")
	clock, offset := "0:00", ""
	if m := clockPattern.FindStringSubmatch(s); m != nil {
		clock, offset = strings.NewReplacer(" ", "", ".m.", "m", ". m.", "m", ".m", "m", ". m", "m", "m.", "m").Replace(m[1]), m[2]
		s = strings.Replace(s, m[0], " ", 1)
	}
	var words []string
	for _, word := range wordPattern.FindAllString(s, 16) {
		if month := monthNames[word]; month > 0 {
			words = append(words, time.Month(month).String())
		} else if zone, ok := zoneOffsets[word]; ok {
			offset = cmp.Or(offset, zone)
		} else if fillers[word] == 0 {
			words = append(words, word)
		}
	}
	if st, err = parseDate(strings.Join(words, " "), order); err != nil {
		return st, err
	}
	at, okClock := parseAny(clock, "15:04:05", "15:04", "3:04:05pm", "3:04pm", "3pm")
	zone, okZone := parseAny(cmp.Or(shortOffset.ReplaceAllString(offset, "${1}0$2"), "+00"), "-07:00", "-0700", "-07")
	if !okClock || !okZone {
		return st, errNotATime
	}
	year, month, day := st.time.Date()
	st.time, st.floating = time.Date(year, month, day, at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), zone.Location()), offset == ""
	return st, nil
}

// parseDate also tells which date order a date proves.
func parseDate(date, order string) (stamp, error) {
	if t, ok := parseAny(date, "2006 1 2", "20060102", "2 January 2006", "January 2 2006", "2006 January 2", "2 January 06", "January 2 06"); ok {
		return stamp{time: t}, nil
	}
	dmy, isDMY := parseAny(date, "2 1 2006", "2 1 06")
	mdy, isMDY := parseAny(date, "1 2 2006", "1 2 06")
	switch {
	case isDMY && isMDY && order == monthFirst:
		return stamp{time: mdy}, nil
	case isDMY && isMDY && (order == dayFirst || dmy.Equal(mdy)):
		return stamp{time: dmy}, nil
	case isDMY && isMDY:
		return stamp{}, errAmbiguous
	case isDMY && order != monthFirst:
		return stamp{time: dmy, order: dayFirst}, nil
	case isMDY && order != dayFirst:
		return stamp{time: mdy, order: monthFirst}, nil
	case isDMY || isMDY:
		return stamp{}, fmt.Errorf("is not in %s order, in which dates are being read: correct it, or set --date-order", order)
	}
	return stamp{}, errNotATime
}

func parseAny(s string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// clockOnly reports whether s is a time of day with no date.
func clockOnly(s string) bool {
	if len(s) < 2 || len(s) > len("12:00:00.000 +01:00") {
		return false
	}
	s = strings.TrimSuffix(plain(s), "z")
	return s != "" && clockPattern.FindString(s) == s
}

var (
	// The groups are the time of day and its offset, which a zone's name may follow.
	clockPattern = regexp.MustCompile(`(?:^|\D)(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?\s?m\b\.?)?|\d\d?\s*[ap]\.?m\b\.?)` +
		`(?:\s*(?:utc|gmt)?\s*([+-]\d\d?(?::?\d\d)?)\b(?:\s*\(.*\)|\[.*\]|\s+[a-z]{3,5}$)?)?`)
	compactPattern = regexp.MustCompile(`^((?:19|20)\d{6})[t_ -]?(\d\d)(\d\d)(\d\d)`)
	shortOffset    = regexp.MustCompile(`^([+-])(\d(?::\d\d)?)$`)
	wordPattern    = regexp.MustCompile(`\d+|\pL+`)

	monthNames = numbered(
		"jan january januar jänner janvier janv enero ene", "feb february februar février févr febrero",
		"mar march märz mär mrz mars marzo", "apr april avril avr abril abr", "may mai mayo",
		"jun june juni juin junio", "jul july juli juillet juil julio", "aug august août agosto ago",
		"sep sept september septembre septiembre", "oct october okt oktober octobre octubre",
		"nov november novembre noviembre", "dec december dez dezember déc décembre dic diciembre")
	fillers = numbered("t at on of the st nd rd th de um à uhr 年 月 日 년 월 일 mon monday tue tues tuesday wed wednesday " +
		"thu thur thurs thursday fri friday sat saturday sun sunday")
	// zoneOffsets leaves out abbreviations such as IST, which name several zones.
	// The North American ones are read as mail headers define them.
	zoneOffsets = map[string]string{
		"z": "+0", "utc": "+0", "gmt": "+0", "bst": "+1", "cet": "+1", "cest": "+2", "eet": "+2", "eest": "+3", "jst": "+9", "kst": "+9",
		"aest": "+10", "aedt": "+11", "est": "-5", "edt": "-4", "cst": "-6", "cdt": "-5", "mst": "-7", "mdt": "-6", "pst": "-8", "pdt": "-7",
	}
)
