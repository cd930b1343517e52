package binlog

import (
	"bytes"
	"hash/crc32"
	"os"
	"testing"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// sealed gives each event its checksum, without which no change would get far.
func sealed(log []byte) []byte {
	log = bytes.Clone(log)
	for at := len(magic); at+headerSize <= len(log); {
		size := int(le.Uint32(log[at+9:]))
		if size < headerSize+crcSize || size > len(log)-at {
			break
		}
		if log[at+4] == formatEvent {
			log[at+flagsAt] &^= inUse
		}
		le.PutUint32(log[at+size-crcSize:], crc32.ChecksumIEEE(log[at:at+size-crcSize]))
		at += size
	}
	return log
}

func cutFrom(log []byte, upTo wire.Position, piece int64) (out []byte, from, to wire.Position, err error) {
	r, err := NewReader(bytes.NewReader(log))
	if err != nil {
		return nil, from, to, err
	}
	var b bytes.Buffer
	from = r.Start()
	w := NewWriter(&b, from)
	w.Piece = piece
	err = w.Copy(r, upTo)
	return b.Bytes(), from, w.At(), err
}

func addRecorded(f *testing.F, add func(log []byte, last wire.Position)) {
	f.Helper()
	for i, last := range []wire.Position{at(77, 3), at(88, 6)} {
		log, err := os.ReadFile(recorded[i])
		if err != nil {
			f.Fatal(err)
		}
		add(log, last)
	}
}

// What is cut out of a log is a log that ends where it should.
func FuzzCut(f *testing.F) {
	addRecorded(f, func(log []byte, last wire.Position) {
		f.Add(log, uint32(last.Origin), last.Seq, uint8(0))
		f.Add(log, uint32(last.Origin), last.Seq-1, uint8(1))
	})
	f.Fuzz(func(t *testing.T, log []byte, origin uint32, seq uint64, piece uint8) {
		upTo := at(wire.Process(origin), max(seq, 1))
		first, from, to, err := cutFrom(sealed(log), upTo, int64(piece))
		if err != nil {
			return
		}
		if to != upTo {
			t.Fatalf("it ends at %q, and not at %q", protocol.GTID(to), protocol.GTID(upTo))
		}
		if _, start, end, err := cutFrom(first, upTo, 0); err != nil || start != from || end != upTo {
			t.Fatalf("%q to %q reads back as %q to %q, %v", protocol.GTID(from), protocol.GTID(upTo), protocol.GTID(start), protocol.GTID(end), err)
		}
	})
}

// A damaged byte is noticed, or is in a part that is not copied.
func FuzzDamage(f *testing.F) {
	log, err := os.ReadFile(recorded[0])
	if err != nil {
		f.Fatal(err)
	}
	want, _, _, err := cutFrom(log, at(77, 3), 0)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint16(len(magic)+flagsAt), byte(inUse))
	f.Add(uint16(len(log)/2), byte(0x80))
	f.Fuzz(func(t *testing.T, where uint16, bits byte) {
		damaged := bytes.Clone(log)
		damaged[int(where)%len(log)] ^= bits
		if got, _, _, err := cutFrom(damaged, at(77, 3), 0); err == nil && !bytes.Equal(got, want) {
			t.Fatalf("with byte %d changed, %d bytes are copied in place of %d, and no error", int(where)%len(log), len(got), len(want))
		}
	})
}
