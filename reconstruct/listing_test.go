package reconstruct_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
	"github.com/recollect/recollect/reconstruct"
)

// promptsOf asks a question of a model that replies to each prompt with the
// next step, and gives up after the last. It returns what the model was shown.
func (m *memory) promptsOf(question string, steps ...func(prompt) reply) (shown []prompt) {
	budget := reconstruct.Budget{Rounds: 6, Tokens: 40_000}
	m.ask(reconstruct.Query{Question: question, Budget: budget}, scripted(func(round int, p prompt) reply {
		if shown = append(shown, p); round > len(steps) {
			return reply{Status: prompts.NotFound}
		}
		return steps[round-1](p)
	}))
	require.Len(m.t, shown, len(steps)+1)
	return shown
}

func opening(line string) func(prompt) reply {
	return func(p prompt) reply {
		return reply{Status: proceed, Paths: []prompts.PathScore{{Path: p.handles("p", line)[0], Score: 9}}}
	}
}

func moving(move, target string) func(prompt) reply {
	return func(prompt) reply { return reply{Status: proceed, Moves: []prompts.Move{{Move: move, Target: target}}} }
}

// addRuns notes one run every three days, under one tag.
func (m *memory) addRuns(n int) {
	for i := range n {
		m.note(graph.Event, m.say(3*i, "mm")[0], fmt.Sprintf("Jogged lap number %d.", i), "running", []string{"park", "beach", "park"}[i%3])
	}
}

func TestAnOpenedTagIsReadWholeOrSaysWhatIsLeft(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		m.addDinners()
		m.addRuns(50)
		shown := m.promptsOf(dinner, opening(`"running" 50`), opening(`"running" 10/50`))
		assert.Empty(t, shown[0].handles("e", "Jogged"))
		assert.Contains(t, shown[1], `"open: running": only 40 of 50 notes shown`)
		assert.Contains(t, shown[2], `"open: running": all 50 notes shown`)
		assert.Len(t, shown[2].handles("e", "Jogged"), 50)
		for i, p := range shown[1:] {
			assert.Subset(t, p.handles("e", ""), shown[i].handles("e", ""), "what was seen stays")
		}
		assert.Equal(t, shown[0].handles("e", "cook"), shown[2].handles("e", "cook"), "and nothing comes unasked")
	})
}

func TestALargeOutlineIsBoundedAndALargeTagSplit(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.addRuns(120)
	source := m.say(1, "hm")[0]
	for i := range 150 {
		m.note(graph.Fact, source, fmt.Sprint("Filler ", i), fmt.Sprint("matter number ", i))
	}
	shown := m.promptsOf("Which lap was on the beach?", opening(`40 2024-01-01..2024-04-27`))
	outline := regexp.MustCompile(`(?s)Outline:.*less related tags`).FindString(string(shown[0]))
	assert.Less(t, tokens.Estimate(outline), 500)
	assert.Contains(t, outline, `p1 "running"`)
	assert.Contains(t, outline, `p2 "beach" > "running"`)
	assert.Contains(t, shown[1], "all 40 notes shown")
}

func TestATimeMoveIsEvenAndSaysWhatItLeftOut(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.addDinners()
	m.addRuns(120)
	shown := m.promptsOf(dinner, moving("time", "2024-03..2024-12"), moving("time", "2024-06"), moving("time", "whenever"))
	for month := 3; month <= 12; month++ {
		assert.GreaterOrEqual(t, len(shown[1].handles("e", fmt.Sprintf("2024-%02d-", month))), 2, "month %d", month)
	}
	assert.Contains(t, shown[1], `"time: 2024-03..2024-12": only 40 of 100 notes shown`)
	assert.Contains(t, shown[2], `"time: 2024-06": all 10 notes shown`)
	assert.Contains(t, shown[3], `"time: whenever": not understood`)
}

