package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Forget a message, a conversation, an episode, old data or a whole space",
		Long: `Removes messages and the notes that cite them or carry their words, at once and
with no model call. Reading the same logs again does not bring them back, unless
distill is given --restore.`,
		Example: `  recollect forget --space ada --conversation c1 --message m7
  recollect forget --space ada --before 2024-01-01 --dry-run
  recollect forget --space ada --all`,
		Args: cobra.NoArgs,
	}
	var what recollect.Forget
	f, out := cmd.Flags(), a.printer(cmd)
	f.StringVar(&what.Conversation, "conversation", "", "this conversation")
	f.StringVar(&what.Message, "message", "", "only this message of the conversation")
	f.StringVar(&what.Episode, "episode", "", "this episode")
	timeFlag(f, &what.Before, "before", "what was said before then")
	f.BoolVar(&what.All, "all", false, "the whole space")
	f.BoolVar(&what.DryRun, "dry-run", false, "count, and change nothing")
	cmd.MarkFlagsOneRequired("conversation", "episode", "before", "all")
	a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		// An unset shell variable must not widen what is forgotten.
		for _, name := range []string{"conversation", "message", "episode"} {
			if flag := f.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return usagef("--%s is empty", name)
			}
		}
		gone, err := space.Forget(ctx, what)
		if err != nil {
			return asUsage(err)
		}
		return out.print(gone, func() {
			verb := "Forgot"
			if what.DryRun {
				verb = "Would forget"
			}
			a.printf("%s %s, %s and %s.", verb, count(gone.Messages, "message"), count(gone.Notes, "note"), count(gone.Episodes, "episode"))
		})
	})
	// If only the last of several values counted, the user would think the others forgotten too.
	onlyOnce(f, "conversation", "message", "episode", "before")
	return cmd
}
