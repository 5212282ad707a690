package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/agent"
	"github.com/recollect/recollect/internal/cli"
)

// workstation is a home folder of a test's own, with two projects in it.
type workstation struct {
	*testing.T
	home    string
	started []string
}

func newWorkstation(t *testing.T) *workstation {
	w := &workstation{T: t, home: t.TempDir()}
	w.write("shop/.git/HEAD", "")
	w.write("shop/web/index.js", "")
	w.write("shop-fix/.git", "gitdir: ../shop/.git/worktrees/fix\n")
	w.write("blog/post.md", "")
	w.write(".git/HEAD", "")
	return w
}

func (w *workstation) path(name string) string { return filepath.Join(w.home, name) }

func (w *workstation) write(name, content string) {
	require.NoError(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	require.NoError(w, os.WriteFile(w.path(name), []byte(content), 0o600))
}

func (w *workstation) read(name string) string {
	content, _ := os.ReadFile(w.path(name))
	return string(content)
}

func (w *workstation) run(stdin string, args ...string) (status int, stdout, stderr string) {
	env := map[string]string{"HOME": w.home, "RECOLLECT_STORE": w.path("my memory.db"), "RECOLLECT_EMBEDDER": "none"}
	var out, errs bytes.Buffer
	status = cli.Run(w.Context(), args, cli.Env{
		Stdin: strings.NewReader(stdin), Stdout: &out, Stderr: &errs, Getenv: func(name string) string { return env[name] },
		Start: func(args, _ []string) error { w.started = append(w.started, strings.Join(args, " ")); return nil },
	})
	return status, out.String(), errs.String()
}

func (w *workstation) ok(args ...string) string {
	status, stdout, stderr := w.run("", args...)
	require.Zero(w, status, stderr)
	return stdout
}

func jsonLine(v any) string {
	line, _ := json.Marshal(v)
	return string(line) + "\n"
}

func (w *workstation) hook(client, event, dir, session, prompt string) string {
	status, stdout, stderr := w.run(jsonLine(map[string]string{
		"hook_event_name": event, "session_id": session, "cwd": w.path(dir), "transcript_path": w.path(session + ".jsonl"), "prompt": prompt,
	}), "hook", client)
	require.Zero(w, status)
	require.Empty(w, stderr)
	return stdout
}

// transcriptOf writes turns, which are pairs of a role and a text, as a client logs them.
func transcriptOf(client, session, dir string, turns ...string) (log string) {
	type object = map[string]any
	const at = "2025-03-10T09:00:00Z"
	if client == "codex" {
		log = jsonLine(object{"timestamp": at, "type": "session_meta", "payload": object{"id": session, "cwd": dir}})
	}
	for i := 0; i < len(turns); i += 2 {
		role, text := turns[i], turns[i+1]
		item := object{"type": "message", "role": role, "content": []object{{"type": "input_text", "text": text}}}
		var content any = text
		if role == "tool" {
			item = object{"type": "function_call_output", "call_id": "c", "output": text}
			role, content = "user", []object{{"type": "tool_result", "tool_use_id": "c", "content": text}}
		}
		if client == "codex" {
			log += jsonLine(object{"timestamp": at, "type": "response_item", "payload": item})
		} else {
			log += jsonLine(object{"timestamp": at, "type": role, "sessionId": session, "uuid": fmt.Sprint(session, i), "cwd": dir, "message": object{"role": role, "content": content}})
		}
	}
	return log
}

func TestHooksRememberByProjectAndPersonalInstructionsEverywhere(t *testing.T) {
	key := "sk-ant-api03-" + strings.Repeat("aB3dE6gH9", 10)
	for _, client := range []string{"claude-code", "codex"} {
		w := newWorkstation(t)
		turns := []string{
			"user", "This repo uses pnpm as its package manager. The key is " + key, "tool", "installed " + strings.Repeat("noise ", 2000) + "done",
			"assistant", "Noted.", "user", "From now on answer in British English.", "user", "Never edit the lockfile by hand.",
		}
		w.write("one.jsonl", transcriptOf(client, "one", w.path("shop"), turns...))
		assert.Empty(t, w.hook(client, "Stop", "shop/web", "one", ""))
		shop := agent.ProjectSpace(w.path("shop"), w.home)
		assert.ElementsMatch(t, []string{"distill --space " + shop, "distill --space personal"}, w.started)

		const question = "Which package manager does this repo use?"
		start, block := w.hook(client, "SessionStart", "shop", "two", ""), w.hook(client, "UserPromptSubmit", "shop-fix", "two", question)
		assert.Regexp(t, `(?s)lockfile.*British English`, start)
		assert.NotContains(t, start, "pnpm")
		assert.Contains(t, block, "pnpm")
		other := w.hook(client, "UserPromptSubmit", "blog", "three", question)
		assert.Contains(t, other, "British English")
		assert.NotRegexp(t, "pnpm|lockfile", other)

		w.write("one.jsonl", transcriptOf(client, "one", w.path("shop"), append(turns, "user", block+"Go on.", "tool", block)...)+`{"half": "writ`)
		w.hook(client, "Stop", "shop", "one", "")
		export := w.ok("export", "--space", shop)
		assert.Equal(t, 5, strings.Count(export, `"type":"message"`))
		assert.NotRegexp(t, "British|"+key, export)
		assert.Less(t, strings.Count(export, "noise"), 150)
	}
}

func TestOnlyAPersonalInstructionReachesAnotherProject(t *testing.T) {
	w := newWorkstation(t)
	said := map[string]bool{
		"Never import Prisma in any repository class.": false, "Always cache the reply in Redis.": false,
		"Acme pays us 40k. From now on answer in German.": false,
		"Thanks! Call me Sam.":                            true, "Never force-push, in any repo.": true, "Use tabs in all my projects.": true,
		"I prefer short answers.": true,
	}
	var turns []string
	for message := range said {
		turns = append(turns, "user", message)
	}
	w.write("one.jsonl", transcriptOf("claude-code", "one", w.path("shop"), turns...))
	w.hook("claude-code", "Stop", "shop", "one", "")
	block := w.hook("claude-code", "SessionStart", "blog", "two", "")
	for message, personal := range said {
		assert.Equal(t, personal, strings.Contains(block, message), message)
	}
}

func TestAHookNeverBreaksTheAgent(t *testing.T) {
	w := newWorkstation(t)
	w.write("broken.db", "this is no database")
	prompt := `{"hook_event_name": "UserPromptSubmit", "prompt": "x", "cwd": "/nowhere"}`
	for _, c := range [][]string{
		{"{", "codex"}, {prompt, "emacs"}, {prompt, "codex", "--no-such-flag"}, {prompt, "codex", "--store", w.path("broken.db")},
		{`{"hook_event_name": "Stop", "transcript_path": "/nowhere.jsonl"}`, "claude-code"},
	} {
		status, stdout, stderr := w.run(c[0], append([]string{"hook"}, c[1:]...)...)
		assert.Zero(t, status, c)
		assert.Empty(t, stdout, c)
		assert.NotEmpty(t, stderr, c)
	}
}

func TestSetupCanBeRepeatedAndUndone(t *testing.T) {
	const (
		hooks   = "{\n  \"model\": \"x\",\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}\n    ]\n  }\n}\n"
		servers = "\ufeff{\r\n  \"big\": 12345678901234567890,\r\n  \"mcpServers\": {\r\n    \"other\": {\"command\": \"other\"}\r\n  }\r\n}\r\n"
	)
	for client, files := range map[string]map[string]string{
		"claude-code": {".claude/settings.json": hooks, ".claude.json": servers},
		"codex":       {".codex/hooks.json": hooks, ".codex/config.toml": "# mine\nmodel = 'x'\n\n[mcp_servers.other]\ncommand = \"other\"\n"},
		"cursor":      {".cursor/mcp.json": ""},
	} {
		w := newWorkstation(t)
		now := func() map[string]string {
			contents := map[string]string{}
			for name := range files {
				contents[name] = w.read(name)
			}
			return contents
		}
		for name, content := range files {
			w.write(name, content)
		}
		assert.Contains(t, w.ok("setup", client, "--dry-run"), "would add the MCP server")
		assert.Equal(t, files, now())
		w.ok("setup", client)
		added := now()
		for name := range files {
			assert.Contains(t, added[name], "my memory.db", name)
		}
		assert.NotContains(t, w.ok("setup", client), ": add")
		assert.Equal(t, added, now())
		assert.Contains(t, w.ok("doctor"), client+" starts")

		w.ok("setup", client, "--remove")
		assert.Equal(t, files, now())
		assert.NotContains(t, w.ok("doctor"), client)
	}
}

func TestRemovingLeavesWhatTheUserWrote(t *testing.T) {
	w := newWorkstation(t)
	const empty = `{"mcpServers": {}}`
	w.write(".cursor/mcp.json", empty)
	w.ok("setup", "cursor")
	w.ok("setup", "cursor", "--remove")
	assert.JSONEq(t, empty, w.read(".cursor/mcp.json"))

	w.write(".codex/config.toml", "[mcp_servers.other]\ncommand = 'other'\n")
	w.ok("setup", "codex")
	w.write(".codex/config.toml", w.read(".codex/config.toml")+"enabled = false\n\n[mcp_servers.recollect.tools.recall]\napproval_mode = 'approve'\n\n[tui]\nx = 1\n")
	w.ok("setup", "codex")
	w.ok("setup", "codex", "--remove")
	assert.Equal(t, "[mcp_servers.other]\ncommand = 'other'\n\n[tui]\nx = 1\n", w.read(".codex/config.toml"))
	assert.NoFileExists(t, w.path(".codex/hooks.json"))

	w.write(".cursor/mcp.json", "{}")
	w.ok("setup", "cursor")
	w.ok("setup", "cursor", "--remove")
	assert.Equal(t, "{}", w.read(".cursor/mcp.json"))
}

func TestSetupKeepsAPasswordOutOfTheClientsFiles(t *testing.T) {
	w := newWorkstation(t)
	const store, file = "neo4j://ada:hunter2@127.0.0.1:1", ".local/state/recollect/claude-code.store"
	printed := w.ok("setup", "claude-code", "--store", store, "--dry-run")
	assert.NoFileExists(t, w.path(file))
	printed += w.ok("setup", "claude-code", "--store", store)
	assert.NotContains(t, printed+w.read(".claude.json")+w.read(".claude/settings.json"), "hunter2")
	assert.Contains(t, w.read(".claude.json"), "--store-file")
	assert.Equal(t, store, w.read(file))

	w.write(file, w.path("other.db"))
	w.ok("facts", "add", "Ada lives in Rome.", "--store-file", w.path(file))
	assert.FileExists(t, w.path("other.db"))
	w.ok("setup", "claude-code", "--remove")
	assert.NoFileExists(t, w.path(file))
}

func TestSetupLeavesAloneWhatItCannotReadAndDoctorNoticesALostHook(t *testing.T) {
	w := newWorkstation(t)
	for _, content := range []string{`{"mcpServers": {`, `{"mcpServers": {"recollect": {"command": "recollect", "args": ["mcp", "--space", "ada"]}}}`} {
		w.write(".claude.json", content)
		status, _, stderr := w.run("", "setup", "claude-code")
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, ".claude.json was left alone")
		assert.Equal(t, content, w.read(".claude.json"))
	}
	w.ok("setup", "codex")
	w.write(".codex/hooks.json", "{}")
	status, stdout, _ := w.run("", "doctor")
	assert.Equal(t, 1, status)
	assert.Contains(t, stdout, "hooks.json lacks hooks")
}

func TestSetupImportsOnlyThisProjectsTranscripts(t *testing.T) {
	for client, folder := range map[string]string{"claude-code": ".claude/projects/x/", "codex": ".codex/sessions/2025/"} {
		w := newWorkstation(t)
		w.write(folder+"a.jsonl", transcriptOf(client, "a", w.path("shop/web"), "user", "We deploy on Fridays."))
		w.write(folder+"b.jsonl", transcriptOf(client, "b", w.path("blog"), "user", "Posts are in Markdown."))
		t.Chdir(w.path("shop"))
		_, _, stderr := w.run("", "setup", client)
		assert.Contains(t, stderr, "1 past transcript")
		assert.Contains(t, w.ok("setup", client, "--import"), "Stored 1 message")
	}
}
