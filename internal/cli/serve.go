package cli

import (
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/httpapi"
	"github.com/recollect/recollect/internal/server/web"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the HTTP API, MCP and the inspector, and distil in the background",
		Long: "Serves the HTTP API, MCP and the inspector for all spaces, and distils in the background.\n" +
			"It listens on loopback, for the account that runs it. To serve others, first create a key with `recollect keys create`.",
		Args: cobra.NoArgs,
	}
	cfg := httpapi.Defaults
	cfg.Version, cfg.Inspector = version(), web.Handler()
	asSettings(cmd.Flags(), func(f *pflag.FlagSet) {
		f.StringVar(&cfg.Addr, "addr", cfg.Addr, "the address to listen on")
		f.BoolVar(&cfg.AllowNoKeys, "allow-no-keys", false, "serve other accounts and other machines although the store has no keys")
		f.StringSliceVar(&cfg.AllowedHosts, "allowed-hosts", nil, "names that a request's Host may have, besides localhost and addresses")
		f.StringSliceVar(&cfg.AllowedOrigins, "allowed-origins", nil, "web origins whose pages may call the API")
		f.StringVar(&cfg.MCPSpace, "mcp-space", recollect.DefaultSpace, "the space of an MCP client whose URL and key name none")
		f.IntVar(&cfg.Workers, "parallel", 4, "calls to the model at once, for distillation; 0 leaves background work to others")
		f.Int64Var(&cfg.MaxBodyBytes, "max-body-bytes", cfg.MaxBodyBytes, "the largest JSON request")
		f.IntVar(&cfg.MaxMessages, "max-messages", cfg.MaxMessages, "the most messages in a request")
		f.Int64Var(&cfg.MaxUploadBytes, "max-upload-bytes", cfg.MaxUploadBytes, "the largest history file or export")
		f.Float64Var(&cfg.RatePerKey, "rate-per-key", cfg.RatePerKey, "requests a second for each key; -1 is unlimited")
		f.IntVar(&cfg.MaxDeep, "max-deep", cfg.MaxDeep, "deep recalls at once; -1 is unlimited")
		f.IntVar(&cfg.Budget.Rounds, "budget-rounds", 0, "the rounds of a deep recall (default 3, or up to 8 on request)")
		f.IntVar(&cfg.Budget.Tokens, "budget-tokens", 0, "the tokens of a deep recall (default 8000, or up to 32000 on request)")
		f.IntVar(&cfg.Budget.Seconds, "budget-seconds", 0, "the seconds of a deep recall (default 300)")
		f.DurationVar(&cfg.WaitTimeout, "wait-timeout", cfg.WaitTimeout, `how long "wait": true waits`)
		f.DurationVar(&cfg.ReadTimeout, "read-timeout", cfg.ReadTimeout, "how long a request may take to arrive")
		f.DurationVar(&cfg.WriteTimeout, "write-timeout", cfg.WriteTimeout, "how long a client may take to read")
		f.DurationVar(&cfg.RequestTimeout, "request-timeout", cfg.RequestTimeout, "how long a request's work may take")
		f.DurationVar(&cfg.ShutdownTimeout, "shutdown-timeout", cfg.ShutdownTimeout, "how long requests may go on after SIGTERM")
	})
	mcpSecondsFlag(cmd, &cfg.MCPSeconds)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cfg.Workers == 0 {
			cfg.Workers = -1
		}
		opts := a.options()
		opts.Logger = a.logger(slog.LevelInfo)
		cfg.Logger = opts.Logger
		return a.withMemory(cmd.Context(), opts, func(memory *recollect.Memory) error {
			if _, err := memory.Space(cfg.MCPSpace); err != nil {
				return asUsage(err)
			}
			return httpapi.Serve(cmd.Context(), memory, cfg, func(addr string) {
				cfg.Logger.Info("listening", "url", "http://"+addr, "mode", memory.DefaultMode(), "version", cfg.Version)
			})
		})
	}
	return cmd
}
