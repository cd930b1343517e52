package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/backup/store/blobs"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A Directory is where one service keeps its histories.
type Directory struct {
	Store store.Store
	// LogDir is the engine's name for the folder of segments in each history.
	LogDir string
	Keys   store.Keys
	// ChecksEverySum also verifies the checksums that only a restore by hand needs.
	ChecksEverySum bool
}

// Open returns the directory at a location. It does no I/O. Close its Store.
func Open(l store.Location, logDir string) (Directory, error) {
	open := store.Open
	if l.Blobs != (store.Blobs{}) {
		open = blobs.Open
	}
	s, err := open(l)
	return Directory{Store: s, LogDir: logDir, Keys: l.Keys}, err
}

// History returns one of them. With no name, Store is at the history itself.
func (d Directory) History(name string) History { return History{d, name} }

// A History holds the backups and the archived log of one line of transactions.
type History struct {
	Directory
	Name string
}

func (h History) key(key string) string { return path.Join(h.Name, key) }

func (h History) segmentKey(s Segment) string { return path.Join(h.Name, h.LogDir, s.name()) }

// A Backup is one that has a manifest.
type Backup struct {
	Manifest
	// Damage is why it cannot be restored. Only Name is then sure.
	Damage string
}

// A Catalog is what a history holds.
type Catalog struct {
	History
	// Backups are oldest first, and Segments in order of After.
	Backups  []Backup
	Segments []Segment

	// format is zero until the history has that file.
	format int
	// files are the keys in each backup's directory, complete or not.
	files map[string][]store.Object
	// unfinished are the segments whose writers died, or are still at it.
	unfinished []Segment
}

// A FormatError says that a history is not in a layout that this build knows.
type FormatError string

func (e FormatError) Error() string {
	return fmt.Sprintf("the backups have the format %q, and this Holdfast reads formats up to %d: upgrade it, unless the file %q is damaged", string(e), Format, formatKey)
}

// Load lists a history and reads its manifests. Keys that it does not know are
// left alone.
func (h History) Load(ctx context.Context) (*Catalog, error) {
	objects, err := h.Store.List(ctx, h.Name)
	if err != nil {
		return nil, err
	}
	c := &Catalog{History: h, files: map[string][]store.Object{}}
	formatted := false
	for _, o := range objects {
		o.Key = strings.TrimPrefix(o.Key, h.Name+"/")
		whole, partial := strings.CutSuffix(o.Key, store.Unfinished)
		s, ok := parseSegment(path.Base(whole))
		ok = ok && path.Dir(whole) == h.LogDir
		if ok && partial {
			c.unfinished = append(c.unfinished, s)
		} else if ok {
			c.Segments = append(c.Segments, s)
		} else if dir := path.Dir(o.Key); path.Dir(dir) == backupsDir {
			c.files[path.Base(dir)] = append(c.files[path.Base(dir)], o)
		}
		formatted = formatted || o.Key == formatKey
	}
	if formatted {
		text, err := h.read(ctx, formatKey, 64)
		if err != nil {
			return nil, err
		}
		format := strings.TrimSpace(string(text))
		if c.format, _ = strconv.Atoi(format); c.format < plainFormat || c.format > Format {
			return nil, FormatError(format)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		if err := c.loadBackup(ctx, name); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Catalog) loadBackup(ctx context.Context, name string) error {
	if !slices.ContainsFunc(c.files[name], func(o store.Object) bool { return path.Base(o.Key) == manifestName }) {
		return nil
	}
	packed, err := c.read(ctx, backupKey(name, manifestName), 64<<10)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // It has just expired.
	}
	if err != nil {
		return err
	}
	var b Backup
	b.Manifest, err = decodeManifest(packed)
	if err != nil || b.Name != name {
		b = Backup{Manifest: Manifest{Name: name}, Damage: "its manifest is damaged"}
	} else {
		b.Damage = missing(b.Manifest, c.files[name])
	}
	c.Backups = append(c.Backups, b)
	return nil
}

// small unpacks what is read whole. Only an invalid option could fail it.
var small, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(16<<20))

func decodeManifest(packed []byte) (m Manifest, err error) {
	text, err := small.DecodeAll(packed, nil)
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	return m, err
}

func unpack(r io.Reader, concurrency int) (*zstd.Decoder, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(concurrency), zstd.WithDecoderMaxWindow(16<<20))
}

// missing finds what a listing can show to be wrong with a backup.
func missing(m Manifest, files []store.Object) string {
	sizes, total := map[string]int64{}, int64(0)
	for _, o := range files {
		sizes[path.Base(o.Key)] = o.Size
	}
	for n := range m.Parts {
		if sizes[partName(n)] == 0 {
			return partName(n) + " is missing"
		}
		total += sizes[partName(n)]
	}
	switch {
	case m.Parts < 1:
		return "its manifest names no part"
	case sizes[sumsName] == 0:
		return sumsName + " is missing"
	case total != m.Bytes:
		return fmt.Sprintf("its parts have %d bytes, and had %d", total, m.Bytes)
	}
	return ""
}

func (h History) read(ctx context.Context, key string, most int64) ([]byte, error) {
	r, err := h.Store.Get(ctx, h.key(key))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, most))
}

// Whole returns the backups that show no damage.
func (c *Catalog) Whole() []Backup {
	return slices.DeleteFunc(slices.Clone(c.Backups), func(b Backup) bool { return b.Damage != "" })
}

// A Run is a stretch of archived transactions with no gap.
type Run struct {
	After, Last wire.Position
	Through     time.Time
	segments    []Segment
}

// Runs returns the stretches, oldest first. Segments may overlap: a primary can
// finish an upload after its successor has looked.
func (c *Catalog) Runs() []Run {
	slices.SortStableFunc(c.Segments, func(a, b Segment) int { return cmp.Compare(a.After.Seq, b.After.Seq) })
	var runs []Run
	for _, s := range c.Segments {
		if len(runs) == 0 || s.After.Seq > runs[len(runs)-1].Last.Seq {
			runs = append(runs, Run{After: s.After})
		}
		r := &runs[len(runs)-1]
		r.Last, r.segments = r.Last.Later(s.Last), append(r.segments, s)
		if s.Through.After(r.Through) {
			r.Through = s.Through
		}
	}
	return runs
}

// Head returns the newest run, if there is one.
func (c *Catalog) Head() (Run, bool) {
	if runs := c.Runs(); len(runs) > 0 {
		return runs[len(runs)-1], true
	}
	return Run{}, false
}

// First returns the oldest whole backup that leads into the newest run, or will
// once the archive has caught up with it.
func (c *Catalog) First() (Backup, bool) {
	head, _ := c.Head()
	for _, b := range c.Whole() {
		if b.After.Seq >= head.After.Seq {
			return b, true
		}
	}
	return Backup{}, false
}

// Within reports whether all that the history holds belongs to the cluster's terms.
// What is older than the oldest term is taken to belong.
func (c *Catalog) Within(terms wire.Terms) bool {
	off := func(p wire.Position) bool { return len(terms) > 0 && p.Seq > terms[0].After && !terms.Contains(p) }
	return !slices.ContainsFunc(c.Segments, func(s Segment) bool { return off(s.Last) }) &&
		!slices.ContainsFunc(c.Backups, func(b Backup) bool { return off(b.After) })
}
