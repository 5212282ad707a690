package index

// Fingerprint is the same for contents that have the same terms.
func (d *Doc) Fingerprint() Hash { return HashOf(string(d.list(termList))) }

// AddsNoTermTo reports whether a content has terms, and another has them all.
func (d *Doc) AddsNoTermTo(other *Doc) bool {
	others := other.list(termList)
	for term := range d.list(termList).runs {
		if !others.has(term) {
			return false
		}
	}
	return d.Length > 0
}

// RareShare returns the share of a content's distinct terms that at most so many
// contents hold. It looks at up to sample of them, and is cautious about few.
func (v *View) RareShare(ref Ref, sample, holders int) float32 {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	terms, rare := 0, 0
	for term := range v.docs[ref].list(termList).runs {
		// Postings list the hidden and the dead too, but a long list is no rare term's.
		if postings, visible := v.x.postings[term], 0; len(postings) <= 16*holders {
			for _, p := range postings {
				if v.Visible(p.doc) {
					visible++
				}
			}
			if visible <= holders {
				rare++
			}
		}
		if terms++; terms == sample {
			break
		}
	}
	return float32(rare) / float32(terms+2)
}
