package distill

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/prompts"
)

func TestDatesAreCheckedAgainstTheRules(t *testing.T) {
	for _, c := range []struct {
		name, message, proposed string
		earlier, next           string // other messages; only the next is cited
		kind                    graph.Kind
		undated, planned        bool
		from, to                string
	}{
		{name: "agreed", message: "I adopted a dog yesterday.", proposed: "2023-03-09", from: "2023-03-09", to: "2023-03-09"},
		{name: "left out", message: "I adopted a dog yesterday.", from: "2023-03-09", to: "2023-03-09"},
		{name: "miscounted", message: "I adopted a dog yesterday.", proposed: "2023-03-10", from: "2023-03-09", to: "2023-03-09"},
		{name: "too vague", message: "I adopted a dog yesterday.", proposed: "2023", from: "2023-03-09", to: "2023-03-09"},
		{name: "too exact", message: "I adopted a dog last month.", proposed: "2023-02-10", from: "2023-02-01", to: "2023-02-28"},
		{name: "second of two", message: "I fly tomorrow, though I adopted a dog yesterday.", proposed: "2023-03-09", from: "2023-03-09", to: "2023-03-09"},
		{name: "another sentence's", message: "I fly tomorrow. I adopted a dog."},
		{name: "beyond the rules", message: "I adopted a dog over Carnival.", proposed: "2023-02-16/2023-02-21", from: "2023-02-16", to: "2023-02-21"},
		{name: "a plan", message: "I adopted a dog, in a way, and he arrives in February.", proposed: "2024-02", from: "2024-02-01", to: "2024-02-29"},
		{name: "another clause's", message: "I adopted a dog because we move tomorrow.", proposed: "2023-03-10", from: "2023-03-10", to: "2023-03-10"},
		{name: "beside an unread time", message: "Yesterday I adopted a dog that I get at Easter.", proposed: "2023-04-09", from: "2023-04-09", to: "2023-04-09"},
		{name: "another fair reading", message: "I adopted a dog last Tuesday.", proposed: "2023-02-28", from: "2023-02-28", to: "2023-02-28"},
		{name: "the model's own year", message: "I adopted a dog last Tuesday.", proposed: "2026-03-03", from: "2023-03-07", to: "2023-03-07"},
		{name: "backwards", message: "I adopted a dog.", proposed: "2023-03/2022-01"},
		{name: "no such day", message: "I adopted a dog.", proposed: "2023-02-30"},
		{name: "no anchor", message: "I adopted a dog yesterday.", proposed: "2023-03-09", undated: true},
		{name: "own year", message: "I adopted a dog in May 2019.", proposed: "2019-05", undated: true, from: "2019-05-01", to: "2019-05-31"},
		{name: "no word of time", message: "I adopted a dog.", proposed: "2019"},
		{name: "only a name", message: "I adopted a dog from Brennholt, and he is so sweet!", proposed: "2021-06", kind: graph.Fact},
		{name: "only a word that the rules have read", message: "I fly tomorrow. I adopted a dog.", proposed: "2021"},
		{name: "the day of saying", message: "I adopted a dog.", proposed: "2023-03-10", from: "2023-03-10", to: "2023-03-10"},
		{name: "lately", message: "I adopted a dog.", proposed: "2023-02", from: "2023-02-01", to: "2023-02-28"},
		{name: "a feast", message: "I adopted a dog the Christmas before last.", proposed: "2021-12-25", from: "2021-12-25", to: "2021-12-25"},
		{name: "an age", message: "I adopted a dog when I was 12.", proposed: "2019", from: "2019-01-01", to: "2019-12-31"},
		{name: "an era", message: "I adopted a dog in the pandemic.", proposed: "2020", from: "2020-01-01", to: "2020-12-31"},
		{name: "an occasion", message: "I adopted a dog over Hogmanay.", proposed: "2022-12-31", from: "2022-12-31", to: "2022-12-31"},
		{name: "the next message", message: "I adopted a dog.", next: "As a teenager.", proposed: "2010", from: "2010-01-01", to: "2010-12-31"},
		{name: "the story's date", message: "I adopted a dog there.", earlier: "I went to Porto in 2021.", proposed: "2021", from: "2021-01-01", to: "2021-12-31"},
		{name: "not the story's date", message: "I adopted a dog there.", earlier: "I went to Porto in 2021.", proposed: "2017"},
		{name: "the example's day", message: "I adopted a dog after a long search.", proposed: "1968-04-01"},
		{name: "on an occasion", message: "I adopted a dog on Midsummer.", proposed: "2022-06", from: "2022-06-01", to: "2022-06-30"},
		{name: "a day of the period", message: "I adopted a dog on the first Monday of last month.", proposed: "2023-02-06", from: "2023-02-06", to: "2023-02-06"},
		{name: "a plan made today", message: "Today I adopted a dog that comes at Whitsun.", planned: true, proposed: "2023-04-20", from: "2023-04-20", to: "2023-04-20"},
		{name: "an undated plan", message: "Yesterday I adopted a dog on paper.", planned: true},
		{name: "fact stays open", message: "I adopted a dog yesterday.", proposed: "2023-03-09", kind: graph.Fact, from: "2023-03-09"},
		{name: "fact from afar", message: "I adopted a dog at twenty, and it ran off yesterday.", proposed: "2015", kind: graph.Fact, from: "2015-01-01"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := storage.Message{Role: graph.RoleUser, SaidAt: friday}
			if c.undated {
				m.SaidAt = time.Time{}
			}
			note := prompts.DistillNote{Sources: []int{1}, Text: "The user adopted a dog.", When: c.proposed}
			if c.planned {
				note.Status = string(graph.Planned)
			}
			windowOf := func(s string) []storage.Message { return []storage.Message{{Role: m.Role, Text: s, SaidAt: m.SaidAt}} }
			window := windowOf(c.message)
			if c.next != "" {
				window, note.Sources = append(window, windowOf(c.next)...), []int{1, 2}
			}
			reply := prompts.DistillReply{Events: []prompts.DistillNote{note}}
			if c.kind == graph.Fact {
				reply = prompts.DistillReply{Facts: []prompts.DistillFact{{DistillNote: note, Subject: "user"}}}
			}
			proposal, _ := newExcerpt(window, windowOf(c.earlier), queue.PersonTokens).check(reply, &Config{})
			require.Len(t, proposal.Statements, 1)
			assert.Equal(t, graph.Interval{From: c.from, To: c.to}, proposal.Statements[0].Happened)
		})
	}
}

