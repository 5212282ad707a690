package dataset

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// Disputed maps the ids of questions whose labels an audit disputes to their
// text, where the audit gives it.
type Disputed map[string]string

// ReadDisputed reads a JSON array of objects with a question_id. An empty path disputes nothing.
func ReadDisputed(path string) (Disputed, error) {
	disputed := Disputed{}
	if path == "" {
		return disputed, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the disputed questions: %w", err)
	}
	var items []struct {
		ID       string `json:"question_id"`
		Question string `json:"question"`
	}
	if err := json.Unmarshal(data, &items); err != nil {
		return nil, fmt.Errorf("%s must be a JSON array of objects with a question_id: %w", path, err)
	}
	for _, item := range items {
		disputed[item.ID] = strings.TrimSpace(item.Question)
	}
	return disputed, nil
}

// Has reports whether q is disputed. Ids can go by position, so the text must
// match too: the audit may be of another part of the set.
func (d Disputed) Has(q Question) bool {
	text, ok := d[q.ID]
	return ok && (text == "" || text == strings.TrimSpace(q.Text))
}
