package formats

import "cmp"

var copilotRoles = map[string]string{"user.message": RoleUser, "assistant.message": RoleAssistant, "tool.execution_complete": RoleTool}

func isCopilotCLI(o object) bool {
	return (o.str("type") == "session.start" || copilotRoles[o.str("type")] != "") && o.child("data") != nil
}

// readCopilotCLI reads one event of a Copilot CLI session.
func readCopilotCLI(f *file, e entry, o object) error {
	data, role := o.child("data"), copilotRoles[o.str("type")]
	if o.str("type") == "session.start" {
		f.session = session{id: data.str("sessionid")}
	}
	f.session.delegated = data.str("parenttoolcallid") != "" || o.str("agentid") != ""
	switch {
	case role == "":
		f.leaveOut(bookkeeping)
	case role == RoleUser && cmp.Or(data.str("source"), RoleUser) != RoleUser:
		f.leaveOut(byClient)
	default:
		text := cmp.Or(partsText(data.get("content")), partsText(data.child("result").get("content")))
		f.addLogged(e, draft{ID: o.str("id"), Role: role, When: whenOf(o), Text: text})
	}
	return nil
}
