package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// Command is how a client is to start Recollect.
type Command struct {
	Path string   // of the binary
	Args []string // settings, such as the store
}

// Change is a file of a client's configuration as it is, and as it is to be.
type Change struct {
	Path          string
	What          string // is added or removed
	before, after []byte
}

// Needed reports whether the file differs from what it is to be.
func (c Change) Needed() bool { return !bytes.Equal(c.before, c.after) }

// Plan returns the changes that add Recollect to the client, or remove it. All else in
// the files stays as it is written, an MCP server "recollect" of the user's own included.
func (c Client) Plan(cmd Command, remove bool) ([]Change, error) {
	if c.home == "" {
		return nil, errors.New("HOME is not set, so the client's configuration cannot be found")
	}
	server := serverEntry{Command: cmd.Path, Args: slices.Concat([]string{"mcp"}, c.serverArgs, cmd.Args)}
	editServers := c.editJSONServers
	if filepath.Ext(c.servers) == ".toml" {
		editServers = c.editTOMLServers
	}
	servers, err := plan(c.servers, "the MCP server: "+shellLine(server.Command, server.Args...), func(doc string) (string, error) { return editServers(doc, server, remove) })
	if err != nil || !c.HasHooks() {
		return []Change{servers}, err
	}
	line := shellLine(cmd.Path, append([]string{"hook", c.Name}, cmd.Args...)...)
	hooks, err := plan(c.hooks, fmt.Sprintf("hooks on %s: %s", strings.Join(c.events, ", "), line), func(doc string) (string, error) { return c.editHooks(doc, line, remove) })
	return []Change{servers, hooks}, err
}

func plan(path, what string, edit func(doc string) (string, error)) (Change, error) {
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Change{}, err
	}
	doc := strings.TrimPrefix(string(before), "\ufeff")
	after, err := edit(doc)
	if err != nil {
		return Change{}, fmt.Errorf("%s was left alone: %w", path, err)
	}
	return Change{Path: path, What: what, before: before, after: slices.Concat(before[:len(before)-len(doc)], []byte(after))}, nil
}

// Apply replaces the file in one step, and deletes one that nothing is left of.
func (c Change) Apply() error {
	path, mode := resolve(c.Path), fs.FileMode(0o600)
	if len(c.after) == 0 {
		return os.Remove(path)
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".recollect", c.after, mode); err != nil {
		return err
	}
	return os.Rename(path+".recollect", path)
}

type serverEntry struct {
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
}

// isOurs reports whether a server's arguments are those that Plan writes.
func (c Client) isOurs(args []string) bool { return len(args) > 1 && args[1] == c.serverArgs[0] }

var errOwnServer = errors.New(`it has an MCP server "recollect" of your own: rename or remove that first`)

func (c Client) editJSONServers(doc string, server serverEntry, remove bool) (string, error) {
	const path = "mcpServers.recollect"
	return editJSON(doc, func(doc string) (string, error) {
		var present serverEntry
		found := gjson.Get(doc, path)
		switch ours := json.Unmarshal([]byte(found.Raw), &present) == nil && c.isOurs(present.Args); {
		case remove && ours:
			return deletePath(doc, path)
		case remove, present.Command == server.Command && slices.Equal(present.Args, server.Args):
			return doc, nil
		case found.Exists() && !ours:
			return "", errOwnServer
		case ours: // an env that the user has added stays
			doc, err := sjson.Set(doc, path+".command", server.Command)
			if err != nil {
				return "", err
			}
			return sjson.Set(doc, path+".args", server.Args)
		}
		return sjson.Set(doc, path, server)
	})
}

// Each of these matches a table of a TOML file with the line break before it.
var (
	// serverTable is what Plan writes.
	serverTable = regexp.MustCompile(`(?m)(\r?\n|\A)\[mcp_servers\.recollect\]\r?\n((command|args) = .*\n?)*`)
	// serverTables is that with what the user or the client has added, such as approvals of tools.
	serverTables = regexp.MustCompile(`(?m)(\r?\n|^)\[mcp_servers\.recollect(\..*)?\]\r?\n([^\[#\r\n].*\n?)*`)
)

