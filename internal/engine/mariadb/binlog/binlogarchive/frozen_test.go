package binlogarchive

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenManifest(t *testing.T) {
	frozen.Format[archive.Manifest]{
		Name: "manifest",
		Read: func(b []byte) (archive.Manifest, error) {
			m := newMemory()
			m.objects["h/backups/20270115-080004/manifest.json.zst"] = zstd.EncodeTo(nil, b)
			c, err := In(m).History("h").Load(t.Context())
			if err != nil {
				return archive.Manifest{}, err
			}
			return c.Backups[0].Manifest, nil
		},
	}.Check(t, archive.Manifest{
		Name: "20270115-080004", Version: "10.11.19", Started: second(4), Finished: second(6), After: wire.Position{Origin: 77, Seq: 2}, Parts: 3, Bytes: 1 << 33,
	}, archive.Manifest{
		Name: "20270115-080004", Version: "10.11.19", Started: second(4), Finished: second(6), After: wire.Position{Origin: 77, Seq: 2}, Parts: 1, Bytes: 1 << 20,
		Settings: map[string]string{SettingLowerCaseTableNames: "1", SettingOldMode: "UTF8_IS_UTF8MB3"},
	}, archive.Manifest{
		Name: "20270115-080004", Version: "10.11.19", Started: second(4), Finished: second(6), Parts: 1, Bytes: 1 << 20, Recipients: []string{"age1platform", "age1own"},
	})
}

func TestFrozenNotice(t *testing.T) {
	frozen.Format[archive.Notice]{
		Name: "notice",
		Read: func(b []byte) (archive.Notice, error) {
			m := newMemory()
			m.objects["h/followers.json"] = b
			_, notice, err := In(m).Announced(t.Context())
			return notice, err
		},
	}.Check(t, archive.Notice{Last: wire.Position{Origin: 77, Seq: 9}, Through: second(6), Card: wire.Card{
		SourceTurn: wire.SourceTurn{Cluster: "WEST", Turn: 2}, State: wire.Open, Source: wire.SourceTurn{Cluster: "EAST", Turn: 1}, Lossy: true,
		Handover: wire.Handover{Took: wire.Position{Origin: 66, Seq: 500}, Opened: wire.Position{Origin: 77, Seq: 4}},
	}})
}

// Everything that writes to a history, or expires from it, needs its archive.Catalog.
func TestANewerHistoryIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata")), os.WriteFile(filepath.Join(dir, "format-1", fixture, "format"), []byte("3\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if c, err := (In(open(t, dir)).History(fixture)).Load(t.Context()); c != nil || !errors.Is(err, archive.FormatError("3")) {
		t.Errorf("It is loaded, with %v.", err)
	}
	if _, err := In(open(t, dir)).Choose(t.Context(), wire.Target{}); !errors.Is(err, archive.FormatError("3")) {
		t.Errorf("It is restored, with %v.", err)
	}
}
