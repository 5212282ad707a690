package web_test

import (
	"net/url"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
)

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
	s.see(".conversations", "wedding")
	assert.NotContains(t, s.exported(), "widget")

	s.press(".conversations a", "greyhound")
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
	s.press("dialog button", "Forget")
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

func TestForgettingSaysWhatGoesAndCannotBeCalledBack(t *testing.T) {
	s := newSite(t)
	const history = `{"conversation":"home","id":"1","speaker":"Ada","content":"I live in Bremen.","time":"2024-01-01T10:00:00Z"}
{"conversation":"home","id":"2","speaker":"Ada","content":"I live in Utrecht.","time":"2024-06-01T10:00:00Z"}
{"conversation":"later","id":"1","speaker":"Ada","content":"I live in Utrecht.","time":"2024-09-01T10:00:00Z"}
`
	s.open("#/ada/import")
	s.choose("history.jsonl", history)
	s.see(".uploads", "3 stored")
	_, err := s.space.Wait(t.Context())
	require.NoError(t, err)

	s.open("#/ada/conversations?id=home")
	s.press("button", "Forget conversation")
	s.see("dialog", "This removes 2 messages and 1 note.")
	assert.Equal(t, "Ada lives in Bremen.", s.text("dialog .deleted"))
	assert.Equal(t, "Ada lives in Utrecht.", s.text("dialog .trimmed"))
	s.fitsAPhone()

	release := s.delay("DELETE ")
	s.press("dialog button", "Forget")
	s.see("dialog button:disabled", "Cancel")
	require.NoError(t, s.page.Keyboard.Type(input.Escape, input.Escape))
	s.see("dialog[open]", "can no longer be cancelled")
	release()
	s.see("#toast", "Forgot 2 messages")
	assert.NotContains(t, s.exported(), "Bremen")
	assert.Contains(t, s.exported(), "Ada lives in Utrecht.")

	s.open("#/ada/import")
	s.press("button", "Forget space")
	s.see("dialog", "This removes 1 message and 1 note.")
	s.write("dialog input", "ada")
	s.press("dialog button", "Forget")
	s.see(".empty", "Nothing is remembered yet")
	s.open("#/ada/import")
	s.choose("history.jsonl", history)
	s.press(".uploads button", "Restore the 3 forgotten")
	s.see(".uploads", "3 stored")
	assert.Contains(t, s.exported(), "I live in Bremen.")
}
