package cli_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/cli"
	"github.com/recollect/recollect/internal/dev/testenv/storetest"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const (
	example  = "../../examples/history.jsonl"
	twoHops  = "Which instrument can my sister's husband teach me?"
	oboeLine = "Turns out Tomasz has played the oboe since school."
)

// shell runs commands with one environment.
type shell struct {
	t     *testing.T
	env   map[string]string
	stdin string
}

func newShell(t *testing.T) *shell {
	return &shell{t: t, env: map[string]string{"RECOLLECT_STORE": filepath.Join(t.TempDir(), "memory.db"), "RECOLLECT_EMBEDDER": "none"}}
}

// status runs a command, and returns its exit status and what it wrote.
func (s *shell) status(args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = cli.Run(s.t.Context(), args, cli.Env{Stdin: strings.NewReader(s.stdin), Stdout: &out, Stderr: &errs, Getenv: func(name string) string { return s.env[name] }})
	return status, out.String(), errs.String()
}

// exits runs a command that must end with a status.
func (s *shell) exits(want int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	status, stdout, stderr := s.status(args...)
	require.Equal(s.t, want, status, "%v\n%s%s", args, stdout, stderr)
	return stdout, stderr
}

func (s *shell) run(args ...string) string {
	s.t.Helper()
	stdout, _ := s.exits(0, args...)
	return stdout
}

func decode[T any](t *testing.T, raw string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(raw), &v), raw)
	return v
}

func TestTheMainJob(t *testing.T) {
	storetest.Each(t, func(t *testing.T, url string) {
		sh, space, copied := newShell(t), storetest.SpaceName(t), storetest.SpaceName(t)
		sh.env["RECOLLECT_STORE"] = url

		assert.Contains(t, sh.run("distill", "--space", space, "--dry-run", example), "Would store 15 messages")
		assert.Contains(t, sh.run("ask", "--space", space, twoHops), "Not found")
		assert.Contains(t, sh.run("distill", "--space", space, example), "Stored 15 messages")
		assert.Contains(t, sh.run("distill", "--space", space, example), "15 unchanged")
		assert.Contains(t, sh.run("status", "--space", space), "until a model is set")

		result := decode[recollect.Result](t, sh.run("ask", "--space", space, "--json", twoHops))
		require.GreaterOrEqual(t, len(result.Evidence), 2)
		assert.Equal(t, oboeLine, result.Evidence[1].Text)
		assert.NotContains(t, sh.run("ask", "--space", space, "--as-of", "2025-06-01", twoHops), "oboe")
		assert.Contains(t, sh.run("ask", "--space", space, "--where", "priority >= 3", twoHops), "Not found")
		assert.Contains(t, sh.run("ask", "--space", space, "--where", "channel!=work", twoHops), "oboe")
		fullest := decode[[]recollect.Tag](t, sh.run("outline", "--space", space, "--json"))[0]
		assert.Len(t, decode[[]recollect.Evidence](t, sh.run("outline", "--space", space, "--json", fullest.Tag)), fullest.Count)

		sh.stdin = sh.run("export", "--space", space)
		assert.Contains(t, sh.run("import", "--space", copied, "-"), "Imported 15 messages")
		assert.Contains(t, sh.run("forget", "--space", space, "--conversation", "concert", "--dry-run"), "Would forget 2 messages")
		assert.Contains(t, sh.run("forget", "--space", space, "--conversation", "concert"), "Forgot 2 messages")
		assert.Contains(t, sh.run("distill", "--space", space, example), "2 forgotten before")
		assert.NotContains(t, sh.run("ask", "--space", space, "oboe"), oboeLine)
		assert.Contains(t, sh.run("ask", "--space", copied, "oboe"), oboeLine)
	})
}

func TestAskFromExplainsTheHopAndStoresNothing(t *testing.T) {
	sh := newShell(t)
	assert.Regexp(t, `Turns out Tomasz.*via #1 → Tomasz`, sh.run("ask", "--from", example, "--explain", twoHops))
	assert.NoFileExists(t, sh.env["RECOLLECT_STORE"])
}

