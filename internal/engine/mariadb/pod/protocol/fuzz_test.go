package protocol

import (
	"testing"

	"holdfast.dev/holdfast/internal/replication/wire"
)

func FuzzPosition(f *testing.F) {
	f.Add("0-77-3", uint32(77), uint64(3))
	f.Add("0-4294967296-1", uint32(1<<32-1), uint64(1<<64-1))
	f.Add("0-1-2,1-1-9", uint32(0), uint64(1))
	f.Add("0-01-+2", uint32(0), uint64(0))
	f.Fuzz(func(t *testing.T, text string, origin uint32, seq uint64) {
		if p, err := ParseGTID(text); err == nil && GTID(p) != text {
			t.Fatalf("%v is read as %v", text, p)
		}
		want := wire.Position{Origin: wire.Process(origin), Seq: max(seq, 1)}
		if got, err := ParseGTID(GTID(want)); got != want || err != nil {
			t.Fatalf("%v is read as %v, %v", want, got, err)
		}
	})
}
