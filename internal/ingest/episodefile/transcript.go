package episodefile

import (
	"slices"
	"strings"

	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/trajectory"
)

// fromTranscript makes a step of each tool call. Its state is the last thing
// that the user or a tool said before it, and its observation the tool's
// result. The task, unless the episode has one, is the user's first message.
func fromTranscript(e *trajectory.Episode, turns []formats.Turn) {
	type call struct {
		id   string
		step int
	}
	var state string
	var open []call // not answered yet
	for _, turn := range turns {
		switch turn.Role {
		case formats.RoleUser:
			if strings.TrimSpace(turn.Text) != "" {
				state = turn.Text
			}
			if strings.TrimSpace(e.Task) == "" {
				e.Task = turn.Text
			}
		case formats.RoleTool:
			state = turn.Text
			i := slices.IndexFunc(open, func(c call) bool { return c.id == turn.CallID || c.id == "" || turn.CallID == "" })
			if i >= 0 {
				e.Steps[open[i].step].Observation = turn.Text
				open = slices.Delete(open, i, i+1)
			}
		}
		// A call that was never answered must not take a later one's result.
		open = slices.DeleteFunc(open, func(old call) bool {
			return slices.ContainsFunc(turn.Calls, func(c formats.ToolCall) bool { return c.ID == old.id })
		})
		for _, c := range turn.Calls {
			open = append(open, call{c.ID, len(e.Steps)})
			e.Steps = append(e.Steps, trajectory.Step{State: state, Action: actionOf(c)})
		}
	}
}

// actionOf writes a call as name(arguments). One with no name is no action.
func actionOf(c formats.ToolCall) string {
	if strings.TrimSpace(c.Name) == "" {
		return ""
	}
	return c.Name + "(" + compact(c.Arguments) + ")"
}

// Tool returns the name of the tool in the action of a transcript's step.
func Tool(action string) string {
	name, _, _ := strings.Cut(action, "(")
	return name
}
