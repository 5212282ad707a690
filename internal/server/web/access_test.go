package web_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
)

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
	assert.Equal(t, "0", s.count("main .content button"))
	assert.Equal(t, "0", s.eval(`() => localStorage.length + document.cookie.length`))

	require.NoError(t, s.page.Reload())
	s.press("nav a", "Import")
	s.see(".notice", "can only read")
	assert.Equal(t, "0", s.count(".drop, button.danger"))
	s.open("#/bob/timeline")
	s.see("[role=alert]", "no read access to bob")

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
