package binlogarchive

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/binlog"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// testdata/format-1 is what write left when the format was new. It is never
// written again: users have such files. Its transactions are a real server's,
// and a line of text stands in for the backup's stream.
const (
	fixture       = "20270115-080000-5f3a9c1e"
	fixtureStream = "a stand-in for an xbstream\n"
)

func second(n int64) time.Time { return time.Unix(1_800_000_000+n, 0).UTC() }

func open(t *testing.T, dir string) store.Store {
	t.Helper()
	s, err := store.Open(store.Location{Dir: dir, Path: "format-1"})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func write(t *testing.T, to store.Store, keys store.Keys) {
	t.Helper()
	ctx, h := t.Context(), In(to).History(fixture)
	h.Keys = keys
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	c, err := h.Load(ctx)
	must(err)
	two, three, six := wire.Position{Origin: 77, Seq: 2}, wire.Position{Origin: 77, Seq: 3}, wire.Position{Origin: 88, Seq: 6}
	for _, s := range []archive.Segment{
		{After: two, Last: two, Through: second(3)}, {After: two, Last: three, Through: second(60)},
		{After: three, Last: six, Through: second(120)}, {After: six, Last: six, Through: second(180)},
	} {
		must(Append(ctx, c, s, func(w *binlog.Writer) error {
			return new(binlog.Cursor).Copy(w, []string{"../testdata/binlog.000001", "../testdata/binlog.000002"}, s.Last)
		}))
	}
	must(h.WriteBackup(ctx, "20270115-080004", func(_ context.Context, w io.Writer) (archive.Manifest, error) {
		_, err := io.WriteString(w, fixtureStream)
		return archive.Manifest{Version: "10.11.19", Started: second(4), Finished: second(6), After: two}, err
	}))
}

func TestFormat1StillRestores(t *testing.T) {
	p, err := In(open(t, "testdata")).Choose(t.Context(), wire.Target{Time: second(90)})
	if err != nil {
		t.Fatal(err)
	}
	var stream, log bytes.Buffer
	if err := p.ReadBackup(t.Context(), p.Backup, func(_ context.Context, r io.Reader) error { _, err := stream.ReadFrom(r); return err }); err != nil {
		t.Fatal(err)
	}
	// Two servers wrote it.
	at, err := Replay(t.Context(), p, &log, p.Backup.After)
	if protocol.GTID(at) != "0-77-4" {
		t.Fatalf("the first writer's part ends at %v: %v", at, err)
	}
	at, err = Replay(t.Context(), p, &log, at)
	if stream.String() != fixtureStream || protocol.GTID(at) != "0-88-5" || !strings.Contains(log.String(), "fourth") || strings.Contains(log.String(), "DROP") {
		t.Errorf("got %v, and a log up to %v (%v), want all before the DROP", stream.String(), at, err)
	}
}

// Compressed bytes, and so sums and sizes, may change with the library.
func TestWhatIsWrittenIsStillFormat1(t *testing.T) {
	contents := func(dir string) map[string]string {
		out, root := map[string]string{}, os.DirFS(dir)
		if err := fs.WalkDir(root, ".", func(path string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			b, err := fs.ReadFile(root, path)
			if strings.HasSuffix(path, ".zst") || strings.Contains(path, "part-") {
				b, err = zstd.DecodeTo(nil, b)
			}
			if out[path], _, _ = strings.Cut(string(b), `"bytes":`); d.Name() == "SHA256SUMS" {
				out[path] = string(b[64:])
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
		return out
	}
	dir := t.TempDir()
	write(t, open(t, dir), store.Keys{})
	if diff := cmp.Diff(contents("testdata/format-1"), contents(dir+"/format-1")); diff != "" {
		t.Errorf("the layout has changed, which takes a new format\n-stored, +written:\n%s", diff)
	}
}
