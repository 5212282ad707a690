package rank

import "github.com/recollect/recollect/internal/search/index"

// conversation is how a conversation matches the question as a whole.
type conversation struct {
	length  float32 // in terms
	lexical float32 // BM25, as a share of the best
	near    float32 // of its nearest passage

	// Of the passages of those whom the question is about:
	subjectHolds          termSet
	subjectNear, subjects float32 // the sum of their nearness, and their number
}

// measureConversations makes the table of conversations, with their lengths.
func (m *Match) measureConversations() {
	for ref := range index.Ref(m.view.Len()) {
		if c := m.view.Thread(ref); c >= 0 && m.view.Visible(ref) {
			m.conversations = append(m.conversations, make([]conversation, max(0, c+1-len(m.conversations)))...)
			m.conversations[c].length += float32(m.view.Doc(ref).Length)
		}
	}
}

// matchConversations adds how each passage matches to its conversation.
func (m *Match) matchConversations() {
	for ref := range index.Ref(m.view.Len()) {
		if m.view.Thread(ref) < 0 || !m.view.Visible(ref) {
			continue
		}
		c := &m.conversations[m.view.Thread(ref)]
		c.near = max(c.near, m.near[ref])
		if m.bySubject(m.view.Doc(ref)) {
			c.subjectHolds, c.subjectNear, c.subjects = c.subjectHolds|m.holds[ref], c.subjectNear+m.near[ref], c.subjects+1
		}
	}
}
