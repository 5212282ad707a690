package recollect_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	lt "github.com/recollect/recollect/internal/ledger/ledgertest"
)

func TestLatestConversationsAndTheirSearch(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Put(lt.Said("new/1", "2025-03-01", "Tea?"), lt.Said("now/1", "", "Coffee"),
			lt.Said("old/1", "2025-01-01", "Hello"), lt.Said("old/2", "2025-01-02", strings.Repeat("and ", 99)+"TEA in Łódź"))
		list := func(search string) (found []string) {
			for _, c := range everyPage(t, func(p recollect.Paging) (recollect.Page[recollect.Conversation], error) {
				return w.LatestConversations(t.Context(), recollect.ConversationQuery{Search: search, Paging: p})
			}) {
				found = append(found, c.ID+"/"+c.Match+": "+c.Preview)
			}
			return found
		}
		assert.Equal(t, []string{"now/: Coffee", "new/: Tea?", "old/: Hello"}, list(""))
		assert.Equal(t, []string{"old/2: …" + strings.Repeat("and ", 8) + "TEA in Łódź"}, list("tea łódź"))
		w.Drop(recollect.Forget{Conversation: "old", Message: "2"})
		assert.Equal(t, []string{"new/1: Tea?"}, list("tea"))
	})
}

func TestAPreviewOfForgettingChangesNothingAndComesTrue(t *testing.T) {
	lt.Each(t, func(t *testing.T, w *lt.World) {
		w.Tell(lt.Said("a/1", "2025-01-01", "Mel lives in Paris"), lt.Said("a/2", "2025-01-02", "Bo likes tea"))
		w.Tell(lt.Said("b/1", "2025-02-01", "Mel lives in Paris"))
		state := func() [2]string {
			revision, err := w.Revision(t.Context())
			require.NoError(t, err)
			return [2]string{revision, lt.Body(w.Exported())}
		}
		before, notes := state(), len(w.Notes("fact"))
		preview, err := w.PreviewForget(t.Context(), recollect.Forget{Conversation: "a"})
		require.NoError(t, err)
		assert.Equal(t, before, state())
		facts := func(notes []recollect.Note) (texts []string) {
			for _, n := range notes {
				if n.Kind == "fact" {
					texts = append(texts, n.Text)
				}
			}
			return texts
		}
		assert.Len(t, facts(preview.Deleted), 1)

		assert.Equal(t, preview.Messages, w.Drop(recollect.Forget{Conversation: "a"}).Messages)
		assert.Len(t, w.Notes("fact"), notes-1)
		assert.Equal(t, facts(w.Notes("fact")), facts(preview.Trimmed))
		assert.NotEqual(t, before[0], state()[0])
	})
}
