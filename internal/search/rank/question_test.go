package rank

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAQuestionFullOfDatesHasFewWindows(t *testing.T) {
	now := time.Date(2024, time.March, 10, 9, 0, 0, 0, time.UTC)
	spans := windows("yesterday"+strings.Repeat(" today", 2500), now)
	assert.Len(t, spans, maxWindows)
	assert.Equal(t, "2024-03-09", spans[0].From.String())
}

func TestIntents(t *testing.T) {
	for question, want := range map[string]string{
		"Where do I keep the spare key?":                   "current",
		"Who was my dentist, and who is it now?":           "current",
		"Where did I use to park?":                         "history",
		"Who was my landlord before the move?":             "history",
		"Which plants did I repot?":                        "list",
		"How many concerts have we been to?":               "list",
		"Sum up the dispute with the council.":             "overview",
		"In what order did the roof repairs happen?":       "overview",
		"Book a table for four.":                           "request",
		"What should I cook in order to impress my uncle?": "request",
		"Wo wohnt meine Tante?":                            "request", // which favours neither old nor new
		"Which class does the bus stop at?":                "current",
	} {
		in, got := readIntent(question, false, false), "history"
		for name, holds := range map[string]bool{"current": in.asksCurrent, "list": in.asksList, "overview": in.AsksOverview, "request": in.requests} {
			if holds {
				got = strings.TrimPrefix(got, "history") + name
			}
		}
		assert.Equal(t, want, got, question)
	}
	assert.True(t, readIntent("What did you suggest?", false, false).aboutListener)
	assert.False(t, readIntent("Can you find my notes?", false, false).aboutListener)
}

func TestOnlyTheWordsThatAskForAnOverviewAreDropped(t *testing.T) {
	for question, subject := range map[string]string{
		"Could you give me a short recap of how the loft went?": "the loft went?",
		"Summarise the dispute over time":                       "the dispute ",
		"Send the project timeline to Bob":                      "Send the project timeline to Bob",
		"Summarize it all":                                      "Summarize it all",
	} {
		assert.Equal(t, subject, subjectOf(question))
	}
}

func TestOnlyAMessageThatPointsAtSomethingRefersBack(t *testing.T) {
	for message, refers := range map[string]bool{"book that one": true, "Is that the cheapest?": true, "Do you think that the ferry runs on Sundays?": false} {
		assert.Equal(t, refers, RefersBack(message), message)
	}
}
