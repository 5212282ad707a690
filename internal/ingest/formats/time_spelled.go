package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	// Groups: hour, minute, second, fraction, a or p; hour, a or p; the offset's sign, hours, minutes.
	clockPattern = regexp.MustCompile(`(?:(?:^|\D)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?:\s*([ap])\.?\s?m\b\.?)?|\b(\d{1,2})\s*([ap])\.?m\b\.?)` +
		`(?:\s*(?:utc|gmt)?\s*([+−-])(\d{1,2})(?::?(\d\d))?\b(?:\s*\(.*\)|\[.*\]|\s+[a-z]{3,5}$)?)?`)
	tokenPattern = regexp.MustCompile(`\d+|\pL+`)

	monthNames = numbered(
		"jan january januar jänner janvier janv enero ene", "feb february februar février févr febrero",
		"mar march märz mär mrz mars marzo", "apr april avril avr abril abr", "may mai mayo",
		"jun june juni juin junio", "jul july juli juillet juil julio", "aug august août agosto ago",
		"sep sept september septembre septiembre", "oct october okt oktober octobre octubre",
		"nov november novembre noviembre", "dec december dez dezember déc décembre dic diciembre")
	fillers = numbered("t at on of the st nd rd th de um à uhr 年 月 日 년 월 일 mon monday tue tues tuesday wed wednesday " +
		"thu thur thurs thursday fri friday sat saturday sun sunday")
	// zoneHours leaves out abbreviations such as IST, which name several zones.
	// The North American ones are read as mail headers define them.
	zoneHours = map[string]int{
		"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11,
		"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
	}
)

// numbered maps each word to the number of its group, from 1.
func numbered(groups ...string) map[string]int {
	words := map[string]int{}
	for i, group := range groups {
		for word := range strings.FieldsSeq(group) {
			words[word] = i + 1
		}
	}
	return words
}

// clockOnly reports whether s is a time of day with no date.
func clockOnly(s string) bool {
	if len(s) > len("12:00:00.000 +01:00") {
		return false
	}
	s = plain(s)
	return len(s) > 1 && clockPattern.FindString(s) == strings.TrimSuffix(s, "z")
}

// parseSpelled takes the clock out of s, which is in lower case, and reads
// what is left as a date. A word that it does not know is an error.
func parseSpelled(s, order string) (stamp, error) {
	var clock time.Duration
	var zone *time.Location
	if m := clockPattern.FindStringSubmatch(s); m != nil {
		var ok bool
		if clock, zone, ok = readClock(m); !ok {
			return stamp{}, errNotATime
		}
		s = strings.Replace(s, m[0], " ", 1)
	}
	var numbers []string
	month := 0
	for _, token := range tokenPattern.FindAllString(s, 16) {
		hours, isZone := zoneHours[token]
		switch {
		case token[0] <= '9':
			numbers = append(numbers, token)
		case monthNames[token] > 0 && month == 0:
			month = monthNames[token]
		case isZone:
			zone = cmp.Or(zone, time.FixedZone("", hours*3600))
		case fillers[token] == 0:
			return stamp{}, errNotATime
		}
	}
	date, proves, err := readDate(numbers, month, order)
	if err != nil {
		return stamp{}, err
	}
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, cmp.Or(zone, time.UTC))
	return stamp{time: t.Add(clock), floating: zone == nil, order: proves}, nil
}

// readClock turns a match of clockPattern into the time since midnight and its zone, if it has one.
func readClock(m []string) (clock time.Duration, zone *time.Location, ok bool) {
	hour, minute, second := atoi(m[1]+m[6]), atoi(m[2]), atoi(m[3])
	if half := m[5] + m[7]; half != "" && hour <= 12 {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	if m[8] != "" {
		offset := atoi(m[9])*3600 + atoi(m[10])*60
		if m[8] != "+" {
			offset = -offset
		}
		zone = time.FixedZone("", offset)
	}
	clock = time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanoseconds(m[4]))
	return clock, zone, hour < 24 && minute < 60 && second < 60 && atoi(m[9]) <= 14 && atoi(m[10]) < 60
}

// readDate arranges a date's numbers; month is 0 unless it was named. It also
// returns the date order that the numbers prove.
func readDate(numbers []string, month int, order string) (date time.Time, proves string, err error) {
	var year string
	var day int
	switch {
	case month > 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		year, day = numbers[0], atoi(numbers[1])
	case month > 0 && len(numbers) == 2:
		day, year = atoi(numbers[0]), numbers[1]
	case month > 0 || len(numbers) != 3:
		return date, "", errNotATime
	case len(numbers[0]) == 4:
		year, month, day = numbers[0], atoi(numbers[1]), atoi(numbers[2])
	default:
		day, month, year = atoi(numbers[0]), atoi(numbers[1]), numbers[2]
		switch {
		case day > 12:
			proves = dayFirst
		case month > 12:
			proves = monthFirst
		case order == "" && day != month && day > 0 && month > 0:
			return date, "", errAmbiguous
		}
		if cmp.Or(proves, order) == monthFirst {
			day, month = month, day
		}
	}
	y := atoi(year)
	if len(year) == 2 {
		y = 1970 + (y+30)%100
	}
	date = time.Date(y, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if (len(year) != 2 && len(year) != 4) || y < firstYear || y > lastYear || date.Day() != day || int(date.Month()) != month {
		return date, "", errNotATime
	}
	if proves != "" && order != "" && proves != order {
		return date, "", fmt.Errorf("is in %s order, but dates are being read as %s: correct it, or set --date-order", proves, order)
	}
	return date, proves, nil
}
