package archive

import (
	"context"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"filippo.io/age"

	"holdfast.dev/holdfast/internal/backup/store"
)

func BenchmarkReadBackup(b *testing.B) {
	const size = 384 << 20
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	key, err := age.GenerateX25519Identity()
	must(err)
	for name, keys := range map[string]store.Keys{"plain": {}, "encrypted": {Recipients: key.Recipient().String(), Identities: key.String()}} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			d, err := Open(store.Location{Dir: dir, Path: "db", Keys: keys}, "log")
			must(err)
			h := d.History("h")
			must(h.WriteBackup(b.Context(), "20270115-080000", func(_ context.Context, w io.Writer) (Manifest, error) {
				_, err := io.CopyN(base64.NewEncoder(base64.StdEncoding, w), rand.NewChaCha8([32]byte{}), size*3/4)
				return Manifest{}, err
			}))
			c, err := h.Load(b.Context())
			must(err)
			b.SetBytes(size)
			for b.Loop() {
				out, err := os.Create(filepath.Join(dir, "out"))
				must(err)
				must(h.ReadBackup(b.Context(), c.Backups[0].Manifest, func(_ context.Context, r io.Reader) error { _, err := io.Copy(out, r); return err }))
				must(out.Close())
			}
		})
	}
}
