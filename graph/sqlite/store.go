// Package sqlite keeps the graph in one SQLite file, which any number of
// processes on one host may share.
//
// The file holds spaces, conversations, messages, contents with their vectors,
// labels and links, episodes, records, jobs and tombstones; the files in
// migrations describe the tables. It is in WAL mode, so readers never wait for
// a writer, and it must not lie on a network file system.
//
// Programs reach this store through recollect.Open. What [Open] returns is
// internal, and may change in any release.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/recollect/recollect/internal/storage"
)

type store struct {
	readers *pool
	writer  *writer
	scrubs  passes
	path    string
	probing sync.Mutex
}

// Open opens the store in the file at path, and brings its schema up to date.
// A missing file is created with its folder, both private to the user. A file
// that is not a Recollect store is refused and left as it is, and so is a store
// of a later version, with recollect.ErrNewerStore.
func Open(ctx context.Context, path string) (storage.Store, error) {
	s, err := open(ctx, path)
	if err != nil {
		return nil, failure(fmt.Sprintf("open %q", path), err)
	}
	return s, nil
}

func open(ctx context.Context, path string) (*store, error) {
	if path == "" {
		return nil, errors.New("the path is empty; name a file for the store")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := ensureFile(path); err != nil {
		return nil, err
	}
	w, err := newWriter(ctx, path)
	if err != nil {
		return nil, err
	}
	return &store{path: path, readers: newPool(fileURI(path)), writer: w, scrubs: passes{turn: semaphore.NewWeighted(1)}}, nil
}

// creating keeps a new file from being used before its creator has closed it:
// closing any descriptor of a file drops all of the process's locks on it.
var creating sync.Mutex

// ensureFile creates the file if need be. SQLite would make it readable by
// all, and gives the -wal and -shm files the permissions of this one.
func ensureFile(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		return f.Close()
	}
	info, statErr := os.Stat(path)
	switch {
	case errors.Is(statErr, fs.ErrNotExist):
		return err
	case statErr != nil:
		return statErr
	case info.IsDir():
		return errors.New("it is a folder; name a file inside it")
	case !info.Mode().IsRegular(), info.Size() == 1: // SQLite takes one byte for an empty database
		return errNotDatabase
	}
	return nil
}

// fileURI escapes an absolute path, so that no part of it is read as an option.
func fileURI(path string) string {
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=rw"}).String()
}

func (s *store) Space(name string) storage.Space {
	return &space{reader: reader{name: name, access: snapshots{s, name}}, store: s}
}

var selectSpaces = prepared(`SELECT name, epoch, seq, erasing FROM spaces
	WHERE name >= ? AND name < ? ORDER BY name LIMIT ?+0`)

func (s *store) Spaces(ctx context.Context, prefix, after string, limit int) ([]storage.Head, error) {
	// No byte of UTF-8 is 0xff, and no string lies between after and after+"\x00".
	from, to := max(prefix, after+"\x00"), prefix+"\xff"
	return read(ctx, s.readers, "list spaces", func(c *call) []storage.Head {
		return collect(c, scanHead, selectSpaces, from, to, limit)
	})
}

func (s *store) Ping(ctx context.Context) error {
	if err := s.readers.run(ctx, (*call).requireCurrentSchema); err != nil {
		return failure("ping", err)
	}
	if err := s.probeDisk(); err != nil {
		return fmt.Errorf("sqlite: ping: %w: check the disk and its free space: %w", storage.ErrUnavailable, err)
	}
	return nil
}

// probeDisk writes a scratch file beside the store. That finds a full disk, a
// spent quota or a read-only mount without waiting for the write lock.
func (s *store) probeDisk() error {
	s.probing.Lock()
	defer s.probing.Unlock()
	f, err := os.CreateTemp(filepath.Dir(s.path), filepath.Base(s.path)+"-probe*")
	if err != nil {
		return err
	}
	_, err = f.Write(make([]byte, 256<<10))
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}

// Close waits for the calls in progress. Later ones fail with ErrUnavailable.
func (s *store) Close() error {
	// The writer goes last, since the last connection folds the log into the file.
	return failure("close", errors.Join(s.readers.close(), s.writer.close()))
}