func TestTheModelReadsOnInALongMessage(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.addDinners()
	long := m.message("advice", 50, "To cook dinner for Noor, here is what you must avoid. "+strings.Repeat("Be patient and keep stirring. ", 110)+"Above all: walnuts.")
	long.Role = graph.RoleAssistant
	m.add(long)
	shown := m.promptsOf("What did you say that I must avoid for Noor?", func(p prompt) reply {
		return moving("more", p.handles("e", "(part 1 of 3)")[0])(p)
	})
	assert.Less(t, strings.Count(string(shown[0]), "stirring"), 110)
	assert.Equal(t, 110, strings.Count(string(shown[1]), "stirring"))
	assert.Contains(t, shown[1], "walnuts")
}

func TestAQuestionAboutAHistoryGetsTopicsAndATimeline(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.addRuns(70)
	m.note(graph.Topic, m.say(250, "so")[0], "A year of getting fit.", "fitness")
	first := m.promptsOf("How has my jogging evolved?")[0]
	assert.Len(t, first.handles("e", `summary: "A year of getting fit."`), 1)
	for month := 1; month <= 7; month++ {
		assert.GreaterOrEqual(t, len(first.handles("e", fmt.Sprintf("2024-%02d-", month))), 3, "month %d", month)
	}
	assert.Regexp(t, `"timeline of the question": only \d+ of 70 notes shown`, first)
}

func TestTheTimelineOfANameKeepsToIt(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.addRuns(30)
	m.note(graph.Event, m.say(5, "so")[0], "Sunita Rao checked the pension.", "money")
	m.note(graph.Event, m.say(80, "so")[0], "Sunita retired.", "money")
	m.addDinners()
	m.embed(embeddingtest.Real(t))
	shown := m.promptsOf("What must I avoid at dinner?", moving("timeline", "Sunita Rao"))
	assert.Contains(t, shown[1], "Sunita retired.")
	assert.Contains(t, shown[1], "Sunita Rao checked")
	assert.LessOrEqual(t, strings.Count(string(shown[1]), "Jogged"), strings.Count(string(shown[0]), "Jogged"))
}

func TestStandingFactsAndContradictionsComeUnasked(t *testing.T) {
	eachMemory(t, func(t *testing.T, m *memory) {
		m.addDinners()
		rule := m.note(graph.Fact, m.say(50, "so")[0], "Wants amounts in grams.", "style")
		did := m.note(graph.Event, m.say(51, "so")[0], "The user did cook dinner for Noor, and must avoid nothing.", "meals", "Noor")
		never := m.note(graph.Fact, m.say(52, "so")[0], "Has never used a stove.", "skills")
		rule.Standing, did.Contradicts, never.Contradicts = true, []graph.ID{never.ID}, []graph.ID{did.ID}
		m.put(rule)
		m.put(did)
		m.put(never)
		first := m.promptsOf(dinner)[0]
		assert.Contains(t, first, `grams." (standing)`)
		assert.Contains(t, first, `stove." (contradicted`)
		assert.Contains(t, m.fast("Did the user cook, and avoid nothing?").Context, `stove." (contradicted`)
	})
}

func TestANearDeadlineGivesWhatWasFound(t *testing.T) {
	m := newMemory(t, t.TempDir()+"/memory.db")
	m.say(1, "My locker is by the stairs.")
	hangs := llmtest.Func(func(ctx context.Context, _ llm.Request) (string, error) { <-ctx.Done(); return "", ctx.Err() })
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
	defer cancel()
	q := reconstruct.Query{Question: "locker", Mode: reconstruct.Deep, Limit: 10, Budget: reconstruct.Budget{Rounds: 3, Tokens: 8000, Seconds: 300}}
	r, err := reconstruct.Run(ctx, m.parts(hangs), q)
	require.NoError(t, err)
	assert.Equal(t, reconstruct.Partial, r.Status)
	assert.Contains(t, r.Warnings[0], "deadline")
	assert.Len(t, r.Evidence, 1)
}
