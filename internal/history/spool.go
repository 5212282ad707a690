package history

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

const spoolMemory = 8 << 20

// spool keeps what is written to it in memory, and in a temporary file once it is large.
type spool struct {
	memory []byte
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	if s.file == nil && s.size <= spoolMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		f, err := os.CreateTemp("", "recollect-*")
		if err != nil {
			return 0, fmt.Errorf("a temporary file is needed (set TMPDIR to a writable folder): %w", err)
		}
		// Where the system allows it, a killed process leaves no history behind.
		_ = os.Remove(f.Name())
		s.file = f
		if _, err := f.Write(s.memory); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	return s.file.Write(p)
}

func (s *spool) reader() *io.SectionReader {
	if s.file != nil {
		return io.NewSectionReader(s.file, 0, s.size)
	}
	return io.NewSectionReader(bytes.NewReader(s.memory), 0, s.size)
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
