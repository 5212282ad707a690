package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) contextCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "context MESSAGE",
		Short: "Print the block that an assistant should have for a turn",
		Long: `Prints the standing instructions and constraints, and then what bears on the
message, which may be nothing. It calls no chat model.`,
		Example: `  recollect context --space ada "Order me some hummus"`,
		Args:    cobra.MinimumNArgs(1),
	}
	var t recollect.Turn
	f, out := cmd.Flags(), a.printer(cmd)
	f.StringArrayVar(&t.Recent, "recent", nil, "an earlier turn, oldest first (repeatable)")
	f.StringVar(&t.Conversation, "conversation", "", "the live conversation, which is left out")
	f.StringArrayVar(&t.Also, "also", nil, "another `space` to read (repeatable)")
	f.IntVar(&t.MaxTokens, "max-tokens", 1500, "the size of the block")
	metadataFlag(f, &t.Filter.Metadata)
	whereFlag(f, &t.Filter.Where)
	timeFlag(f, &t.Now, "now", `what "today" means`)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, words []string) error {
		t.Message = strings.Join(words, " ")
		block, err := space.Context(ctx, t)
		if err != nil {
			return asUsage(err)
		}
		return out.print(block, func() {
			if a.warn(block.Warnings); block.Context != "" {
				a.printf("%s", strings.TrimSuffix(block.Context, "\n"))
			}
		})
	})
}
