package recollect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
)

// nightly returns a function that reads a log into one new space, and returns
// how many messages that stored and the texts that its first conversation has.
func nightly(t *testing.T, url, name string) func(log string) (stored int, texts []string) {
	memory := openForIngest(t, recollect.Options{Store: url})
	space, err := memory.Space(storetest.SpaceName(t))
	require.NoError(t, err)
	return func(log string) (stored int, texts []string) {
		report, err := memory.IngestReader(t.Context(), name, strings.NewReader(log), recollect.IngestOptions{Space: space.Name()})
		require.NoError(t, err)
		conversations, err := space.Conversations(t.Context(), recollect.Paging{})
		require.NoError(t, err)
		require.Len(t, conversations.Items, 1)
		messages, err := space.Messages(t.Context(), recollect.MessageQuery{Conversation: conversations.Items[0].ID})
		require.NoError(t, err)
		for _, m := range messages.Items {
			texts = append(texts, m.Content)
		}
		return report.Stored, texts
	}
}

func TestAnEditFurtherOnInALogIsMadeOnce(t *testing.T) {
	for _, between := range []int{1, 600} { // in one transaction with the message, and not
		read, log := nightly(t, "", "log.jsonl"), ferryLog("c", between, "ada")
		for _, text := range []string{"Barge 0.", "Ferry 0.", "Barge 0."} {
			log += fmt.Sprintf(`{"space":"ada","conversation":"c","id":"m0","content":%q}`+"\n", text)
			stored, texts := read(log)
			assert.Positive(t, stored)
			assert.Equal(t, text, texts[0])
			assert.Len(t, texts, min(between, 100))
			stored, _ = read(log)
			assert.Zero(t, stored)
		}
	}
}

func TestALineReadWhileHalfWrittenIsReplaced(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		for name, log := range map[string]string{
			"log.txt": "Ada: Hello.\nBoris: I do n|ot like| figs.\nBor|is: I do.\n|Truly.\n",
			"log.csv": "speaker,text\nAda,Hello.\nBoris,I do n|ot like| figs.\nBor|is,\"I do.\nTru|ly.\"\n",
		} {
			read, written := nightly(t, url, name), ""
			var texts []string
			for part := range strings.SplitSeq(log, "|") {
				written += part
				_, texts = read(written)
			}
			assert.Equal(t, []string{"Hello.", "I do not like figs.", "I do.\nTruly."}, texts, name)
		}

		read := nightly(t, url, "log.txt")
		read("Ada: Hello.\nBo: ok\n")
		_, texts := read("Ada: Hello.\nBo: ok\nBo: ok then\n")
		assert.Equal(t, []string{"Hello.", "ok", "ok then"}, texts, "a whole line is no fragment")
	})
}

func TestEqualLinesOfTwoLogsAreTwoMessages(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		memory := openForIngest(t, recollect.Options{Store: url})
		for _, day := range []string{
			`{"content":"I took my insulin."}` + "\n",
			"conversation,text\nc,I took my insulin.\n",
			`{"session_id":"s","messages":[{"role":"user","content":"I took my insulin."}]}` + "\n",
		} {
			opts := recollect.IngestOptions{Space: storetest.SpaceName(t)}
			for _, night := range []struct{ logs, stored int }{{1, 1}, {3, 2}, {3, 0}} {
				report, err := memory.Ingest(t.Context(), logFolder(t, slices.Repeat([]string{day}, night.logs)...), opts)
				require.NoError(t, err)
				assert.Equal(t, []int{night.stored, night.logs - night.stored}, []int{report.Stored, report.Unchanged}, day)
			}
		}
	})
}

func TestALaterRequestLeavesTheTimesOfItsHistoryAlone(t *testing.T) {
	read := nightly(t, "", "requests.jsonl")
	const first = `{"role":"user","content":"Hi"},{"role":"assistant","content":"Yo"}`
	read(`{"session_id":"s","time":"2025-03-10T09:00:00Z","messages":[` + first + `]}`)
	stored, texts := read(`{"session_id":"s","time":"2025-03-11T09:00:00Z","messages":[` + first + `,{"role":"user","content":"Back"}]}`)
	assert.Equal(t, 1, stored)
	assert.Equal(t, []string{"Hi", "Yo", "Back"}, texts)
}

func TestATitleIsListedAndGoesWithItsFirstMessage(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		memory := openForIngest(t, recollect.Options{Store: url})
		space, err := memory.Space(storetest.SpaceName(t))
		require.NoError(t, err)
		title := func() string {
			const export = `{"uuid":"c","name":"Rye","chat_messages":[{"uuid":"1","text":"Rye?"},{"uuid":"2","text":"Thanks"}]}`
			report, err := memory.IngestReader(t.Context(), "export.json", strings.NewReader(export), recollect.IngestOptions{Space: space.Name()})
			require.NoError(t, err)
			assert.Equal(t, []recollect.FileReport{{Name: "export.json", Format: "claude"}}, report.Files)
			page, err := space.Conversations(t.Context(), recollect.Paging{})
			require.NoError(t, err)
			return page.Items[0].Title
		}
		assert.Equal(t, "Rye", title())
		_, err = space.Forget(t.Context(), recollect.Forget{Conversation: "c", Message: "1"})
		require.NoError(t, err)
		assert.Empty(t, title())
	})
}
