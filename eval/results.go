package eval

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/report"
)

const (
	summaryFile = "summary.json"
	pageFile    = "report.html"
	// abstention is the hypothesis of an arm that abstained.
	abstention = "The conversations do not hold this information, so the question cannot be answered."
)

// hypothesis is a line of the file that LongMemEval's own scorer takes.
type hypothesis struct {
	ID   string `json:"question_id"`
	Text string `json:"hypothesis"`
}

func hypothesesFile(arm string) string {
	if arm == string(recollect.Deep) {
		return "hypotheses.jsonl"
	}
	return "hypotheses-" + arm + ".jsonl"
}

func (r *run) summarise() *report.Summary {
	s := &report.Summary{Settings: r.settings(), Notes: r.notes}
	for _, a := range r.arms {
		s.Arms = append(s.Arms, report.Arm{Name: a.name, Ablation: a.group == ablations})
	}
	s.Summarise(r.bench, r.journal.ordered())
	if r.opts.Disputed != "" && !slices.Contains(s.Groups, report.Undisputed) {
		s.Notes = append(s.Notes, "none of these questions is listed in "+filepath.Base(r.opts.Disputed))
	}
	return s
}

// settings lists what a reader must know of the run. URLs may hold secrets, and stay out.
func (r *run) settings() (list []report.Setting) {
	add := func(name, value string) {
		if value != "" {
			list = append(list, report.Setting{Name: name, Value: value})
		}
	}
	o, store, embedder := r.opts, "SQLite", "none"
	if strings.Contains(o.Memory.Store, "://") {
		store = "Neo4j"
	}
	if n := r.reused.Load(); n > 0 {
		store += fmt.Sprintf("; spaces kept from an earlier run: %d", n)
	}
	if r.embedder != nil {
		embedder = r.embedder.Model()
	}
	add("file", filepath.Base(o.File))
	add("samples", strings.Join(o.Samples, ", "))
	add("categories", strings.Join(o.Categories, ", "))
	if o.Questions > 0 {
		add("drawn", fmt.Sprintf("%d questions with seed %d", len(r.plan.questions), o.Seed))
	}
	add("store", store)
	add("embedder", embedder)
	add("distillation", cmp.Or(o.Memory.LLM.DistillModel, "local, no model"))
	add("recall", cmp.Or(o.Memory.LLM.RecallModel, "fast, no model"))
	add("judge", o.JudgeModel)
	add("context", fmt.Sprintf("%d tokens", o.ContextTokens))
	if budget, _ := json.Marshal(o.Budget); string(budget) != "{}" {
		add("budget", string(budget))
	}
	add("build", r.journal.build)
	return list
}

func (r *run) writeResults(s *report.Summary) error {
	j := r.journal
	err := errors.Join(j.close(), j.rewrite(), writeAtomic(filepath.Join(j.dir, pageFile), s.WriteHTML),
		writeAtomic(filepath.Join(j.dir, summaryFile), func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(s)
		}))
	for _, a := range r.arms {
		if a.answers() {
			err = errors.Join(err, writeLines(filepath.Join(j.dir, hypothesesFile(a.name)), hypotheses(j.ordered(), a.name)))
		}
	}
	return err
}

// hypotheses leaves out the questions on which the arm's model failed.
func hypotheses(records []*report.Record, arm string) (lines []hypothesis) {
	for _, record := range records {
		o := record.Arms[arm]
		switch abstained, asked := o.Scores[report.Abstained]; {
		case abstained == 1:
			lines = append(lines, hypothesis{record.ID, abstention})
		case asked:
			lines = append(lines, hypothesis{record.ID, *cmp.Or(o.Answer, new(""))})
		}
	}
	return lines
}

// removeResults removes an earlier run's reports, so that they are not taken for this one's.
func removeResults(dir string) error {
	names := []string{summaryFile, pageFile, hypothesesFile(string(recollect.Deep))}
	for _, a := range optionalArms {
		names = append(names, hypothesesFile(a.name))
	}
	for _, name := range names {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func writeLines[T any](path string, lines []T) error {
	return writeAtomic(path, func(w io.Writer) error {
		for _, line := range lines {
			if err := json.NewEncoder(w).Encode(line); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeAtomic replaces a file, or leaves it as it was.
func writeAtomic(path string, write func(io.Writer) error) error {
	f, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	w := bufio.NewWriter(f)
	if err := errors.Join(write(w), w.Flush(), f.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(f.Name(), path)
}
