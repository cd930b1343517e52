package testbed

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/internal/backup/backupspec"
)

// installed returns the path of a program that install.sh has put in the cache directory.
func installed(t *testing.T, elem ...string) string {
	t.Helper()
	program := filepath.Join(append([]string{os.Getenv("HOLDFAST_CACHE")}, elem...)...)
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("run cluster/tools/install.sh stores: %v", err)
	}
	return program
}

// An AgeKey is one that the stock age-keygen has made.
type AgeKey struct{ File, Recipient string }

// NewAgeKey also stores its file in a Secret of the given name, under key.txt.
func (b *Bed) NewAgeKey(t *testing.T, secret string) AgeKey {
	t.Helper()
	keygen := installed(t, "age/bin/age-keygen")
	k := AgeKey{File: Got(run(t.Context(), "", nil, keygen))(t)}
	k.Recipient = Got(run(t.Context(), k.File, nil, keygen, "-y"))(t)
	b.PutSecret(t, secret, map[string]string{"key.txt": k.File})
	return k
}

// PutSecret creates one.
func (b *Bed) PutSecret(t *testing.T, name string, data map[string]string) {
	t.Helper()
	Must(t, b.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: b.Namespace, Name: name}, StringData: data}))
}

// InFirstMember runs a script there.
func (m *Database) InFirstMember(t *testing.T, stdin, script string, env ...string) string {
	t.Helper()
	args := append(append([]string{"exec", "-i", m.Base() + "-0", "-c", m.engine, "--", "env"}, env...), "bash", "-c", script)
	return Got(m.Kubectl(t.Context(), stdin, args...))(t)
}

// BringAge copies the stock age and a key into the first member's pod.
func (m *Database) BringAge(t *testing.T, key AgeKey) {
	t.Helper()
	m.InFirstMember(t, string(Got(os.ReadFile(installed(t, "age/bin/age")))(t)), "cat >/tmp/age && chmod +x /tmp/age")
	m.InFirstMember(t, key.File, "cat >/tmp/key.txt")
}

// HistoryDir is where the members have a history on their backup volume.
func (m *Database) HistoryDir(history string) string {
	return path.Join(backupspec.BackupDir, m.Namespace, m.Name, m.engine, history)
}

// RestoreByHand follows the manual in the first member's pod, and returns the answer to a query.
func (m *Database) RestoreByHand(t *testing.T, history, backup string, before time.Time, query string) string {
	t.Helper()
	page, zone, ask := "backups.md", "", fmt.Sprintf(`$sql -Ne '%s; SHUTDOWN' %s >&3; wait`, query, m.Name)
	if m.engine == "postgresql" {
		page, zone, ask = "postgresql-backups.md", "+00", fmt.Sprintf(`psql --host "$WORK" -Atc '%s' %s >&3; pg_ctl --pgdata data stop`, query, m.Name)
	}
	script := `exec 3>&1 >&2; PATH=$PATH:/tmp; ` + Snippets(t, page, "The stored layout")[0] + ask + `; rm -r "$WORK"`
	return strings.TrimSpace(m.InFirstMember(t, "", script,
		"HISTORY="+m.HistoryDir(history), "BACKUP="+backup, "BEFORE="+before.UTC().Format(time.DateTime)+zone, "WORK=/tmp/by-hand", "KEY=/tmp/key.txt"))
}
