package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export", Short: "Write a whole space to standard output, as JSON Lines",
		Example: "  recollect export --space ada > ada.jsonl", Args: cobra.NoArgs,
	}
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		if err := space.Export(ctx, a.Stdout); err != nil {
			return err
		}
		// A mistyped name must not give an empty export that looks like a backup.
		conversations, err := space.Conversations(ctx, recollect.Paging{Limit: 1})
		if err != nil || len(conversations.Items) > 0 {
			return err
		}
		episodes, err := space.Episodes(ctx, recollect.Paging{Limit: 1})
		if err == nil && len(episodes.Items) == 0 {
			a.warn([]string{fmt.Sprintf("space %q holds no message or episode: `recollect spaces` lists the spaces", space.Name())})
		}
		return err
	})
}

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import FILE", Short: "Read an export back into an empty space, with no model call",
		Long:    `Reads an export, plain or gzipped, or standard input for "-". For chat logs, use distill.`,
		Example: "  recollect import --space ada --store neo4j://localhost ada.jsonl", Args: cobra.ExactArgs(1),
	}
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		r := a.Stdin
		if args[0] != "-" {
			f, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer f.Close()
			r = f
		}
		got, err := space.Import(ctx, r)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return out.print(got, func() {
			a.printf("Imported %s, %s and %s.", count(got.Messages, "message"), count(got.Notes, "note"), count(got.Episodes, "episode"))
		})
	})
}
