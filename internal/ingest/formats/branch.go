package formats

import (
	"slices"
	"time"
)

// node is a message in the tree that editing and regenerating make of a conversation.
type node struct {
	id, parent string
	message    object // nil for a root that holds none
}

// shownBranch returns the path to the leaf that the user last saw, or else to
// the latest one, and counts the other messages as left out.
func (f *file) shownBranch(nodes []node, leaf string) (path []node) {
	byID, parents := map[string]node{}, map[string]bool{}
	for _, n := range nodes {
		byID[n.id], parents[n.parent] = n, true
	}
	if _, known := byID[leaf]; !known {
		var latest time.Time
		for _, n := range nodes {
			if st, _ := parseStamp(whenOf(n.message), ""); !parents[n.id] && (st.time.IsZero() || !st.time.Before(latest)) {
				leaf, latest = n.id, st.time
			}
		}
	}
	for n, ok := byID[leaf]; ok; n, ok = byID[n.parent] {
		delete(byID, n.id) // a damaged tree may hold a cycle
		if n.message != nil {
			path = append(path, n)
		}
	}
	for _, n := range byID {
		if n.message != nil {
			f.leaveOut(abandoned)
		}
	}
	slices.Reverse(path)
	return path
}

// shownOf is shownBranch for a list whose messages may name their parents. If
// none does, the list is the conversation.
func (f *file) shownOf(messages []object, parentKey, leaf string) (shown []object) {
	if !slices.ContainsFunc(messages, func(m object) bool { return m.str(parentKey) != "" }) {
		return messages
	}
	nodes := make([]node, len(messages))
	for i, m := range messages {
		if nodes[i] = (node{m.str("messageid", "uuid", "id"), m.str(parentKey), m}); i > 0 && !m.has(parentKey) {
			nodes[i].parent = nodes[i-1].id
		}
	}
	for _, n := range f.shownBranch(nodes, leaf) {
		shown = append(shown, n.message)
	}
	return shown
}
