// Package cli is the recollect command: a file for each subcommand, over the
// public API. Results go to standard output, and progress and logs to standard
// error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

// The exit statuses, besides 0.
const (
	exitFailed = 1 // failed, or partly failed
	exitUsage  = 2
)

// Env is what a command takes from its process.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// Start, if set, runs this binary in the background with more variables.
	Start func(args, env []string) error
}

// app is one invocation.
type app struct {
	Env
	settings
	running bool // the command line was accepted
}

// Main runs the command as a process. SIGINT or SIGTERM stops it cleanly, and a
// second one at once.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return Run(ctx, args, Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Start: startDetached})
}

func startDetached(args, env []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), self, args...)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), env...), detached
	return cmd.Start()
}

// MainAs is Main for a binary that is one subcommand.
func MainAs(subcommand string, args []string) int {
	if slices.Equal(args, []string{"--version"}) {
		return Main(args)
	}
	return Main(append([]string{subcommand}, args...))
}

// Run runs a command line, and returns its exit status.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	a.notef("recollect: %v", err)
	if cmd.Name() == "hook" { // an agent may read any other status as an order to block the prompt
		return 0
	}
	if !a.running || errors.As(err, new(usageError)) {
		a.notef("Run '%s --help' for usage.", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "recollect",
		Short: "Long-term memory for LLM agents",
		Long: `Recollect distils conversations into a graph of cues, tags and contents, and
reconstructs answers from it. It works with no model and no server to set up.

A flag marked [$NAME] can also be set by that variable. Rarer settings, such as
limits and timeouts, are listed in docs/configuration.md.`,
		Example: `  recollect distill chats/                 remember a folder of histories
  recollect ask "When did I get my dog?"   recall
  recollect serve                          the HTTP API, MCP and the inspector`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(a.readEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			a.running = true
			return nil
		},
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetVersionTemplate("recollect {{.Version}}\n")
	a.declareSettings(root.PersistentFlags())
	root.AddCommand(
		a.distillCommand(), a.askCommand(), a.contextCommand(), a.outlineCommand(), a.serveCommand(), a.mcpCommand(), a.keysCommand(), a.statusCommand(), a.spacesCommand(), a.factsCommand(), a.aliasesCommand(),
		a.forgetCommand(), a.retentionCommand(), a.exportCommand(), a.importCommand(), a.episodesCommand(), a.evalCommand(), a.setupCommand(), a.hookCommand(), a.doctorCommand(), a.versionCommand(),
	)
	refuseSecondSpace(root)
	return root
}

// usageError is a mistake in the command line that is found as the command runs.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// asUsage blames the command line if a request built from it was refused.
func asUsage(err error) error {
	if errors.As(err, new(*recollect.InputError)) {
		return usageError{err}
	}
	return err
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			return usagef("%s needs one of %v", cmd.Name(), names)
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

// withMemory opens the store for the length of fn.
func (a *app) withMemory(ctx context.Context, opts recollect.Options, fn func(*recollect.Memory) error) error {
	memory, err := recollect.Open(ctx, opts)
	if err != nil {
		return err
	}
	return errors.Join(fn(memory), memory.Close())
}

// runsOnStore makes cmd run on the store that the settings name.
func (a *app) runsOnStore(cmd *cobra.Command, run func(ctx context.Context, memory *recollect.Memory, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withMemory(cmd.Context(), a.options(), func(memory *recollect.Memory) error { return run(cmd.Context(), memory, args) })
	}
	return cmd
}

// runsOnSpace makes cmd run on the space that its --space flag names.
func (a *app) runsOnSpace(cmd *cobra.Command, run func(ctx context.Context, space *recollect.Space, args []string) error) *cobra.Command {
	name := cmd.Flags().String("space", recollect.DefaultSpace, "the space: one user's or one agent's memory")
	return a.runsOnStore(cmd, func(ctx context.Context, memory *recollect.Memory, args []string) error {
		space, err := memory.Space(*name)
		if err != nil {
			return asUsage(err)
		}
		return run(ctx, space, args)
	})
}

// refuseSecondSpace makes --space refuse a second value in every command that takes only one.
func refuseSecondSpace(cmd *cobra.Command) {
	if flag := cmd.Flags().Lookup("space"); flag != nil && flag.Value.Type() == "string" {
		onlyOnce(cmd.Flags(), "space")
	}
	for _, sub := range cmd.Commands() {
		refuseSecondSpace(sub)
	}
}

// checkSpace refuses a bad name for a --space flag whose absence means all
// spaces. An empty name, as from an unset shell variable, never means all.
func checkSpace(cmd *cobra.Command, memory *recollect.Memory, name string) error {
	if !cmd.Flags().Changed("space") {
		return nil
	}
	_, err := memory.Space(name)
	return asUsage(err)
}
