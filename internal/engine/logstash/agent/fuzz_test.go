package agent

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Any text is read, for Logstash has yet to refuse it.
func FuzzPipeline(f *testing.F) {
	f.Add(`input { a { b => "} \" #" } pipeline { address => x } } filter { if [a"}] =~ /}/ { } } output { a {} }`)
	f.Add("input # }\r\n{ \"a\" { codec => json { b => ['}'] } } }")
	f.Add("} input { { } \xff\u00a0 }")
	f.Fuzz(func(t *testing.T, source string) {
		text := []byte(source)
		out := withoutInputs(text, "main", nil)
		if string(text) != source || !strings.Contains(string(out[len(text):]), "holdfast-idle-main") {
			t.Fatalf("got %q", out)
		}
		removed := make([]bool, len(text))
		for _, in := range inputs(text) {
			for i := in.from; i < in.to; i++ {
				removed[i] = removed[i] || in.address == ""
			}
		}
		for i, was := range text {
			if kept := was == '\n' || !removed[i]; kept && out[i] != was || !kept && out[i] != ' ' {
				t.Fatalf("byte %d of %q is wrong in %q", i, text, out)
			}
		}
	})
}

// Whatever a string or a comment holds, the same input is found.
func FuzzPipelineValue(f *testing.F) {
	f.Add(`} input { b {} } #`)
	f.Add("'/[\n]\\ x")
	f.Fuzz(func(t *testing.T, value string) {
		if strings.HasSuffix(value, `\`) || strings.Contains(value, `\"`) {
			t.Skip("the language cannot write this")
		}
		quoted, comment := `"`+strings.ReplaceAll(value, `"`, `\"`)+`"`, "#"+strings.NewReplacer("\n", " ", "\r", " ").Replace(value)+"\n"
		want := "a { b => " + quoted + comment + "}"
		text := "filter { if [x] == " + quoted + " { c { d => [" + quoted + "] } } }" + comment + "input { " + want + " } output { e { f => " + quoted + " } }"
		if got := inputs([]byte(text)); len(got) != 1 || text[got[0].from:got[0].to] != want {
			t.Fatalf("%q has the inputs %+v", text, got)
		}
	})
}

// Too low a count would let a member go with events in its queue.
func FuzzQueuePage(f *testing.F) {
	f.Add([]byte("one two"), uint32(7), []byte{0, 0, 0, 0, 0, 0, 0, 9, 0x7f, 0xff, 0xff, 0xff})
	f.Add([]byte{}, uint32(0), []byte{0, 0, 0, 0, 0, 0, 0, 1, 0xff, 0xff, 0xff, 0xfc})
	path := filepath.Join(f.TempDir(), "page.0")
	f.Fuzz(func(t *testing.T, text []byte, start uint32, rest []byte) {
		be, page, events := binary.BigEndian, []byte{2}, bytes.Fields(text)
		for i, e := range events {
			page = be.AppendUint32(be.AppendUint64(page, uint64(start)+uint64(i)), uint32(len(e)))
			page = be.AppendUint32(append(page, e...), crc32.ChecksumIEEE(e))
		}
		if err := os.WriteFile(path, append(page, rest...), 0o600); err != nil {
			t.Fatal(err)
		}
		if first, count, err := scanPage(path); err != nil || count < int64(len(events)) || len(events) > 0 && first != int64(start) {
			t.Fatalf("%d events from %d are read as %d from %d, %v", len(events), start, count, first, err)
		}
	})
}

// A pipe may cut the log anywhere.
func FuzzLog(f *testing.F) {
	f.Add(`{"level":"ERROR","thread":"Converge PipelineAction::Create<main>","logEvent":{"message":"Unknown setting"}}`+"\nERROR: bad\n", uint8(7))
	f.Add(`{"level":"INFO","pipeline.id":"main","logEvent":{"message":"Pipeline terminated"}}`+"\n"+`{"level":"FATAL","logEvent":{"error":{}}}`+"\n", uint8(0))
	f.Fuzz(func(t *testing.T, log string, size uint8) {
		whole, cut := newLogReader(), newLogReader()
		_, _ = whole.Write([]byte(log))
		for part := range slices.Chunk([]byte(log), int(size)+1) {
			_, _ = cut.Write(part)
		}
		learnt := func(l *logReader) []any { return []any{l.fatalError(), l.takeTerminated(), l.causes("main")} }
		if want, got := learnt(whole), learnt(cut); !reflect.DeepEqual(want, got) {
			t.Fatalf("in pieces it gives %v, and whole %v", got, want)
		}
	})
}
