package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/recollect/recollect/eval/internal/metric"
)

// table is laid out once, for both the terminal and the page.
type table struct {
	Title, About string
	Head         []string
	Rows         [][]cell
}

type cell struct {
	Text, Range string
	Best        bool // the highest of those it is compared with
	mean        float64
}

var none = cell{Text: "-", mean: -1}

func figureCell(f metric.Figure) cell {
	if f.N == 0 {
		return none
	}
	return cell{Text: fmt.Sprintf("%.3f", f.Mean), Range: fmt.Sprintf("%.2f-%.2f", f.Low, f.High), mean: f.Mean}
}

func differenceCell(f metric.Figure) cell {
	if f.N == 0 {
		return none
	}
	return cell{Text: fmt.Sprintf("%+.3f", f.Mean), Range: fmt.Sprintf("%+.3f, %+.3f", f.Low, f.High)}
}

var english = message.NewPrinter(language.English)

// Count gives a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english.Sprintf("%d %s", n, noun)
}

// number has as many decimals as matter at its size.
func number(x float64) cell {
	switch {
	case x == 0:
		return none
	case x >= 100 || x == math.Trunc(x):
		return cell{Text: english.Sprintf("%.0f", x)}
	case x >= 10:
		return cell{Text: fmt.Sprintf("%.1f", x)}
	}
	return cell{Text: fmt.Sprintf("%.2f", x)}
}

// add appends a row, unless it has nothing to show.
func (t *table) add(name string, cells ...cell) {
	if slices.ContainsFunc(cells, func(c cell) bool { return c != none }) {
		t.Rows = append(t.Rows, append([]cell{{Text: name}}, cells...))
	}
}

// trimmed drops the columns that are empty throughout.
func (t table) trimmed() table {
	for col := len(t.Head) - 1; col > 0; col-- {
		if !slices.ContainsFunc(t.Rows, func(row []cell) bool { return row[col] != none }) {
			t.Head = slices.Delete(t.Head, col, col+1)
			for i := range t.Rows {
				t.Rows[i] = slices.Delete(t.Rows[i], col, col+1)
			}
		}
	}
	return t
}

func (s *Summary) tables() []table {
	all := []table{s.retrieval(), s.retrievalByAuthors(), s.answers(), s.byCategory(s.bench.At(s.bench.K)), s.byCategory(s.bench.At(s.bench.Depth()))}
	for _, budget := range s.bench.Budgets {
		all = append(all, s.byCategory(s.bench.In(budget)))
	}
	all = append(all, s.byCategory(F1), s.byCategory(Correct), s.updates(), s.recallCost(), s.distillationCost())
	for i := range all {
		all[i] = all[i].trimmed()
	}
	return slices.DeleteFunc(all, func(t table) bool { return len(t.Rows) == 0 })
}

// count returns the most questions on which any arm has a score.
func (s *Summary) count(group, score string) (n int) {
	for _, arm := range s.Arms {
		n = max(n, arm.Figures[group][score].N)
	}
	return n
}

func (s *Summary) retrieval() table {
	headline := s.bench.At(s.bench.K)
	t := table{
		Title: "Evidence", Head: []string{"arm"},
		About: fmt.Sprintf("gold among the first k distinct %ss; %s; 95%% intervals", s.bench.Unit, Count(s.count(All, headline), "question")),
	}
	var scores []string
	for _, k := range s.bench.TableKs {
		scores = append(scores, s.bench.At(k))
	}
	for _, budget := range s.bench.Budgets {
		scores = append(scores, s.bench.In(budget))
	}
	t.Head = append(append(t.Head, scores...), fmt.Sprintf("@%d minus %s", s.bench.K, s.Arms[0].Name))
	for _, arm := range s.Arms {
		t.add(arm.Name, append(arm.cells(scores), differenceCell(arm.Differences[All][headline]))...)
	}
	return t.marked(len(scores))
}

func (s *Summary) retrievalByAuthors() table {
	t := table{
		Title: "Evidence as the authors count it", Head: []string{"arm"},
		About: "gold is only where the user gave the answer; " + Count(s.count(All, ByAuthors+s.bench.At(s.bench.K)), "question"),
	}
	var scores []string
	for _, k := range s.bench.TableKs {
		t.Head, scores = append(t.Head, s.bench.At(k)), append(scores, ByAuthors+s.bench.At(k))
	}
	for _, arm := range s.Arms {
		t.add(arm.Name, arm.cells(scores)...)
	}
	return t.marked(len(scores))
}

// cells returns an arm's figures over all questions.
func (a Arm) cells(scores []string) (cells []cell) {
	for _, score := range scores {
		cells = append(cells, figureCell(a.Figures[All][score]))
	}
	return cells
}

