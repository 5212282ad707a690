package eval

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/recollect/recollect"
)

// episodeReport is the result of [Episodes].
type episodeReport struct {
	File     string          `json:"file"`
	Protocol string          `json:"protocol"`
	Memory   int             `json:"memory_episodes"`
	Tests    int             `json:"test_episodes"`
	Methods  []episodeMethod `json:"methods"`
	Seams    episodeSeams    `json:"seams"`
}

// episodeMethod is how well one method predicts the next action.
type episodeMethod struct {
	Name       string       `json:"name"`
	All        episodeTally `json:"all"`
	Successful episodeTally `json:"successful"` // the steps of runs that succeeded
}

// episodeTally counts right answers.
type episodeTally struct {
	Right    int     `json:"right"`
	Asked    int     `json:"asked"`
	Accuracy float64 `json:"accuracy"`
}

func (t *episodeTally) count(right bool) {
	if t.Asked++; right {
		t.Right++
	}
	t.Accuracy = float64(t.Right) / float64(t.Asked)
}

func (t episodeTally) String() string {
	if t.Asked == 0 {
		return "-"
	}
	return fmt.Sprintf("%.3f (%d/%d)", t.Accuracy, t.Right, t.Asked)
}

// episodeSeams is how well change points find where two test episodes of
// different tasks were joined end to end.
type episodeSeams struct {
	Found episodeTally `json:"found"` // with a change point at most one step from the seam
	// Chance is the share of all places in the joined episodes that are as near to a change point.
	Chance       float64 `json:"chance"`
	ChangePoints float64 `json:"change_points_per_pair"`
	Basis        string  `json:"basis"`
}

func (r *episodeReport) WriteTable(to io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s (%d in memory, %d tested)\n\n", r.File, r.Protocol, r.Memory, r.Tests)
	w := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, "method\taccuracy\tin successful runs")
	for _, m := range r.Methods {
		fmt.Fprintf(w, "%s\t%v\t%v\n", m.Name, m.All, m.Successful)
	}
	w.Flush()
	if s := r.Seams; s.Found.Asked > 0 {
		fmt.Fprintf(&out, "\nSeams of joined episodes found within a step, by %s: %v; by chance %.3f; %.1f change points a pair\n",
			s.Basis, s.Found, s.Chance, s.ChangePoints)
	}
	_, err := io.WriteString(to, out.String())
	return err
}

// findSeams joins each episode to the next, and looks for a change point between them.
func findSeams(ctx context.Context, space *recollect.Space, episodes []recollect.Episode) (seams episodeSeams, err error) {
	const shortest = 3 // steps that can make a phase, with one to spare
	episodes = slices.DeleteFunc(slices.Clone(episodes), func(e recollect.Episode) bool { return len(e.Steps) < shortest })
	var joined []recollect.Episode
	var places []int
	for i := 1; i < len(episodes); i++ {
		if a, b := episodes[i-1], episodes[i]; a.Task != b.Task {
			joined = append(joined, recollect.Episode{ID: fmt.Sprint(space.Name(), "/", i), Task: a.Task, Steps: slices.Concat(a.Steps, b.Steps)})
			places = append(places, len(a.Steps))
		}
	}
	if err := recordEmbedded(ctx, space, joined); err != nil {
		return seams, err
	}
	for i, e := range joined {
		d, err := space.Dynamics(ctx, e.ID)
		if err != nil {
			return seams, err
		}
		near := func(place int) bool {
			return slices.ContainsFunc(d.ChangePoints, func(c int) bool { return place-1 <= c && c <= place+1 })
		}
		for place := 1; place < len(e.Steps); place++ {
			if near(place) {
				seams.Chance += 1 / float64((len(e.Steps)-1)*len(joined))
			}
		}
		seams.Found.count(near(places[i]))
		seams.ChangePoints += float64(len(d.ChangePoints)) / float64(len(joined))
		seams.Basis = d.Basis
	}
	return seams, nil
}
