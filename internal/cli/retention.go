package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) retentionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retention",
		Short: "Show or set how long a space keeps messages and episodes",
		Long: `The period counts from when each was stored. Setting it forgets at once what is
older, and the rest as it comes of age.`,
		Example: `  recollect retention --space ada --days 90
  recollect retention --space ada --days 0     for ever`,
		Args: cobra.NoArgs,
	}
	days, out := cmd.Flags().Int("days", 0, "set the period; 0 is for ever"), a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		if cmd.Flags().Changed("days") {
			if err := space.SetRetention(ctx, recollect.Retention{Days: *days}); err != nil {
				return asUsage(err)
			}
		}
		r, err := space.Retention(ctx)
		if err != nil {
			return err
		}
		return out.print(r, func() {
			period := count(r.Days, "day")
			if r.Days == 0 {
				period = "ever"
			}
			a.printf("Messages and episodes are kept for %s.", period)
		})
	})
}
