// Package spool buffers any amount of data in bounded memory: past 8 MiB it
// moves to a temporary file.
package spool

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os"
)

const memoryBytes = 8 << 20

// Buffer keeps the bytes that are written to it. The zero value is empty.
type Buffer struct {
	memory []byte
	file   *os.File
	size   int64
}

// Write appends p. After an error the Buffer can only be discarded.
func (b *Buffer) Write(p []byte) (int, error) {
	if b.size += int64(len(p)); b.size <= memoryBytes {
		b.memory = append(b.memory, p...)
		return len(p), nil
	}
	if err := b.spill(p); err != nil {
		return 0, fmt.Errorf("a temporary file is needed (set TMPDIR to a writable folder with room): %w", err)
	}
	return len(p), nil
}

func (b *Buffer) spill(p []byte) (err error) {
	if b.file == nil {
		if b.file, err = os.CreateTemp("", "recollect-*"); err != nil {
			return err
		}
		// Where an open file can be removed, not even a crash leaves its text behind.
		_ = os.Remove(b.file.Name())
		if _, err := b.file.Write(b.memory); err != nil {
			return err
		}
		b.memory = nil
	}
	_, err = b.file.Write(p)
	return err
}

// Reader returns all that has been written.
func (b *Buffer) Reader() *io.SectionReader {
	if b.file != nil {
		return io.NewSectionReader(b.file, 0, b.size)
	}
	return io.NewSectionReader(bytes.NewReader(b.memory), 0, b.size)
}

// Discard empties the Buffer, and removes its file.
func (b *Buffer) Discard() {
	if b.file != nil { // nothing in it is needed, so neither step can lose anything
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
	*b = Buffer{}
}

// Queue keeps the exported fields of values, in order. The zero value is
// empty. It must not be copied once it is in use.
type Queue[T any] struct {
	buffer  Buffer
	encoder *gob.Encoder
	length  int
}

// Len returns the number of values.
func (q *Queue[T]) Len() int { return q.length }

// Push appends v. After an error the Queue can only be discarded.
func (q *Queue[T]) Push(v T) error {
	if q.encoder == nil {
		q.encoder = gob.NewEncoder(&q.buffer)
	}
	q.length++
	return q.encoder.Encode(v)
}

// Drain hands the values to take until that fails, and leaves the Queue empty.
func (q *Queue[T]) Drain(take func(T) error) error {
	defer q.Discard()
	decoder := gob.NewDecoder(bufio.NewReader(q.buffer.Reader()))
	for range q.length {
		var v T
		if err := decoder.Decode(&v); err != nil {
			return fmt.Errorf("read back a temporary file: %w", err)
		}
		if err := take(v); err != nil {
			return err
		}
	}
	return nil
}

// Discard empties the Queue.
func (q *Queue[T]) Discard() {
	q.buffer.Discard()
	*q = Queue[T]{}
}
