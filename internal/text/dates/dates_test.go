package dates_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/text/dates"
)

// It is Friday 10 March where the speaker is, and still Thursday in UTC.
var said = time.Date(2023, time.March, 10, 1, 0, 0, 0, time.FixedZone("", 9*3600))

func find(s string, said time.Time) string {
	found, _ := dates.Find(s, said)
	return dates.Brief(found)
}

func finds(t *testing.T, cases map[string]string) {
	t.Helper()
	for s, want := range cases {
		assert.Equal(t, want, find(s, said), s)
	}
}

func TestCountingFromToday(t *testing.T) {
	finds(t, map[string]string{
		"I adopted a dog yesterday.": "2023-03-09",
		"Yesterday Anna called":      "2023-03-09",
		"yesterday's meeting":        "2023-03-09",
		"last night":                 "2023-03-09",
		"Last Friday":                "2023-03-03",
		"last Tuesday":               "2023-03-07",
		"next Monday":                "2023-03-13",
		"this Sunday":                "2023-03-12",
		"I ran this Monday":          "2023-03-06",
		"last week":                  "2023-02-27..2023-03-05",
		"last weekend":               "2023-03-04..2023-03-05",
		"next month":                 "2023-04",
		"last summer":                "2022-06-01..2022-08-31",
		"last winter":                "2022-12-01..2023-02-28",
		"a couple of days ago":       "2023-03-08",
		"a few years ago":            "2018-01-01..2021-12-31",
		"3 years ago":                "2020",
		"in the past two months":     "2023-01-01..2023-03-10",
		"Ich war gestern dort":       "2023-03-09",
		"我昨天领养了一只猫":                  "2023-03-09",
	})
}

func TestCalendarDates(t *testing.T) {
	finds(t, map[string]string{
		"on 7 May, 2021":               "2021-05-07",
		"May 7th 2021":                 "2021-05-07",
		"the 2nd of January":           "2023-01-02",
		"I was there on December 24th": "2022-12-24",
		"July 13 to 17, 2021":          "2021-07-13..2021-07-17",
		"13-17 April":                  "2023-04-13..2023-04-17",
		"Thursday 16 November":         "2023-11-16",
		"Wednesday 16 November":        "2022-11-16",
		"the last week of August 2022": "2022-08",
		"summer of 2019":               "2019-06-01..2019-08-31",
		"back in 2019":                 "2019",
		"In 2019 Anna moved":           "2019",
		"I taught from 2015 to 2019.":  "2015-01-01..2019-12-31",
		"from March to June 2019":      "2019-03-01..2019-06-30",
		"2020/2/29":                    "2020-02-29",
		"at 2021-05-07T10:00:00Z":      "2021-05-07",
		"2021年5月7日":                    "2021-05-07",
		"30 February":                  "",
		"30 February 2021":             "",
		"01/02/2024":                   "",
	})
}

func TestAPhraseIsReadWhole(t *testing.T) {
	finds(t, map[string]string{
		"1.5 years ago":                    "2021-09",
		"a year and a half ago":            "2021-09",
		"two and a half weeks ago":         "2023-02-18..2023-02-23",
		"half a year ago":                  "2022-09",
		"twenty-five years ago":            "1998",
		"the day before yesterday":         "2023-03-08",
		"two weeks from tomorrow":          "2023-03-25",
		"3 days before 7 May 2021":         "2021-05-04",
		"the Friday after 7 May 2021":      "2021-05-14",
		"in March last year":               "2022-03",
		"last year in May":                 "2022-05",
		"on Friday next week":              "2023-03-17",
		"on Tuesday last week":             "2023-02-28",
		"on Tuesday two weeks ago":         "2023-02-21",
		"5 June next year":                 "2024-06-05",
		"on June 5, '98.":                  "1998-06-05",
		"我大前天去了医院":                         "2023-03-07",
		"two or three years ago":           "",
		"2-3 weeks ago":                    "",
		"a hundred and two years ago":      "",
		"3 years and 2 months ago":         "",
		"I will go a week on Monday":       "",
		"I went on the Monday before last": "",
		"on 2 April, 1887":                 "",
		"on 5 March 98":                    "",
		"a fortnight from tomorrow":        "",
		"48 hours from tomorrow":           "",
		"ten working days from today":      "",
		"a quarter of a year ago":          "",
		"less than a year ago":             "",
		"tomorrow week":                    "",
		"I went in May the following year": "",
		"we left the next week":            "",
		"a week after last Monday":         "2023-03-13",
		"I moved before 2020.":             "",
	})
}

func TestAmountsAndNamesAreNoDates(t *testing.T) {
	finds(t, map[string]string{
		"It finished in 1950 ms.":               "",
		"an essay in 2000 words":                "",
		"it fits in 2000 MB":                    "",
		"My rent rose from 1900 to 2050 euros.": "",
		"My rent rose from 1900 to 2050.":       "",
		"the error in 2019.py":                  "",
		"a budget of 2000":                      "",
		"it cost 2019 euros":                    "",
		"I subscribe to USA Today.":             "",
		"I love The Day After Tomorrow.":        "",
		"Tomorrow Never Dies is on.":            "",
		"She sang \"yesterday\" well":           "",
		"I spoke with April 2 times.":           "",
		"I told June 3 stories":                 "",
		"I got a letter from April":             "",
		"I met April last year":                 "2022",
		"It went from 1900 to 2050.":            "",
		"The queue got from 2000 to 1900.":      "",
		"use gpt-4o-2024-08-06":                 "",
		"call date.today()":                     "",
		"I may go":                              "",
		"this may work":                         "",
		"step 2 may fail":                       "",
		"my last day":                           "",
		"in my last year of school":             "",
		"目前天气很好":                                "",
	})
}

