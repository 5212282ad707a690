// Package dataset reads the benchmarks' files. It keeps a sample's history,
// which memory is given, apart from its questions and labels, which only the
// scoring sees.
package dataset

import (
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
	// Tabled are the Ks that tables have room for.
	Tabled []int
	// Categories are in the order of reports. Apart is the last, and holds the
	// questions that have no answer.
	Categories []string
	Apart      string

	read func(raw formats.Sample, index int, s *Sample) error
}

// Named returns the benchmark of that name.
func Named(name string) (Benchmark, bool) {
	for _, b := range []Benchmark{loCoMo, longMemEval} {
		if b.Name == name {
			return b, true
		}
	}
	return Benchmark{}, false
}

// At names the recall metric at k.
func (b Benchmark) At(k int) string { return fmt.Sprintf("%s@%d", b.Metric, k) }

// Depth is the most units that any metric looks at.
func (b Benchmark) Depth() int { return b.Ks[len(b.Ks)-1] }

// Sample is one history with the questions on it.
type Sample struct {
	ID        string
	History   []formats.Batch
	Questions []Question
	// Unit returns the unit to which a message belongs.
	Unit func(conversation, message string) string
}

// Question is one question with its labels. Only Text and Now may reach memory
// or an answering model.
type Question struct {
	ID, Category string
	Text         string
	Now          time.Time
	Answer       string
	// Rubric means that Answer describes a good reply, and is not one itself.
	Rubric       bool
	Unanswerable bool
	// Gold are the units that hold the answer. With none, recall is not scored.
	Gold []string
	// Newest is the latest of Gold, for a question on something that changed.
	Newest string

	f1 func(answer, gold string) float64
}

// F1 scores an answer, and reports whether F1 means anything for this question.
func (q Question) F1(answer string) (float64, bool) {
	switch {
	case q.Unanswerable || q.Rubric:
		return 0, false
	case q.f1 != nil:
		return q.f1(answer, q.Answer), true
	}
	return metric.F1(answer, q.Answer), true
}

// Samples streams a file, plain or compressed. It ends at the first fault.
func (b Benchmark) Samples(ctx context.Context, path string) iter.Seq2[*Sample, error] {
	return func(yield func(*Sample, error) bool) {
		index := 0
		for raw, err := range formats.Samples(ctx, path) {
			s := &Sample{History: raw.Batches}
			if err == nil && raw.Format != b.Name {
				err = fmt.Errorf("%s is not a %s file: use `recollect eval %s`", path, b.Title, raw.Format)
			}
			if err == nil {
				if err = b.read(raw, index, s); err != nil {
					err = fmt.Errorf("%s: sample %d: %w", path, index+1, err)
				}
			}
			if !yield(s, err) || err != nil {
				return
			}
			index++
		}
		if err := ctx.Err(); err != nil {
			yield(nil, err)
		}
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

// Digest differs between any two samples that differ in id or history.
func (s *Sample) Digest() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q", s.ID)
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
