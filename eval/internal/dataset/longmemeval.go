package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/internal/ingest/formats"
)

const (
	abstention      = "abstention"
	knowledgeUpdate = "knowledge-update"
	preference      = "single-session-preference"
)

var longMemEval = Benchmark{
	Name: formats.FormatLongMemEval, Title: "LongMemEval", Unit: "conversation",
	Metric: "recall_all", Recall: metric.RecallAll, Ks: []int{1, 2, 3, 5, 7, 10}, K: 5, TableKs: []int{3, 5, 10},
	Categories: []string{
		"single-session-user", "single-session-assistant", preference, "multi-session", "temporal-reasoning", knowledgeUpdate, abstention,
	},
	NoAnswer: abstention,
	read:     labelled(formats.FormatLongMemEval, readLongMemEval),
}

func readLongMemEval(raw formats.Sample, _ int, s *Sample) error {
	var id, category, question, answer, date scalar
	var sessions []scalar
	err := fields(raw, map[string]any{
		"question_id": &id, "question_type": &category, "question": &question,
		"answer": &answer, "question_date": &date, "answer_session_ids": &sessions,
	})
	if err != nil {
		return err
	}
	if id == "" || strings.TrimSpace(string(question)) == "" {
		return errors.New("it needs a question_id and a question")
	}
	q := Question{
		ID: string(id), Category: cmp.Or(string(category), uncategorised), Text: string(question),
		Now: s.latest(), Answer: string(answer), Rubric: category == preference,
	}
	if date != "" {
		if q.Now, err = formats.ParseTime(string(date), formats.Options{}); err != nil {
			return fmt.Errorf("question_date: %w", err)
		}
	}
	if strings.HasSuffix(q.ID, "_abs") {
		q.Category, q.Unanswerable, q.Rubric, sessions = abstention, true, false, nil
	}

	// A gold session that the haystack repeats is one unit, named after its first place.
	first, units := map[string]string{}, map[string]string{}
	var newest time.Time
	for conversation, m := range s.Messages() {
		session := raw.Sessions[conversation]
		if !slices.Contains(sessions, scalar(session)) {
			continue
		}
		if first[session] == "" {
			first[session], q.Gold = conversation, append(q.Gold, conversation)
		}
		units[conversation] = first[session]
		if raw.Marked[conversation] && !slices.Contains(q.AuthorsGold, first[session]) {
			q.AuthorsGold = append(q.AuthorsGold, first[session])
		}
		if category == knowledgeUpdate && !m.Time.Before(newest) {
			newest, q.Newest = m.Time, first[session]
		}
	}
	s.ID, s.Questions = q.ID, []Question{q}
	s.Unit = func(conversation, _ string) string { return cmp.Or(units[conversation], conversation) }
	return nil
}
