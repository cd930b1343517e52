package binlogarchive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/binlog"
	"holdfast.dev/holdfast/internal/engine/mariadb/binlog/binlogtest"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// The stored layout.
const (
	timeLayout = "20060102-150405"
	partSize   = 8 << 20
)

func partName(n int) string { return fmt.Sprintf("part-%07d", n) }

var errDied = errors.New("the writer died")

// memory is a stand-in for a bucket.
type memory struct {
	mu      sync.Mutex
	objects map[string][]byte
	// dies, if set, is asked before and after each write. Once it has said yes,
	// every write fails until revive.
	dies func() bool
	dead bool
}

func newMemory() *memory { return &memory{objects: map[string][]byte{}} }

func (m *memory) write(do func()) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, step := range []func(){do, func() {}} {
		if m.dead = m.dead || m.dies != nil && m.dies(); m.dead {
			return errDied
		}
		step()
	}
	return nil
}

func (m *memory) revive() { m.dies, m.dead = nil, false }

func (m *memory) Put(_ context.Context, key string, r io.Reader) error {
	b, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	return m.write(func() { m.objects[key] = b })
}

func (m *memory) Delete(_ context.Context, key string) error {
	return m.write(func() { delete(m.objects, key) })
}

func (m *memory) Get(_ context.Context, key string) (io.ReadCloser, error) {
	if b, ok := m.objects[key]; ok {
		return io.NopCloser(bytes.NewReader(b)), nil
	}
	return nil, fs.ErrNotExist
}

func (m *memory) keys(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.objects)), func(key string) bool { return !strings.HasPrefix(key, prefix) })
}

func (m *memory) List(_ context.Context, dir string) ([]store.Object, error) {
	var out []store.Object
	for _, key := range m.keys(dir + "/") {
		out = append(out, store.Object{Key: key, Size: int64(len(m.objects[key]))})
	}
	return out, nil
}

func (m *memory) Dirs(context.Context) ([]string, error) {
	var out []string
	for _, key := range m.keys("") {
		dir, _, _ := strings.Cut(key, "/")
		out = append(out, dir)
	}
	return slices.Compact(out), nil
}

func (*memory) Close() {}

func minute(n int) time.Time { return time.Date(2027, 1, 12, 9, n, 0, 0, time.UTC) }

// A service is a stand-in for a cluster. Its backups hold only their position.
type service struct {
	archive.History
	t      *testing.T
	origin wire.Process
	log    []binlogtest.Transaction
}

func newService(t *testing.T, s store.Store, origin wire.Process, began time.Time) *service {
	return &service{History: In(s).History(began.Format(timeLayout) + "-0000000" + string(rune('a'+origin))), t: t, origin: origin}
}

func (s *service) key(key string) string { return s.Name + "/" + key }

func (s *service) at(seq int) wire.Position {
	if seq == 0 {
		return wire.Position{}
	}
	return s.log[seq-1].Position
}

func (s *service) write(now time.Time) {
	s.log = append(s.log, binlogtest.Transaction{Position: wire.Position{Origin: s.origin, Seq: uint64(len(s.log) + 1)}, Time: now})
}

func (s *service) load() *archive.Catalog {
	c, err := s.Load(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

// round returns what archives all that has been written by now, from the head as
// it is now. It can be called later.
func (s *service) round(now time.Time) func() error {
	c, last := s.load(), s.at(len(s.log))
	segment := archive.Segment{After: last, Last: last, Through: now}
	if head, ok := c.Head(); ok {
		segment.After = head.Last
	}
	return func() error {
		return Append(s.t.Context(), c, segment, func(w *binlog.Writer) error {
			r, err := binlog.NewReader(bytes.NewReader(binlogtest.Log(wire.Position{}, s.log...)))
			return errors.Join(err, w.Copy(r, last))
		})
	}
}

// backUp takes one that states an earlier position than it holds.
func (s *service) backUp(now time.Time, states, holds int) error {
	return s.WriteBackup(s.t.Context(), now.Format(timeLayout), func(_ context.Context, w io.Writer) (archive.Manifest, error) {
		_, err := io.WriteString(w, protocol.GTID(s.at(holds)))
		return archive.Manifest{Version: "10.11.19", Started: now, Finished: now.Add(time.Second), After: s.at(states)}, err
	})
}

// restore returns the last transaction that a restore has, or the reason why not.
func restore(t *testing.T, from store.Store, target wire.Target) (at wire.Position, err error) {
	t.Helper()
	p, err := In(from).Choose(t.Context(), target)
	if err != nil {
		return at, err
	}
	if err := p.ReadBackup(t.Context(), p.Backup, func(_ context.Context, r io.Reader) error {
		text, err := io.ReadAll(r)
		if err == nil {
			at, err = protocol.ParseGTID(string(text))
		}
		return err
	}); err != nil {
		return at, err
	}
	for {
		var log bytes.Buffer
		end, err := Replay(t.Context(), p, &log, at)
		if err != nil || end == at {
			return at, err
		}
		for _, next := range binlogtest.Writes(log.Bytes()) {
			if next.Seq != at.Seq+1 || next.Origin != end.Origin {
				t.Fatalf("the replay up to %v has %v after %v", end, next, at)
			}
			at = next
		}
		if at != end {
			t.Fatalf("the replay ends at %v, and says %v", at, end)
		}
	}
}

func (m *memory) clone() *memory { return &memory{objects: maps.Clone(m.objects)} }
