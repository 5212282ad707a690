package dates_test

import (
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
	found, ok := dates.Find(s, said)
	switch {
	case !ok:
		return ""
	case found.From == found.To:
		return found.From
	}
	return found.From + " " + found.To
}

func TestFind(t *testing.T) {
	for s, want := range map[string]string{
		"I adopted a dog yesterday.":   "2023-03-09",
		"the day before yesterday":     "2023-03-08",
		"last night":                   "2023-03-09",
		"Last Friday":                  "2023-03-03",
		"last Tuesday":                 "2023-03-07",
		"next Monday":                  "2023-03-13",
		"on Sunday":                    "2023-03-05",
		"last week":                    "2023-02-27 2023-03-05",
		"last weekend":                 "2023-03-04 2023-03-05",
		"next month":                   "2023-04-01 2023-04-30",
		"last summer":                  "2022-06-01 2022-08-31",
		"last winter":                  "2022-12-01 2023-02-28",
		"a couple of days ago":         "2023-03-08",
		"a few years ago":              "2018-01-01 2021-12-31",
		"3 years ago":                  "2020-01-01 2020-12-31",
		"in the past two months":       "2023-01-01 2023-03-10",
		"on 7 May, 2021":               "2021-05-07",
		"the 2nd of January":           "2023-01-02",
		"December 24th":                "2022-12-24",
		"I went there in April":        "2022-04-01 2022-04-30",
		"I will go on 24 December":     "2023-12-24",
		"in April":                     "2023-04-01 2023-04-30",
		"the last week of August 2022": "2022-08-01 2022-08-31",
		"back in 2019":                 "2019-01-01 2019-12-31",
		"2020/2/29":                    "2020-02-29",
		"Ich war gestern dort":         "2023-03-09",
		"我昨天领养了一只猫":                    "2023-03-09",
		"2021年5月7日":                    "2021-05-07",

		"30 February": "", "I may go": "", "this may work": "", "it cost 2019 euros": "", "my last day": "", "01/02/2024": "",
	} {
		assert.Equal(t, want, find(s, said), s)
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
	for _, seed := range []string{"last 999 years", "a few of", "31st of May 2099", "- / 0", "next winter"} {
		f.Add(seed, said.Unix())
	}
	f.Fuzz(func(t *testing.T, s string, unix int64) {
		const year9999 = 253402300799
		for _, m := range dates.Mentions(s, time.Unix(unix%year9999, 0).UTC()) {
			require.LessOrEqual(t, m.From, m.To)
			back, ok := dates.ParseDay(m.To.String())
			require.True(t, ok)
			require.Equal(t, m.To, back)
		}
	})
}
