package formats

import "strconv"

func isGeminiCLI(o object) bool {
	return o.has("sessionid") && o.has("starttime") && o.has("projecthash", "kind") || o.str("type") == "gemini" && o.has("content")
}

// readGeminiCLI reads a Gemini CLI session, or one line of it. A message is
// logged again, under the same id, as it grows.
func readGeminiCLI(f *file, e entry, o object) error {
	if id := o.str("sessionid"); id != "" {
		f.session = session{id: id, title: o.str("summary"), delegated: o.str("kind") == "subagent"}
	}
	if title := o.child("set").str("summary"); title != "" {
		f.session.title = title
		f.retitle(f.session.id, title)
	}
	messages := []object{o}
	if list := o.list("messages"); list.Exists() {
		messages = objectsOf(list)
	}
	e.Edits = true
	for _, m := range messages {
		role := map[string]string{"user": RoleUser, "gemini": RoleAssistant}[m.str("type")]
		if role == "" {
			f.leaveOut(bookkeeping)
			continue
		}
		// The content also holds the files that the user named with @.
		drafts := []draft{{ID: m.str("id"), Role: role, When: whenOf(m), Text: partsText(m.get("displaycontent", "content"))}}
		for i, call := range m.list("toolcalls").Array() {
			result := draft{Role: RoleTool, When: drafts[0].When, Text: call.Get("result.0.functionResponse.response.output").String()}
			if id := drafts[0].ID; id != "" {
				result.ID = id + "." + strconv.Itoa(i+1)
			}
			drafts = append(drafts, result)
		}
		f.addLogged(e, drafts...)
	}
	return nil
}
