package sqlite

import (
	"encoding/binary"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// packer writes the fields that no query looks at into one column, as varints
// and strings after their length. Each column costs the driver about as much
// as packing a whole row. The layout is part of the schema.
type packer []byte

func (p *packer) int(v int64) { *p = binary.AppendVarint(*p, v) }

func (p *packer) bool(v bool) {
	if v {
		p.int(1)
	} else {
		p.int(0)
	}
}

func (p *packer) text(values ...string) {
	for _, s := range values {
		p.int(int64(len(s)))
		*p = append(*p, s...)
	}
}

// unpacker reads what a packer wrote. Strings share the memory of one copy.
type unpacker struct {
	data []byte
	copy string
	at   int
	call *call // fails if the data is damaged
}

func (c *call) unpack(data []byte) unpacker {
	return unpacker{data: data, copy: string(data), call: c}
}

func (u *unpacker) more() bool { return u.at < len(u.data) }

func (u *unpacker) damaged() {
	u.call.fail(errDamaged)
	u.at = len(u.data)
}

func (u *unpacker) int() int64 {
	v, size := binary.Varint(u.data[u.at:])
	if size <= 0 {
		u.damaged()
		return 0
	}
	u.at += size
	return v
}

// length reads a count of things that each take at least one byte.
func (u *unpacker) length() int {
	n := u.int()
	if n < 0 || n > int64(len(u.data)-u.at) {
		u.damaged()
		return 0
	}
	return int(n)
}

func (u *unpacker) text() string {
	n := u.length()
	u.at += n
	return u.copy[u.at-n : u.at]
}

func (u *unpacker) id() graph.ID { return graph.ID(u.text()) }

func (u *unpacker) label() graph.Label { return graph.Label{ID: u.id(), Name: u.text()} }

func packLabels(labels []graph.Label) []byte {
	p := make(packer, 0, 40*len(labels))
	for _, l := range labels {
		p.text(string(l.ID), l.Name)
	}
	return p
}

func (c *call) unpackLabels(data []byte) (labels []graph.Label) {
	for u := c.unpack(data); u.more(); {
		labels = append(labels, u.label())
	}
	return labels
}

// findLabel returns one of the labels of a content that is filed under it.
func (c *call) findLabel(data []byte, id graph.ID) graph.Label {
	for u := c.unpack(data); u.more(); {
		if l := u.label(); l.ID == id {
			return l
		}
	}
	c.fail(errDamaged)
	return graph.Label{}
}

func (p *packer) ids(ids []graph.ID) {
	p.int(int64(len(ids)))
	for _, id := range ids {
		p.text(string(id))
	}
}

func (u *unpacker) ids() (ids []graph.ID) {
	for range u.length() {
		ids = append(ids, u.id())
	}
	return ids
}

// packDetails packs the fields of a content that have no column of their own.
func packDetails(k *storage.Content) []byte {
	p := make(packer, 0, 128)
	p.text(k.Context, k.Role, k.Speaker, k.Happened.From, k.Happened.To,
		k.Subject.Name, k.Attribute, string(k.SupersededBy), string(k.History))
	p.int(k.SaidAt.UnixMicro())
	p.int(int64(offsetOf(k.SaidAt)))
	p.int(int64(k.Generation))
	p.bool(k.Retracted)
	p.int(int64(len(k.Sources)))
	for _, s := range k.Sources {
		p.text(s.Conversation, s.Message)
	}
	p.ids(k.Influences)
	if k.Kind != graph.Passage {
		p.text(string(k.Status), k.Until)
		p.bool(k.Standing)
		p.ids(k.Contradicts)
	}
	return p
}

func (c *call) unpackDetails(data []byte, k *storage.Content) {
	u := c.unpack(data)
	k.Context, k.Role, k.Speaker = u.text(), u.text(), u.text()
	k.Happened = graph.Interval{From: u.text(), To: u.text()}
	k.Subject.Name, k.Attribute, k.SupersededBy = u.text(), u.text(), u.id()
	if history := u.text(); history != "" {
		k.History = []byte(history)
	}
	k.SaidAt = timeAt(u.int(), int(u.int()))
	k.Generation, k.Retracted = int(u.int()), u.int() != 0
	for range u.length() {
		k.Sources = append(k.Sources, graph.Source{Conversation: u.text(), Message: u.text()})
	}
	k.Influences = u.ids()
	if u.more() { // passages, and notes of version 1, end here
		k.Status, k.Until, k.Standing, k.Contradicts = graph.Status(u.text()), u.text(), u.int() != 0, u.ids()
	}
}
