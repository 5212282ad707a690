package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// Client is a program that Recollect can be added to, and where it keeps its files.
type Client struct {
	Name string // also that of the format of its transcripts

	home        string
	servers     string   // the file that lists its MCP servers
	serverArgs  []string // that choose the space of `recollect mcp`
	hooks       string   // the file that lists its hooks, if it has any
	events      []string // that are hooked
	transcripts string   // a folder
}

// Names are those of the clients.
var Names = []string{"claude-code", "codex", "cursor", "claude-desktop"}

// Home returns the user's home folder in an environment.
func Home(getenv func(string) string) string { return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) }

// Named returns a client as it is installed in an environment.
func Named(name string, getenv func(string) string) (Client, error) {
	home := Home(getenv)
	c := Client{Name: name, home: home, serverArgs: []string{"--project"}, events: []string{"SessionStart", "UserPromptSubmit", "Stop"}}
	switch name {
	case "claude-code":
		dir := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
		c.servers = filepath.Join(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
		c.hooks, c.transcripts = filepath.Join(dir, "settings.json"), filepath.Join(dir, "projects")
		c.events = append(c.events, "SessionEnd") // the last reply may reach the transcript after Stop
	case "codex":
		dir := cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
		c.servers, c.hooks, c.transcripts = filepath.Join(dir, "config.toml"), filepath.Join(dir, "hooks.json"), filepath.Join(dir, "sessions")
	case "cursor":
		c.servers, c.serverArgs = filepath.Join(home, ".cursor", "mcp.json"), []string{"--project=${workspaceFolder}"}
	case "claude-desktop":
		dir := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		switch runtime.GOOS {
		case "darwin":
			dir = filepath.Join(home, "Library", "Application Support")
		case "windows":
			dir = getenv("APPDATA")
		}
		c.servers, c.serverArgs = filepath.Join(dir, "Claude", "claude_desktop_config.json"), []string{"--space=" + PersonalSpace}
	default:
		return c, fmt.Errorf("%q is not one of %s", name, strings.Join(Names, ", "))
	}
	return c, nil
}

// Space returns the space that the client writes to when it works in a folder.
func (c Client) Space(folder string) string {
	if space, fixed := strings.CutPrefix(c.serverArgs[0], "--space="); fixed {
		return space
	}
	return ProjectSpace(folder, c.home)
}

// HasHooks reports whether `recollect hook` serves the client.
func (c Client) HasHooks() bool { return c.hooks != "" }
