package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/agent"
)

func (a *app) setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "setup " + strings.Join(agent.Names, "|"), Short: "Add Recollect to a coding agent or a desktop client",
		Long: `Adds the MCP server to the client's configuration, and for Claude Code and Codex
the hooks too. All else in its files stays, and running it again changes nothing.
A store that is set now is the one that the client will use.`,
		Args: cobra.ExactArgs(1),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would change")
	remove := cmd.Flags().Bool("remove", false, "take out what setup added; the memory stays")
	past := cmd.Flags().Bool("import", false, "also store the past transcripts of the project in this folder, without asking")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := agent.Named(args[0], a.Getenv)
		if err != nil {
			return usageError{err}
		}
		command, err := a.ownCommand(client.Name)
		if err != nil {
			return err
		}
		changes, err := client.Plan(command, *remove)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if err := a.apply(change, *remove, *dryRun); err != nil {
				return err
			}
		}
		if *dryRun {
			return nil
		}
		if err := a.recordSetup(client.Name, command, *remove); err != nil || *remove {
			return err
		}
		a.notef("Restart %s, and approve the hooks and the server if it asks. `recollect doctor` checks them.", client.Name)
		return a.offerImport(cmd.Context(), client, *past)
	}
	return cmd
}

// ownCommand returns how to start this binary on the present store.
func (a *app) ownCommand(client string) (command agent.Command, err error) {
	if command.Path, err = os.Executable(); err != nil {
		return command, err
	}
	switch store := a.memory.Store; {
	case hasPassword(store): // other users could read it in the client's files and among the processes
		command.Args = []string{"--store-file", a.setupFile(client + ".store")}
	case strings.Contains(store, "://"):
		command.Args = []string{"--store", store}
	case store != "":
		store, err = filepath.Abs(store)
		command.Args = []string{"--store", store}
	}
	return command, err
}

func hasPassword(store string) bool {
	return strings.Contains(store, "://") && strings.Contains(store, "@")
}

func (a *app) apply(change agent.Change, remove, dryRun bool) error {
	if !change.Needed() {
		a.printf("%s: nothing to change", change.Path)
		return nil
	}
	verb := map[bool]string{false: "add", true: "remove"}[remove]
	if dryRun {
		a.printf("%s: would %s %s", change.Path, verb, change.What)
		return nil
	}
	a.printf("%s: %s %s", change.Path, verb, change.What)
	return change.Apply()
}

func (a *app) offerImport(ctx context.Context, client agent.Client, assumeYes bool) error {
	project := agent.ProjectSpace(".", agent.Home(a.Getenv))
	paths, err := client.Transcripts(project)
	if err != nil || len(paths) == 0 {
		return err
	}
	if !assumeYes && a.onTerminal() {
		a.notef("Store this project's %s too? [y/N]", count(len(paths), "past transcript"))
		answer, _ := bufio.NewReader(a.Stdin).ReadString('\n')
		assumeYes = strings.HasPrefix(strings.ToLower(answer), "y")
	}
	if !assumeYes {
		a.notef("This project has %s, which --import stores.", count(len(paths), "past transcript"))
		return nil
	}
	return a.withMemory(ctx, a.options(), func(memory *recollect.Memory) (failed error) {
		total := 0
		for _, path := range paths {
			stored, err := client.Store(ctx, memory, project, path)
			total, failed = total+stored[project]+stored[agent.PersonalSpace], errors.Join(failed, err)
		}
		a.printf("Stored %s in %s.", count(total, "message"), project)
		_, err := a.work(ctx, memory, recollect.WorkOptions{Space: project})
		return errors.Join(failed, err)
	})
}

// setupFile returns the path of a file that says how a client was set up. Doctor
// reads the configuration only of clients that have one.
func (a *app) setupFile(name string) string {
	return filepath.Join(cmp.Or(a.Getenv("XDG_STATE_HOME"), filepath.Join(agent.Home(a.Getenv), ".local", "state")), "recollect", name)
}

func (a *app) recordSetup(client string, command agent.Command, remove bool) error {
	path, store := a.setupFile(client+".json"), a.setupFile(client+".store")
	if remove {
		return errors.Join(os.RemoveAll(path), os.RemoveAll(store))
	}
	record, err := json.Marshal(command)
	err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, record, 0o600), os.RemoveAll(store))
	if err == nil && hasPassword(a.memory.Store) {
		err = os.WriteFile(store, []byte(a.memory.Store), 0o600)
	}
	return err
}

// checkClients tests that each client that was set up still starts a binary that exists.
func (a *app) checkClients() (findings []finding) {
	for _, name := range agent.Names {
		record, err := os.ReadFile(a.setupFile(name + ".json"))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var command agent.Command
		client, _ := agent.Named(name, a.Getenv)
		err = cmp.Or(err, json.Unmarshal(record, &command))
		_, missing := exec.LookPath(command.Path)
		changes, unreadable := client.Plan(command, false)
		err = cmp.Or(err, missing, unreadable)
		for _, change := range changes {
			if err == nil && change.Needed() {
				err = fmt.Errorf("%s lacks %s", change.Path, change.What)
			}
		}
		detail := fmt.Sprintf("%s starts %s; this folder's space is %s", name, command.Path, client.Space("."))
		findings = append(findings, newFinding("client", detail, err, "Run `recollect setup "+name+"` again."))
	}
	return findings
}
