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
	directions  = map[string]int{"last": -1, "past": -1, "this": 0, "next": 1}
	offsetWords = map[string]int{"before": -1, "after": 1, "from": 1}
	units       = map[string]unit{"day": 1, "week": daysInWeek, "month": daysInMonth, "year": daysInYear}
)

var numbers = func() map[string]int {
	values := map[string]int{"a": 1, "couple": 2, "few": 3}
	for i, w := range strings.Fields(`one two three four five six seven eight nine ten eleven twelve thirteen fourteen
		fifteen sixteen seventeen eighteen nineteen`) {
		values[w] = i + 1
	}
	for i, w := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		values[w] = 10 * (i + 2)
	}
	return values
}()

// Words of the calendar.
var (
	calendarWords = set(`monday tuesday tues wednesday thursday thurs friday fri saturday sunday weekend
		spring summer autumn fall winter yesterday today tonight tomorrow night morning week month year`)
	otherUnits     = set("fortnight fortnights hours nights weekdays workdays decade decades") // the rules do not count in these
	timesOfDay     = set("night morning afternoon evening")
	ordinalEndings = set("st nd rd th")
	givenNames     = set("april may june august summer autumn")
)

// Words around a date.
var (
	prepositions      = set("on in of by for from to since until till before after during between")
	yearPrepositions  = set("in since during early mid late")
	aheadPrepositions = set("for to by until till from before after")
	nestingWords      = set("for about on")
	partWords         = set("end start beginning middle half rest most all week")
	spanWords         = set("in over for during within")
	rangeWords        = set("to until till through - –")
	shiftWords        = set("on from before after de")
	otherTimes        = set("last next that following previous same")
	possessives       = set("my your his her its our their")
	timelessWords     = set("every each always usually annual annually yearly weekly born anniversary ago")
	clauseBreaks      = func() map[string]bool {
		breaks := set(". ! ? ; : , ( ) — | and but so because though although while whereas")
		breaks["\n"] = true
		return breaks
	}()
)

// Words that make a number an amount.
var (
	measures    = set("% $ € £ times percent am pm hours minutes seconds ms kg km miles dollars euros pounds people")
	amountWords = set("rent price cost costs salary pay fee budget limit score port changed rose raised increased grew fell dropped cut up down shrank jumped climbed decreased reduced lowered")
)

// Verbs that show a tense.
var (
	futureWords = set("will won't shall gonna upcoming due")
	pastForms   = set(`was were wasn't weren't did didn't had went came took met saw got bought sold left began ran ate drank drove
		flew found gave made paid spent won lost wrote sent broke fell felt brought built caught became slept swam rode taught sang threw`)
	presentForms = set(`am is are isn't aren't has have do does don't doesn't it's he's she's that's there's what's who's
		goes comes starts begins ends opens closes leaves arrives runs want wants need needs can could would should might must`)
	// plannedActions make a plan of a present tense: "we are flying".
	plannedActions = set("going coming flying leaving moving starting visiting meeting arriving travelling traveling heading seeing off planning")
	// scheduleVerbs speak of the future in the present tense: "we fly on Friday".
	scheduleVerbs = set("start begin fly leave move arrive return graduate marry retire launch open finish travel visit attend")
	// planningWords may stand in a past clause while what they speak of lies ahead.
	planningWords = set(`booked planned scheduled rescheduled agreed arranged signed registered ordered reserved asked said told decided
		invited promised wanted hoped expected confirmed cancelled canceled offered suggested mentioned pushed postponed added pencilled
		penciled supposed accepted planning thought forgot forget remember remembered needed flights ticket tickets seat seats slot appointment reservation booking deadline`)
)

func set(list string) map[string]bool {
	words := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		words[w] = true
	}
	return words
}
