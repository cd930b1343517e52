package binlog

import (
	"hash/crc32"
	"io"
)

const (
	tableMapEvent = 19
	// A row event's flags follow its table's number.
	rowFlagsAt, endsStatement = headerSize + 6, 1
)

// hasRows is true of the events that insert, update and delete.
func (h header) hasRows() bool { return h.kind >= 23 && h.kind <= 25 }

// A statement is the one whose rows are being copied.
type statement struct {
	// tables are the events that say which tables the rows are of.
	tables []byte
	// size is that of the rows since the last cut, and cut says that there are none.
	size int64
	cut  bool
}

// relay copies an event of a transaction, and cuts a statement that has outgrown
// w.Piece into several.
func (w *Writer) relay(r *Reader, h header) error {
	s := &w.statement
	if h.kind == tableMapEvent {
		event, err := r.read(h)
		if err != nil {
			return err
		}
		s.tables = append(s.tables, event...)
		if !s.cut {
			_, err = w.out.Write(event)
		}
		return err
	}
	if !h.hasRows() {
		return r.pass(h, w.out)
	}
	if h.size < rowFlagsAt+1+crcSize {
		return r.damaged()
	}
	head, err := r.in.Peek(rowFlagsAt + 1)
	if err != nil {
		return short(err)
	}
	// The server forgets the tables at the end of each statement.
	if s.cut {
		if _, err := w.out.Write(s.tables); err != nil {
			return err
		}
	}
	switch s.size, s.cut = s.size+h.size, false; {
	case head[rowFlagsAt]&endsStatement != 0:
		*s = statement{tables: s.tables[:0]}
	case s.size >= w.Piece:
		s.size, s.cut = 0, true
		return r.passAsLast(h, w.out)
	}
	return r.pass(h, w.out)
}

// passAsLast copies a row event as one that ends its statement.
func (r *Reader) passAsLast(h header, to io.Writer) error {
	head, was, is := make([]byte, rowFlagsAt+1), crc32.NewIEEE(), crc32.NewIEEE()
	if _, err := io.ReadFull(io.TeeReader(r.in, was), head); err != nil {
		return short(err)
	}
	head[rowFlagsAt] |= endsStatement
	if _, err := io.MultiWriter(to, is).Write(head); err != nil {
		return err
	}
	if _, err := io.CopyN(io.MultiWriter(to, was, is), r.in, h.size-int64(len(head))-crcSize); err != nil {
		return short(err)
	}
	if err := r.check(h, was.Sum32()); err != nil {
		return err
	}
	_, err := to.Write(le.AppendUint32(nil, is.Sum32()))
	return err
}