// marked marks the best of each column of figures, up to last.
func (t table) marked(last int) table {
	for col := 1; col <= last && len(t.Rows) > 1; col++ {
		best := 0.0
		for _, row := range t.Rows {
			best = max(best, row[col].mean)
		}
		for _, row := range t.Rows {
			row[col].Best = best > 0 && row[col].mean == best
		}
	}
	return t
}

func (s *Summary) answers() table {
	t := table{
		Title: "Answers", About: "a failed call is left out of these, and counted under Recall cost",
		Head: []string{"arm", "F1", "judged right", "abstained wrongly", "abstained where there is no answer"},
	}
	for _, arm := range s.Arms {
		all := arm.Figures[All]
		t.add(arm.Name, figureCell(all[F1]), figureCell(all[Correct]), figureCell(all[Abstained]), figureCell(arm.Figures[s.bench.NoAnswer][Abstained]))
	}
	return t.marked(2)
}

func (s *Summary) byCategory(score string) table {
	name := map[string]string{F1: "F1", Correct: "Judged right"}[score]
	if name == "" {
		name = strings.ToUpper(score[:1]) + strings.ReplaceAll(score[1:], "_in_", " in ")
	}
	t := table{Title: name + " by category", Head: []string{"arm"}}
	for _, group := range s.Groups[1:] {
		t.Head = append(t.Head, fmt.Sprintf("%s (%d)", strings.TrimPrefix(group, "single-session-"), s.count(group, score)))
	}
	for _, arm := range s.Arms {
		var cells []cell
		for _, group := range s.Groups[1:] {
			cells = append(cells, figureCell(arm.Figures[group][score]))
		}
		t.add(arm.Name, cells...)
	}
	return t.marked(len(s.Groups) - 1)
}

func (s *Summary) updates() table {
	t := table{
		Title: "Knowledge updates", About: fmt.Sprintf("the newest gold %s; %s", s.bench.Unit, Count(s.count(All, NewestFirst), "question")),
		Head: []string{"arm", fmt.Sprintf("among the first %d", s.bench.K), "ranks first"},
	}
	for _, arm := range s.Arms {
		t.add(arm.Name, figureCell(arm.Figures[All][NewestReturned]), figureCell(arm.Figures[All][NewestFirst]))
	}
	return t.marked(2)
}

func (s *Summary) recallCost() table {
	t := table{
		Title: "Recall cost", About: "a question; failed and partial count questions",
		Head: []string{"arm", "calls", "tokens in", "out", "context", "scored", "read", "p50 ms", "p95 ms", "judge tokens", "partial", "failed"},
	}
	for _, arm := range s.Arms {
		c := arm.Cost
		t.add(arm.Name, number(c.Calls), number(c.InputTokens), number(c.OutputTokens), number(math.Round(c.ContextTokens)),
			number(c.ContentsScored), number(c.ContentsRead), number(c.MedianMillis), number(c.SlowMillis),
			number(c.JudgeTokens), number(float64(c.PartialCount)), number(float64(c.FailedCount)))
	}
	return t
}

func (s *Summary) distillationCost() table {
	first := s.Arms[0]
	t := table{
		Title: "Distillation cost", About: "a sample",
		Head: []string{"memory", "calls", "tokens in", "out", "tokens in, with " + first.Name + "'s recalls", "failed windows"},
	}
	recalls := first.Cost.InputTokens * float64(s.Questions) / float64(max(s.Samples, 1))
	for _, d := range s.Distillation {
		t.add(d.Memory, number(d.Calls), number(d.InputTokens), number(d.OutputTokens), number(d.InputTokens+recalls), number(float64(d.FailedWindows)))
	}
	return t
}

// WriteTable writes the summary for a terminal.
func (s *Summary) WriteTable(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s on %s\n", s.bench.Title, Count(s.Questions, "question"), Count(s.Samples, "sample"))
	for _, setting := range s.Settings {
		fmt.Fprintf(&out, "  %-13s %s\n", setting.Name, printable(setting.Value))
	}
	for _, t := range s.tables() {
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSuffix(t.Title+": "+t.About, ": "))
		columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		line := make([]string, len(t.Head))
		for i, head := range t.Head {
			line[i] = printable(head)
		}
		fmt.Fprintln(columns, "  "+strings.Join(line, "\t"))
		for _, row := range t.Rows {
			for i, c := range row {
				if line[i] = c.Text; c.Range != "" {
					line[i] += " [" + c.Range + "]"
				}
			}
			fmt.Fprintln(columns, "  "+strings.Join(line, "\t"))
		}
		if err := columns.Flush(); err != nil {
			return err
		}
	}
	for _, note := range s.Notes {
		fmt.Fprintf(&out, "\nNote: %s\n", printable(note))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// printable keeps text from a file or a server from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}
