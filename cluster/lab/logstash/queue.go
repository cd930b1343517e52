//go:build linux

package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
)

// checkpointEvery is how far a checkpoint may be behind, in writes or in acknowledgements.
const checkpointEvery = 1024

var (
	errFull = errors.New("the queue is full")
	be      = binary.BigEndian
)

type page struct {
	number              int
	first, count, acked int64
}

// A queue has Logstash's files, and also keeps in memory what is not acknowledged.
type queue struct {
	mu              sync.Mutex
	dir             string
	limit, pageSize int64
	lock, file      *os.File
	offset          int64
	pages           []*page // The last is the head.
	last            int64   // The number of the newest event.
	events          [][]byte
}

func openQueue(dir string, limit, pageSize int64) (*queue, error) {
	q := &queue{dir: dir, limit: limit, pageSize: pageSize}
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		// Without this file, Logstash takes the pages for those of its first format.
		err = os.WriteFile(q.path(".queue-version"), be.AppendUint32(nil, 2), 0o644)
	}
	if err == nil {
		q.lock, err = os.OpenFile(q.path(".lock"), os.O_RDWR|os.O_CREATE, 0o644)
	}
	if err != nil {
		return nil, err
	}
	var disk syscall.Statfs_t
	next, err := q.recover()
	if err = errors.Join(err, syscall.FcntlFlock(q.lock.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}), syscall.Statfs(dir, &disk)); err == nil {
		if more := limit - int64(len(q.pages))*pageSize; more > int64(disk.Bavail)*disk.Bsize {
			err = fmt.Errorf("Unable to allocate %d more bytes for persisted queue", more) //nolint:staticcheck // Logstash's words.
		} else {
			err = q.newHead(next)
		}
	}
	if err != nil {
		return nil, errors.Join(err, q.lock.Close())
	}
	return q, nil
}

func (q *queue) path(parts ...any) string { return filepath.Join(q.dir, fmt.Sprint(parts...)) }

// recover reads every page up to its last whole event, and makes it a tail.
func (q *queue) recover() (next int, err error) {
	head, err := os.ReadFile(q.path("checkpoint.head"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	headNumber := int(be.Uint32(head[2:]))
	for n := int(be.Uint32(head[6:])); n <= headNumber; n++ {
		b, err := os.ReadFile(q.path("page.", n))
		checkpoint := head
		if err == nil && n < headNumber {
			checkpoint, err = os.ReadFile(q.path("checkpoint.", n))
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return 0, err
		}
		p := &page{number: n}
		for b = b[1:]; len(b) >= 16 && be.Uint32(b[8:]) > 0; p.count++ {
			number, end := int64(be.Uint64(b)), 12+be.Uint32(b[8:])
			if be.Uint32(b[end:]) != crc32.ChecksumIEEE(b[12:end]) {
				break
			}
			if q.last = number; p.count == 0 {
				p.first = number
			}
			if number < int64(be.Uint64(checkpoint[10:])) {
				p.acked++
			} else {
				q.events = append(q.events, b[12:end])
			}
			b = b[end+4:]
		}
		q.pages = append(q.pages, p)
		if err := q.retire(p); err != nil {
			return 0, err
		}
	}
	return headNumber + 1, nil
}

// retire checkpoints a page that is no longer written to, or deletes it if it is done.
func (q *queue) retire(p *page) error {
	name := "checkpoint." + strconv.Itoa(p.number)
	if err := q.checkpoint(name, p); err != nil || p.acked < p.count {
		return err
	}
	for i := range q.pages {
		if q.pages[i] == p {
			q.pages = append(q.pages[:i], q.pages[i+1:]...)
			break
		}
	}
	return errors.Join(os.Remove(q.path("page.", p.number)), os.Remove(q.path(name)))
}

func (q *queue) checkpoint(name string, p *page) error {
	b := be.AppendUint32(be.AppendUint32(be.AppendUint16(nil, 1), uint32(p.number)), uint32(q.pages[0].number))
	b = be.AppendUint32(be.AppendUint64(be.AppendUint64(b, uint64(p.first+p.acked)), uint64(p.first)), uint32(p.count))
	if err := os.WriteFile(q.path(name, ".tmp"), be.AppendUint32(b, crc32.ChecksumIEEE(b)), 0o644); err != nil {
		return err
	}
	return os.Rename(q.path(name, ".tmp"), q.path(name))
}

func (q *queue) head() *page { return q.pages[len(q.pages)-1] }

func (q *queue) newHead(number int) (err error) {
	if q.file, err = os.Create(q.path("page.", number)); err != nil {
		return err
	}
	q.pages, q.offset = append(q.pages, &page{number: number}), 1
	_, err = q.file.Write([]byte{2})
	return errors.Join(err, q.file.Truncate(q.pageSize), q.checkpoint("checkpoint.head", q.head()))
}

func (q *queue) write(event []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := be.AppendUint32(be.AppendUint64(nil, uint64(q.last+1)), uint32(len(event)))
	b = be.AppendUint32(append(b, event...), crc32.ChecksumIEEE(event))
	if old := q.head(); q.offset+int64(len(b)) > q.pageSize {
		if int64(len(q.pages)+1)*q.pageSize > q.limit || int64(len(b)) >= q.pageSize {
			return errFull
		}
		if err := errors.Join(q.file.Close(), q.retire(old), q.newHead(old.number+1)); err != nil {
			return err
		}
	}
	if _, err := q.file.WriteAt(b, q.offset); err != nil {
		return err
	}
	p := q.head()
	q.offset, q.last, q.events = q.offset+int64(len(b)), q.last+1, append(q.events, event)
	if p.count++; p.count == 1 {
		p.first = q.last
	}
	if p.count%checkpointEvery == 0 {
		return q.checkpoint("checkpoint.head", p)
	}
	return nil
}

// read returns the oldest events of one page, which stay until they are acknowledged.
func (q *queue) read(most int) [][]byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.events[:min(int64(most), q.pages[0].count-q.pages[0].acked)]
}

func (q *queue) ack(n int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	p := q.pages[0]
	q.events, p.acked = q.events[n:], p.acked+int64(n)
	switch {
	case p.acked < p.count && p.acked%checkpointEvery >= int64(n):
		return nil
	case p == q.head():
		return q.checkpoint("checkpoint.head", p)
	}
	return q.retire(p)
}

func (q *queue) close() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	var err error
	if q.pages[0] != q.head() {
		err = q.retire(q.pages[0])
	}
	return errors.Join(err, q.checkpoint("checkpoint.head", q.head()), q.file.Close(), q.lock.Close())
}
