package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/text/dates"
)

func (a *app) factsCommand() *cobra.Command {
	return group("facts", "List, read, correct and retract the facts that a model has distilled",
		a.factsList(), a.factsProfile(), a.factsShow(), a.factsCorrect(), a.factsRetract())
}

func (a *app) factsList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List facts", Args: cobra.NoArgs}
	var q recollect.FactQuery
	cmd.Flags().StringVar(&q.Subject, "subject", "", "only about this subject")
	cmd.Flags().BoolVar(&q.Outdated, "outdated", false, "also those that do not hold today: outdated, retracted or planned")
	out := a.printer(cmd)
	return a.inSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		facts, err := all(func(p recollect.Paging) (recollect.Page[recollect.Note], error) {
			q.Paging = p
			return space.Facts(ctx, q)
		})
		if err != nil {
			return asUsage(err)
		}
		slices.SortStableFunc(facts, func(x, y recollect.Note) int {
			return cmp.Or(cmp.Compare(x.Subject, y.Subject), cmp.Compare(x.Attribute, y.Attribute), x.SaidAt.Compare(y.SaidAt))
		})
		return out.print(facts, func() {
			var rows [][]string
			for _, f := range facts {
				rows = append(rows, []string{f.ID, day(f.SaidAt), standing(f), f.Subject, f.Text})
			}
			a.table([]string{"ID", "SAID", "STATE", "SUBJECT", "FACT"}, rows, "No facts. They are made when messages are distilled with a model.")
		})
	})
}

func standing(n recollect.Note) string {
	switch {
	case n.Retracted:
		return "retracted"
	case n.Outdated:
		return "outdated"
	case n.Status != "":
		return string(n.Status)
	case len(n.Contradicts) > 0:
		return "contradicted"
	case n.Standing:
		return "standing"
	}
	return "current"
}

func (a *app) factsProfile() *cobra.Command {
	cmd := &cobra.Command{Use: "profile SUBJECT", Short: "Show what holds of a subject now, by aspect", Args: cobra.ExactArgs(1)}
	out := a.printer(cmd)
	return a.inSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		profile, err := space.Profile(ctx, args[0])
		if err != nil {
			return asUsage(err)
		}
		return out.print(profile, func() {
			var rows [][]string
			for _, aspect := range profile.Aspects {
				for _, f := range aspect.Facts {
					rows = append(rows, []string{aspect.Name, day(f.SaidAt), f.Text})
				}
			}
			a.table([]string{"ASPECT", "SAID", "FACT"}, rows, "Nothing is known of that subject.")
		})
	})
}

func (a *app) factsShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a fact, or any evidence, with its history, sources and links", Args: cobra.ExactArgs(1)}
	out := a.printer(cmd)
	return a.inSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		note, err := space.Note(ctx, args[0])
		if err != nil {
			return asUsage(err)
		}
		return out.print(note, func() { a.printNote(note) })
	})
}

func (a *app) printNote(n recollect.NoteDetail) {
	a.printf("%s %s (%s)", n.Kind, n.ID, standing(n.Note))
	a.section("text", n.Text)
	a.section("context", n.Context)
	a.section("when", dates.Brief(n.Happened))
	a.section("cues", strings.Join(n.Cues, ", "))
	a.section("tags", strings.Join(n.Tags, ", "))
	var said, history, revisions, links []string
	for _, m := range n.Messages {
		said = append(said, fmt.Sprintf("%s %s/%s %q", day(m.Time), m.Conversation, m.ID, m.Content))
	}
	for _, h := range n.History {
		history = append(history, fmt.Sprintf("%s %s (%s)", day(h.SaidAt), h.Text, standing(h)))
	}
	for _, r := range n.Revisions {
		revisions = append(revisions, fmt.Sprintf("%s %s %v, because of %s", day(r.SaidAt), cmp.Or(r.Text, r.Context), r.Tags, sources(r.Sources)))
	}
	for _, l := range n.Links {
		arrow := "→"
		if l.Incoming {
			arrow = "←"
		}
		links = append(links, fmt.Sprintf("%s %s %s %q", cmp.Or(l.Relation, string(l.Link)), arrow, l.ID, l.Text))
	}
	a.section("sources", said...)
	a.section("history", history...)
	a.section("revised", revisions...)
	a.section("links", links...)
}

func (a *app) factsCorrect() *cobra.Command {
	cmd := &cobra.Command{Use: "correct ID TEXT", Short: "Replace a wrong fact by your own words; it outlasts a rebuild", Args: cobra.ExactArgs(2)}
	out := a.printer(cmd)
	return a.inSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		note, err := space.Correct(ctx, args[0], args[1])
		if err != nil {
			return asUsage(err)
		}
		return out.print(note, func() { a.printNote(note) })
	})
}

func (a *app) factsRetract() *cobra.Command {
	cmd := &cobra.Command{Use: "retract ID", Short: "Mark a fact as wrong, so that it is no longer recalled", Args: cobra.ExactArgs(1)}
	return a.inSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		return asUsage(space.Retract(ctx, args[0]))
	})
}
