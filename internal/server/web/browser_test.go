package web_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/dev/testenv"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
)

// patience bounds each wait for the page. It is only reached by a failing test.
const patience = 40 * time.Second

// chromium is started by the first test that needs it, and shared.
var chromium struct {
	once     sync.Once
	launcher *launcher.Launcher
	browser  *rod.Browser
	err      error
}

func TestMain(m *testing.M) {
	storetest.Main(m)
	if chromium.browser != nil && chromium.browser.Close() == nil {
		chromium.launcher.Cleanup()
	}
}

func browser(t *testing.T) *rod.Browser {
	t.Helper()
	program := os.Getenv("RECOLLECT_TEST_CHROMIUM")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		found, _ := exec.LookPath(name)
		program = cmp.Or(program, found)
	}
	if program == "" {
		testenv.Missing(t, "Chromium: put it on PATH, or name it in RECOLLECT_TEST_CHROMIUM")
	}
	chromium.once.Do(func() {
		chromium.launcher = launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
			Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
		var address string
		if address, chromium.err = chromium.launcher.Launch(); chromium.err == nil {
			chromium.browser = rod.New().ControlURL(address)
			chromium.err = chromium.browser.Connect()
		}
	})
	require.NoError(t, chromium.err)
	return chromium.browser
}

// tab drives the inspector as a user would. Its test fails on any uncaught
// exception, console error or breach of the content security policy.
type tab struct {
	t    *testing.T
	page *rod.Page
	base string

	mu       sync.Mutex
	errors   []string
	refusals []string // statuses that the test provokes, such as "401"
}

func newTab(t *testing.T, base string, refusals ...string) *tab {
	t.Helper()
	page, err := browser(t).Page(proto.TargetCreateTarget{})
	require.NoError(t, err)
	b := &tab{t: t, page: page, base: base, refusals: refusals}
	go page.Context(t.Context()).EachEvent(
		func(e *proto.RuntimeExceptionThrown) { b.complain(e.ExceptionDetails.Exception.Description) },
		func(e *proto.RuntimeConsoleAPICalled) { b.complain("console." + string(e.Type)) },
		func(e *proto.LogEntryAdded) {
			if e.Entry.Level == proto.LogLogEntryLevelError {
				b.complain(e.Entry.Text + " " + e.Entry.URL)
			}
		},
	)()
	t.Cleanup(func() {
		assert.Empty(t, b.complaints())
		assert.NoError(t, page.Close())
	})
	return b
}

func (b *tab) complain(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, status := range b.refusals {
		if strings.Contains(text, "responded with a status of "+status) {
			return
		}
	}
	b.errors = append(b.errors, text)
}

// complaints returns the errors since the last call.
func (b *tab) complaints() (errors []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	errors, b.errors = b.errors, nil
	return errors
}

func (b *tab) open(hash string) {
	b.t.Helper()
	require.NoError(b.t, b.page.Navigate(b.base+"/"+hash))
}

func (b *tab) eval(js string, args ...any) string {
	b.t.Helper()
	result, err := b.page.Timeout(patience).Eval(js, args...)
	require.NoError(b.t, err)
	return fmt.Sprint(result.Value.Val())
}

// see waits for an element that matches the selector and holds the text.
func (b *tab) see(selector, text string) *rod.Element {
	b.t.Helper()
	const find = `(selector, text) => document.querySelector("main[aria-busy]") ? null :
		[...document.querySelectorAll(selector)].find((e) => e.textContent.includes(text)) ?? null`
	deadline := time.Now().Add(patience)
	for {
		element, err := b.page.Sleeper(rod.NotFoundSleeper).ElementByJS(rod.Eval(find, selector, text))
		if err == nil {
			return element.Sleeper(rod.DefaultSleeper).Timeout(patience)
		}
		if time.Now().After(deadline) {
			require.FailNowf(b.t, "not on the page", "%s with %q: %v\n%s", selector, text, err, b.eval(`() => document.body.innerText`))
		}
		time.Sleep(30 * time.Millisecond)
	}
}

func (b *tab) count(selector string) string {
	b.t.Helper()
	return b.eval(`(selector) => document.querySelectorAll(selector).length`, selector)
}

// text returns what the elements that match a selector hold, a line for each.
func (b *tab) text(selector string) string {
	b.t.Helper()
	return b.eval(`(selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent).join("\n")`, selector)
}

// pick chooses an option of a list by its value.
func (b *tab) pick(value string) {
	b.t.Helper()
	_, err := b.see(`option[value="`+value+`"]`, "").Eval(`() => { this.selected = true; this.parentNode.dispatchEvent(new Event("change")) }`)
	require.NoError(b.t, err)
}

// leaveAndReturn leaves for the list of spaces, and returns by the browser's history.
func (b *tab) leaveAndReturn(meanwhile func()) {
	b.t.Helper()
	b.eval(`() => { location.hash = "#/" }`)
	b.see("h1", "Spaces")
	meanwhile()
	b.eval(`() => history.back()`)
	b.see("nav", "")
}

// delay holds back the page's requests that match a pattern, such as "DELETE ", until it is released.
func (b *tab) delay(pattern string) (release func()) {
	b.t.Helper()
	b.eval(`(pattern) => {
		const real = fetch;
		const { promise, resolve } = Promise.withResolvers();
		window.release = () => { window.fetch = real; resolve() };
		window.fetch = async (url, init) => {
			if (new RegExp(pattern).test(init.method + " " + url)) await promise;
			return real(url, init);
		};
	}`, pattern)
	return func() { b.eval(`() => release()`) }
}

// press activates a control by keyboard, which shows that it can be reached so.
func (b *tab) press(selector, text string) {
	b.t.Helper()
	_, err := b.see(":is("+selector+"):not(:disabled)", text).Eval(`() => this.focus()`)
	require.NoError(b.t, err)
	require.NoError(b.t, b.page.Keyboard.Type(input.Enter))
}

func (b *tab) write(selector, text string) {
	b.t.Helper()
	_, err := b.see(selector, "").Eval(`() => { this.focus(); this.select() }`)
	require.NoError(b.t, err)
	require.NoError(b.t, b.page.InsertText(text))
}

func (b *tab) choose(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	require.NoError(b.t, os.WriteFile(path, []byte(content), 0o600))
	require.NoError(b.t, b.see("input[type=file]", "").SetFiles([]string{path}))
}

// seeAsText checks that markup is shown as it was written, and did nothing.
func (b *tab) seeAsText(selector string) {
	b.t.Helper()
	b.see(selector, markup)
	assert.Equal(b.t, "0", b.count("main img, main script, dialog img, dialog script"))
}

// fitsAPhone checks that nothing sticks out of a screen 360 pixels wide.
func (b *tab) fitsAPhone() {
	b.t.Helper()
	require.NoError(b.t, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: 360, Height: 740}))
	assert.Equal(b.t, "true", b.eval(`() => document.documentElement.scrollWidth <= innerWidth`), b.eval(`() => location.hash`))
}
