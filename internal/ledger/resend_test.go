package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
)

// play sends the transcripts between bars, and returns what is stored then. "-x"
// forgets the first message that says x, "-" the conversation, and "!" the space.
func play(t *testing.T, w *lt.World, requests string) string {
	for request := range strings.SplitSeq(requests, "|") {
		switch said, forget := strings.CutPrefix(request, "-"); {
		case request == "!":
			w.Drop(recollect.Forget{All: true})
		case request == "-":
			w.Drop(recollect.Forget{Conversation: "default"})
		case forget:
			messages, texts := listed(t, w, "")
			w.Drop(recollect.Forget{Conversation: "default", Message: messages[slices.Index(strings.Fields(texts), said)].ID})
		default:
			w.Put(transcript(strings.Fields(request)...)...)
		}
	}
	_, texts := listed(t, w, "")
	return texts
}

func playEach(t *testing.T, cases map[string][2]string) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for name, c := range cases {
			assert.Equal(t, c[1], play(t, w.In(t, storetest.SpaceName(t)), c[0]), name)
		}
	})
}

func TestATranscriptWithoutIDsAddsOnlyItsTail(t *testing.T) {
	playEach(t, map[string][2]string{
		"again, then longer":              {"a b c|a b c|a b c d e", "a b c d e"},
		"a shorter one":                   {"a b c d|a b c", "a b c d"},
		"the first exchange anew":         {"paris noted|rome noted|paris noted", "paris noted rome noted paris noted"},
		"a retry":                         {"a b|a b", "a b"},
		"first turn by turn":              {"a|b c|d|a b c d e", "a b c d e"},
		"a lone word is new":              {"ok|ok|ok", "ok ok ok"},
		"one repeat is too few":           {"a b|a c|a d", "a b a c a d"},
		"not from the start":              {"a b c|b c", "a b c b c"},
		"the opening came alone":          {"a|a b c|a b c d e", "a b c d e"},
		"a regenerated reply":             {"a b c|a b x|a b x y", "a b c x y"},
		"a regenerated first reply":       {"a b|a x|a x c|a x c d", "a b a x c d"},
		"an edit to what is said later":   {"a b yes c more d no|a b no", "a b yes c more d no no"},
		"a system prompt counts":          {"S a|S a b c", "S a b c"},
		"a system prompt with each turn":  {"S a|S ok|S b|S ok", "S a S ok S b S ok"},
		"a system prompt that changes":    {"S1 a b|S2 a b c d|S2 a b c d|S3 a b c d e", "S1 a b S2 c d S3 e"},
		"a prompt with each exchange":     {"S a b|S yes done|S c d|S yes done", "S a b S yes done S c d S yes done"},
		"two prompts that change":         {"S1 S2 a b|S3 S4 a b c", "S1 S2 a b S3 S4 c"},
		"the same reply on two branches":  {"a b q r|a b s t yes|a b q r yes", "a b q r s t yes yes"},
		"one exchange twice in a request": {"a b ok ok ok ok|a b ok ok ok ok ok", "a b ok ok ok ok ok"},
		"a later exchange said anew":      {"S a b|S status tool fine|S c d|S status tool fine", "S a b S status tool fine S c d S status tool fine"},
		"the opening said anew":           {"next a|c d|next done|e f|next done", "next a c d next done e f next done"},
		"a shorter one, on a branch":      {"a b|a x|a x c d|a x c", "a b a x c d"},
		"a reminder that comes again":     {"a b S c|a b S c S d|a b S c S d e", "a b S c S d e"},
	})
}

