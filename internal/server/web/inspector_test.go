package web_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
)

func TestAsking(t *testing.T) {
	s := newSite(t).remember()
	s.open("")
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
	s.see(".citations li:has(.stale)", "Bremen")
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
	s.open("")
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
	var messages []recollect.Message
	for city := range strings.FieldsSeq(`Aarhus Bilbao Cork Delft Essen Faro Ghent Haifa Izmir Jena Kyoto Lyon Malmo Nantes Oslo Porto`) {
		messages = append(messages, recollect.Message{Conversation: city, Content: "I sold a boat in " + city + "."})
	}
	_, err := s.space.Add(t.Context(), messages, recollect.AddOptions{})
	require.NoError(t, err)
	s.open("#/ada/ask?mode=fast&q=boat")
	s.see(".citations.best a", "boat")
	s.see(".tag.pruned", "pruned")
	assert.Equal(t, "dashed solid", s.eval(`() => [".tag.pruned", ".tag:not(.pruned)"]
		.map((selector) => getComputedStyle(document.querySelector(selector)).borderStyle).join(" ")`))
}

func TestBrowsing(t *testing.T) {
	s := newSite(t, "404").remember()
	steps := slices.Concat(
		slices.Repeat([]recollect.Step{{State: "a dark cellar", Action: "search the shelves"}}, 8),
		slices.Repeat([]recollect.Step{{State: markup, Action: "boil water"}}, 8))
	_, err := s.space.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{ID: oddName, Task: "Make tea", Steps: steps}}})
	require.NoError(t, err)

	s.open("#/ada/graph?cue=sister")
	s.press(".node.leaf a.chip", "Tomasz")
	s.see(".node.cue", "Tomasz")
	s.press("button.tag[aria-expanded=false]", "")
	s.see(".node.leaf", "oboe")
	s.see(".node.leaf", "married")
	s.fitsAPhone()

	s.press("nav a", "Timeline")
	s.see("h2", "1 Jan 2024") // the speaker's day, which in UTC was the 2nd
	s.seeAsText(".prose")
	s.fitsAPhone()
	s.press("a.source", oddName)
	s.see("h1", oddName)
	require.NoError(t, s.page.Reload())
	s.seeAsText(".message[aria-current] .prose")
	s.seeAsText(".message b")
	s.fitsAPhone()

	s.press("nav a", "Facts")
	s.press(".tiles a", "Ada")
	s.see(".content:not(.outdated)", "Utrecht")
	s.see(".content.outdated", "Bremen")
	s.fitsAPhone()
	s.press(".outdated a", "Details")
	s.see(".message", "I live in Bremen.")
	s.see("section", "replaced by")
	s.fitsAPhone()

	s.press("nav a", "Episodes")
	s.press("a", "Make tea")
	s.see(".chart text.change", "8")
	s.see("section h2", "Phase 2")
	s.seeAsText(".step")
	s.fitsAPhone()

	s.open("#/ada/conversations?id=gone")
	s.see(".empty", "not in this space")
}

func TestLongConversationIsPaged(t *testing.T) {
	s := newSite(t)
	_, err := s.space.Add(t.Context(), slices.Repeat([]recollect.Message{{Role: "system", Content: "again"}}, 101), recollect.AddOptions{})
	require.NoError(t, err)
	s.open("#/ada/conversations?id=default")
	s.press("button", "Show more")
	s.see(".message:nth-child(101)", "again")
	s.see("button.more[hidden]", "")

	// Going back returns to the same place in the page.
	s.eval(`() => scrollTo(0, 900)`)
	require.NoError(t, s.page.Keyboard.Type('/'))
	s.see("input[aria-label=Question]:focus", "")
	s.eval(`() => history.back()`)
	s.see(".message", "again")
	assert.Equal(t, "900", s.eval(`() => scrollY`))
}

