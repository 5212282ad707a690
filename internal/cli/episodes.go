package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
)

func (a *app) episodesCommand() *cobra.Command {
	return group("episodes", "Record how tasks went, and recall what was done next",
		a.episodesImport(), a.episodesList(), a.episodesShow(), a.episodesSimilar(), a.episodesNext(), a.episodesReward())
}

func (a *app) episodesImport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import PATH", Short: "Read JSON Lines of episodes, or of tool-calling transcripts with a reward", Args: cobra.ExactArgs(1),
		Long: `Reads episodes, or tool-calling transcripts with a reward, from a file, a folder or
an archive, or from standard input for "-".`,
	}
	req, out := recollect.ImportEpisodesRequest{Wait: true}, a.printer(cmd)
	cmd.Flags().BoolVar(&req.Restore, "restore", false, "store again what had been forgotten")
	encodingFlag(cmd.Flags(), &req.Encoding)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		if req.Path = args[0]; req.Path == "-" {
			req.Path, req.Reader = "standard input", a.Stdin
		}
		got, err := space.ImportEpisodes(ctx, req)
		for _, refusal := range got.Errors {
			a.notef("%s", refusal)
		}
		if err != nil && !errors.Is(err, recollect.ErrBadRecords) {
			return err
		}
		if cause := got.Embedding.Error; cause != nil {
			a.warn([]string{*cause})
		}
		return errors.Join(err, out.print(got, func() {
			a.printf("Stored %s: %d unchanged, %d forgotten before, %d refused.", count(got.Stored, "episode"), got.Unchanged, got.Forgotten, got.Refused)
		}))
	})
}

func reward(r *float64) string {
	if r == nil {
		return "none"
	}
	return strconv.FormatFloat(*r, 'g', -1, 64)
}

func (a *app) episodesList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List episodes", Args: cobra.NoArgs}
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		episodes, err := allPages(func(p recollect.Paging) (recollect.Page[recollect.EpisodeSummary], error) {
			return space.Episodes(ctx, p)
		})
		if err != nil {
			return err
		}
		return out.print(episodes, func() {
			var rows [][]string
			for _, e := range episodes {
				rows = append(rows, []string{e.ID, day(e.Time), strconv.Itoa(e.StepCount), reward(e.Reward), e.Task})
			}
			a.table([]string{"ID", "TIME", "STEPS", "REWARD", "TASK"}, rows, "No episodes.")
		})
	})
}

func (a *app) episodesShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show an episode's steps, with their velocity and change points", Args: cobra.ExactArgs(1)}
	var q recollect.TrajectoryQuery
	cmd.Flags().IntVar(&q.From, "from", 0, "the first step, counted from 0")
	cmd.Flags().IntVar(&q.Limit, "limit", 100, "the most steps, up to 1,000")
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) (err error) {
		var shown struct {
			recollect.TrajectoryPage
			Dynamics recollect.Dynamics `json:"dynamics"`
		}
		q.ID = args[0]
		if shown.TrajectoryPage, err = space.Trajectory(ctx, q); err != nil {
			return asUsage(err)
		}
		if shown.Dynamics, err = space.Dynamics(ctx, q.ID); err != nil {
			return err
		}
		return out.print(shown, func() {
			a.printf("%s\nreward %s, %s, mean velocity %.2f, noise %.3f", oneLine(shown.Task), reward(shown.Reward),
				count(shown.StepCount, "step"), shown.Dynamics.MeanVelocity, shown.Dynamics.Noise)
			for i, step := range shown.Steps {
				if slices.Contains(shown.Dynamics.ChangePoints, shown.From+i) {
					a.printf("  -- change point --")
				}
				a.section(strconv.Itoa(shown.From+i), step.State, "> "+step.Action)
			}
		})
	})
}

// searchFlags declares what the searches of episodes share.
func searchFlags(f *pflag.FlagSet, s *recollect.EpisodeSearch) {
	f.StringVar(&s.Task, "task", "", "the task at hand")
	f.StringVar(&s.State, "state", "", "what the agent sees")
	f.IntVar(&s.Limit, "limit", 5, "the most episodes")
	f.IntVar(&s.MaxTokens, "max-tokens", 600, "the size of the prompt block")
	numberFlag(f, &s.MinReward, "min-reward", "only runs with at least this `reward`")
	numberFlag(f, &s.MaxReward, "max-reward", "only runs with at most this `reward`")
	numberFlag(f, &s.Filter.MaxNoise, "max-noise", "only runs whose velocity has at most this `variance` (see episodes show)")
	metadataFlag(f, &s.Filter.Metadata)
	timeFlag(f, &s.Filter.After, "after", "only runs from then on")
	timeFlag(f, &s.Filter.Before, "before", "only runs before then")
}

func (a *app) printBlock(block string, warnings []string) {
	if block == "" {
		block = "No episode matches."
	}
	a.printf("%s", block)
	a.warn(warnings)
}

func (a *app) episodesSimilar() *cobra.Command {
	cmd := &cobra.Command{Use: "similar", Short: "Find the episodes nearest to a task", Args: cobra.NoArgs}
	var q recollect.SimilarEpisodesQuery
	searchFlags(cmd.Flags(), &q.Search)
	numberFlag(cmd.Flags(), &q.Alpha, "alpha", "the `weight` of meaning against time, from 0 to 1 (default 1)")
	timeFlag(cmd.Flags(), &q.Time, "time", "the moment to be near")
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		reply, err := space.SimilarEpisodes(ctx, q)
		if err != nil {
			return asUsage(err)
		}
		return out.print(reply, func() { a.printBlock(reply.Context, reply.Warnings) })
	})
}

func (a *app) episodesNext() *cobra.Command {
	cmd := &cobra.Command{Use: "next", Short: "Show what was done next from a state like this one", Args: cobra.NoArgs}
	var q recollect.NextStepsQuery
	searchFlags(cmd.Flags(), &q.Search)
	cmd.Flags().StringArrayVar(&q.RecentActions, "recent-action", nil, "an action taken so far, oldest first (repeatable)")
	cmd.Flags().IntVar(&q.Failures, "failures", 0, "also up to so many failed runs, as warnings")
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		reply, err := space.NextSteps(ctx, q)
		if err != nil {
			return asUsage(err)
		}
		return out.print(reply, func() { a.printBlock(reply.Context, reply.Warnings) })
	})
}

func (a *app) episodesReward() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reward ID REWARD", Short: "Set the reward of an episode",
		Example: "  recollect episodes reward run-7 1\n  recollect episodes reward run-8 -- -1", Args: cobra.ExactArgs(2),
	}
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		value, err := strconv.ParseFloat(args[1], 64)
		if err != nil {
			return usagef("reward: %q is not a number", args[1])
		}
		return asUsage(space.SetReward(ctx, args[0], value))
	})
}
