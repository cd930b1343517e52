package agent

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A queue is a reading of a persistent queue's files. The API is no substitute:
// its count is seconds old, leaves out the events that an output has in hand,
// and is missing for a pipeline that does not run.
type queue struct {
	// events may be too many, since not every acknowledgement is written down
	// at once. It is never too few, and it is zero when all are acknowledged.
	events int64
	// oldest is the number of the first event that is not acknowledged.
	oldest int64
	// fullPageBytes is the size of all pages but the one that is written to.
	fullPageBytes int64
	// err means that the queue may hold anything.
	err error
}

// A checkpoint is the file that says which events of one page are acknowledged.
type checkpoint struct {
	Version          uint16
	Page             int32
	FirstUnackedPage int32
	FirstUnacked     int64
	First            int64
	Count            int32
	Checksum         uint32
}

func readCheckpoint(path string) (checkpoint, error) {
	var c checkpoint
	b, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	n, err := binary.Decode(b, binary.BigEndian, &c)
	if err != nil || c.Version != 1 || c.Checksum != crc32.ChecksumIEEE(b[:n-4]) {
		return c, fmt.Errorf("%s is damaged, or of an unknown format", path)
	}
	return c, nil
}

func (q *queue) add(firstUnacked, first, count int64) {
	from := max(firstUnacked, first)
	if n := first + count - from; n > 0 {
		q.events += n
		if q.oldest == 0 || from < q.oldest {
			q.oldest = from
		}
	}
}

func readQueue(dir string) queue {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return queue{}
	}
	if err != nil {
		return queue{err: err}
	}
	var q queue
	head, headErr := readCheckpoint(filepath.Join(dir, "checkpoint.head"))
	for _, f := range files {
		page, isPage := pageNumber(f.Name())
		switch path := filepath.Join(dir, f.Name()); {
		case !isPage:
		case headErr != nil:
			return queue{err: headErr}
		case page >= int(head.Page):
			// The checkpoint of this page is behind by up to a thousand writes.
			first, count, err := scanPage(path)
			q.add(head.FirstUnacked, first, count)
			q.err = errors.Join(q.err, err)
		default:
			// A page is deleted when all its events are acknowledged, and its checkpoint after it.
			tail, err := readCheckpoint(filepath.Join(dir, fmt.Sprint("checkpoint.", page)))
			q.add(tail.FirstUnacked, tail.First, int64(tail.Count))
			q.err = errors.Join(q.err, err)
			if info, err := f.Info(); err == nil {
				q.fullPageBytes += info.Size()
			}
		}
	}
	return q
}

// backlogBytes is cheap enough for every beat. It passes over one full page, which comes and goes in a queue that flows.
func backlogBytes(dir string) (bytes int64) {
	files, _ := os.ReadDir(dir) // A queue that cannot be read has its own error.
	sizes, head := map[int]int64{}, 0
	for _, f := range files {
		page, isPage := pageNumber(f.Name())
		if !isPage {
			continue
		}
		if info, err := f.Info(); err == nil {
			sizes[page], head = info.Size(), max(head, page)
		}
	}
	if delete(sizes, head); len(sizes) < 2 {
		return 0
	}
	for _, size := range sizes {
		bytes += size
	}
	return bytes
}

func pageNumber(file string) (int, bool) {
	number, isPage := strings.CutPrefix(file, "page.")
	page, err := strconv.Atoi(number)
	return page, isPage && err == nil
}

// scanPage finds the events that Logstash would recover from a page: after the
// version, each has a number, a length, its bytes and their checksum.
func scanPage(path string) (first, count int64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return 0, 0, err
	}
	r := bufio.NewReaderSize(f, 1<<16)
	// A page that has just been created has no version yet.
	if version, _ := r.ReadByte(); version != 2 && version != 0 {
		return 0, 0, fmt.Errorf("%s is of an unknown format", path)
	}
	// This runs every second of a drain, over as much as 64 MiB.
	var head [12]byte
	var body []byte
	for ; ; count++ {
		if _, err = io.ReadFull(r, head[:]); err != nil {
			break
		}
		number, length := int64(binary.BigEndian.Uint64(head[:])), int(int32(binary.BigEndian.Uint32(head[8:])))
		if count == 0 {
			first = number
		}
		if number != first+count || length <= 0 || int64(length) > info.Size() {
			break
		}
		body = slices.Grow(body[:0], length+4)[:length+4]
		if _, err = io.ReadFull(r, body); err != nil || binary.BigEndian.Uint32(body[length:]) != crc32.ChecksumIEEE(body[:length]) {
			break
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return first, count, err
}

// mendQueues restores the file in which a queue notes its format. Logstash does not
// flush it, and opens no queue in which a power cut has left it empty.
func (a *Agent) mendQueues() error {
	const format = 2
	for _, p := range a.sorted() {
		path := a.path(queuesDir, p.id, ".queue-version")
		if info, err := os.Stat(path); err != nil || info.Size() > 0 {
			continue
		}
		if err := writeFile(path, binary.BigEndian.AppendUint32(nil, format)); err != nil {
			return fmt.Errorf("cannot mend the queue %s: %w", p.id, err)
		}
	}
	return nil
}
