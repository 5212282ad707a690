package formats

import (
	"slices"
	"strings"
)

var codexLines = numbered("session_meta response_item event_msg turn_context")

func isCodex(o object) bool {
	return codexLines[o.str("type")] > 0 && o.child("payload") != nil || o.str("recordtype") == "state" || isOldCodexHeader(o)
}

// isOldCodexHeader fits the first line of an early rollout, whose items have no envelope.
func isOldCodexHeader(o object) bool {
	return o.has("instructions") && o.has("id") && o.has("timestamp") && len(o) <= 4 && !o.has("input", "messages")
}

// readCodex reads one line of a Codex rollout. Its events repeat its items, so only the items count.
func readCodex(f *file, e entry, o object) error {
	kind, item := o.str("type"), o.child("payload")
	if item == nil {
		kind, item = "response_item", o
	}
	if id := item.str("id"); (kind == "session_meta" || isOldCodexHeader(o)) && id != f.session.forkOf {
		f.session = session{id: id, forkOf: item.str("forkedfromid"), delegated: item.child("source").has("subagent")}
	}
	if itemKind := item.str("type"); kind != "response_item" || itemKind != "message" && !strings.HasSuffix(itemKind, "call_output") {
		f.leaveOut(bookkeeping)
		return nil
	}
	drafts, err := draftsOf(slices.Concat(object{{"time", o.get("timestamp")}}, item))
	f.addLogged(e, drafts...)
	return err
}
