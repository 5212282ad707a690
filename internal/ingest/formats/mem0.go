package formats

import "cmp"

func isMem0(o object) bool {
	if list := o.list("results", "memories"); list.Exists() {
		o = objectOf(list.Get("0"))
	}
	return o.get("memory").Str != "" && o.has("id", "userid", "hash") && !o.has("content")
}

// readMem0 reads what Mem0's get_all returns, or one memory of it. Each user is a space.
func readMem0(f *file, e entry, o object) error {
	memories := []object{o}
	if list := o.list("results", "memories"); list.Exists() {
		memories = objectsOf(list)
	}
	outer := e.Space
	for _, m := range memories {
		e.Space = cmp.Or(m.str("userid", "agentid"), outer)
		f.addFact(e, draft{
			ID: m.str("id"), Subject: RoleUser, Text: m.get("memory").Str,
			When: m.str("updatedat", "createdat"), Expires: m.str("expirationdate"), Metadata: m.get("metadata").String(),
		})
	}
	for range o.list("relations").Array() {
		f.leaveOut(repeated) // its graph is drawn from the same words
	}
	return nil
}

// addFact adds a statement of another memory's, to a conversation named after the format.
func (f *file) addFact(e entry, d draft) {
	d.Role, d.ID = RoleUser, cmp.Or(d.ID, digestOf(d.Subject, wording(d.Text)).String())
	e.Conversation, e.Drafts = f.format, []draft{d}
	f.add(e)
}