func TestImporting(t *testing.T) {
	s := newSite(t, "422")
	s.modelDown.Store(true)
	s.open("")
	s.see(".empty", "Nothing is remembered yet")
	s.write("input[type=search]", "ada")
	s.press("button", "Find")
	s.press("a", "into “ada”")

	s.choose("chat.jsonl", `{"speaker":"Ada","content":"I live in Bremen."}`+"\n"+`{"content":"x","time":"`+markup+`"}`)
	s.see(".uploads", "1 stored, 1 refused")
	s.see(".uploads .notice", "chat.jsonl:2")
	s.see(".work .bad", "HTTP 400")
	s.fitsAPhone()
	s.modelDown.Store(false)
	s.press("button", "Retry failed jobs")
	s.see(".work", "Up to date")
	assert.Contains(t, s.exported(), "Ada lives in Bremen.")

	s.choose("broken.jsonl", `{"content": oops}`+"\n")
	s.see(".uploads [role=alert]", "broken.jsonl")
	assert.Equal(t, "0", s.count(".uploads button"), "sending it again would not help")

	s.eval(`() => { document.querySelector("option[value=windows-1250]").selected = true }`)
	s.choose("polish.jsonl", "{\"content\": \"\xa3\xf3d\x9f\"}\n")
	s.see(".uploads article:first-child", "1 stored")
	assert.Contains(t, s.exported(), "Łódź")

	// A dropped export is known by its first line.
	s.open("#/copy/import")
	s.see("header b", "copy")
	s.eval(`(text, name) => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([text], name));
		document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
	}`, s.exported(), markup)
	s.see(".uploads", "2 messages, 1 note")
	s.seeAsText(".uploads b")

	s.press("nav a", "Episodes")
	s.press("a", "Import a file of episodes")
	s.see(".drop", "JSON Lines of episodes")
	s.choose("runs.jsonl", `{"task":"Make tea","steps":[{"state":"kitchen","action":"boil water"}]}`)
	s.press("a", "See the episodes")
	s.see("a.content", "Make tea")
}

func TestCorrectingAndForgetting(t *testing.T) {
	s := newSite(t).remember()
	s.open("#/ada/facts?subject=Ada")
	s.press("button", "Correct")
	s.write("dialog textarea", "Ada lives in Delft. "+markup)
	s.press("dialog button", "Save")
	s.seeAsText(".subject")
	s.see(".content.outdated", "Utrecht")
	s.press("button", "Retract")
	s.seeAsText("dialog blockquote")
	s.press("dialog button", "Retract")
	s.see(".subject .badge", "retracted")

	s.open("#/ada/conversations?id=" + url.QueryEscape(oddName))
	s.press(".message button", "Forget")
	s.see("dialog", "This removes 1 message")
	s.press("dialog button", "Cancel")
	s.see("body:not(:has(dialog))", "")
	assert.Contains(t, s.exported(), "widget")
	s.press(".message button", "Forget")
	s.press("dialog button", "Forget")
	s.see(".tiles", "wedding")
	assert.NotContains(t, s.exported(), "widget")

	s.press(".tiles a", "dog")
	s.press("button", "Forget conversation")
	s.press("dialog button", "Forget")
	s.see("#toast", "Forgot 3 messages")
	assert.NotContains(t, s.exported(), "Biscuit")

	// In a URL this id would stand for its whole conversation.
	_, err := s.space.Add(t.Context(), []recollect.Message{{Conversation: "work", ID: "..", Content: "Two dots."}}, recollect.AddOptions{})
	require.NoError(t, err)
	s.open("#/ada/conversations?id=work")
	s.see(".message", "Two dots.")
	s.press(".message:last-child button", "Forget")
	s.see("dialog [role=alert]", "command line")

	s.open("#/ada/import")
	s.press("button", "Forget space")
	s.write("dialog input", "bob")
	s.press("dialog button", "Forget")
	s.see("dialog [role=alert]", "Nothing was forgotten")
	assert.Contains(t, s.exported(), "Brightwater")
	s.write("dialog input", "ada")
	s.press("dialog button", "Forget")
	s.see(".empty", "Nothing is remembered yet")
}

func TestKeys(t *testing.T) {
	s := newSite(t, "401", "403").remember()
	_, secret, err := s.mem.CreateKey(t.Context(), recollect.KeyOptions{Spaces: []string{"ada"}})
	require.NoError(t, err)

	s.open("#/ada/facts?subject=Ada")
	s.write("input[type=password]", "wrong")
	s.press("button", "Continue")
	s.see("[role=alert]", "did not accept")
	s.write("input[type=password]", secret)
	s.press("button", "Continue")
	s.see(".content", "Utrecht")
	assert.Equal(t, "0", s.count("main button:not([hidden])"))
	assert.Equal(t, "0", s.eval(`() => localStorage.length + document.cookie.length`))

	require.NoError(t, s.page.Reload())
	s.press("nav a", "Import")
	s.see(".notice", "can only read")
	assert.Equal(t, "0", s.count(".drop, button.danger"))
	s.open("#/bob/timeline")
	s.see("[role=alert]", "The space is not one that this key may use")

	s.press("button", "Sign out")
	s.see("h1", "needs a key")
	assert.Equal(t, "0", s.eval(`() => sessionStorage.length`))
}

// This also shows that the other tests would notice a breach.
func TestPolicyRefusesMarkup(t *testing.T) {
	s := newSite(t)
	s.open("")
	s.see("h1", "Spaces")
	assert.Equal(t, "TypeError", s.eval(`(markup) => { try { document.body.innerHTML = markup } catch (e) { return e.name } }`, markup))
	require.Eventually(t, func() bool {
		return strings.Contains(strings.Join(s.complaints(), " "), "TrustedHTML")
	}, patience, 20*time.Millisecond)
}
