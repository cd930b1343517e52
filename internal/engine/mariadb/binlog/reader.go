// Package binlog cuts ranges of transactions out of MariaDB's binary logs, and
// joins them into a log that the stock tools read. It reads positions and the
// ends of statements, and no row.
package binlog

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

const magic = "\xfebin"

// Event types.
const (
	stopEvent       = 3
	rotateEvent     = 4
	formatEvent     = 15
	annotateEvent   = 160
	checkpointEvent = 161
	gtidEvent       = 162
	gtidListEvent   = 163
)

// An event is a header, a body and a CRC-32 of both.
const (
	headerSize = 19
	crcSize    = 4
	// inUse is a flag of the format event that its checksum leaves out.
	flagsAt, inUse = 17, 1
	// largestParsed bounds the events that are read into memory.
	largestParsed = 16 << 20
)

var le = binary.LittleEndian

type header struct {
	time   time.Time
	kind   byte
	origin wire.Process
	size   int64
}

// betweenTransactions is also true of the zeros that a power cut can leave.
func (h header) betweenTransactions() bool {
	switch h.kind {
	case 0, stopEvent, rotateEvent, formatEvent, checkpointEvent, gtidEvent, gtidListEvent:
		return true
	}
	return false
}

// needsMore is true of the events with which no transaction ends.
func (h header) needsMore() bool {
	return h.kind == gtidEvent || h.kind == annotateEvent || h.kind == tableMapEvent || h.hasRows()
}

// A Reader reads one log, and checks every event's checksum.
type Reader struct {
	in *bufio.Reader
	place
}

// A place is a point in a log that is between two transactions.
type place struct {
	offset int64
	// at is the last transaction before it.
	at     wire.Position
	format []byte
}

// NewReader reads a log's head.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewReaderSize(in, 32<<10), place: place{offset: int64(len(magic))}}
	start := make([]byte, len(magic))
	if _, err := io.ReadFull(r.in, start); err != nil {
		return nil, short(err)
	}
	if string(start) != magic {
		return nil, errors.New("it is no binary log")
	}
	for _, want := range []byte{formatEvent, gtidListEvent} {
		h, err := r.peek()
		if err != nil {
			return nil, short(err)
		}
		if h.kind != want {
			return nil, fmt.Errorf("it starts with an event of type %d, where %d belongs", h.kind, want)
		}
		event, err := r.read(h)
		if err != nil {
			return nil, err
		}
		if want == formatEvent {
			r.format = event
		} else if r.at, err = lastListed(body(event)); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Start returns the last transaction before a log that has just been opened.
func (r *Reader) Start() wire.Position { return r.at }

func body(event []byte) []byte { return event[headerSize : len(event)-crcSize] }

// lastListed reads a list that has the last transaction of each server.
func lastListed(list []byte) (wire.Position, error) {
	const entry = 16
	var last wire.Position
	if len(list) < 4 || int(le.Uint32(list)&(1<<28-1))*entry > len(list)-4 {
		return last, errors.New("its list of positions is cut short")
	}
	for i := range int(le.Uint32(list) & (1<<28 - 1)) {
		e := list[4+i*entry:]
		last = last.Later(wire.Position{Origin: wire.Process(le.Uint32(e[4:])), Seq: le.Uint64(e[8:])})
	}
	return last, nil
}

func (r *Reader) peek() (header, error) {
	b, err := r.in.Peek(headerSize)
	if err != nil {
		return header{}, err
	}
	return header{time: time.Unix(int64(le.Uint32(b)), 0), kind: b[4], origin: wire.Process(le.Uint32(b[5:])), size: int64(le.Uint32(b[9:]))}, nil
}

// read returns the next event whole.
func (r *Reader) read(h header) ([]byte, error) {
	if h.size < headerSize+crcSize || h.size > largestParsed {
		return nil, r.damaged()
	}
	event := make([]byte, h.size)
	if _, err := io.ReadFull(r.in, event); err != nil {
		return nil, short(err)
	}
	if h.kind == formatEvent {
		event[flagsAt] &^= inUse
	}
	if end := len(event) - crcSize; crc32.ChecksumIEEE(event[:end]) != le.Uint32(event[end:]) {
		return nil, r.damaged()
	}
	r.offset += h.size
	return event, nil
}

// pass copies the next event, which may be of any size.
func (r *Reader) pass(h header, to io.Writer) error {
	if h.size < headerSize+crcSize {
		return r.damaged()
	}
	var sum uint32
	for left := h.size - crcSize; left > 0; {
		b, err := r.in.Peek(int(min(left, int64(r.in.Size()))))
		if err != nil {
			return short(err)
		}
		if _, err := to.Write(b); err != nil {
			return err
		}
		sum, left = crc32.Update(sum, crc32.IEEETable, b), left-int64(len(b))
		_, _ = r.in.Discard(len(b)) // They are buffered.
	}
	if err := r.check(h, sum); err != nil {
		return err
	}
	_, err := to.Write(le.AppendUint32(nil, sum))
	return err
}

// check reads the checksum that ends an event.
func (r *Reader) check(h header, sum uint32) error {
	var stated [crcSize]byte
	if _, err := io.ReadFull(r.in, stated[:]); err != nil {
		return short(err)
	}
	if le.Uint32(stated[:]) != sum {
		return r.damaged()
	}
	r.offset += h.size
	return nil
}

func (r *Reader) damaged() error { return fmt.Errorf("the event at byte %d is damaged", r.offset) }

// short keeps a log that ends too soon from reading as one that has ended.
func short(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	}
	return err
}