func TestTheClauseGivesTheDirection(t *testing.T) {
	finds(t, map[string]string{
		"I went there in April":                  "2022-04",
		"I will go in April":                     "2023-04",
		"We're flying in January":                "2024-01",
		"I will go on 24 December":               "2023-12-24",
		"On Sunday, we baked.":                   "2023-03-05",
		"My viva is on Monday.":                  "2023-03-13",
		"ill since Tuesday":                      "2023-03-07",
		"I was tired but I'll come on Sunday":    "2023-03-12",
		"on Sunday":                              "",
		"in April":                               "",
		"I'm thinking about Iceland in January.": "",
		"I booked the dentist on Monday":         "",
		"it was moved to Monday":                 "",
		"I swim on Monday":                       "",
		"I was born on 3 April":                  "",
		"When I was ten we moved in April":       "",
		"I found a seat on the 18 July train":    "",
		"left knee July 14":                      "",
		"For the birthday list. Bo: 3 April":     "",
		"I start my new job on Monday":           "2023-03-13",
		"I bought a house to move into in May":   "",
		"I started planning our trip in August":  "",
		"I baked for the party on Sunday":        "",
		"I'll write about my trip in January":    "",
		"I bought flights to Rome in July":       "",
		"I went for a run on Sunday":             "2023-03-05",
		"six months married on Sunday":           "",
		"10 years qualified in April":            "",
		"My year ended on Sunday":                "2023-03-05",
		"lame since the fall":                    "",
		"I'll resend it on 7 March":              "",
		"next Saturday":                          "",
	})
}

func TestAStorySetInAnotherYearKeepsItsMonths(t *testing.T) {
	assert.Len(t, dates.Mentions("In 2019 I went to Porto. We got there in June.", said), 1)
}

func TestAsked(t *testing.T) {
	for question, want := range map[string]string{
		"What did I buy in March last year?":               "2022-03",
		"What did I buy in May?":                           "2022-05",
		"Anything in May?":                                 "2022-05 2023-05",
		"What did I buy before February 2022?":             "0001-01-01..2022-01-31",
		"What did I buy after 2021?":                       "2022-01-01..9999-12-31",
		"What have I bought since January?":                "2023-01-01..2023-03-10",
		"Where was I between March and June 2021?":         "2021-03 2021-03-01..2021-06-30",
		"What did she do the week before 9 June, 2021?":    "2021-06-02..2021-06-08",
		"Who wrote The Day After Tomorrow, in 2000 words?": "",
	} {
		var got []string
		for _, span := range dates.Asked(question, said) {
			got = append(got, dates.Brief(span.Interval()))
		}
		assert.Equal(t, want, strings.Join(got, " "), question)
	}
}

func TestUnknownTimeResolvesNothingRelative(t *testing.T) {
	assert.Empty(t, find("yesterday, last week, in May, on 7 May", time.Time{}))
	assert.Equal(t, "2021-05-07", find("yesterday I found a note from 7 May 2021", time.Time{}))
}

func TestBrief(t *testing.T) {
	for want, i := range map[string]graph.Interval{
		"": {}, "2024": {From: "2024-01-01", To: "2024-12-31"}, "2024-02": {From: "2024-02-01", To: "2024-02-29"},
		"2024-02-01..2024-02-28": {From: "2024-02-01", To: "2024-02-28"}, "since 2024-02-01": {From: "2024-02-01"},
	} {
		assert.Equal(t, want, dates.Brief(i))
	}
}

func TestHeld(t *testing.T) {
	for want, i := range map[string]graph.Interval{
		"": {}, "since 2024": {From: "2024-01-01"}, "since 2024-01-02": {From: "2024-01-02"},
		"2022-12..2024-03-09": {From: "2022-12-01", To: "2024-03-09"}, "until 2024-03": {To: "2024-03-01"},
	} {
		assert.Equal(t, want, dates.Held(i))
	}
}

func FuzzMentions(f *testing.F) {
	for _, seed := range []string{"last 999 years", "a few of", "31st of May 2099", "- / 0", "next winter", "the Friday after 29 Feb '24", "from 3-5 May to Monday 1.5 weeks ago"} {
		f.Add(seed, said.Unix())
	}
	f.Fuzz(func(t *testing.T, s string, unix int64) {
		const year9999 = 253402300799
		for _, span := range dates.Asked(s, time.Unix(unix%year9999, 0).UTC()) {
			require.LessOrEqual(t, span.From, span.To)
		}
		for _, m := range dates.Mentions(s, time.Unix(unix%year9999, 0).UTC()) {
			require.LessOrEqual(t, m.From, m.To)
			back, ok := dates.ParseDay(m.To.String())
			require.True(t, ok)
			require.Equal(t, m.To, back)
		}
	})
}