func TestBadRecordsFailTheRunButNotTheRest(t *testing.T) {
	sh, path := newShell(t), filepath.Join(t.TempDir(), "log.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(`{"content":"first \u001b[2J kite"}`+"\n{oops\n"+`{"content":"second kite"}`+"\n"), 0o600))
	stdout, stderr := sh.exits(1, "distill", "--json", path)
	assert.Contains(t, stderr, "log.jsonl:2")
	assert.Equal(t, 2, decode[struct{ Read recollect.IngestReport }](t, stdout).Read.Stored)

	found := sh.run("ask", "kite")
	assert.Contains(t, found, "second kite")
	assert.NotContains(t, found, "\x1b", "text cannot drive the terminal")
}

func TestWrongUsage(t *testing.T) {
	for want, args := range map[string][]string{
		"unknown command":           {"remember"},
		"unknown flag":              {"ask", "--nope", "x"},
		"at least 1 arg":            {"ask"},
		"question is empty":         {"ask", " "},
		"must be one of fast, deep": {"ask", "--mode", "slow", "x"},
		"RECOLLECT_LLM_MODEL":       {"ask", "--mode", "deep", "x"},
		"must be from 1 to 200":     {"ask", "--limit", "201", "x"},
		`"" is not a space name`:    {"distill", "--space", "", "--rebuild"},
		`"a/b" is not a space name`: {"export", "--space", "a/b"},
		"at least one of the flags": {"forget"},
		"--message is empty":        {"forget", "--conversation", "c", "--message", ""},
		"--before":                  {"forget", "--before", "soon"},
		"write it like 2025":        {"forget", "--before", "01/02/2024"},
		"must be a number":          {"episodes", "next", "--min-reward", "high"},
		"given twice":               {"forget", "--conversation", "a", "--conversation", "b"},
		"is not a number":           {"episodes", "reward", "e", "high"},
		"facts needs one of":        {"facts"},
	} {
		stdout, stderr := newShell(t).exits(2, args...)
		assert.Contains(t, stderr, want)
		assert.Empty(t, stdout)
	}
}

func TestFlagsWinAndSecretsStayHidden(t *testing.T) {
	sh := newShell(t)
	sh.env["RECOLLECT_LLM_KEY"], sh.env["RECOLLECT_STORE"] = "sk-hush", "neo4j+nonsense://neo4j:hush@127.0.0.1"
	assert.NotContains(t, sh.run("ask", "--help"), "hush")
	stdout, stderr := sh.exits(1, "doctor")
	assert.Contains(t, stdout, "FAIL store")
	assert.NotContains(t, stdout+stderr, "hush")
	assert.Contains(t, sh.run("doctor", "--store", filepath.Join(t.TempDir(), "other.db")), "ok   store")

	sh.env["RECOLLECT_PARALLEL"] = "many"
	_, stderr = sh.exits(2, "distill")
	assert.Contains(t, stderr, "RECOLLECT_PARALLEL")
}

func TestWithAModel(t *testing.T) {
	var denied atomic.Bool
	server := llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
		switch {
		case denied.Load():
			return llmtest.Reply{Status: 401, Text: "wrong key"}
		case req.Name == "navigate":
			handle := regexp.MustCompile(`(?m)^e\d+`).FindString(req.User)
			return llmtest.Reply{Text: `{"status":"answered","answer":"In Graz.","evidence":["` + handle + `"]}`}
		}
		return llmtest.Reply{Text: `{"events":[],"facts":[{"subject":"Ada","attribute":"city","value":"Graz","single":true,"text":"Ada lives in Graz.","tag":"home","cues":["Graz"],"src":[1]}]}`}
	})
	sh := newShell(t)
	sh.env["RECOLLECT_LLM_MODEL"], sh.env["RECOLLECT_LLM_URL"] = "mock", server.URL
	sh.stdin = `{"speaker":"Ada","time":"2025-01-05","content":"I live in Graz."}` + "\n"

	assert.Contains(t, sh.run("doctor"), "mock keeps to a schema")
	assert.Contains(t, sh.run("distill", "-"), "Distilled 1 window into 1 note")
	assert.Regexp(t, `^In Graz\. \[1\]`, sh.run("ask", "Where does Ada live?"))

	facts := decode[[]recollect.Note](t, sh.run("facts", "list", "--json"))
	require.Len(t, facts, 1)
	assert.Contains(t, sh.run("facts", "show", facts[0].ID), `"I live in Graz."`)
	fixed := decode[recollect.NoteDetail](t, sh.run("facts", "correct", "--json", facts[0].ID, "Ada lives near Graz."))
	sh.run("distill", "--rebuild")
	sh.run("aliases", "add", "Addy", "Ada")
	assert.Contains(t, sh.run("facts", "profile", "Addy"), "Ada lives near Graz.")
	sh.run("facts", "retract", fixed.ID)
	assert.Contains(t, sh.run("facts", "list"), facts[0].ID, "what was corrected holds again")
	sh.run("facts", "retract", facts[0].ID)
	rule := decode[recollect.NoteDetail](t, sh.run("facts", "add", "--json", "--standing", "--tag", "prices", "Prices include VAT."))
	assert.Contains(t, sh.run("facts", "list", "--standing", "--search", "vat"), rule.ID)
	sh.run("facts", "end", rule.ID)
	assert.Equal(t, "[]\n", sh.run("facts", "list", "--json"))

	denied.Store(true)
	stdout, stderr := sh.exits(1, "ask", "Where does Ada live?")
	assert.Contains(t, stdout, "I live in Graz.", "the evidence is still shown")
	assert.Contains(t, stderr, "the model failed")
	stdout, _ = sh.exits(1, "doctor")
	assert.Contains(t, stdout, "Check RECOLLECT_LLM_KEY")
	sh.exits(1, "distill", "--rebuild")
}

func TestAChosenEmbedderThatFailsFailsTheRun(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer server.Close()
	sh := newShell(t)
	stdout, stderr := sh.exits(1, "distill", "--embedder", server.URL, "--embedder-model", "mock", example)
	assert.Contains(t, stdout, "Still queued: embedding")
	assert.Contains(t, stderr, "401")
	assert.Contains(t, sh.run("ask", "oboe"), oboeLine)
}

func TestAnEmptyExportIsPointedOut(t *testing.T) {
	sh := newShell(t)
	sh.run("distill", "--space", "ada", example)
	_, stderr := sh.exits(0, "export", "--space", "ada")
	assert.Empty(t, stderr)
	_, stderr = sh.exits(0, "export", "--space", "aad")
	assert.Contains(t, stderr, `space "aad" holds no message`)
}

func TestAFolderWithNoHistoryIsPointedOut(t *testing.T) {
	_, stderr := newShell(t).exits(0, "distill", t.TempDir())
	assert.Contains(t, stderr, "no message was found")
}

func TestParkedWorkSaysWhatItWaitsFor(t *testing.T) {
	for fate, reply := range map[string]llmtest.Reply{
		"parked until the next run":                {Status: 503, Header: http.Header{"Retry-After": {"86400"}}},
		"parked until `recollect distill --retry`": {Text: "no"},
	} {
		server := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return reply })
		stdout, _ := newShell(t).exits(1, "distill", "--llm-model", "mock", "--llm-url", server.URL, "--attempts", "1", example)
		assert.Contains(t, stdout, fate)
	}
}

func TestEpisodes(t *testing.T) {
	sh := newShell(t)
	sh.stdin = `{"id":"tea","task":"make tea","steps":[{"state":"cold kettle","action":"boil water"},{"state":"hot kettle","action":"pour"}]}` + "\n"
	assert.Contains(t, sh.run("episodes", "import", "-"), "Stored 1 episode")
	next := []string{"episodes", "next", "--task", "make tea", "--state", "hot kettle", "--recent-action", "boil water", "--min-reward", "1", "--json"}
	assert.Empty(t, decode[recollect.NextStepsReply](t, sh.run(next...)).Matches)
	sh.run("episodes", "reward", "tea", "1")
	assert.Equal(t, "pour", decode[recollect.NextStepsReply](t, sh.run(next...)).Matches[0].Next[0].Action)
	assert.Contains(t, sh.run("episodes", "similar", "--task", "tea"), "boil water")
	assert.Contains(t, sh.run("episodes", "show", "tea"), "> pour")
	assert.Contains(t, sh.run("episodes", "list"), "make tea")
}
