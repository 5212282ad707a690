package dataset

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/internal/ingest/formats"
)

var beam = Benchmark{
	Name: "beam", Title: "BEAM", Unit: "message",
	Metric: "recall", Recall: metric.Recall, Ks: messageKs, K: 10, TableKs: []int{5, 10, 20}, Budgets: tokenBudgets,
	NoAnswer: abstention,
	read:     readBEAM,
}

// beamBookkeeping is the mark, such as "->-> 1,1", that ends some messages.
var beamBookkeeping = regexp.MustCompile(`\s*->->[^\n]{0,20}\s*$`)

// readBEAM yields each folder at or below files.Data that holds a chat.json, in
// numerical order. A sample is named by its path from there.
func readBEAM(ctx context.Context, files Files, yield func(*Sample) bool) error {
	var dirs []string
	err := filepath.WalkDir(files.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "chat.json" {
			dirs = append(dirs, filepath.Dir(path))
		}
		return cmp.Or(err, ctx.Err())
	})
	if err != nil || len(dirs) == 0 {
		return cmp.Or(err, fmt.Errorf("%s holds no chat.json: name a folder of BEAM's chats, such as chats/100K", files.Data))
	}
	slices.SortStableFunc(dirs, func(a, b string) int {
		return cmp.Or(cmp.Compare(filepath.Dir(a), filepath.Dir(b)), len(a)-len(b))
	})
	for _, dir := range dirs {
		s := &Sample{ID: filepath.Base(dir), Unit: func(_, message string) string { return message }}
		if below, err := filepath.Rel(files.Data, dir); err == nil && !strings.HasPrefix(below, ".") {
			s.ID = filepath.ToSlash(below)
		}
		if err := s.readBEAMChat(filepath.Join(dir, "chat.json")); err != nil {
			return err
		}
		if err := s.readBEAMQuestions(filepath.Join(dir, "probing_questions", "probing_questions.json")); err != nil || !yield(s) {
			return err
		}
	}
	return nil
}

// readBEAMChat takes each batch of turns as a conversation. A time anchor dates
// its message and those after it.
func (s *Sample) readBEAMChat(path string) (err error) {
	var batches []struct {
		Turns [][]struct {
			ID            scalar
			Role, Content string
			Anchor        string `json:"time_anchor"`
		}
	}
	if err := readJSON(path, &batches); err != nil {
		return err
	}
	var said time.Time
	for i, batch := range batches {
		conversation := formats.Batch{Conversation: "batch-" + strconv.Itoa(i+1)}
		for _, m := range slices.Concat(batch.Turns...) {
			if m.Anchor != "" {
				if said, err = time.Parse("January-2-2006", m.Anchor); err != nil {
					return fmt.Errorf("%s: the time_anchor of message %s: %w", path, m.ID, err)
				}
			}
			if words := beamBookkeeping.ReplaceAllString(m.Content, ""); strings.TrimSpace(words) != "" {
				conversation.Messages = append(conversation.Messages, formats.Message{ID: string(m.ID), Role: m.Role, Text: words, Time: said})
			}
		}
		s.History = append(s.History, conversation)
	}
	if len(s.Units()) == 0 {
		return fmt.Errorf("%s holds no batches of turns", path)
	}
	return nil
}

func (s *Sample) readBEAMQuestions(path string) error {
	var abilities map[string][]struct {
		Question string
		Rubric   []string
		Sources  any `json:"source_chat_ids"`
	}
	if err := readJSON(path, &abilities); err != nil {
		return err
	}
	messages := s.Units()
	for _, ability := range slices.Sorted(maps.Keys(abilities)) {
		for i, item := range abilities[ability] {
			if strings.TrimSpace(item.Question) == "" {
				return fmt.Errorf("%s: %s[%d] needs a question", path, ability, i)
			}
			q := Question{
				ID: fmt.Sprintf("%s-%s-%d", s.ID, ability, i+1), Category: strings.ReplaceAll(ability, "_", "-"), Text: item.Question,
				Now: s.latest(), Answer: strings.Join(item.Rubric, "; "), Unanswerable: ability == abstention,
			}
			if !q.Unanswerable {
				gold := slices.DeleteFunc(numbersIn(item.Sources), func(id string) bool { return !messages[id] })
				q.Gold, q.Points = metric.Distinct(gold, len(gold)), item.Rubric
			}
			s.Questions = append(s.Questions, q)
		}
	}
	return nil
}

// numbersIn returns the numbers in decoded JSON, however deeply they are nested.
func numbersIn(value any) (numbers []string) {
	switch v := value.(type) {
	case float64:
		return []string{strconv.Itoa(int(v))}
	case []any:
		for _, item := range v {
			numbers = append(numbers, numbersIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			numbers = append(numbers, numbersIn(v[key])...)
		}
	}
	return numbers
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
