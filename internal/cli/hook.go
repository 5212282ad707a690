package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/agent"
)

// The longest that a hook keeps the agent waiting for a block, and for a transcript to be stored.
const blockTime, storeTime = 4 * time.Second, 25 * time.Second

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use: "hook claude-code|codex", Short: "Answer a hook of a coding agent",
		Long: `The agent runs this with an event on standard input; see setup. At the start of a
conversation and on each prompt it prints the block for the turn, and when a turn
ends it stores what is new. On any failure it logs, prints nothing and exits 0.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v", cause)
				}
			}()
			client, err := agent.Named(args[0], a.Getenv)
			if err != nil || !client.HasHooks() {
				return usagef("%q has no hooks: use claude-code or codex", args[0])
			}
			var event agent.Event
			if err := json.NewDecoder(a.Stdin).Decode(&event); err != nil {
				return fmt.Errorf("read the hook's event: %w", err)
			}
			return a.hook(cmd, client, event)
		},
	}
}

func (a *app) hook(cmd *cobra.Command, client agent.Client, event agent.Event) error {
	if client.Name == "claude-code" { // whose cwd follows the agent's cd
		event.Dir = cmp.Or(a.Getenv("CLAUDE_PROJECT_DIR"), event.Dir)
	}
	project, limit := agent.ProjectSpace(event.Dir, agent.Home(a.Getenv)), storeTime
	if event.WantsBlock() {
		limit = blockTime
	} else if !event.EndsTurn() || event.Transcript == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), limit)
	defer cancel()
	return a.withMemory(ctx, a.options(), func(memory *recollect.Memory) error {
		if event.EndsTurn() {
			stored, err := client.Store(ctx, memory, project, event.Transcript)
			for space, n := range stored {
				if n > 0 && a.Start != nil {
					err = errors.Join(err, a.Start([]string{"distill", "--space", space}, settingsAsVariables(cmd.Flags())))
				}
			}
			return err
		}
		space, err := memory.Space(project)
		if err != nil {
			return err
		}
		block, err := client.Block(ctx, space, event)
		if err == nil {
			_, err = io.WriteString(a.Stdout, block)
		}
		return err
	})
}

// settingsAsVariables returns the settings that were given as flags, for another process.
func settingsAsVariables(flags *pflag.FlagSet) (env []string) {
	flags.Visit(func(f *pflag.Flag) {
		for _, variable := range f.Annotations[variableKey] {
			if list, ok := f.Value.(pflag.SliceValue); ok {
				env = append(env, variable+"="+list.GetSlice()[0])
			} else {
				env = append(env, variable+"="+f.Value.String())
			}
		}
	})
	return env
}
