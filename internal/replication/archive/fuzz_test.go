package archive

import (
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/replication/wire"
)

func FuzzSegmentKey(f *testing.F) {
	f.Add("00000000000000000002-77_00000000000000000003-77_20270115-080100.zst", uint32(77), uint64(2), uint8(1), uint32(1_800_000_000))
	f.Add("2-77_3-77_20271315-080100.zst.unfinished", uint32(1<<32-1), uint64(1<<64-1), uint8(0), uint32(0))
	f.Fuzz(func(t *testing.T, key string, origin uint32, seq uint64, more uint8, second uint32) {
		if s, ok := parseSegment(key); ok && (s.name() != key || s.After.Seq > s.Last.Seq) {
			t.Fatalf("%q is read as %+v", key, s)
		}
		want := Segment{
			After:   wire.Position{Origin: wire.Process(origin), Seq: seq - min(seq, uint64(more))},
			Last:    wire.Position{Origin: wire.Process(origin), Seq: seq},
			Through: time.Unix(int64(second), 0).UTC(),
		}
		if got, ok := parseSegment(want.name()); !ok || got != want {
			t.Fatalf("%q is read as %+v, %t", want.name(), got, ok)
		}
	})
}

// A manifest passes for whole only with the parts that are there.
func FuzzManifest(f *testing.F) {
	f.Add(`{"name":"20270115-080004","version":"10.11.19","finished":"2027-01-15T08:00:04Z","after":{"origin":77,"seq":2},"parts":2,"bytes":12}`)
	f.Add(`{"parts":9223372036854775807,"bytes":12}`)
	f.Add(`{"parts":-1}`)
	f.Add(`null`)
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		f.Fatal(err)
	}
	files := []store.Object{{Key: partName(0), Size: 8}, {Key: partName(1), Size: 4}, {Key: sumsName, Size: 1}}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := decodeManifest(packer.EncodeAll([]byte(text), nil))
		if err != nil || missing(m, files) != "" {
			return
		}
		if size, ok := map[int]int64{1: 8, 2: 12}[m.Parts]; !ok || size != m.Bytes {
			t.Fatalf("%+v passes for whole", m)
		}
	})
}
