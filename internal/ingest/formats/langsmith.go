package formats

import (
	"cmp"
	"slices"
)

func isLangSmith(o object) bool {
	return o.has("runtype") && o.has("inputs", "traceid") || objectOf(o.list("post", "runs").Get("0")).has("runtype")
}

// readLangSmith reads a run with those below it, or a batch in which a patch completes each run.
func readLangSmith(f *file, e entry, o object) error {
	runs, patches := []object{o}, map[string]object{}
	if list := o.list("post", "runs"); list.Exists() {
		runs = objectsOf(list)
	}
	for _, patch := range objectsOf(o.list("patch")) {
		patches[patch.str("id")] = patch
	}
	for i := 0; i < len(runs) && !f.done(); i++ {
		run := slices.Concat(patches[runs[i].str("id")], runs[i])
		runs = append(runs, objectsOf(run.list("childruns"))...)
		if e.Drafts = nil; run.str("runtype") == "llm" {
			e.Drafts = append(callMessages(run.get("inputs"), RoleUser), callMessages(run.get("outputs"), RoleAssistant)...)
		}
		// A run's own session_id is its project.
		e.Conversation = run.child("extra").child("metadata").str("threadid", "sessionid", "conversationid")
		f.addCall(e, cmp.Or(run.str("traceid"), run.str("id")), run.str("starttime"), run.str("endtime"))
	}
	return nil
}
