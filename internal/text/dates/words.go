package dates

import (
	"strings"
	"time"
)

var monthNames = func() map[string]time.Month {
	names := map[string]time.Month{
		"sept": 9, "januar": 1, "februar": 2, "märz": 3, "mai": 5, "juni": 6, "juli": 7, "oktober": 10, "dezember": 12,
	}
	for m := time.January; m <= time.December; m++ {
		name := strings.ToLower(m.String())
		names[name], names[name[:3]] = m, m
	}
	return names
}()

var weekdays = func() map[string]time.Weekday {
	names := map[string]time.Weekday{"tues": time.Tuesday, "thurs": time.Thursday, "fri": time.Friday}
	for d := time.Sunday; d <= time.Saturday; d++ {
		names[strings.ToLower(d.String())] = d
	}
	return names
}()

// seasons are those of the northern hemisphere, by their first month.
var seasons = map[string]time.Month{
	"spring": time.March, "summer": time.June, "autumn": time.September, "fall": time.September, "winter": time.December,
}

var nearDays = map[string]Day{
	"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1,
	"vorgestern": -2, "gestern": -1, "heute": 0, "übermorgen": 2, "ayer": -1, "hoy": 0,
}

var (
	futureWords = []string{"will", "ll", "upcoming", "planning", "plans", "due", "scheduled"}
	pastWords   = []string{"was", "were", "went", "did", "attended", "visited", "took", "met", "since", "back"}
)

var directions = map[string]int{"last": -1, "past": -1, "this": 0, "next": 1}

var numbers = map[string]int{
	"a": 1, "one": 1, "two": 2, "couple": 2, "three": 3, "few": 3, "four": 4, "five": 5, "six": 6,
	"seven": 7, "eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12,
}
