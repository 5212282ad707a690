package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
)

func TestAsking(t *testing.T) {
	s := newSite(t).remember()
	s.open("#/ada/ask")
	s.write("input[aria-label=Question]", question)
	s.press("button", "Ask")

	// The first round is drawn while the model has yet to answer.
	s.see(".round .node.cue", "sister")
	s.see(".round .node.leaf", "married Tomasz")
	assert.Equal(t, "0", s.count(".answer"))
	close(s.mayAnswer)

	s.seeAsText(".answer")
	s.seeAsText(".thought")
	s.see(".node.hop", "Tomasz")
	s.see(".hops path", "")
	s.see(".node.cited", "oboe")
	assert.Regexp(t, `Tokens in[1-9]`, s.eval(`() => document.querySelector(".stats").textContent`))
	s.fitsAPhone()

	s.press(".citations a", "oboe")
	s.see("h1", "concert")
	s.see(".message[aria-current]:focus", "played the oboe")

	// Neither going back nor reloading pays for the question again.
	s.eval(`() => history.back()`)
	s.see(".answer", "The oboe.")
	require.NoError(t, s.page.Reload())
	s.see(".empty", "Ready to ask")
	assert.Equal(t, 1, s.questionsPut())

	s.open("#/ada/ask?mode=fast&q=widget")
	s.seeAsText(".node.leaf")
	s.seeAsText(".evidence .prose")
	s.open("#/ada/ask?mode=fast&q=Ada+lives+in+Bremen")
	s.see(".evidence .content:has(.stale)", "Bremen")
	s.open("#/ada/ask?mode=fast&q=zeppelin")
	s.see(".verdict", "Not found")

	s.modelDown.Store(true)
	s.open("#/ada/ask?q=greyhound")
	s.see(".empty", "Ready to ask")
	s.press("button", "Ask")
	s.see(".verdict .notice", "model")
	s.see(".evidence", "Biscuit")
}

func TestARecallThatBeginsAgainIsDrawnAfresh(t *testing.T) {
	s := newSite(t).remember()
	s.open("#/ada/ask")
	s.write("input[aria-label=Question]", question)
	s.press("button", "Ask")
	s.see(".round .node.leaf", "married Tomasz")
	require.Eventually(t, func() bool { return s.questionsPut() == 1 }, patience, 20*time.Millisecond)
	_, err := s.space.Forget(t.Context(), recollect.Forget{Conversation: "wedding"})
	require.NoError(t, err)
	close(s.mayAnswer)

	s.see(".verdict", "")
	assert.NotContains(t, s.eval(`() => document.body.textContent`), "married Tomasz")
	assert.Equal(t, "1", s.eval(`() => [...document.querySelectorAll(".round h3")].filter((e) => e.textContent === "Round 1").length`))
	assert.Contains(t, s.eval(`() => document.querySelector(".stats").textContent`), "Rounds"+s.count(".round")+"Scored")
	s.see(".recall .notice", "began again")
}

func TestAHopLeadsOnToWhatWasReadBefore(t *testing.T) {
	s := newSite(t)
	_, err := s.space.Add(t.Context(), []recollect.Message{
		{Conversation: "wedding", Content: "My sister married Tomasz."},
		{Conversation: "concert", Content: "Tomasz plays the oboe."},
	}, recollect.AddOptions{})
	require.NoError(t, err)
	s.open("#/ada/ask?mode=fast&q=sister+oboe")
	s.see(".verdict", "")
	s.see("li:has(> .stem > .node.hop) .node.again", "2already readTomasz plays the oboe.")
}

func TestPrunedPathsAreGreyed(t *testing.T) {
	s := newSite(t)
	for city := range strings.FieldsSeq(`Aarhus Bilbao Cork Delft Essen Faro Ghent Haifa Izmir Jena Kyoto Lyon Malmo Nantes Oslo Porto`) {
		s.know("2025-01-01", recollect.NewFact{Text: "I sold a boat in " + city + ".", Subject: city, Tag: city, Cues: []string{"boat"}})
	}
	s.open("#/ada/ask?mode=fast&q=boat")
	s.see(".citations.best a", "boat")
	s.see(".tag.pruned", "pruned")
	assert.Equal(t, "dashed solid", s.eval(`() => [".tag.pruned", ".tag:not(.pruned)"]
		.map((selector) => getComputedStyle(document.querySelector(selector)).borderStyle).join(" ")`))
}

