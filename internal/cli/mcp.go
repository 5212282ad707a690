package cli

import (
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/agent"
	"github.com/recollect/recollect/internal/server/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve one space to an MCP client over standard input and output",
		Long: `An MCP client starts this command and talks to it. It distils in the background,
logs to standard error, and ends when its input does. For MCP over HTTP, see serve.`,
		Example: `  in a client's configuration:
  {"mcpServers": {"recollect": {"command": "recollect", "args": ["mcp", "--space", "ada"]}}}`,
		Args: cobra.NoArgs,
	}
	cfg := mcp.Config{Version: version()}
	name := cmd.Flags().String("space", recollect.DefaultSpace, "the space: one user's or one agent's memory")
	cmd.Flags().StringArrayVar(&cfg.Also, "also", nil, "another `space` for recall and context to read (repeatable)")
	project := cmd.Flags().String("project", "", "serve the space of the project in this `folder` (alone: the working one), and read the personal space too")
	cmd.Flags().Lookup("project").NoOptDefVal = "."
	cmd.MarkFlagsMutuallyExclusive("project", "space")
	readOnly := cmd.Flags().Bool("read-only", false, "offer no tool that writes, and do no background work")
	mcpSecondsFlag(cmd, &cfg.Budget.Seconds)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *project != "" {
			*name, cfg.Also = agent.ProjectSpace(*project, agent.Home(a.Getenv)), append(cfg.Also, agent.PersonalSpace)
		}
		opts := a.options()
		opts.Logger = a.logger(slog.LevelWarn)
		cfg.Logger = opts.Logger
		return a.withMemory(cmd.Context(), opts, func(memory *recollect.Memory) error {
			space, err := memory.Space(*name)
			if err != nil {
				return asUsage(err)
			}
			if a.onTerminal() {
				a.notef("Waiting for an MCP client on standard input. Ctrl-C ends this.")
			}
			return mcp.ServeStdio(cmd.Context(), memory, space, recollect.KeyOptions{Spaces: []string{*name}, Write: !*readOnly}, cfg, a.Stdin, a.Stdout)
		})
	}
	return cmd
}

func mcpSecondsFlag(cmd *cobra.Command, seconds *int) {
	asSettings(cmd.Flags(), func(f *pflag.FlagSet) {
		f.IntVar(seconds, "mcp-seconds", mcp.DefaultSeconds, "the seconds after which a deep recall over MCP returns what it has found")
	})
}
