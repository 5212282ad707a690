package archive

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much a spool holds before it moves to a file.
const spoolMemory = 8 << 20

// spool keeps an export until it is known to be whole.
type spool struct {
	buf  bytes.Buffer
	file *os.File
}

func (s *spool) Write(p []byte) (int, error) {
	s.buf.Write(p)
	if s.buf.Len() < spoolMemory {
		return len(p), nil
	}
	return len(p), s.spill()
}

func (s *spool) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "recollect-export-"); err == nil {
			// Where the system allows it, not even a crash leaves the text behind.
			_ = os.Remove(s.file.Name())
		}
	}
	if err == nil {
		_, err = s.buf.WriteTo(s.file)
	}
	if err != nil {
		return fmt.Errorf("a large export needs a temporary file, so point TMPDIR at a folder with room: %w", err)
	}
	return nil
}

// reader returns all that was written. Nothing may be written after that.
func (s *spool) reader() (io.Reader, error) {
	if s.file == nil {
		return &s.buf, nil
	}
	_, err := s.file.Seek(0, io.SeekStart)
	return io.MultiReader(s.file, &s.buf), err
}

// discard empties the spool, which can then be used again.
func (s *spool) discard() {
	s.buf.Reset()
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
		s.file = nil
	}
}
