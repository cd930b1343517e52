package agent

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

const volumeDir = mariadbpod.VolumeDir

// memberFormat is the version of member that this agent writes.
const memberFormat = 1

// A member is what the agent keeps on the volume.
type member struct {
	Format int `json:"format"`
	// Writes tells the newer of the two copies.
	Writes uint64 `json:"writes"`

	Volume string     `json:"volume"`
	Plan   *wire.Plan `json:"plan,omitempty"`
	Seeded bool       `json:"seeded,omitempty"`
	Cloned int64      `json:"cloned,omitempty"`
	// Landing is the position of a clone that the server has not been told yet.
	Landing *wire.Position `json:"landing,omitempty"`
	// Restored is what the data directory, if there is one, was restored from.
	Restored wire.Restored `json:"restored,omitzero"`
	// Led is a primary whose unacknowledged transactions may end the binary log.
	Led wire.Process `json:"led,omitempty"`
	// Escaped is the last position that clients may have seen unacknowledged.
	Escaped wire.Position `json:"escaped,omitzero"`
	// Version is the newest server that has opened the data, and Upgraded the
	// one whose system tables it has.
	Version  string `json:"version,omitempty"`
	Upgraded string `json:"upgraded,omitempty"`
}

// escaped is what a primary that has crashed must still report.
func (m member) escaped() uint64 {
	if m.Led == 0 || m.Escaped.Origin != m.Led {
		return 0
	}
	return m.Escaped.Seq
}

// slotSize is the fixed size of each of two files that are overwritten in turn.
// A torn write leaves the other, and a full disk cannot stop a failover.
const slotSize = 32 << 10

type slot struct {
	CRC    uint32          `json:"crc32"`
	Member json.RawMessage `json:"member"`
}

// A volume is the member's persistent directory.
type volume struct {
	dir  string
	lock *os.File

	writing sync.Mutex
	mu      sync.Mutex
	state   member
}

// scratchDir is the server's tmpdir. In an emptyDir, a large sort would have the pod evicted.
const scratchDir = "tmp"

func (v *volume) data() string    { return filepath.Join(v.dir, "data") }
func (v *volume) staging() string { return filepath.Join(v.dir, "staging") }
func (v *volume) kept() string    { return filepath.Join(v.dir, "kept") }

func (v *volume) own(name string) string { return filepath.Join(v.dir, "holdfast", name) }

func (v *volume) slot(writes uint64) string { return v.own(fmt.Sprintf("member-%d.json", writes%2)) }

func openVolume(dir string) (*volume, error) {
	v := &volume{dir: dir}
	if err := os.MkdirAll(v.own(""), 0o750); err != nil {
		return nil, fmt.Errorf("cannot use the volume: %w", err)
	}
	var err error
	if v.lock, err = os.OpenFile(v.own("lock"), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return nil, fmt.Errorf("cannot use the volume: %w", err)
	}
	// A new process on a volume is taken as proof that the old one is dead.
	if err := syscall.Flock(int(v.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, fmt.Errorf("another pod still uses the volume: %w", err)
	}

	// The server clears it as it starts.
	if err := os.MkdirAll(filepath.Join(dir, scratchDir), 0o750); err != nil {
		return nil, fmt.Errorf("cannot use the volume: %w", err)
	}

	var problems []error
	for i := range uint64(2) {
		m, err := readSlot(v.slot(i))
		switch {
		case err != nil:
			problems = append(problems, err)
		case m.Format > memberFormat:
			return nil, fmt.Errorf("the volume has format %d and this agent reads up to %d: upgrade Holdfast", m.Format, memberFormat)
		case m.Writes > v.state.Writes:
			v.state = m
		}
	}
	switch {
	case v.state.Volume != "":
		return v, nil
	case exists(v.data()):
		return nil, fmt.Errorf("the volume holds data but no readable identity, so it is left alone: %w", errors.Join(problems...))
	case exists(filepath.Join(dir, "mysql")):
		return nil, errors.New("the volume holds a MariaDB that Holdfast did not create, so it is left alone: use another name for the service")
	}
	id := rand.Text()
	for range 2 { // Both slots take their room now.
		if err := v.change(func(m *member) { m.Volume = id }); err != nil {
			return nil, err
		}
	}
	return v, errors.Join(syncPath(v.own("")), syncPath(dir))
}

func readSlot(path string) (member, error) {
	b, err := os.ReadFile(path)
	if err != nil {
		return member{}, err
	}
	var s slot
	var m member
	// A newer format may have changed a field's type. Taken for damage, it would be overwritten.
	if json.Unmarshal(b, &s) != nil || crc32.ChecksumIEEE(s.Member) != s.CRC || json.Unmarshal(s.Member, &m) != nil && m.Format <= memberFormat {
		return member{}, fmt.Errorf("%s is damaged", path)
	}
	return m, nil
}

func (v *volume) member() member {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.state
}

// change makes a change durable before anyone sees it.
func (v *volume) change(edit func(*member)) error {
	v.writing.Lock()
	defer v.writing.Unlock()
	m := v.member()
	m.Format = memberFormat
	m.Writes++
	edit(&m)

	body, err := json.Marshal(m)
	if err != nil {
		return fmt.Errorf("cannot encode the member's state: %w", err)
	}
	b := fmt.Appendf(nil, `{"crc32":%d,"member":%s}`, crc32.ChecksumIEEE(body), body)
	if len(b) > slotSize {
		return fmt.Errorf("the member's state takes %d bytes, and has %d", len(b), slotSize)
	}
	if err := overwrite(v.slot(m.Writes), append(b, bytes.Repeat([]byte{' '}, slotSize-len(b))...)); err != nil {
		return fmt.Errorf("cannot store the member's state: %w", err)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.state = m
	return nil
}

// install makes the staged directory the data, whole or not at all.
func (v *volume) install() error {
	err := filepath.WalkDir(v.staging(), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return syncPath(path)
	})
	if err != nil {
		return fmt.Errorf("cannot sync the new data: %w", err)
	}
	if err := os.Rename(v.staging(), v.data()); err != nil {
		return fmt.Errorf("cannot install the new data: %w", err)
	}
	return syncPath(v.dir)
}

// stage leaves an empty staging directory, whatever an interruption left.
func (v *volume) stage() error {
	if err := os.RemoveAll(v.staging()); err != nil {
		return fmt.Errorf("cannot clear the staging directory: %w", err)
	}
	return os.Mkdir(v.staging(), 0o750)
}

func (v *volume) nearlyFull() bool {
	const least = 4 << 20
	var fs syscall.Statfs_t
	return syscall.Statfs(v.dir, &fs) == nil && fs.Bavail*uint64(fs.Bsize) < least
}

// overwrite writes in place, so that it needs no free block.
func overwrite(path string, b []byte) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(b)
	return errors.Join(err, f.Sync(), f.Close())
}

func syncPath(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// exists takes any doubt for yes, since no leads to initialising.
func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