func TestATranscriptBringsBackNothingThatWasForgotten(t *testing.T) {
	playEach(t, map[string][2]string{
		"the last message":                    {"a b c|-c|a b c d", "a b d"},
		"the first":                           {"a b|-a|a b c", "b c"},
		"all but the system prompt":           {"S a|-a|S a b", "S b"},
		"twice":                               {"a b c|-c|a b c d e|-d|a b c d e f", "a b e f"},
		"the opening came alone":              {"a|a b c d|-c|a b c d e", "a b d e"},
		"sent turn by turn":                   {"a|b|c|d|-b|-c|a b c d e", "a d e"},
		"the conversation":                    {"a b c d|-|a b c d|a b c d e|a b c d e f", "e f"},
		"the space":                           {"S a b c|!|S a b c d", "d"},
		"its only exchange":                   {"a b|-|a b|c", "c"},
		"the second of two equal turns":       {"a b a b c|-b|-b|a b a b c d", "a a c d"},
		"after a regenerated reply":           {"a b c|a b x y z|-x|a b x y z w", "a b c y z w"},
		"sent alone after one":                {"a b c|a b x|y|-y|a b x y z", "a b c x z"},
		"the caller dropped another":          {"a b x c y d|-x|-y|a b c y d e", "a b c d e"},
		"under another system prompt":         {"S1 a b x|-x|S2 a b x c", "S1 a b S2 c"},
		"after an edit in place":              {"a b c d x e|-x|a b C d x e f|a b C d x e f g", "a b c d e C d e f g"},
		"a branch, and a new prompt":          {"S a b c|S a b d x e|-x|S S2 a b d x e f", "S a b c d e S2 f"},
		"a branch, and a turn dropped":        {"a b x c d|a b x c e f|-x|a b c e f g", "a b c d e f g"},
		"the start, and the reply anew":       {"S a b c d e|-S|-a|-b|-c|S a b c x y", "d e x y"},
		"the start, which the caller dropped": {"a b x c d|-a|-x|b c d e", "b c d e"},
		"said again later":                    {"a b c|-c|a b c d c|a b c d c e", "a b d c e"},
		"said again, the first dropped":       {"a b c d|-c|a b d c", "a b d c"},
	})
}

func TestATranscriptWhoseRepliesAloneHaveIDsIsKnownAgain(t *testing.T) {
	playEach(t, map[string][2]string{
		"again, then longer":     {"a b#1|a b#1 c d#2|a b#1 c d#2|a b#1 c d#2 e", "a b c d e"},
		"a regenerated reply":    {"a b#1 c d#2|a b#1 c x#3|a b#1 c x#3 e", "a b c d x e"},
		"the same exchange anew": {"a b#1|a b#2|a b#3", "a b a b a b"},
		"a forgotten question":   {"a b#1|-a|a b#1 c d#2|-c|a b#1 c d#2 e", "b d e"},
		"a forgotten reply":      {"a b#1 c|-b|a b#1 c d#2", "a c d"},
	})
}

func TestWhatWasForgottenCanBeSaidAgain(t *testing.T) {
	playEach(t, map[string][2]string{
		"after the start has expired":   {"a b|yes c|d done|e f|-a|-b|-yes|-c|-d|-done|yes done|yes done", "e f yes done yes done"},
		"where the caller dropped more": {"a b c d yes e|-c|-d|-yes|-e|a b yes f", "a b yes f"},
		"with the system prompt alone":  {"S a|S ok|S c|-a|-ok|S ok", "S S S c S ok"},
		"with a reply that is stored":   {"a b|yes done|e f|-a|-b|-yes|yes done", "done e f yes done"},
		"alone":                         {"a b c|-c|c", "a b c"},
		"begun afresh":                  {"a b c d|-|x y|x y c", "x y c"},
		"behind another chat":           {"S a b|!|S x y|S a b", "S x y S a b"},
	})
}

func TestEqualMessagesAtOtherTimesOrUnderOtherKeysAreAllStored(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		for day := range 14 {
			timed, keyed := transcript("insulin", "noted"), transcript("insulin", "noted")
			for i := range timed {
				timed[i].Conversation, timed[i].Time = "timed", time.Date(2025, 3, 1+day, 8, 0, 0, 0, time.UTC)
			}
			assert.Equal(t, 2, w.Put(timed...).Stored)
			added, err := w.Add(t.Context(), keyed, recollect.AddOptions{IdempotencyKey: fmt.Sprint("day", day)})
			require.NoError(t, err)
			assert.Equal(t, 2, added.Stored)
		}
		all, _ := listed(t, w, "timed")
		for i := range all {
			all[i].ID = ""
		}
		added, err := w.Add(t.Context(), all, recollect.AddOptions{IdempotencyKey: "resent"})
		require.NoError(t, err)
		assert.Equal(t, 28, added.Unchanged)

		w.Drop(recollect.Forget{Conversation: "timed", Message: added.IDs[6]})
		assert.Equal(t, 1, w.Put(all[6]).Forgotten, "its text and time identify it")
	})
}

