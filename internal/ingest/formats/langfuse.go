package formats

import (
	"cmp"
	"slices"
)

func isLangfuse(o object) bool {
	return o.list("observations").Exists() && (o.child("trace") != nil || o.has("projectid", "htmlpath")) ||
		o.has("traceid") && o.has("parentobservationid") || o.str("type") == "GENERATION" && o.has("input")
}

// readLangfuse reads a trace with its observations, or one observation.
func readLangfuse(f *file, e entry, o object) error {
	trace, observations := slices.Concat(o.child("trace"), o), []object{o}
	if list := o.list("observations"); list.Exists() {
		observations = objectsOf(list)
	}
	e.Conversation = trace.str("sessionid")
	for _, row := range observations {
		if row.str("type") != "GENERATION" {
			f.leaveOut(bookkeeping)
			continue
		}
		e.Drafts = append(callMessages(row.get("input"), RoleUser), callMessages(row.get("output"), RoleAssistant)...)
		f.addCall(e, cmp.Or(row.str("traceid"), trace.str("id")), cmp.Or(row.str("starttime"), trace.str("timestamp")), row.str("endtime"))
	}
	return nil
}
