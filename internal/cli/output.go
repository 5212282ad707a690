package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
)

// printf writes a line of the result.
func (a *app) printf(format string, args ...any) { writeLine(a.Stdout, format, args...) }

// notef writes a line to standard error.
func (a *app) notef(format string, args ...any) { writeLine(a.Stderr, format, args...) }

// writeLine drops control characters, so that remembered text cannot drive a terminal.
func writeLine(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, fmt.Sprintf(format, args...)))
}

func (a *app) warn(warnings []string) {
	for _, w := range warnings {
		a.notef("warning: %s", w)
	}
}

// printer writes a result for people or, on request, as JSON.
type printer struct {
	app    *app
	asJSON bool
}

// printer gives cmd a --json flag.
func (a *app) printer(cmd *cobra.Command) *printer {
	p := &printer{app: a}
	cmd.Flags().BoolVar(&p.asJSON, "json", false, "print the result as JSON")
	return p
}

func (p *printer) print(result any, forPeople func()) error {
	if !p.asJSON {
		forPeople()
		return nil
	}
	enc := json.NewEncoder(p.app.Stdout)
	enc.SetEscapeHTML(false)
	if isTerminal(p.app.Stdout) { // and else one line, so that a log of runs is JSON Lines
		enc.SetIndent("", "  ")
	}
	return enc.Encode(result)
}

// table prints rows in columns, or a note if there are none.
func (a *app) table(header []string, rows [][]string, ifEmpty string) {
	if len(rows) == 0 {
		a.notef("%s", ifEmpty)
		return
	}
	w := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		for i := range row {
			row[i] = oneLine(row[i])
		}
		writeLine(w, "%s", strings.Join(row, "\t"))
	}
	_ = w.Flush()
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func cost(c recollect.Cost) string {
	return fmt.Sprintf("%s, %d tokens in, %d out", count(c.Calls, "model call"), c.InputTokens, c.OutputTokens)
}

func day(t time.Time) string {
	if t.IsZero() {
		return "undated"
	}
	return t.Format(time.DateOnly)
}

func sources(list []graph.Source) string {
	names := make([]string, len(list))
	for i, s := range list {
		names[i] = oneLine(s.Conversation + "/" + s.Message)
	}
	return strings.Join(names, ", ")
}

// allPages gathers every page of a list.
func allPages[T any](page func(recollect.Paging) (recollect.Page[T], error)) ([]T, error) {
	items := []T{}
	for cursor := ""; ; {
		p, err := page(recollect.Paging{Cursor: cursor, Limit: 1000})
		if items, cursor = append(items, p.Items...), p.Next; err != nil || cursor == "" {
			return items, err
		}
	}
}

func (a *app) onTerminal() bool { return isTerminal(a.Stderr) }

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// progress returns a bar, which shows only on a terminal. It spins until it is given a total.
func (a *app) progress(description string, options ...progressbar.Option) *progressbar.ProgressBar {
	w := io.Discard
	if a.onTerminal() {
		w = a.Stderr
	}
	return progressbar.NewOptions64(-1, append(options,
		progressbar.OptionSetWriter(w), progressbar.OptionSetVisibility(a.onTerminal()), progressbar.OptionSetDescription(description),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0),
	)...)
}

// advance moves a bar to done out of total, which is 0 if it is unknown.
func advance(bar *progressbar.ProgressBar, done, total int64) {
	// One more than the total, since a bar that is full stops for good.
	if total > 0 && total+1 != bar.GetMax64() {
		bar.ChangeMax64(total + 1)
	}
	_ = bar.Set64(done) // a bar that cannot be drawn is no failure
}
