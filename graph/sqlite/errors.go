package sqlite

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/recollect/recollect/internal/storage"
)

var (
	errNotDatabase = errors.New("the file is not a SQLite database; name a Recollect store or a new file")
	errForeign     = errors.New("the file is another application's database; name a Recollect store or a new file")
	errDamaged     = errors.New("the file is damaged; restore it from a backup")
	errClosed      = fmt.Errorf("%w: it has been closed", storage.ErrUnavailable)
	errFinished    = errors.New("the transaction has ended")
)

// code returns the primary result code of an error from SQLite, or zero.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func isBusy(err error) bool {
	c := code(err)
	return c == codes.SQLITE_BUSY || c == codes.SQLITE_LOCKED || c == codes.SQLITE_PROTOCOL
}

// failure translates err, which may be nil, and names the operation. Values are
// always bound to statements, so SQLite's own messages hold no stored text.
func failure(op string, err error) error {
	if err == nil {
		return nil
	}
	if isBusy(err) {
		err = fmt.Errorf("%w: another process keeps the file locked; try again: %w", storage.ErrUnavailable, err)
	}
	switch code(err) {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		err = fmt.Errorf("%w: check the disk and its free space: %w", storage.ErrUnavailable, err)
	case codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_PERM:
		err = fmt.Errorf("%w: check that the file and its folder exist and may be written: %w", storage.ErrUnavailable, err)
	case codes.SQLITE_NOTADB:
		err = errNotDatabase
	case codes.SQLITE_CORRUPT:
		err = fmt.Errorf("%w: %w", errDamaged, err)
	}
	return fmt.Errorf("sqlite: %s: %w", op, err)
}
