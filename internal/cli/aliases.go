package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) aliasesCommand() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List aliases", Args: cobra.NoArgs}
	out := a.printer(list)
	a.runsOnSpace(list, func(ctx context.Context, space *recollect.Space, _ []string) error {
		aliases, err := space.Aliases(ctx)
		if err != nil {
			return err
		}
		return out.print(aliases, func() {
			var rows [][]string
			for _, alias := range aliases {
				from := sources(alias.Sources)
				if alias.ByPerson {
					from = "a person"
				}
				rows = append(rows, []string{alias.Name, alias.Of, from})
			}
			a.table([]string{"ALIAS", "NAME", "FROM"}, rows, "No aliases.")
		})
	})
	add := a.runsOnSpace(&cobra.Command{Use: "add ALIAS NAME", Short: "Make ALIAS another name for NAME", Args: cobra.ExactArgs(2)},
		func(ctx context.Context, space *recollect.Space, args []string) error {
			return asUsage(space.Alias(ctx, args[0], args[1]))
		})
	remove := a.runsOnSpace(&cobra.Command{Use: "remove ALIAS", Short: "Undo an alias, and keep a model from making it again", Args: cobra.ExactArgs(1)},
		func(ctx context.Context, space *recollect.Space, args []string) error {
			return asUsage(space.Unalias(ctx, args[0]))
		})
	return group("aliases", "List, add and remove other names for a person or thing", list, add, remove)
}
