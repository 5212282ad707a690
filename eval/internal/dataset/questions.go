package dataset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
)

// OwnQuestions names the benchmark that is made of anyone's history and questions.
const OwnQuestions = "questions"

const absent = "absent"

var ownQuestions = Benchmark{
	Name: OwnQuestions, Title: "Questions", Unit: "message",
	Metric: "recall", Recall: metric.Recall, Ks: messageKs, K: 10, TableKs: []int{5, 10, 20}, Budgets: tokenBudgets,
	NoAnswer: absent,
	read:     readOwnQuestions,
}

// questionLine is one line of a file of questions.
type questionLine struct {
	Space, ID, Kind, Question, Now scalar
	Answer                         *scalar
	Rubric                         []string
	Evidence                       []struct{ Conversation, Message scalar }
}

// readOwnQuestions yields each space of the histories that has questions.
func readOwnQuestions(ctx context.Context, files Files, yield func(*Sample) bool) error {
	spaces, err := readHistories(ctx, files.Data)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(spaces))
	for value, err := range formats.Values(ctx, files.Questions, formats.Options{}) {
		if err != nil {
			return err
		}
		var line questionLine
		if err := json.Unmarshal(value.Raw, &line); err != nil {
			return value.Fail(err)
		}
		s := spaces[string(line.Space)]
		if len(names) == 1 && (line.Space == "" || names[0] == "") {
			s = spaces[names[0]]
		}
		if s == nil {
			return value.Fail(fmt.Errorf("space is %q, but the history holds %q", line.Space, names))
		}
		if err := s.addQuestion(line); err != nil {
			return value.Fail(err)
		}
	}
	for _, name := range names {
		if s := spaces[name]; len(s.Questions) > 0 && !yield(s) {
			break
		}
	}
	return nil
}

func (s *Sample) addQuestion(line questionLine) (err error) {
	q := Question{
		ID: cmp.Or(string(line.ID), fmt.Sprintf("%s-%d", s.ID, len(s.Questions)+1)), Category: cmp.Or(string(line.Kind), uncategorised),
		Text: string(line.Question), Now: s.latest(), Answer: string(*cmp.Or(line.Answer, new(scalar))), Points: line.Rubric,
	}
	if strings.TrimSpace(q.Text) == "" {
		return errors.New("it needs a question")
	}
	if line.Now != "" {
		if q.Now, err = formats.ParseTime(string(line.Now), formats.Options{}); err != nil {
			return fmt.Errorf("now: %w", err)
		}
	}
	for _, e := range line.Evidence {
		source := graph.Source{Conversation: string(e.Conversation), Message: string(e.Message)}
		if !s.has(source) {
			return fmt.Errorf("evidence: the history has no message %q in conversation %q", e.Message, e.Conversation)
		}
		if unit := s.Unit(source.Conversation, source.Message); !slices.Contains(q.Gold, unit) {
			q.Gold = append(q.Gold, unit)
		}
	}
	if line.Answer == nil && len(q.Gold)+len(q.Points) == 0 {
		q.Category, q.Unanswerable = absent, true
	}
	s.Questions = append(s.Questions, q)
	return nil
}

func (s *Sample) has(source graph.Source) bool {
	for conversation, m := range s.Messages() {
		if conversation == source.Conversation && m.ID == source.Message {
			return true
		}
	}
	return false
}
