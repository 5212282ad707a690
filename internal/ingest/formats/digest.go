package formats

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
)

// digest is the hash behind derived ids. Stored memories rest on it: changing
// what goes into one makes every user's next run import everything again.
type digest [12]byte

func digestOf(parts ...string) digest {
	h := sha256.New()
	var scratch [sha256.Size]byte
	for _, part := range parts {
		h.Write(binary.BigEndian.AppendUint64(scratch[:0], uint64(len(part))))
		_, _ = io.WriteString(h, part)
	}
	return digest(h.Sum(scratch[:0]))
}

// with derives another digest from d.
func (d digest) with(parts ...string) digest { return digestOf(append(parts, string(d[:]))...) }

func (d digest) String() string { return hex.EncodeToString(d[:]) }

func (d digest) short() uint64 { return binary.BigEndian.Uint64(d[:]) }

// tableEntries fills a Go map of 2^19 slots, which takes 9 MB.
const tableEntries = 400_000

// table is a map in bounded memory. It forgets a key only after at least
// tableEntries other keys have been set since it was last used.
type table struct{ young, old map[uint64]uint64 }

func (t *table) get(key digest) (uint64, bool) {
	value, ok := t.young[key.short()]
	if !ok {
		if value, ok = t.old[key.short()]; ok {
			t.set(key, value)
		}
	}
	return value, ok
}

func (t *table) set(key digest, value uint64) {
	if t.young == nil || len(t.young) >= tableEntries {
		t.young, t.old = map[uint64]uint64{}, t.young
	}
	t.young[key.short()] = value
}
