package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
		"a shorter one":                   {"a b c|a b", "a b c"},
		"first turn by turn":              {"a|b c|d|a b c d e", "a b c d e"},
		"a lone word is new":              {"ok|ok|ok", "ok ok ok"},
		"one repeat is too few":           {"a b|a c|a d", "a b a c a d"},
		"not from the start":              {"a b c|b c", "a b c b c"},
		"the opening came alone":          {"a|a b c|a b c d e", "a a b c d e"},
		"a regenerated reply":             {"a b c|a b x|a b x y", "a b c x y"},
		"a regenerated first reply":       {"a b|a x|a x c|a x c d", "a b a x c d"},
		"an edit to what is said later":   {"a b yes c more d no|a b no", "a b yes c more d no no"},
		"a system prompt counts":          {"S a|S a b c", "S a b c"},
		"a system prompt with each turn":  {"S a|S ok|S b|S ok", "S a S ok S b S ok"},
		"a system prompt that changes":    {"S1 a b|S2 a b c d|S2 a b c d|S3 a b c d e", "S1 a b S2 c d S3 e"},
		"a second chat with that prompt":  {"S a b|S x y z|S x y z w|S a b c", "S a b S x y z w c"},
		"a prompt with each exchange":     {"S a b|S yes done|S c d|S yes done", "S a b S yes done S c d S yes done"},
		"two prompts with each":           {"S1 S2 a b|S1 S2 yes done|S1 S2 yes done", "S1 S2 a b yes done yes done"},
		"two prompts that change":         {"S1 S2 a b|S3 S4 a b c", "S1 S2 a b S3 S4 c"},
		"only the prompts":                {"S1 S2 a|S1 S2", "S1 S2 a"},
		"the same reply on two branches":  {"a b q r|a b s t yes|a b q r yes", "a b q r s t yes yes"},
		"one exchange twice in a request": {"a b ok ok ok ok|a b ok ok ok ok ok", "a b ok ok ok ok ok"},
		"a later exchange said anew":      {"S a b|S status tool fine|S c d|S status tool fine", "S a b S status tool fine S c d S status tool fine"},
		"the opening said anew":           {"next a|c d|next done|e f|next done", "next a c d next done e f next done"},
		"the opening and prompt anew":     {"S next a|S next done|S e f|S next done", "S next a done S e f done"},
		"a later exchange, retried":       {"S a b|S status tool fine|S status tool fine", "S a b S status tool fine"},
		"a shorter one, on a branch":      {"a b|a x|a x c d|a x c", "a b a x c d"},
		"a reminder that comes again":     {"a b S c|a b S c S d|a b S c S d e", "a b S c S d e"},
		"the middle left out":             {"a b c d e f g|a b e f g h|a b f g h i", "a b c d e f g h i"},
	})
}

func TestATranscriptBringsBackNothingThatWasForgotten(t *testing.T) {
	playEach(t, map[string][2]string{
		"the last message":                    {"a b c|-c|a b c d", "a b d"},
		"the first":                           {"a b|-a|a b c", "b c"},
		"all but the system prompt":           {"S a|-a|S a b", "S b"},
		"twice":                               {"a b c|-c|a b c d e|-d|a b c d e f", "a b e f"},
		"the opening came alone":              {"a|a b c d|-c|a b c d e", "a a b d e"},
		"one copy of the opening":             {"a|a b c|-a|a b c d", "a b c d"},
		"after a regenerated reply":           {"a b c|a b x y z|-x|a b x y z w", "a b c y z w"},
		"sent alone after one":                {"a b c|a b x|y|-y|a b x y z", "a b c x z"},
		"the caller dropped another":          {"a b x c y d|-x|-y|a b c y d e", "a b c d e"},
		"under another system prompt":         {"S1 a b x|-x|S2 a b x c", "S1 a b S2 c"},
		"after an edit in place":              {"a b c d x e|-x|a b C d x e f|a b C d x e f g", "a b c d e C f g"},
		"a branch, and a new prompt":          {"S a b c|S a b d x e|-x|S S2 a b d x e f", "S a b c d e S2 f"},
		"a branch, and a turn dropped":        {"a b x c d|a b x c e f|-x|a b c e f g", "a b c d e f g"},
		"two that the caller holds":           {"a b x y z c|-x|-y|-z|a b y z c d", "a b c d"},
		"with the system prompt":              {"S a b c d|-S|-a|S a x", "b c d x"},
		"the start, and the reply anew":       {"S a b c d e|-S|-a|-b|-c|S a b c x y", "d e x y"},
		"the start, which the caller dropped": {"a b x c d|-a|-x|b c", "b c d"},
		"said again later":                    {"a b c|-c|a b c d c|a b c d c e", "a b d c e"},
		"said again, the first dropped":       {"a b c d|-c|a b d c", "a b d c"},
	})
}

func TestWhatWasForgottenCanBeSaidAgain(t *testing.T) {
	playEach(t, map[string][2]string{
		"after the start has expired":   {"a b|yes c|d done|e f|-a|-b|-yes|-c|-d|-done|yes done|yes done", "e f yes done yes done"},
		"where the caller dropped more": {"a b c d yes e|-c|-d|-yes|-e|a b yes f", "a b yes f"},
		"with the system prompt alone":  {"S a|S ok|S c|-a|-ok|S ok", "S S S c S ok"},
		"with a reply that is stored":   {"a b|yes done|e f|-a|-b|-yes|yes done", "done e f yes done"},
		"begun afresh":                  {"a b c d|-|a b|a b c d", "a b c d"},
		"after a single message":        {"a b c|-c|-|a b|a b c", "a b c"},
		"in a new space of its name":    {"a b c|-c|!|a b|a b c", "a b c"},
		"behind another chat":           {"S a b|!|S x y|S a b", "S x y S a b"},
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
