package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/ledger/ledgertest"
)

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
	s.eval(`() => document.querySelectorAll("button.tag[aria-expanded=false]").forEach((tag) => tag.click())`)
	s.see(".node.leaf", "oboe")
	s.see(".node.leaf", "married")
	s.fitsAPhone()

	s.press("nav a", "Timeline")
	s.see("h3", "1 Jan 2024") // the speaker's day, which in UTC was the 2nd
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
	assert.NotContains(t, s.text("main"), "provisional")
	s.seeAsText(".step")
	s.fitsAPhone()

	s.open("#/ada/conversations?id=gone")
	s.see(".empty", "not in this space")
}

func TestTheOutlineIsTheFrontPage(t *testing.T) {
	s := newSite(t).remember()
	s.know("2024-06-01", recollect.NewFact{Text: "Ada owns a tandem. " + markup, Tag: "bicycles"})
	s.open("")
	s.see("h1", "Outline")
	s.see(".outline li:first-child button", "home2 contents")
	assert.Regexp(t, `Jan.*Jun 2024`, s.text(".outline:first-of-type li:first-child .period"))
	assert.Equal(t, "0", s.count(".content"))
	s.press(".outline button", "home")
	s.see(".panel .content:not(.outdated)", "Ada lives in Utrecht.")
	s.see(".panel .content.outdated", "Ada lives in Bremen.")
	s.fitsAPhone()

	s.write("input[type=search]", "bicycles")
	s.press("button", "Find")
	s.seeAsText(".panel .prose")
	assert.Equal(t, "1", s.count(".outline > li"))
}

func TestTheTimelinePartsWhatBeganFromWhatHeld(t *testing.T) {
	s := newSite(t, "422")
	for _, f := range [][3]string{
		{"2025-02-01", "rent", "The rent is £995."}, {"2025-05-01", "rent", "The rent is £965."}, {"2025-07-10", "job", "Ada works at Kiln."},
	} {
		s.know(f[0], recollect.NewFact{Text: f[2], Attribute: f[1], Holds: graph.Interval{From: f[0]}})
	}
	s.open("#/ada/timeline?from=2025-07-01&to=2025-07-31&kind=fact")
	s.see(".held h2", "still held on 1 Jul 2025")
	assert.Equal(t, "Ada works at Kiln.", s.text(".began .prose"))
	assert.Equal(t, "The rent is £965.", s.text(".held .prose"))

	for _, period := range []string{"from=2025-08-01&to=2025-07-01", "from=20255-07-01"} {
		s.open("#/ada/facts")
		s.see("h1", "Facts")
		s.open("#/ada/timeline?" + period)
		s.see("[role=alert]", "make no period")
		assert.Equal(t, "2 0", s.count("input[type=date]")+" "+s.count(".content"))
	}
}

func TestFindingFacts(t *testing.T) {
	s := newSite(t)
	pet := func(name string) string {
		return s.know("2025-01-01", recollect.NewFact{Text: "The user keeps " + name + ".", Attribute: "pet", Value: name, Single: new(false), Tag: "animals"})
	}
	pet("Biscuit")
	require.NoError(t, s.space.EndFact(t.Context(), pet("Goldie")))
	s.know("2025-01-01", recollect.NewFact{Text: "The rent is £995.", Attribute: "rent", Tag: "home"})
	s.know("2025-02-01", recollect.NewFact{Text: "The rent is £965.", Attribute: "rent", Tag: "home"})
	s.know("2025-02-01", recollect.NewFact{Text: "She teaches Polish.", Subject: "Halina Sowa"})
	for i := range 18 {
		s.know("2025-03-01", recollect.NewFact{Text: fmt.Sprint("Shelf ", i, " is full."), Attribute: fmt.Sprint("shelf ", i), Tag: "books"})
	}

	s.open("#/ada/facts")
	s.write("input[type=search]", "Halina")
	s.press("button", "Find")
	s.see("section:has(.content)", "Halina Sowa")
	assert.Equal(t, "She teaches Polish.", s.text(".prose"))
	s.write("input[type=search]", "rent")
	s.press("button", "Find")
	s.see(".succession > .outdated:nth-child(2)", "£995")

	// A long page opens as its aspects, and an ended value hangs under no other.
	s.open("#/ada/facts?subject=user")
	s.see("h1", "The user")
	assert.Equal(t, "0", s.count(".content"))
	s.press(".tiles a", "animals")
	s.see(".succession > .outdated:only-child", "Goldie")
	s.see(".succession > :only-child", "Biscuit")
	s.pick("current")
	s.see(".content", "£965")
	assert.Equal(t, "0", s.count(".outdated"))
}

