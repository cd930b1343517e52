package binlogarchive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"filippo.io/age"

	"holdfast.dev/holdfast/internal/backup/store"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/archive"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// readWith returns the fixture's backup and the first writer's log.
func readWith(ctx context.Context, s store.Store, identities string) (string, error) {
	d := In(s)
	d.Keys.Identities = identities
	p, err := d.Choose(ctx, wire.Target{})
	if err != nil {
		return "", err
	}
	var all bytes.Buffer
	if err := p.ReadBackup(ctx, p.Backup, func(_ context.Context, r io.Reader) error { _, err := all.ReadFrom(r); return err }); err != nil {
		return "", err
	}
	at, err := Replay(ctx, p, &all, p.Backup.After)
	return all.String() + protocol.GTID(at), err
}

func newKey(t *testing.T) *age.X25519Identity {
	t.Helper()
	id, err := age.GenerateX25519Identity()
	if err != nil {
		t.Fatal(err)
	}
	return id
}

// testdata/format-2 is as format-1, and is never written again either. Its key guards nothing else.
func TestFormat2StillRestores(t *testing.T) {
	key, err := os.ReadFile("testdata/format-2.key")
	if err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(store.Location{Dir: "testdata", Path: "format-2"})
	if err != nil {
		t.Fatal(err)
	}
	want, _ := readWith(t.Context(), open(t, "testdata"), "")
	if got, err := readWith(t.Context(), s, string(key)); err != nil || got != want || !strings.Contains(got, "third") {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestAnyOneKeyOpensABackupAndNoOtherDoes(t *testing.T) {
	platform, own, other := newKey(t), newKey(t), newKey(t)
	m := newMemory()
	write(t, m, store.Keys{Recipients: platform.Recipient().String() + "\n" + own.Recipient().String()})
	for key, content := range m.objects {
		hasData := strings.Contains(key, "part-") || strings.Contains(key, "binlog/") && !strings.HasSuffix(key, ".quiet")
		if hasData && !bytes.HasPrefix(content, []byte("age-encryption.org/v1\n")) {
			t.Errorf("%s is not encrypted", key)
		}
	}
	for _, keys := range []string{platform.String(), other.String() + "\n" + own.String()} {
		if got, err := readWith(t.Context(), m, keys); err != nil || !strings.HasSuffix(got, "0-77-4") {
			t.Errorf("got %q and %v", got, err)
		}
	}
	for _, keys := range []string{"", other.String()} {
		_, err := readWith(t.Context(), m, keys)
		if !errors.Is(err, archive.KeyError{HasKeys: keys != ""}) || !strings.Contains(err.Error(), platform.Recipient().String()) {
			t.Errorf("got %v, want to be told which key is needed", err)
		}
	}
}

func TestAnEncryptedFileThatIsCutOrFlippedIsNeverReplayed(t *testing.T) {
	key, whole := newKey(t), newMemory()
	write(t, whole, store.Keys{Recipients: key.Recipient().String()})
	name := whole.keys(fixture + "/binlog/00000000000000000002-77_00000000000000000003")[0]
	content := whole.objects[name]
	for at := 0; at < len(content); at += 7 {
		flipped := bytes.Clone(content)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, content[:at]} {
			m := whole.clone()
			m.objects[name] = damaged
			if _, err := readWith(t.Context(), m, key.String()); err == nil {
				t.Fatalf("damage at byte %d of %d goes unnoticed", at, len(content))
			}
		}
	}
}

func TestDamageInALaterEncryptedPartIsNamed(t *testing.T) {
	key, whole := newKey(t), newMemory()
	h := In(whole).History(fixture)
	h.Keys = store.Keys{Recipients: key.Recipient().String(), Identities: key.String()}
	if err := h.WriteBackup(t.Context(), "b", func(_ context.Context, w io.Writer) (archive.Manifest, error) {
		_, err := io.CopyN(w, rand.NewChaCha8([32]byte{}), partSize+1<<20)
		return archive.Manifest{}, err
	}); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		file, want string
		drill      bool
	}{{partName(1), "does not decrypt", false}, {partName(1), "part-0000001 does not have", true}, {"SHA256SUMS", "part-0000001 does not have", true}} {
		m, name := whole.clone(), fixture+"/backups/b/"+tc.file
		m.objects[name] = bytes.Clone(m.objects[name])
		m.objects[name][len(m.objects[name])-20] ^= 1
		h.Store, h.ChecksEverySum = m, tc.drill
		manifest := archive.Manifest{Name: "b", Parts: 2, Bytes: 2 * partSize, Recipients: []string{h.Keys.Recipients}}
		err := h.ReadBackup(t.Context(), manifest, func(_ context.Context, r io.Reader) error { _, err := io.Copy(io.Discard, r); return err })
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("damage in %s gives %v, want %q", tc.file, err, tc.want)
		}
	}
}