func TestAskingTellsTheTruth(t *testing.T) {
	s := newSite(t).remember()
	close(s.mayAnswer)
	s.open("#/ada/ask?mode=fast&q=Ada+lives+in+Bremen")
	s.see(".node.leaf.outdated:has(.stale)", "Ada lives in Bremen.")
	assert.NotContains(t, s.text(".node.leaf.outdated"), "Utrecht")

	// One word of it is in memory.
	s.open("#/ada/ask?mode=fast&q=quantum+zeppelin+marmalade+tariff+xylophone+speech")
	s.see(".verdict", "probably holds nothing")
	s.see(".evidence", "speech")
	assert.NotContains(t, s.text(".verdict"), "Best evidence")

	s.say(recollect.Message{Conversation: "choir", Content: "Tomek conducts on Fridays."})
	require.NoError(t, s.space.Alias(t.Context(), "Tomek", "Tomasz"))
	s.open("#/ada/ask?mode=fast&q=sister")
	s.see(".verdict", "married Tomasz")
	assert.Equal(t, "Tomekanother name", s.text(`.node.cue:has([href$="Tomek"])`))

	// Going back shows nothing that another client has forgotten, in either mode.
	s.leaveAndReturn(func() { s.forget(recollect.Forget{Conversation: "wedding"}) })
	s.see(".verdict", "")
	assert.NotContains(t, s.text("main"), "married")
	s.open("#/ada/ask?q=oboe")
	s.see(".empty", "Ready to ask")
	s.press("button", "Ask")
	s.see(".evidence", "played the oboe")
	s.leaveAndReturn(func() { s.forget(recollect.Forget{Conversation: "concert"}) })
	s.see(".empty", "Memory has changed")
	assert.NotContains(t, s.text("main"), "played")
}

func TestADeepRecallShowsTheTagsThatItScored(t *testing.T) {
	s := newSite(t)
	s.browses.Store(true)
	close(s.mayAnswer)
	for tag, text := range map[string]string{
		"diet": "Tomasz cannot eat sesame.", "cars": "Bo drives a Volvo.", "garden": "Cleo grows leeks.", "meals": "Lunch is at noon.",
	} {
		s.know("2025-01-01", recollect.NewFact{Text: text, Tag: tag, Subject: strings.Fields(text)[0], Standing: new(false)})
	}
	s.open("#/ada/ask?q=Plan+a+lunch")
	s.press("button", "Ask")
	s.see(".answer", "The oboe.")
	s.see(".scored.opened .tag", "dietscore 0.90")
	s.see(".scored.pruned .tag.pruned", "cars")
	s.see(".scored:not(.opened, .pruned) .tag", "garden")
	s.see(".round:last-of-type .tree > li:has(.cited)", "opened by the modeldiet")
	assert.NotContains(t, s.text("main"), "Volvo")
	s.fitsAPhone()
}

func TestACitationOpensTheSentenceThatStatesIt(t *testing.T) {
	s := newSite(t)
	filler := strings.Repeat("nothing else happened that day. ", 200)
	s.say(
		recollect.Message{Conversation: "flat", Content: "The rent is £995 a month."},
		recollect.Message{Conversation: "flat", Content: "She came down to £965."},
		recollect.Message{Conversation: "diary", Content: filler + "the spare key is under the geranium. " + filler})

	s.open("#/ada/ask?mode=fast&q=rent")
	s.see(".evidence .content:has(.source + .source)", "The rent is £965.")
	s.press(".citations a", "The rent is £965.")
	s.see(".message[aria-current]", "She came down to £965.")

	s.open("#/ada/ask?mode=fast&q=Where+is+the+spare+key")
	s.see(".evidence mark", "under the geranium")
	s.press(".citations a", "under the geranium")
	s.see(".message[aria-current] mark", "")
	assert.Equal(t, "the spare key is under the geranium.", s.text("mark"))
	assert.Equal(t, "true", s.eval(`() => { const { top } = document.querySelector("mark").getBoundingClientRect(); return top > 0 && top < innerHeight }`))
	assert.NotContains(t, s.eval(`() => location.hash`), "geranium")
}

func TestTryingATurn(t *testing.T) {
	s := newSite(t).remember()
	s.open("#/ada/turn")
	s.see(".standing", "No instruction or constraint stands")
	for _, text := range []string{"Ada wants prices in euros.", "Ada cannot eat sesame. " + markup} {
		s.write(".add input", text)
		s.press(".add button", "Add")
		s.see(".standing .content", text)
	}
	s.seeAsText(".standing .prose")

	const message = "What can Biscuit not digest?"
	s.write("input[type=search]", message)
	s.press("button", "Show the block")
	s.see(".recalled .content", "chicken")
	block, err := s.space.Context(t.Context(), recollect.Turn{Message: message})
	require.NoError(t, err)
	assert.Equal(t, block.Context, s.text(".block pre"))
	s.see(".stats", fmt.Sprintf("Tokens%dStanding2", block.Tokens))
	assert.NotContains(t, s.text(".recalled"), "euros")
	s.fitsAPhone()

	s.press(".standing button", "Unmark")
	s.see(".stats", "Standing1")
	s.press(".standing button", "End")
	s.press("dialog button", "End")
	s.see(".stats", "Standing0")
	current, err := s.space.Facts(t.Context(), recollect.FactQuery{Subject: "user"})
	require.NoError(t, err)
	require.Len(t, current.Items, 1, "the unmarked one still holds")
	assert.Equal(t, "Ada wants prices in euros.", current.Items[0].Text)
	assert.Zero(t, s.questionsPut())
}
