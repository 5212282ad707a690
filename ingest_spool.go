package recollect

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
)

// spoolAfter is how many packs are held in memory before a file takes the rest.
const spoolAfter = 8

// packSpool holds packs in order, in bounded memory. The zero value is empty.
type packSpool struct {
	first   []pack
	file    *os.File
	encoder *gob.Encoder
	spilled int
}

func (s *packSpool) empty() bool { return len(s.first) == 0 }

func (s *packSpool) push(p pack) (err error) {
	if len(s.first) < spoolAfter {
		s.first = append(s.first, p)
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "recollect-"); err != nil {
			return spoolError(err)
		}
		// Where an open file can be removed, not even a crash leaves its text behind.
		_ = os.Remove(s.file.Name())
		s.encoder = gob.NewEncoder(s.file)
	}
	s.spilled++
	return spoolError(s.encoder.Encode(p))
}

// drain hands out all packs, and leaves the spool empty.
func (s *packSpool) drain(take func(pack) error) error {
	defer s.discard()
	for _, p := range s.first {
		if err := take(p); err != nil {
			return err
		}
	}
	if s.file == nil {
		return nil
	}
	_, err := s.file.Seek(0, io.SeekStart)
	decoder := gob.NewDecoder(bufio.NewReader(s.file))
	for range s.spilled {
		var p pack
		if err = errors.Join(err, decoder.Decode(&p)); err != nil {
			return spoolError(err)
		}
		if err := take(p); err != nil {
			return err
		}
	}
	return nil
}

func (s *packSpool) discard() {
	if s.file != nil { // nothing in it is needed, so neither step can lose anything
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = packSpool{}
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("hold a large history back until its spaces are known (set TMPDIR to a folder with room, or leave out --space): %w", err)
}
