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
	return group("facts", "List, add, read and correct facts",
		a.factsList(), a.factsAdd(), a.factsProfile(), a.factsShow(), a.factsCorrect(),
		a.factsChange("retract", "Mark a fact as wrong, so that it is no longer recalled", (*recollect.Space).Retract),
		a.factsChange("end", "Record that a fact was true, and holds no longer", (*recollect.Space).EndFact),
		a.factsChange("mark", "Make a fact standing, so that every turn's context holds it", setStanding(true)),
		a.factsChange("unmark", "Keep a fact, but not as a standing one", setStanding(false)))
}

func (a *app) factsAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add TEXT", Short: "Add a fact in your own words; it needs no model", Args: cobra.ExactArgs(1),
		Example: `  recollect facts add "Ada lives in Milan." --subject Ada --attribute city --value Milan --tag home
  recollect facts add "Give prices with VAT." --standing`,
	}
	var fact recollect.NewFact
	f := cmd.Flags()
	f.StringVar(&fact.Subject, "subject", "", "whom or what it is about (default: user)")
	f.StringVar(&fact.Attribute, "attribute", "", "what it settles; a later value supersedes this one")
	f.StringVar(&fact.Value, "value", "", "how it settles that")
	f.StringVar(&fact.Tag, "tag", "", "one to three words to file it under")
	f.StringArrayVar(&fact.Cues, "cue", nil, "a name or thing to find it by; may be repeated")
	f.StringVar(&fact.Holds.From, "since", "", "the first day on which it holds")
	f.StringVar(&fact.Holds.To, "until", "", "the last day on which it holds")
	f.StringVar(&fact.Replaces, "replaces", "", "the id of a fact that it supersedes")
	timeFlag(f, &fact.ExpiresAt, "expires-at", "when it is to be forgotten")
	single := f.Bool("single", false, "the attribute has one value at a time; =false if values add up (default: by the attribute)")
	standing := f.Bool("standing", false, "it should shape what an assistant does unasked (default: by its wording)")
	return a.printsNote(cmd, func(ctx context.Context, space *recollect.Space, args []string) (recollect.NoteDetail, error) {
		if fact.Text = args[0]; f.Changed("single") {
			fact.Single = single
		}
		if f.Changed("standing") {
			fact.Standing = standing
		}
		return space.AddFact(ctx, fact)
	})
}

func (a *app) factsList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List facts", Args: cobra.NoArgs}
	var q recollect.FactQuery
	cmd.Flags().StringVar(&q.Subject, "subject", "", "only about this subject")
	cmd.Flags().StringVar(&q.Search, "search", "", "only those that hold these words, or words that begin so")
	cmd.Flags().BoolVar(&q.Standing, "standing", false, "only standing facts")
	cmd.Flags().BoolVar(&q.Outdated, "outdated", false, "also those that do not hold today: outdated, retracted or planned")
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, _ []string) error {
		facts, err := allPages(func(p recollect.Paging) (recollect.Page[recollect.Note], error) {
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
				rows = append(rows, []string{f.ID, day(f.SaidAt), factState(f), f.Subject, f.Text})
			}
			a.table([]string{"ID", "SAID", "STATE", "SUBJECT", "FACT"}, rows, "No facts. A model makes them from messages, and `recollect facts add` by hand.")
		})
	})
}

func factState(n recollect.Note) string {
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
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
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

// printsNote makes cmd print the note that run returns.
func (a *app) printsNote(cmd *cobra.Command, run func(context.Context, *recollect.Space, []string) (recollect.NoteDetail, error)) *cobra.Command {
	out := a.printer(cmd)
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		note, err := run(ctx, space, args)
		if err != nil {
			return asUsage(err)
		}
		return out.print(note, func() { a.printNote(note) })
	})
}

func (a *app) factsShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a fact, or any evidence, with its history, sources and links", Args: cobra.ExactArgs(1)}
	return a.printsNote(cmd, func(ctx context.Context, space *recollect.Space, args []string) (recollect.NoteDetail, error) {
		return space.Note(ctx, args[0])
	})
}

func (a *app) printNote(n recollect.NoteDetail) {
	a.printf("%s %s (%s)", n.Kind, n.ID, factState(n.Note))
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
		history = append(history, fmt.Sprintf("%s %s (%s)", day(h.SaidAt), h.Text, factState(h)))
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
	return a.printsNote(cmd, func(ctx context.Context, space *recollect.Space, args []string) (recollect.NoteDetail, error) {
		return space.Correct(ctx, args[0], args[1])
	})
}

// factChange changes the fact with an id.
type factChange func(space *recollect.Space, ctx context.Context, id string) error

func (a *app) factsChange(name, short string, change factChange) *cobra.Command {
	cmd := &cobra.Command{Use: name + " ID", Short: short, Args: cobra.ExactArgs(1)}
	return a.runsOnSpace(cmd, func(ctx context.Context, space *recollect.Space, args []string) error {
		return asUsage(change(space, ctx, args[0]))
	})
}

func setStanding(standing bool) factChange {
	return func(space *recollect.Space, ctx context.Context, id string) error {
		return space.SetStanding(ctx, id, standing)
	}
}
