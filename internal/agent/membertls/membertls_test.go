package membertls_test

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/agent/membertls/membertlstest"
)

const name = "member"

func serve(c *membertlstest.Cluster, dir string) string {
	c.Mount(dir)
	return c.Serve(&http.Server{
		Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), TLSConfig: membertls.Server(name, dir), ErrorLog: log.New(io.Discard, "", 0),
	})
}

func TestAServerTrustsWhatIsMountedNow(t *testing.T) {
	dir, old, next := t.TempDir(), membertlstest.New(t, name), membertlstest.New(t, name)
	address := serve(old, dir)
	old.WantMembersOnly(address, "GET /")

	if next.Mount(dir); old.Admits(address) || !next.Admits(address) {
		t.Error("a new CA does not take the place of the old one")
	}
	// An empty pool must not mean the system's authorities, or none.
	if err := os.WriteFile(filepath.Join(dir, "ca.crt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if next.Admits(address) {
		t.Error("a caller is admitted with no CA to check it by")
	}
}

// A pod's address passes to other pods, and orders hold secrets.
func TestAClientSpeaksOnlyToItsOwnCluster(t *testing.T) {
	dir := t.TempDir()
	own, other := serve(membertlstest.New(t, name), dir), serve(membertlstest.New(t, name), t.TempDir())
	config, err := membertls.FromDir(name, dir)
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{own: true, other: false} {
		conn, err := tls.Dial("tcp", address, config)
		if err == nil {
			conn.Close()
		}
		if (err == nil) != want {
			t.Errorf("own cluster %t: got %v", want, err)
		}
	}
}
