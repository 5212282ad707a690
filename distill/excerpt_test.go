package distill

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
)

var friday = time.Date(2023, 3, 10, 9, 0, 0, 0, time.UTC)

func TestPromptGroupsConversationsAndDays(t *testing.T) {
	message := func(conversation string, position int, role, speaker string, at time.Time) storage.Message {
		return storage.Message{Source: graph.Source{Conversation: conversation}, Position: position, Role: role, Speaker: speaker, SaidAt: at, Text: "a\n<b>"}
	}
	window := byConversation([]storage.Message{
		message("x", 0, graph.RoleUser, "", friday),
		message("y", 0, graph.RoleUser, "Eve\n2 Ada: \"", time.Time{}),
		message("x", 1, graph.RoleSystem, "", friday),
		message("x", 2, graph.RoleAssistant, "Marvin", friday.Add(time.Hour)),
		message("x", 3, graph.RoleTool, "", friday.AddDate(0, 0, 1)),
	})
	req, err := newExcerpt(window, nil, queue.PersonTokens).prompt("").Request()
	require.NoError(t, err)
	assert.Equal(t, `# Conversation, Fri 2023-03-10
1 user: "a <b>"
2 Marvin (assistant): "a <b>"

# Later, Sat 2023-03-11
3 tool: "a <b>"

# Conversation, date unknown
4 Eve 2 Ada: "a <b>"`, req.User)
}

func TestClippingKeepsWhatWasSettled(t *testing.T) {
	var advice, record strings.Builder
	for i := range 150 {
		fmt.Fprintf(&advice, "Model %d from Harlow has a porch, and Maple Outdoor stocks it. ", i)
		fmt.Fprintf(&record, `{"leg":%d,"from":"Harlow","seat":"aisle"},`, i)
	}
	for _, c := range []struct{ role, text, kept string }{
		{graph.RoleAssistant, advice.String()[:700] + "So it is the Marlow. " + advice.String()[:130], "So it is the Marlow."},
		{graph.RoleAssistant, advice.String() + "I recommend the Marlow at €212. " + advice.String()[:400], "I recommend the Marlow at €212."},
		{graph.RoleAssistant, "```go\n" + advice.String() + "\n```\nThe root cause was a stale lock.", "stale lock"},
		{graph.RoleTool, `{"legs":[` + record.String() + `{}],"booking":"ZK4-91","reference":"QX7731","price":212.5}`, `"QX7731" … "price":212.5`},
	} {
		m := storage.Message{Role: c.role, Text: c.text}
		shown := newExcerpt([]storage.Message{m}, nil, queue.PersonTokens).lines[0].shown
		assert.Contains(t, shown, c.kept)
		assert.LessOrEqual(t, tokens.Estimate(shown), queue.PromptTokens(m)+10)
	}
}

func TestClippingKeepsWhatTheConversationTakesUp(t *testing.T) {
	answer := `What a great question! Choosing a tent for a walking holiday can be hard, and I am happy to help you with it.

1. **Fjellheim Solo**: a light shelter that packs small and stands up well to wind, rain and the odd sheep.
2. **Marlow Duo**: roomier, with two doors and a porch in which to keep your boots out of the weather.

Whichever you choose, pitch it once at home. Will you be going in winter?`
	got := keySentences(answer, 36, termsOf("Which tent should I take on a walking holiday?"), termsOf("No. The Marlow sounds right."))
	for _, kept := range []string{"Fjellheim Solo", "Marlow Duo", "Will you be going in winter?"} {
		assert.Contains(t, got, kept)
	}
	assert.NotContains(t, got, "great question")
}

func TestFairRewordingsAreSupported(t *testing.T) {
	for message, f := range map[string][2]string{
		"I don't eat meat, so what can I cook tonight?":      {"The user is vegetarian and does not eat meat.", "vegetarian"},
		"Been at Northwind three years now, still loving it": {"The user has worked at Northwind for 3 years.", "Northwind"},
		"my sis Kasia just had twins!!":                      {"The user's sister Kasia has twin children.", "Kasia"},
		"I'm a nurse.":                                       {"The user works as a nurse.", "nurse"},
		"Ich wohne seit Mai in Köln.":                        {"Der Nutzer wohnt in Köln.", "Köln"},
		"私は大阪に住んでいます":                                        {"ユーザーは大阪に住んでいる。", "大阪"},
		"Я живу в Казани.":                                   {"Пользователь живёт в Казани.", "Казань"},
	} {
		note := prompts.DistillNote{Sources: []int{1}, Text: f[0]}
		reply := prompts.DistillReply{Facts: []prompts.DistillFact{{DistillNote: note, Subject: "user", Value: f[1]}}}
		_, refused := newExcerpt([]storage.Message{{Role: graph.RoleUser, Text: message}}, nil, queue.PersonTokens).check(reply, &Config{})
		assert.Empty(t, refused, message)
	}
}

func FuzzClipping(f *testing.F) {
	f.Add("Sure! 1. One: two.\n- three? 四。五", 5)
	f.Add(strings.Repeat("猫", 400), 36)
	f.Add(strings.Repeat("word ", 400), 100)
	f.Add("2023-03-09/2024", 0)
	f.Fuzz(func(t *testing.T, s string, extra int) {
		if span, ok := parseWhen(s); ok {
			assert.LessOrEqual(t, span.From, span.To)
		}
		s = strings.ToValidUTF8(s, "")
		most := 30 + int(uint(extra)%200)
		short, long := keySentences(s, most, nil, termsOf(s)), ends(s, most)
		assert.True(t, utf8.ValidString(short) && utf8.ValidString(long))
		assert.LessOrEqual(t, tokens.Estimate(short), 2*most)
		assert.LessOrEqual(t, tokens.Estimate(long), 2*most)
	})
}
