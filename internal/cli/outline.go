package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) outlineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "outline [TAG]",
		Short: "List the tags of a space, or read what is filed under one",
		Example: `  recollect outline --space ada
  recollect outline --space ada "pet health" --cue Miso`,
		Args: cobra.MaximumNArgs(1),
	}
	var q recollect.FiledQuery
	cmd.Flags().StringVar(&q.Cue, "cue", "", "read only what is filed under this name, thing or place")
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		if len(args) > 0 {
			q.Tag = args[0]
		} else if q.Cue == "" {
			return a.printOutline(ctx, space, out)
		}
		filed, err := allPages(func(p recollect.Paging) (recollect.Page[recollect.Evidence], error) {
			q.Cursor, q.Limit = p.Cursor, 200
			return space.Filed(ctx, q)
		})
		if err != nil {
			return asUsage(err)
		}
		return out.print(filed, func() {
			if a.printEvidence(filed); len(filed) == 0 {
				a.notef("Nothing is filed there. `recollect outline` lists the tags.")
			}
		})
	})
}

func (a *app) printOutline(ctx context.Context, space *recollect.Space, out *printer) error {
	tags, err := allPages(func(p recollect.Paging) (recollect.Page[recollect.Tag], error) { return space.Outline(ctx, p) })
	if err != nil {
		return err
	}
	return out.print(tags, func() {
		var rows [][]string
		for _, t := range tags {
			rows = append(rows, []string{t.Tag, strconv.Itoa(t.Notes), strconv.Itoa(t.Count - t.Notes), t.From, t.To})
		}
		a.table([]string{"TAG", "NOTES", "PASSAGES", "FROM", "TO"}, rows, "No tags: the space is empty.")
	})
}
