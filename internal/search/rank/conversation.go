package rank

import "github.com/recollect/recollect/internal/search/index"

// conversation is how a conversation matches the question as a whole.
type conversation struct {
	length       float32 // in terms
	lexical      float32 // BM25, as a share of the best
	near         float32 // of its nearest passage
	subjectHolds termSet // the terms in the passages of those whom the question is about
}

// measureConversations makes the table of conversations, with their lengths. In
// the same pass it samples passages, by the order of messages, which is the same in any store.
func (m *Match) measureConversations() {
	stride := int64(m.view.Count()/centreSample) | 1 // odd, since speakers take turns
	for ref := range index.Ref(m.view.Len()) {
		if c := m.view.Thread(ref); c >= 0 && m.view.Visible(ref) {
			for len(m.conversations) <= c {
				m.conversations = append(m.conversations, conversation{})
			}
			d := m.view.Doc(ref)
			if m.conversations[c].length += float32(d.Length); d.Ordinal%stride == 0 {
				m.sample = append(m.sample, ref)
			}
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
