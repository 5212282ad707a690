package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show pending and failed work, with causes and tokens", Args: cobra.NoArgs}
	space := cmd.Flags().String("space", "", "only this space (default: all)")
	retry := cmd.Flags().Bool("retry", false, "first queue parked work again, for the next distill or a running server")
	out := a.printer(cmd)
	return a.runsOnStore(cmd, func(ctx context.Context, memory *recollect.Memory, _ []string) error {
		if err := checkSpace(cmd, memory, *space); err != nil {
			return err
		}
		if *retry {
			n, err := memory.Retry(ctx, *space)
			if err != nil {
				return err
			}
			a.notef("Queued %s again.", count(n, "job"))
		}
		status, err := memory.Status(ctx, *space)
		if err != nil {
			return err
		}
		return out.print(status, func() { a.printStatus(status) })
	})
}

func (a *app) printStatus(s recollect.WorkStatus) {
	a.printf("Pending:  %s", count(s.Pending, "job"))
	if s.Oldest != nil {
		a.printf("Oldest:   queued at %s", s.Oldest.Format(time.RFC3339))
	}
	if s.AwaitingModel > 0 {
		a.printf("Waiting:  %s, until a model is set with RECOLLECT_LLM_MODEL", count(s.AwaitingModel, "window"))
	}
	a.printf("Failed:   %s", count(s.Failed, "job"))
	a.printf("Spent:    %s", cost(s.Spent))
	if s.Windows > 0 {
		a.printf("To spend: about %s", cost(s.Estimated))
	}
	a.printFailures(s.Failures)
}

func (a *app) printFailures(failures []recollect.WorkFailure) {
	for _, f := range failures {
		fate := "will be tried again"
		switch {
		case f.Parked && f.Transient:
			fate = "parked until the next run"
		case f.Parked:
			fate = "parked until `recollect distill --retry`"
		}
		a.printf("%s: %s %s: %s", f.Space, count(f.Jobs, f.Kind+" job"), fate, f.Cause)
	}
}

func (a *app) spacesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "spaces", Short: "List the spaces", Args: cobra.NoArgs}
	out := a.printer(cmd)
	return a.runsOnStore(cmd, func(ctx context.Context, memory *recollect.Memory, _ []string) error {
		spaces, err := allPages(func(p recollect.Paging) (recollect.Page[recollect.SpaceInfo], error) {
			return memory.Spaces(ctx, recollect.SpaceQuery{Paging: p})
		})
		if err != nil {
			return err
		}
		return out.print(spaces, func() {
			for _, s := range spaces {
				a.printf("%s", s.Name)
			}
		})
	})
}
