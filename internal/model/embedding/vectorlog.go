package embedding

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"os"
	"sync"
)

// A record is a marker, the number of dimensions, the key, the float32 values
// and a CRC-32 of all those. Numbers are little-endian.
const (
	recordMarker  = "\xffRV1"
	keyOffset     = len(recordMarker) + 4
	valuesOffset  = keyOffset + len(cacheKey{})
	checksumBytes = 4
	maxDimensions = 1 << 14
)

type cacheKey [16]byte

// vectorLog is an append-only file of vectors. Each batch is one write, so
// processes need no lock; readers skip what a crash has torn.
type vectorLog struct {
	file *os.File

	mu      sync.Mutex
	scanned int64
	index   map[cacheKey]span
}

// span is where a record's values are.
type span struct {
	offset int64
	bytes  int
}

func openVectorLog(path string) (*vectorLog, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return &vectorLog{file: file, index: map[cacheKey]span{}}, nil
}

func (l *vectorLog) put(keys []cacheKey, vectors [][]float32) error {
	var records []byte
	for i, v := range vectors {
		start := len(records)
		records = binary.LittleEndian.AppendUint32(append(records, recordMarker...), uint32(len(v)))
		records = append(records, keys[i][:]...)
		for _, x := range v {
			records = binary.LittleEndian.AppendUint32(records, math.Float32bits(x))
		}
		records = binary.LittleEndian.AppendUint32(records, crc32.ChecksumIEEE(records[start:]))
	}
	_, err := l.file.Write(records)
	return err
}

// get returns each key's vector, or nil where there is none.
func (l *vectorLog) get(keys []cacheKey) ([][]float32, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(keys))
	for i, key := range keys {
		at, ok := l.index[key]
		if !ok {
			continue
		}
		vectors[i] = make([]float32, at.bytes/4)
		if err := binary.Read(io.NewSectionReader(l.file, at.offset, int64(at.bytes)), binary.LittleEndian, vectors[i]); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// catchUp indexes what any process has appended. It stops before an incomplete
// record, which may still be being written.
func (l *vectorLog) catchUp() error {
	info, err := l.file.Stat()
	if err != nil || info.Size() <= l.scanned {
		return err
	}
	r := bufio.NewReaderSize(io.NewSectionReader(l.file, l.scanned, info.Size()-l.scanned), 8*maxDimensions)
	for {
		record, err := peekRecord(r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if record != nil {
			l.index[cacheKey(record[keyOffset:])] = span{l.scanned + int64(valuesOffset), len(record) - valuesOffset - checksumBytes}
		}
		skipped, _ := r.Discard(max(1, len(record))) // cannot fail after Peek
		l.scanned += int64(skipped)
	}
}

// peekRecord returns the sound record that r starts with, or nil.
func peekRecord(r *bufio.Reader) ([]byte, error) {
	header, err := r.Peek(valuesOffset)
	if err != nil {
		return nil, err
	}
	dimensions := binary.LittleEndian.Uint32(header[len(recordMarker):])
	if string(header[:len(recordMarker)]) != recordMarker || dimensions > maxDimensions {
		return nil, nil
	}
	end := valuesOffset + 4*int(dimensions)
	record, err := r.Peek(end + checksumBytes)
	if errors.Is(err, io.EOF) && followed(record) {
		return nil, nil // its length is damaged: it would hide the records after it
	}
	if err != nil || crc32.ChecksumIEEE(record[:end]) != binary.LittleEndian.Uint32(record[end:]) {
		return nil, err
	}
	return record, nil
}

// followed reports whether another record starts within an incomplete one.
func followed(partial []byte) bool { return bytes.Contains(partial[1:], []byte(recordMarker)) }
