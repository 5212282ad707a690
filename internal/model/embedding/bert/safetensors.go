package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const (
	floatBytes     = 4
	maxHeaderBytes = 8 << 20
)

// tensors is an open safetensors file: the length of a JSON header, the header,
// then the numbers.
type tensors struct {
	data    *io.SectionReader
	entries map[string]tensorEntry
}

type tensorEntry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func openTensors(r io.ReaderAt, size int64) (*tensors, error) {
	var prefix [8]byte
	if _, err := r.ReadAt(prefix[:], 0); err != nil {
		return nil, fmt.Errorf("reading the header: %w", err)
	}
	length := binary.LittleEndian.Uint64(prefix[:])
	start := int64(len(prefix)) + int64(length)
	if length > maxHeaderBytes || start > size {
		return nil, errors.New("not a safetensors file (if it is a Git LFS pointer, run `git lfs pull`)")
	}
	t := &tensors{data: io.NewSectionReader(r, start, size-start)}
	header := io.NewSectionReader(r, int64(len(prefix)), int64(length))
	if err := json.NewDecoder(header).Decode(&t.entries); err != nil {
		return nil, fmt.Errorf("reading the header: %w", err)
	}
	return t, nil
}

// find returns a float32 tensor, which must have the given shape and lie within
// the file. A model saved with a head keeps the encoder's tensors under a prefix.
func (t *tensors) find(name string, shape ...int) (tensor, error) {
	entry, ok := t.entries[name]
	if !ok {
		entry, ok = t.entries["bert."+name]
	}
	size := int64(floatBytes)
	for _, n := range shape {
		size *= int64(n)
	}
	start, end := entry.Offsets[0], entry.Offsets[1]
	switch {
	case !ok:
		return tensor{}, fmt.Errorf("tensor %s is missing", name)
	case entry.Type != "F32" || !slices.Equal(entry.Shape, shape):
		return tensor{}, fmt.Errorf("tensor %s is %s %v, not F32 %v", name, entry.Type, entry.Shape, shape)
	case start < 0 || end < start || end > t.data.Size() || end-start != size:
		return tensor{}, fmt.Errorf("tensor %s lies outside the file, which may be cut short", name)
	}
	return tensor{io.NewSectionReader(t.data, start, size)}, nil
}

// tensor is a run of float32 that stays on disk until it is read.
type tensor struct{ data *io.SectionReader }

// read fills dst with the values from index first on.
func (t tensor) read(dst []float32, first int) error {
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)*floatBytes)
	if _, err := t.data.ReadAt(raw, int64(first)*floatBytes); err != nil {
		return fmt.Errorf("reading weights: %w", err)
	}
	if cpu.IsBigEndian {
		for value := range slices.Chunk(raw, floatBytes) {
			slices.Reverse(value)
		}
	}
	return nil
}
