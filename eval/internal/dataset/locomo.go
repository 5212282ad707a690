package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recollect/recollect/eval/internal/metric"
	"github.com/recollect/recollect/internal/ingest/formats"
)

// loCoMoCategories are the file's categories 1 to 5.
var loCoMoCategories = []string{"multi-hop", "temporal", "open-domain", "single-hop", adversarial}

const adversarial = "adversarial"

var loCoMo = Benchmark{
	Name: formats.FormatLoCoMo, Title: "LoCoMo", Unit: "message",
	Metric: "recall", Recall: metric.Recall, Ks: messageKs, K: 10, TableKs: []int{5, 10, 20},
	Categories: loCoMoCategories, NoAnswer: adversarial,
	read: labelled(formats.FormatLoCoMo, readLoCoMo),
}

// turnID finds turn ids, also in such forms as "D8:6; D9:17", "D:11:26" and "D30:05".
var turnID = regexp.MustCompile(`D:?0*(\d+):0*(\d+)`)

func readLoCoMo(raw formats.Sample, index int, s *Sample) error {
	var items []struct {
		Question         string
		Answer, Category scalar
		Evidence         []scalar
	}
	if err := fields(raw, map[string]any{"qa": &items}); err != nil {
		return err
	}
	s.ID, s.Unit = raw.Space, func(_, message string) string { return message }
	turns, now := s.Units(), s.latest()
	for i, item := range items {
		number, _ := strconv.Atoi(string(item.Category))
		if number < 1 || number > len(loCoMoCategories) || strings.TrimSpace(item.Question) == "" {
			return fmt.Errorf("qa[%d] needs a question and a category from 1 to %d", i, len(loCoMoCategories))
		}
		q := Question{
			ID: fmt.Sprintf("locomo_%d_qa%d", index, i), Category: loCoMoCategories[number-1],
			Text: item.Question, Now: now, Answer: string(item.Answer), Gold: goldTurns(item.Evidence, turns),
		}
		switch number {
		case 1:
			q.f1 = metric.ListF1
		case 3:
			q.f1 = metric.LeadF1
		case 5:
			q.Unanswerable, q.Gold = true, nil
		}
		s.Questions = append(s.Questions, q)
	}
	return nil
}

// goldTurns mends the ids that can be read, and keeps those that name a turn.
func goldTurns(evidence []scalar, turns map[string]bool) (gold []string) {
	for _, written := range evidence {
		ids := []string{string(written)}
		for _, m := range turnID.FindAllStringSubmatch(string(written), -1) {
			ids = append(ids, "D"+m[1]+":"+m[2])
		}
		for _, id := range ids {
			if turns[id] && !slices.Contains(gold, id) {
				gold = append(gold, id)
			}
		}
	}
	return gold
}
