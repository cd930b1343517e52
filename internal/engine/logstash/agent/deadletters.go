package agent

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// deadLetterInterval is how often the dead-letter queues are measured, in seconds.
// Logstash renews its own figures no more often.
const deadLetterInterval = 5

// deadLetters is the last measure of a pipeline's dead-letter queue.
type deadLetters struct {
	bytes int64
	// dropped is Logstash's count of those that did not fit. A reload resets it.
	dropped int64
}

// filling reports whether the dead letters take half of their share, or of the one
// that Logstash still runs with.
func (p *pipeline) filling() bool {
	if p.listed == nil || p.listed.DeadLetterBytes == 0 {
		return false
	}
	limit := p.listed.DeadLetterBytes
	if p.running != nil && p.running.spec.DeadLetterBytes > 0 {
		limit = min(limit, p.running.spec.DeadLetterBytes)
	}
	return 2*p.letters.bytes >= limit
}

// deadLetterLimit is a queue's share, or twice what it holds while the others leave
// it that. A further pipeline makes every share smaller, and must make no queue full.
func (a *Agent) deadLetterLimit(p *pipeline, share int64) int64 {
	var room int64
	for _, other := range a.sorted() {
		if other.listed != nil {
			room += other.listed.DeadLetterBytes
		}
		if other != p {
			room -= other.letters.bytes
		}
	}
	return max(share, min(2*p.letters.bytes, room))
}

// measureDeadLetters also flushes the new ones, for file systems on which
// secureDeadLetters has no effect.
func (a *Agent) measureDeadLetters(ctx context.Context) {
	if !a.measured.IsZero() && !a.over(deadLetterInterval, a.measured) {
		return
	}
	var stats nodeStats
	answered := a.process != nil && a.get(ctx, "/_node/stats/pipelines", &stats) == nil
	for _, p := range a.sorted() {
		p.letters.bytes = 0
		for path, info := range segments(a.path(deadLettersDir, p.id)) {
			p.letters.bytes += lettersIn(info)
			// A file's time may be coarser than the clock.
			if info.ModTime().After(a.measured.Add(-time.Second)) {
				a.flush(path)
				a.flush(filepath.Dir(path))
			}
		}
		if answered {
			p.letters.dropped = stats.Pipelines[p.id].DeadLetters.Dropped
		}
	}
	a.measured = a.now
}

func (a *Agent) flush(path string) {
	f, err := os.Open(path)
	if err == nil {
		err = errors.Join(f.Sync(), f.Close())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.Log.Warn("Cannot flush dead letters", "error", err)
	}
}

// segments returns the files of a dead-letter queue, by path.
func segments(dir string) map[string]fs.FileInfo {
	entries, _ := os.ReadDir(dir) // A queue that has never been opened has no directory.
	out := map[string]fs.FileInfo{}
	for _, e := range entries {
		if info, err := e.Info(); err == nil && strings.Contains(e.Name(), ".log") {
			out[filepath.Join(dir, e.Name())] = info
		}
	}
	return out
}

// lettersIn leaves out a segment's first byte, its version.
func lettersIn(segment fs.FileInfo) int64 { return max(segment.Size()-1, 0) }

// deadLetterBytes returns the size of a dead-letter queue's entries.
func deadLetterBytes(dir string) int64 {
	var n int64
	for _, info := range segments(dir) {
		n += lettersIn(info)
	}
	return n
}

// secureDeadLetters readies the dead-letter queues for a power cut, and mends what
// the last one left. No Logstash may be running.
//
// Logstash never flushes a dead letter, yet it flushes the checkpoint that takes the
// event off the persistent queue. So the file system is asked to flush each write.
func (a *Agent) secureDeadLetters() error {
	root := a.path(deadLettersDir)
	if err := os.MkdirAll(root, 0o750); err != nil {
		return err
	}
	err := errors.Join(writeThrough(root), checkWriteThrough(root))
	for _, p := range a.sorted() {
		dir := filepath.Join(root, p.id)
		if failed := writeThrough(dir); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
		for path := range segments(dir) {
			if !strings.HasSuffix(path, ".tmp") {
				continue
			}
			if err := trimTornLetter(path); err != nil {
				return err
			}
		}
	}
	a.unflushed = err != nil
	if a.unflushed {
		a.Log.Warn("The volume cannot flush each dead letter as it is written, so they are flushed every few seconds", "error", err)
	}
	return nil
}

// trimTornLetter cuts off a letter that was being written when Logstash died, or
// Logstash would set the whole segment aside. Its event is still in the queue.
func trimTornLetter(path string) error {
	segment, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if whole := wholeLetters(segment); whole < len(segment) {
		return os.Truncate(path, int64(whole))
	}
	return nil
}

// A recordHeader comes before each part of a letter. No part crosses a block.
type recordHeader struct {
	Type byte
	Size int32
	// Total is the size of a letter that has several parts, in the first of them.
	Total    int32
	Checksum uint32
}

// wholeLetters returns the length of a segment without a letter that its end cuts
// short. A segment that it does not understand keeps its length.
func wholeLetters(segment []byte) int {
	const version, headerSize, blockSize = '1', 13, 32 << 10
	if len(segment) == 0 || segment[0] != version {
		return len(segment)
	}
	blocks := segment[1:]
	whole, missing := 0, 0
	for at := 0; ; {
		if room := blockSize - at%blockSize; room <= headerSize {
			at += room
		}
		if at+headerSize > len(blocks) {
			return 1 + whole
		}
		var h recordHeader
		_, _ = binary.Decode(blocks[at:], binary.BigEndian, &h) // The length has been checked.
		known := strings.IndexByte("csme", h.Type) >= 0
		if !known || h.Size <= 0 || h.Size > blockSize {
			return len(segment)
		}
		at += headerSize + int(h.Size)
		if at > len(blocks) {
			return 1 + whole
		}
		if missing <= 0 {
			missing = int(max(h.Total, h.Size))
		}
		missing -= int(h.Size)
		if missing <= 0 {
			whole = at
		}
	}
}