func TestOtherLanguagesKeepTheirDatesButForTheExamples(t *testing.T) {
	req, err := prompts.Distill{}.Request()
	require.NoError(t, err)
	require.Contains(t, req.System, fmt.Sprintf(`"when":"%d-`, exampleYear))

	for _, message := range []string{
		"Ich war vor vier Jahren in Köln.", "Ik was vier jaar geleden in de stad.", "Me casé a los veinte.", "On a déménagé il y a quatre ans.",
		"I sommer for fire år siden var vi i Paris.", "Sono a Roma da quattro anni.", "Четыре года назад я жил в Казани.", "四年前我看了The Matrix",
	} {
		for when, kept := range map[string]bool{"2019": true, "2019-04": true, "1968": true, "1968-04-01": false} {
			reply := prompts.DistillReply{Events: []prompts.DistillNote{{Sources: []int{1}, Text: message, When: when}}}
			shown := newExcerpt([]storage.Message{{Role: graph.RoleUser, Text: message, SaidAt: friday}}, nil, queue.PersonTokens)
			proposal, _ := shown.check(reply, &Config{})
			require.Len(t, proposal.Statements, 1, message)
			assert.Equal(t, kept, proposal.Statements[0].Happened != graph.Interval{}, "%s: %s", message, when)
		}
	}
}