func TestConversationsAreWithinReach(t *testing.T) {
	storetest.Each(t, func(t *testing.T, store string) {
		s := newSiteOn(t, recollect.Options{Store: store}, storetest.SpaceName(t))
		messages := []recollect.Message{
			{Conversation: "a", Role: "system", Content: "Be brief.", Metadata: map[string]any{"conversation_title": "Moving house"}},
			{Conversation: "a", Content: "I live in Bremen.", Time: ledgertest.Day("2025-01-01")},
		}
		for i := range 130 {
			messages = append(messages, recollect.Message{Conversation: "b", ID: fmt.Sprint(i), Content: fmt.Sprintf("Sold boat %d.", i), Time: ledgertest.Day("2025-02-01")})
		}
		s.say(messages...)
		home := "#/" + s.space.Name()
		s.open(home + "/conversations")
		s.see(".conversations", "")
		assert.Equal(t, "b1 Feb 2025 · 130 messagesSold boat 0.\nMoving house1 Jan 2025 · 2 messagesI live in Bremen.", s.text(".conversations a"))

		s.write("input[type=search]", "BOAT 120")
		s.press("button", "Find")
		s.press(".conversations a:only-child", "Sold boat 120.")
		s.see(".message[aria-current]", "Sold boat 120.")
		s.press("button", "Show earlier")
		s.see(".message", "Sold boat 20.")
		s.press("button", "Show earlier")
		s.see("button.earlier[hidden]", "")
		assert.Regexp(t, `^Sold boat 0.\nSold boat 1.\n`, s.text(".prose"))
		assert.Equal(t, "130", s.count(".message"))

		// Going back finds the tag open, its pages loaded and the place kept.
		s.open(home + "/graph?cue=boat")
		s.press("button.more", "Show more")
		s.see(".panel li:nth-child(41)", "boat")
		s.open(home + "/outline")
		s.press(".outline button", "home")
		s.see(".panel", "Ada lives in Bremen.")
		s.leaveAndReturn(func() {})
		s.see(".panel", "Ada lives in Bremen.")
		s.eval(`() => history.back()`)
		s.see(".panel li:nth-child(41)", "boat")
		s.eval(`() => scrollTo(0, 3000)`)
		s.leaveAndReturn(func() {})
		assert.Equal(t, "3000", s.eval(`() => scrollY`))

		// The dialog's dry run works on this store, and changes nothing.
		s.open(home + "/conversations?id=a")
		s.press("button", "Forget conversation")
		s.see("dialog .deleted", "Ada lives in Bremen.")
		assert.Contains(t, s.exported(), "Ada lives in Bremen.")
	})
}

func TestALongEpisodeThatAwaitsItsEmbeddings(t *testing.T) {
	down := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(down.Close)
	s := newSiteOn(t, recollect.Options{Embedder: recollect.EmbedderOptions{Source: down.URL, Model: "absent"}}, "ada")
	var steps []recollect.Step
	for i := range 30 {
		steps = append(steps, slices.Repeat([]recollect.Step{{State: fmt.Sprint("room", i), Action: fmt.Sprint("task", i)}}, 20)...)
	}
	_, err := s.space.RecordEpisodes(t.Context(), recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{ID: "run", Task: "Tidy up", Steps: steps}}})
	require.NoError(t, err)
	s.open("#/ada/episodes?id=run")
	s.see(".notice", "provisional")
	s.see("section h2", "Phase 2 provisional")
	s.fitsAPhone()
	s.see(".chart line:nth-of-type(20)", "")
	assert.Equal(t, "true", s.eval(`() => [...document.querySelectorAll("text.change")].map((label) => label.getBoundingClientRect())
		.every((box, i, all) => all.length > 3 && (i === 0 || box.left >= all[i - 1].right))`))
}

func TestAHangingRequestShows(t *testing.T) {
	s := newSite(t)
	s.open("#/ada/facts")
	s.see("h1", "Facts")
	release := s.delay("episodes")
	s.press("nav a", "Episodes")
	require.Eventually(t, func() bool { return s.count("#waiting:not([hidden])") == "1" }, patience, 100*time.Millisecond)
	release()
	s.see("h1", "Episodes")
	s.see("#waiting[hidden]", "")
}
