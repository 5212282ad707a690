package rank

import "github.com/recollect/recollect/internal/search/index"

// conversation is how a conversation matches the question as a whole.
type conversation struct {
	length       float32 // in terms
	lexical      float32 // BM25, as a share of the best
	near         float32 // of its nearest passage
	subjectHolds termSet // the terms in the passages of those whom the question is about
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
		if m.holds[ref] != 0 && m.bySubject(m.view.Doc(ref)) {
			c.subjectHolds |= m.holds[ref]
		}
	}
}
