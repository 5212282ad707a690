// Package dataset reads the benchmarks' files. It keeps a sample's history,
// which memory is given, apart from its questions and labels, which only the
// scoring sees.
package dataset

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/internal/ingest/formats"
)

// Benchmark is a file layout with the way in which its authors score it.
type Benchmark struct {
	Name, Title string
	// Unit is what is ranked and what gold evidence names: "message" or "conversation".
	Unit string
	// Metric names Recall, which is taken at each of Ks and reported first at K.
	Metric string
	Recall func(ranked, gold []string, k int) float64
	Ks     []int
	K      int
	// TableKs are the Ks that are shown in tables.
	TableKs []int
	// Budgets are the numbers of tokens in which recall is also taken.
	Budgets []int
	// Categories are in the order of reports. NoAnswer is the last, and holds the
	// questions that have no answer.
	Categories []string
	NoAnswer   string

	read reader
}

// reader yields the samples of some files until yield returns false.
type reader func(ctx context.Context, files Files, yield func(*Sample) bool) error

// Files say where a benchmark is. Only [OwnQuestions] has a separate file of questions.
type Files struct{ Data, Questions string }

const uncategorised = "uncategorised"

var (
	messageKs    = []int{1, 2, 3, 5, 10, 15, 20}
	tokenBudgets = []int{700, 1500}
)

// Named returns the benchmark of that name.
func Named(name string) (Benchmark, bool) {
	for _, b := range []Benchmark{loCoMo, longMemEval, beam, ownQuestions} {
		if b.Name == name {
			return b, true
		}
	}
	return Benchmark{}, false
}

// At returns the name of the recall metric at k, such as "recall@10".
func (b Benchmark) At(k int) string { return fmt.Sprintf("%s@%d", b.Metric, k) }

// In returns the name of recall within a budget of tokens, such as "recall_in_700".
func (b Benchmark) In(tokens int) string { return fmt.Sprintf("recall_in_%d", tokens) }

// Depth is the most units that any metric looks at.
func (b Benchmark) Depth() int { return b.Ks[len(b.Ks)-1] }

// Sample is one history with the questions on it.
type Sample struct {
	ID        string
	History   []formats.Batch
	Questions []Question
	// Unit returns the unit to which a message belongs.
	Unit func(conversation, message string) string
	// Export, if set, is the file that History was read from. It has notes too.
	Export    string
	exportSum string
}

// Question is one question with its labels. Only Text and Now may reach memory
// or an answering model.
type Question struct {
	ID, Category string
	Text         string
	Now          time.Time
	Answer       string
	// Rubric means that Answer describes a good reply, and is not one itself.
	Rubric bool
	// Points, if any, are what a good answer holds, and are graded one by one.
	Points       []string
	Unanswerable bool
	// Gold are the units that hold the answer. With none, recall is not scored.
	Gold []string
	// AuthorsGold is the part of Gold that the benchmark's own retrieval script counts.
	AuthorsGold []string
	// Newest is the latest of Gold, for a question on something that changed.
	Newest string

	f1 func(answer, gold string) float64
}

// F1 scores an answer, and reports whether F1 means anything for this question.
func (q Question) F1(answer string) (float64, bool) {
	switch {
	case q.Unanswerable || q.Rubric || len(q.Points) > 0:
		return 0, false
	case q.f1 != nil:
		return q.f1(answer, q.Answer), true
	}
	return metric.F1(answer, q.Answer), true
}

// Samples streams a benchmark's files, plain or compressed. It ends at the first fault.
func (b Benchmark) Samples(ctx context.Context, files Files) iter.Seq2[*Sample, error] {
	return func(yield func(*Sample, error) bool) {
		more := true
		err := b.read(ctx, files, func(s *Sample) bool {
			more = yield(s, nil)
			return more
		})
		if err = cmp.Or(err, ctx.Err()); err != nil && more {
			yield(nil, err)
		}
	}
}

// labelled returns the reader of a format whose histories package formats
// reads. label adds the id and the questions to each sample.
func labelled(format string, label func(raw formats.Sample, index int, s *Sample) error) reader {
	return func(ctx context.Context, files Files, yield func(*Sample) bool) error {
		index := 0
		for raw, err := range formats.Samples(ctx, files.Data) {
			if err != nil {
				return err
			}
			if raw.Format != format {
				return fmt.Errorf("%s is not a %s file: use `recollect eval %s`", files.Data, format, raw.Format)
			}
			s := &Sample{History: raw.Batches}
			if err := label(raw, index, s); err != nil {
				return fmt.Errorf("%s: sample %d: %w", files.Data, index+1, err)
			}
			if index++; !yield(s) {
				break
			}
		}
		return nil
	}
}

// Messages yields the history in order, each message with its conversation.
func (s *Sample) Messages() iter.Seq2[string, formats.Message] {
	return func(yield func(string, formats.Message) bool) {
		for _, batch := range s.History {
			for _, m := range batch.Messages {
				if !yield(batch.Conversation, m) {
					return
				}
			}
		}
	}
}

// Units returns the set of the history's units.
func (s *Sample) Units() map[string]bool {
	units := map[string]bool{}
	for conversation, m := range s.Messages() {
		units[s.Unit(conversation, m.ID)] = true
	}
	return units
}

// Digest differs between any two samples that differ in id or history.
func (s *Sample) Digest() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q%s", s.ID, s.exportSum)
	for conversation, m := range s.Messages() {
		fmt.Fprintf(h, "%q %q %q %q %s %d %s", conversation, m.ID, m.Role, m.Speaker, m.Time.Format(time.RFC3339), len(m.Text), m.Text)
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// latest returns when the last message was said.
func (s *Sample) latest() (last time.Time) {
	for _, m := range s.Messages() {
		if m.Time.After(last) {
			last = m.Time
		}
	}
	return last
}

// scalar is a JSON string, or a number or the like as it is written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsAny(string(data[:1]), `"n[{`) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// fields decodes those of the named fields that a sample has.
func fields(raw formats.Sample, into map[string]any) error {
	for name, value := range into {
		if data, ok := raw.Raw[name]; ok {
			if err := json.Unmarshal(data, value); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}
