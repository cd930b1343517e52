//go:build linux

package agent

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"holdfast.dev/holdfast/internal/agent/podfile"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
)

func TestEachEventIsFlushedUnlessTheOwnerSaysOtherwise(t *testing.T) {
	p := newPod(t)
	p.home = p.path(logstashpod.HomeDir)
	for given, want := range map[string]int{`{}`: 1, `{"queue.checkpoint.writes": 64}`: 64} {
		p.write(logstashpod.SettingsDir+"/"+logstashpod.SettingsFile, given)
		must(t, p.writeSettings())
		var got struct {
			Writes int `json:"queue.checkpoint.writes"`
		}
		must(t, podfile.ReadJSON(p.path(configDir, "logstash.yml"), &got))
		if got.Writes != want {
			t.Errorf("With the settings %s, a checkpoint follows %d writes, want %d", given, got.Writes, want)
		}
	}
}

func TestADeadLetterQueueIsAnnouncedBeforeItDrops(t *testing.T) {
	in := door(freePort())
	main := define("main", in.input(), newSink(t).openSearch())
	main.DeadLetterBytes = 100 << 10
	p := newPod(t, main).boot()
	letter := "unfit" + strings.Repeat("x", 10<<10)
	says := func(filling, dropped bool, letters int64) {
		t.Helper()
		p.await(fmt.Sprint("filling: ", filling, ", dropped: ", dropped), func(s logstashpod.Status) bool {
			written := deadLetterBytes(p.path(deadLettersDir, "main")) / int64(len(letter))
			return written == letters && of(s, "main").DeadLettersFilling == filling && of(s, "main").DeadLettersDropped == dropped
		})
	}
	p.send(in, letter, 4)
	says(false, false, 4)
	p.send(in, letter, 2)
	says(true, false, 6)
	p.send(in, letter, 4)
	says(true, true, 9)

	main.DeadLetterBytes *= 2
	p.list(main)
	says(false, false, 9)
}

func TestDeadLettersAreWrittenThrough(t *testing.T) {
	p := newPod(t)
	var disk unix.Statfs_t
	must(t, unix.Statfs(p.Root, &disk))
	if disk.Type != unix.EXT4_SUPER_MAGIC && disk.Type != unix.XFS_SUPER_MAGIC {
		t.Skip("needs a temporary directory on ext4 or XFS")
	}
	p.write(deadLettersDir+"/old/1.log", "1")
	must(t, p.readVolume())
	if checkWriteThrough(p.path(deadLettersDir)) == nil {
		t.Error("A directory without the attribute passes the check")
	}
	must(t, p.secureDeadLetters())
	if p.unflushed {
		t.Error("The volume is taken for one that cannot flush")
	}
	for _, id := range []string{"old", "new"} {
		p.write(deadLettersDir+"/"+id+"/2.log.tmp", "1")
		f, err := os.Open(p.path(deadLettersDir, id, "2.log.tmp"))
		must(t, err)
		flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS)
		must(t, f.Close())
		if err != nil || flags&flagSync == 0 {
			t.Errorf("A new segment of the %s queue has the attributes %#x, %v", id, flags, err)
		}
	}
}

// segmentOf lays out letters of the given sizes, and returns where each ends.
func segmentOf(sizes ...int) (segment []byte, ends []int) {
	const header, block = 13, 32 << 10
	var blocks []byte
	for _, size := range sizes {
		for left := size; left > 0; {
			room := block - len(blocks)%block - header
			if room <= 0 {
				blocks = append(blocks, make([]byte, room+header)...)
				continue
			}
			h := recordHeader{Type: 'm', Size: int32(min(left, room)), Total: -1}
			switch first, last := left == size, left < room; {
			case first && last:
				h.Type = 'c'
			case first:
				h.Type, h.Total = 's', int32(size)
			case last:
				h.Type = 'e'
			}
			blocks, _ = binary.Append(blocks, binary.BigEndian, h)
			blocks = append(blocks, bytes.Repeat([]byte{'x'}, int(h.Size))...)
			left -= int(h.Size)
		}
		ends = append(ends, 1+len(blocks))
	}
	return append([]byte{'1'}, blocks...), ends
}

func TestOnlyATornLetterIsCutOff(t *testing.T) {
	// The second leaves too little of its block for a header, and the third takes three blocks.
	segment, ends := segmentOf(100, 32<<10-100-2*13-5, 70<<10, 1)
	want := 1
	for length := 1; length <= len(segment); length++ {
		if length == ends[0] {
			want, ends = length, ends[1:]
		}
		if got := wholeLetters(segment[:length]); got != want {
			t.Fatalf("Of %d bytes, %d are kept, want %d", length, got, want)
		}
	}
	segment[1] = 0
	if got := wholeLetters(segment[:500]); got != 500 {
		t.Errorf("A segment with other damage is cut to %d bytes", got)
	}
}

func TestWhatAPowerCutLeftIsMendedBeforeLogstashStarts(t *testing.T) {
	main := define("main", door(freePort()).input())
	p := newPod(t, main)
	segment, ends := segmentOf(100, 100)
	p.write(deadLettersDir+"/main/3.log.tmp", string(segment[:ends[1]-100]))
	p.write(queuesDir+"/main/.queue-version", "")
	p.boot().awaitRunning(main)
	if got, _ := os.ReadFile(p.path(queuesDir, "main", ".queue-version")); string(got) != "\x00\x00\x00\x02" {
		t.Errorf("The queue's version is %q, which Logstash cannot read", got)
	}
	if got, _ := os.ReadFile(p.path(deadLettersDir, "main", "3.log.tmp")); !bytes.Equal(got, segment[:ends[0]]) {
		t.Errorf("The segment has %d bytes, want its first letter's %d", len(got), ends[0])
	}
}

func TestRubyHasATemporaryDirectoryOfItsOwn(t *testing.T) {
	main := define("main", door(freePort()).input())
	p := newPod(t, main).boot()
	p.awaitRunning(main)
	dir, _ := strings.CutPrefix(p.environment(nil)[0], "TMPDIR=")
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("Ruby would refuse TMPDIR: %v, %v", info, err)
	}
}

func TestAFurtherPipelineMakesNoDeadLetterQueueFull(t *testing.T) {
	in := door(freePort())
	main, reader := define("main", in.input(), newSink(t).openSearch()), define("reader", door(freePort()).input())
	main.DeadLetterBytes = 100 << 10
	p := newPod(t, main).boot()
	letter := "unfit" + strings.Repeat("x", 10<<10)
	p.send(in, letter, 6)
	p.await("the warning", func(s logstashpod.Status) bool { return of(s, "main").DeadLettersFilling })

	main.DeadLetterBytes, reader.DeadLetterBytes = 50<<10, 50<<10
	before := p.entries()[0].Path
	p.list(main, reader)
	p.await("the smaller share to be offered", func(logstashpod.Status) bool { return p.entries()[0].Path != before })
	if got := p.entries()[0].DeadLettersSize; got != "100kb" {
		t.Errorf("A queue that holds over half of 100kb is limited to %s", got)
	}
}

func TestADeadLetterThatIsRejectedAgainCountsAsDropped(t *testing.T) {
	l := newLogReader()
	fmt.Fprintln(l, `{"level":"WARN","pipeline.id":"main","logEvent":{"message":"Could not index event"}}`)
	fmt.Fprintln(l, `{"level":"WARN","pipeline.id":"reader","logEvent":{"message":"Event previously submitted to dead letter queue. Skipping..."}}`)
	if l.skipped("main") || !l.skipped("reader") {
		t.Errorf("The notes are %+v", l.notes)
	}
}
