package binlog

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Writer writes one log in which each transaction is the successor of the last.
type Writer struct {
	out    io.Writer
	at     wire.Position
	format []byte

	// Stop, if set, is shown the time and the writer of each transaction, and may
	// end the log before it.
	Stop    func(time.Time, wire.Process) bool
	stopped bool

	// Piece, if set, is the size at which the rows of one statement are cut into
	// several statements of the same transaction.
	Piece     int64
	statement statement
}

// NewWriter returns a writer of the transactions that follow after.
func NewWriter(out io.Writer, after wire.Position) *Writer { return &Writer{out: out, at: after} }

// At returns the last transaction written.
func (w *Writer) At() wire.Position { return w.at }

// Stopped reports whether Stop has ended the log.
func (w *Writer) Stopped() bool { return w.stopped }

// Copy adds r's transactions up to one that must be there whole. It skips those
// that it has, and reads nothing beyond, where a server may be writing.
func (w *Writer) Copy(r *Reader, upTo wire.Position) error {
	if err := w.begin(r.format); err != nil {
		return err
	}
	to := io.Discard
	var last header
	for !w.stopped {
		h, err := r.peek()
		if r.at.Seq >= upTo.Seq && (errors.Is(err, io.EOF) || err == nil && h.betweenTransactions()) {
			// The next header's checksum is beyond, so its type may be damaged.
			if last.needsMore() {
				return fmt.Errorf("its transaction %q is cut short", protocol.GTID(r.at))
			}
			return expect(r.at, upTo)
		}
		switch last = h; {
		case err != nil:
			err = short(err)
		case h.kind == gtidEvent:
			to, err = w.open(r, h)
		case h.kind == formatEvent:
			r.format, err = r.read(h)
		case h.betweenTransactions():
			err = r.pass(h, io.Discard)
		case w.Piece > 0 && to != io.Discard:
			err = w.relay(r, h)
		default:
			err = r.pass(h, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// open reads the start of a transaction, and returns where its events go.
func (w *Writer) open(r *Reader, h header) (io.Writer, error) {
	event, err := r.read(h)
	if err != nil {
		return nil, err
	}
	gtid := body(event)
	if len(gtid) < 12 || le.Uint32(gtid[8:]) != 0 {
		return nil, errors.New("it has a transaction outside domain 0")
	}
	before := r.at
	if r.at = (wire.Position{Origin: h.origin, Seq: le.Uint64(gtid)}); r.at.Seq <= w.at.Seq {
		return io.Discard, nil
	}
	// A replica logs nothing for a transaction that changed none of its rows, so
	// its log may pass over the last that was written.
	if err := expect(before, w.at); err != nil && !passesOver(before, w.at, r.at) {
		return nil, err
	}
	if w.stopped = w.Stop != nil && w.Stop(h.time, h.origin); w.stopped {
		return io.Discard, nil
	}
	// Another server, or another version, may have written this part.
	if !bytes.Equal(w.format, r.format) {
		w.format, event = r.format, append(bytes.Clone(r.format), event...)
	}
	w.at, w.statement = r.at, statement{}
	_, err = w.out.Write(event)
	return w.out, err
}

// passesOver reports whether skipped lies between two neighbours in a log, and is
// by the primary of one of them.
func passesOver(before, skipped, next wire.Position) bool {
	return before.Seq < skipped.Seq && (skipped.Origin == before.Origin || skipped.Origin == next.Origin)
}

func expect(got, want wire.Position) error {
	if got != want {
		return fmt.Errorf("it has transaction %q where %q belongs", protocol.GTID(got), protocol.GTID(want))
	}
	return nil
}

// begin writes the head, with the position by which mariadb-binlog finds gaps.
func (w *Writer) begin(format []byte) error {
	if w.format != nil {
		return nil
	}
	w.format = format
	// The server pads an empty list so.
	list := make([]byte, 6)
	if w.at.Seq > 0 {
		list = le.AppendUint64(le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, 1), 0), uint32(w.at.Origin)), w.at.Seq)
	}
	event := append(bytes.Clone(format[:headerSize]), list...)
	event[4] = gtidListEvent
	le.PutUint32(event[9:], uint32(len(event)+crcSize))
	le.PutUint32(event[13:], uint32(len(magic)+len(format)+len(event)+crcSize))
	event = le.AppendUint32(event, crc32.ChecksumIEEE(event))
	_, err := w.out.Write(bytes.Join([][]byte{[]byte(magic), format, event}, nil))
	return err
}
