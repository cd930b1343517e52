package archive

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
	"holdfast.dev/holdfast/internal/testkit/frozen"
)

func TestFrozenManifest(t *testing.T) {
	frozen.Format[Manifest]{
		Name: "manifest",
		Read: func(b []byte) (Manifest, error) { return decodeManifest(zstd.EncodeTo(nil, b)) },
	}.Check(t, Manifest{
		Name: "20270115-080004", Version: "10.11.19", Started: second(4), Finished: second(6), After: wire.Position{Origin: 77, Seq: 2}, Parts: 3, Bytes: 1 << 33,
	}, Manifest{
		Name: "20270115-080004", Version: "10.11.19", Started: second(4), Finished: second(6), After: wire.Position{Origin: 77, Seq: 2}, Parts: 1, Bytes: 1 << 20,
		Settings: Settings{LowerCaseTableNames: "1", OldMode: "UTF8_IS_UTF8MB3"},
	})
}

// Everything that writes to a history, or expires from it, needs its Catalog.
func TestANewerHistoryIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata")), os.WriteFile(filepath.Join(dir, "format-1", fixture, "format"), []byte("2\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if c, err := (History{open(t, dir), fixture}).Load(t.Context()); c != nil || !errors.Is(err, FormatError("2")) {
		t.Errorf("It is loaded, with %v.", err)
	}
	if _, err := Choose(t.Context(), open(t, dir), wire.Target{}); !errors.Is(err, FormatError("2")) {
		t.Errorf("It is restored, with %v.", err)
	}
}
