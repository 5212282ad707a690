package reconstruct

import "context"

// readContradictions reads the notes that contradict evidence, and ranks each
// just behind the note that it contradicts, so that neither side comes alone.
func (r *run) readContradictions(ctx context.Context) error {
	found := false
	for _, e := range r.evidence() {
		for _, id := range e.content.Contradicts {
			w := way{via: viaLink, from: e}
			if c := r.reach(r.view.Find(id), w); c != nil {
				c.follow(w, 0.01)
				c.opened, c.openedBy, found = true, w, true
			}
		}
	}
	if !found {
		return nil
	}
	r.score()
	return r.gate(ctx)
}

// withContradictions returns a content, and after it the notes that contradict it.
func (c *candidate) withContradictions() []*candidate {
	all := []*candidate{c}
	if c.content == nil {
		return all
	}
	for _, id := range c.content.Contradicts {
		if other := c.run.candidates[c.run.view.Find(id)]; other != nil {
			all = append(all, other)
		}
	}
	return all
}
