package agent

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/search/rank"
	"github.com/recollect/recollect/internal/text"
)

const (
	// blockTag encloses the block, so that it is known again in a transcript.
	blockTag = "recollect-memory"
	// blockTokens is modest, since every block stays in the agent's context.
	blockTokens = 1000
	// tailBytes is how much of a transcript's end is read for the latest turns.
	tailBytes = 256 << 10
)

// Event is what Claude Code and Codex both send to a hook.
type Event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Prompt     string `json:"prompt"`
}

// WantsBlock reports whether the agent adds what the hook prints to its context.
func (e Event) WantsBlock() bool { return e.Name == "SessionStart" || e.Name == "UserPromptSubmit" }

// EndsTurn reports whether the transcript has something new to store.
func (e Event) EndsTurn() bool { return e.Name == "Stop" || e.Name == "SessionEnd" }

// Block returns what the agent should know at an event, or nothing.
func (c Client) Block(ctx context.Context, project *recollect.Space, e Event) (string, error) {
	turn := recollect.Turn{Message: text.Head(strings.TrimSpace(e.Prompt), 8<<10), Conversation: e.Session, MaxTokens: blockTokens, Also: []string{PersonalSpace}}
	if turn.Message == "" {
		turn.Message = "hello" // which gets the standing facts alone
	} else if rank.RefersBack(turn.Message) {
		turn.Recent = c.latestTurns(ctx, e.Transcript)
	}
	block, err := project.Context(ctx, turn)
	if err != nil || block.Context == "" {
		return "", err
	}
	body := strings.NewReplacer("</"+blockTag, "<\\/"+blockTag, "("+project.Name()+")", "(project)").Replace(block.Context)
	return "<" + blockTag + ">\n" + body + "</" + blockTag + ">\n", nil
}

// latestTurns returns what the user and the agent said last, as far as it can be read.
func (c Client) latestTurns(ctx context.Context, transcript string) (turns []string) {
	file, err := os.Open(transcript)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, tooShort := file.Seek(-tailBytes, io.SeekEnd)
	tail, _ := io.ReadAll(file)
	if tooShort == nil {
		_, tail, _ = bytes.Cut(tail, []byte("\n"))
	}
	for batch, err := range formats.Read(ctx, []string{"-"}, formats.Options{Format: c.Name, Stdin: bytes.NewReader(tail)}) {
		if err != nil {
			continue
		}
		for _, m := range batch.Messages {
			if m.Role == graph.RoleUser || m.Role == graph.RoleAssistant {
				turns = append(turns, m.Text)
			}
		}
	}
	return turns[max(0, len(turns)-2):]
}
