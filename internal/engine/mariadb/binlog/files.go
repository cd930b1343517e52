package binlog

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"holdfast.dev/holdfast/internal/replication/wire"
)

// ErrPurged says that a member's logs begin after the transactions wanted.
// Its text is part of the protocol: agents of every release refuse a loan with it.
var ErrPurged = errors.New("the binary logs do not go back that far")

// Start returns the last transaction before the log in a file.
func Start(path string) (wire.Position, error) {
	f, err := os.Open(path)
	if err != nil {
		return wire.Position{}, err
	}
	defer f.Close()
	r, err := NewReader(f)
	if err != nil {
		return wire.Position{}, fmt.Errorf("cannot read %s: %w", filepath.Base(path), err)
	}
	return r.Start(), nil
}

// A Cursor copies from one running server's logs. It remembers where it ended,
// so that going on from there does not read a large file again.
type Cursor struct {
	path string
	place
}

// Copy adds the transactions up to upTo from the files, which are oldest first.
func (c *Cursor) Copy(w *Writer, paths []string, upTo wire.Position) error {
	starts := make([]wire.Position, len(paths))
	first := len(paths)
	for first == len(paths) || starts[first].Seq > w.at.Seq {
		if first--; first < 0 {
			return ErrPurged
		}
		var err error
		if starts[first], err = Start(paths[first]); err != nil {
			return err
		}
	}
	for i := first; i < len(paths) && w.at.Seq < upTo.Seq; i++ {
		// A crash can leave half a transaction at a file's end. The next file
		// says which was the last whole one.
		end := upTo
		if i+1 < len(paths) && starts[i+1].Seq < upTo.Seq {
			end = starts[i+1]
		}
		if err := c.copyFile(w, paths[i], end); err != nil {
			return fmt.Errorf("cannot copy from %s: %w", filepath.Base(paths[i]), err)
		}
	}
	return expect(w.at, upTo)
}

func (c *Cursor) copyFile(w *Writer, path string, upTo wire.Position) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r, err := NewReader(f)
	if err != nil {
		return err
	}
	if c.path == path && c.at == w.at {
		if _, err := f.Seek(c.offset, io.SeekStart); err != nil {
			return err
		}
		r.in.Reset(f)
		r.place = c.place
	}
	if err := w.Copy(r, upTo); err != nil {
		return err
	}
	c.path, c.place = path, r.place
	return nil
}
