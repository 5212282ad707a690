package index

// Tags returns the contents that are filed under each tag, by the hash of the
// tag's ID. It goes through the whole space.
func (v *View) Tags() map[Hash][]Ref {
	tags := map[Hash][]Ref{}
	for i := range v.docs {
		if v.visible[i] {
			for _, tag := range v.docs[i].Tags {
				tags[tag] = append(tags[tag], Ref(i))
			}
		}
	}
	return tags
}

// Tag returns a number below TagCount for the main tag of a content, or -1.
func (v *View) Tag(ref Ref) int { return int(v.tags[ref]) }

// TagCount returns how many tags have been given a number.
func (v *View) TagCount() int { return v.tagCount }

func (x *index) tagNumber(tags []Hash) int32 {
	if len(tags) == 0 {
		return -1
	}
	if _, known := x.tagOf[tags[0]]; !known {
		x.tagOf[tags[0]] = x.tagCount
		x.tagCount++
	}
	return x.tagOf[tags[0]]
}

// Origin returns where a content stands among the messages: a passage itself,
// and for a note a passage of its first source.
func (v *View) Origin(ref Ref) *Doc {
	v.x.mu.RLock()
	defer v.x.mu.RUnlock()
	return v.origin(ref)
}