func (c Client) editTOMLServers(doc string, server serverEntry, remove bool) (string, error) {
	var config struct {
		Servers map[string]serverEntry `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal([]byte(doc), &config); err != nil {
		return "", err
	}
	present, found := config.Servers["recollect"]
	if found && !c.isOurs(present.Args) || !found && remove {
		if remove {
			return doc, nil
		}
		return "", errOwnServer
	}
	fields, err := toml.Marshal(server)
	table := "\n[mcp_servers.recollect]\n" + string(fields)
	edited := doc + table
	if remove {
		edited = serverTables.ReplaceAllLiteralString(doc, "")
	} else if found {
		edited = serverTable.ReplaceAllLiteralString(doc, table)
	}
	// A key that the user has added to the table would fall to the table above it.
	before, _, _ := otherSettings(doc)
	after, left, broken := otherSettings(edited)
	if broken != nil || remove && left || !reflect.DeepEqual(before, after) {
		return "", errors.New("[mcp_servers.recollect] cannot be edited without changing what you wrote: remove that table by hand")
	}
	return edited, err
}

// otherSettings returns all that a TOML file sets but for Recollect's server, and whether it has that.
func otherSettings(doc string) (settings map[string]any, hasServer bool, err error) {
	settings = map[string]any{}
	err = toml.Unmarshal([]byte(doc), &settings)
	servers, _ := settings["mcp_servers"].(map[string]any)
	_, hasServer = servers["recollect"]
	if delete(servers, "recollect"); len(servers) == 0 {
		delete(settings, "mcp_servers")
	}
	return settings, hasServer, err
}

func (c Client) editHooks(doc, line string, remove bool) (string, error) {
	ours := regexp.MustCompile(`(?i)recollect[^/\\ ]* hook ` + c.Name + `( |$)`)
	return editJSON(doc, func(doc string) (_ string, err error) {
		for _, event := range c.events {
			path := ""
			for g, group := range gjson.Get(doc, "hooks."+event).Array() {
				for h, hook := range group.Get("hooks").Array() {
					if command := hook.Get("command").Str; command == line || ours.MatchString(command) {
						path = fmt.Sprintf("hooks.%s.%d.hooks.%d", event, g, h)
					}
				}
			}
			switch {
			case path != "" && remove:
				doc, err = deletePath(doc, path)
			case path != "":
				doc, err = sjson.Set(doc, path+".command", line)
			case !remove && gjson.Get(doc, "hooks."+event).IsObject():
				err = fmt.Errorf("hooks.%s is no list", event)
			case !remove:
				doc, err = sjson.Set(doc, "hooks."+event+".-1", map[string]any{"hooks": []any{map[string]any{"type": "command", "command": line, "timeout": 30}}})
			}
			if err != nil {
				return "", err
			}
		}
		return doc, nil
	})
}

// editJSON edits a JSON object, for which an empty file stands too.
func editJSON(doc string, edit func(string) (string, error)) (string, error) {
	const created = "{}\n\n" // its ending tells a file that was made here from one that was {} before
	whole := doc
	if strings.TrimSpace(doc) == "" {
		whole = created
	}
	object := strings.TrimSpace(whole)
	if err := json.Unmarshal([]byte(object), new(map[string]json.RawMessage)); err != nil {
		return "", fmt.Errorf("it is no JSON object: %w", err)
	}
	edited, err := edit(object)
	if err != nil || edited == object {
		return doc, err
	}
	if whole = strings.Replace(whole, object, edited, 1); whole == created {
		return "", nil
	}
	return whole, nil
}

// deletePath deletes a value, and each object or list above it that this leaves empty.
// A key of the file itself stays if a space follows its colon, since Plan writes none.
func deletePath(doc, path string) (string, error) {
	for {
		rest, err := sjson.Delete(doc, path)
		end := strings.LastIndexByte(path, '.')
		if err != nil || end < 0 {
			return rest, err
		}
		doc, path = rest, path[:end]
		parent := gjson.Get(doc, path)
		if len(strings.Join(strings.Fields(parent.Raw), "")) > 2 || !strings.Contains(path, ".") && !strings.HasSuffix(doc[:parent.Index], ":") {
			return doc, nil
		}
	}
}

var needsQuotes = regexp.MustCompile(`[^\w@%+=:,./-]`)

// shellLine writes a command as a POSIX shell reads it.
func shellLine(command string, args ...string) string {
	words := append([]string{command}, args...)
	for i, word := range words {
		if needsQuotes.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