func TestAForgottenIDIsFreeForOtherText(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		add := func(text string, o recollect.AddOptions) []int {
			added, err := w.Add(t.Context(), []recollect.Message{{ID: "m1", Content: text}}, o)
			require.NoError(t, err)
			return []int{added.Stored, added.Edited, added.Forgotten}
		}
		live, file := recollect.AddOptions{}, recollect.AddOptions{History: true}
		add("draft", live)
		assert.Equal(t, []int{1, 1, 0}, add("secret", live))
		w.Drop(recollect.Forget{All: true})
		assert.Equal(t, []int{0, 0, 1}, add("secret", live))
		assert.Equal(t, []int{0, 0, 1}, add("draft", file), "a log may hold the version before the edit")
		assert.Equal(t, []int{1, 0, 0}, add("other", file))
		assert.Equal(t, []int{0, 0, 1}, add("secret", live), "nor does it return as an edit")
		assert.Equal(t, []int{1, 1, 0}, add("secret", recollect.AddOptions{Restore: true}))
	})
}

func TestOnlyTheTailOfATranscriptGoesToTheModel(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		first := w.Put(transcript("a", "b", "c", "d")...)
		w.Drain(lt.Distil)
		w.Drop(recollect.Forget{Conversation: "default", Message: first.IDs[1]})
		again := w.Put(transcript("a", "b", "c", "d", "e")...)
		assert.Equal(t, []int{1, 3, 1}, []int{again.Stored, again.Unchanged, again.Forgotten})
		assert.Equal(t, first.IDs, again.IDs[:4])
		require.Len(t, w.Windows(), 1)
		assert.Len(t, w.Windows()[0].Messages, 1)
	})
}

func TestAHistoryWithoutIDsCanBeRestored(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		add := func(restore bool) recollect.Added {
			added, err := w.Add(t.Context(), transcript("a", "b", "x", "c"), recollect.AddOptions{History: true, Restore: restore})
			require.NoError(t, err)
			return added
		}
		first := add(false)
		w.Drop(recollect.Forget{Conversation: "default", Message: first.IDs[2]})
		assert.Equal(t, 1, add(false).Forgotten)
		restored := add(true)
		assert.Equal(t, []int{1, 3, 0}, []int{restored.Stored, restored.Unchanged, restored.Forgotten})
		assert.Equal(t, first.IDs, restored.IDs)
		assert.Equal(t, 4, add(true).Unchanged)
		_, texts := listed(t, w, "")
		assert.Equal(t, "a b c x", texts)
	})
}

func TestATranscriptKnowsWhatWasForgottenOfAFile(t *testing.T) {
	w := lt.New(t, filepath.Join(t.TempDir(), "memory.db"))
	_, err := w.Memory.IngestReader(t.Context(), "chat.jsonl", strings.NewReader(`{"content":"a"}
{"content":"b"}
{"content":"x"}
{"content":"c"}
`), recollect.IngestOptions{Space: w.Name()})
	require.NoError(t, err)
	assert.Equal(t, "a b c d", play(t, w, "-x|a b x c d"))
}

// A client goes on, generates replies again, changes its system prompt and has
// messages forgotten, and each time sends all that it holds.
func TestAnyClientsTranscriptIsStoredOnce(t *testing.T) {
	world := lt.New(t, filepath.Join(t.TempDir(), "memory.db"))
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		held, want := []string{"S", "a", "b"}, []string{"a", "b"}
		requests := []string{"S a b"}
		for n := range 25 {
			word := fmt.Sprint("w", n)
			switch choice := random.IntN(6); {
			case choice == 0:
				held[0] = "S" + word
			case choice == 1 && len(want) > 2:
				at := 1 + random.IntN(len(want)-1)
				requests, want = append(requests, "-"+want[at]), slices.Delete(want, at, at+1)
			case choice == 2 && len(held) > 3:
				held = held[:3+random.IntN(len(held)-3)]
				fallthrough
			default:
				held, want = append(held, word), append(want, word)
			}
			requests = append(requests, strings.Join(held, " "))
		}
		script := strings.Join(requests, "|")
		stored := strings.Fields(play(t, world.In(t, storetest.SpaceName(t)), script))
		require.Equal(t, want, slices.DeleteFunc(stored, func(s string) bool { return s[0] == 'S' }), script)
	}
}

func TestAConversationOfOneTimedMessageIsKnownAgain(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		m := recollect.Message{Content: "insulin", Time: lt.Day("2025-03-01")}
		assert.Equal(t, 1, w.Put(m).Stored)
		assert.Equal(t, 1, w.Put(m).Unchanged)
		m.Time = lt.Day("2025-03-02")
		assert.Equal(t, 1, w.Put(m).Stored)
	})
}
