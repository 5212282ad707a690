package dataset

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/recollect/recollect/internal/ingest/formats"
)

// readHistories reads a history in any format, an export, or a folder of either,
// and returns a sample for each space. Records that name no space are under "".
func readHistories(ctx context.Context, path string) (map[string]*Sample, error) {
	spaces := map[string]*Sample{}
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, entry := range entries {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	for _, file := range paths {
		s, err := readExport(ctx, file)
		switch {
		case err != nil:
			return nil, err
		case s == nil:
		case spaces[s.ID] != nil:
			return nil, fmt.Errorf("%s and %s are both exports of the space %q", spaces[s.ID].Export, file, s.ID)
		default:
			spaces[s.ID] = s
		}
	}
	if len(spaces) > 0 {
		return spaces, nil
	}
	for batch, err := range formats.Read(ctx, []string{path}, formats.Options{}) {
		if err != nil {
			return nil, err
		}
		if spaces[batch.Space] == nil {
			spaces[batch.Space] = &Sample{ID: cmp.Or(batch.Space, "default"), Unit: messageUnit}
		}
		spaces[batch.Space].History = append(spaces[batch.Space].History, batch)
	}
	return spaces, nil
}

func messageUnit(conversation, message string) string { return conversation + "/" + message }

// readExport returns the messages of an export, or nil if the file is none.
// Whether the export is sound is found when it is imported.
func readExport(ctx context.Context, path string) (s *Sample, _ error) {
	for value, err := range formats.Values(ctx, path, formats.Options{}) {
		var record struct {
			Format, Space, Type, SHA256              string
			Conversation, ID, Role, Speaker, Content string
			Time                                     time.Time
		}
		if err == nil {
			err = json.Unmarshal(value.Raw, &record)
		}
		switch {
		case s == nil && record.Format != "recollect-export":
			return nil, nil
		case s == nil:
			s = &Sample{ID: record.Space, Export: path, Unit: messageUnit}
		case record.Type == "end":
			s.exportSum = record.SHA256
		case record.Type == "" && err != nil:
			return nil, fmt.Errorf("read the export %s: %w", path, err)
		case record.Type == "message":
			m := formats.Message{ID: record.ID, Role: record.Role, Speaker: record.Speaker, Text: record.Content, Time: record.Time}
			s.History = append(s.History, formats.Batch{Conversation: record.Conversation, Messages: []formats.Message{m}})
		}
	}
	return s, nil
}
