package agent

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

const (
	ordersPath   = opensearchpod.OrdersDir + "/" + opensearchpod.OrdersFile
	settingsPath = opensearchpod.SettingsDir + "/" + opensearchpod.SettingsFile
	stockDir     = opensearchpod.HomeDir + "/config"
)

// A testPod is a directory laid out as a pod that has all it needs to start.
type testPod struct {
	Pod
	t *testing.T
}

func newPod(t *testing.T) testPod {
	p := testPod{t: t, Pod: Pod{
		Name: "logs-0", UID: "uid-0", IP: "10.0.0.7", Heap: "-Xms1g -Xmx1g",
		Log: slog.New(slog.DiscardHandler), root: t.TempDir(),
	}}
	p.write(terminationLog, "")
	p.write(opensearchpod.DataDir+"/lost+found/file", "")
	p.write(stockDir+"/jvm.options", "-Xms1g")
	p.write(stockDir+"/opensearch-security/roles.yml", "the image's")
	p.write(settingsPath, "cluster.name: logs")
	p.write(ordersPath, "{}")
	for _, file := range []string{serverCert, memberCert, memberCA} {
		p.write(file, certificate(t, 24*time.Hour))
	}
	return p
}

func (p testPod) write(file, content string) {
	p.t.Helper()
	if err := os.MkdirAll(filepath.Dir(p.path(file)), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(p.path(file), []byte(content), 0o755); err != nil {
		p.t.Fatal(err)
	}
}

func (p testPod) read(file string) string {
	p.t.Helper()
	content, err := os.ReadFile(p.path(file))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(content)
}

func (p testPod) mustConfigure() {
	p.t.Helper()
	if err := p.configure(p.t.Context()); err != nil {
		p.t.Fatal(err)
	}
}

// waits starts to configure the pod, in a synctest bubble. Its result tells whether that outlasts a long wait.
func (p testPod) waits() (stillWaiting func() bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := p.configure(p.t.Context()); err != nil {
			p.t.Error(err)
		}
	}()
	return func() bool {
		select {
		case <-done:
			return false
		case <-time.After(10 * patience):
			return true
		}
	}
}

func certificate(t *testing.T, life time.Duration) string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(life)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestTheImagesConfigurationIsKeptButForItsDemoUsers(t *testing.T) {
	p := newPod(t)
	p.write(stockDir+"/opensearch-observability/observability.yml", "a plugin's")
	p.write(stockDir+"/opensearch-security/internal_users.yml", "kibanaro: {}")
	p.write(stockDir+"/opensearch-security/whitelist.yml", "stock")
	p.write(opensearchpod.ConfigDir+"/mounts/words/synonyms.txt", "the owner's")
	p.mustConfigure()
	p.mustConfigure() // A restarted container finds the files of the last.

	for file, want := range map[string]string{
		"opensearch-observability/observability.yml": "a plugin's",
		"opensearch-security/roles.yml":              "the image's",
		"mounts/words/synonyms.txt":                  "the owner's",
		"jvm.options.d/holdfast-heap.options":        "-Xms1g\n-Xmx1g",
		"opensearch-security/internal_users.yml":     "_meta: {type: internalusers, config_version: 2}\n",
	} {
		if got := p.read(opensearchpod.ConfigDir + "/" + file); got != want {
			t.Errorf("%s holds %q, want %q", file, got, want)
		}
	}
	if _, err := os.Stat(p.path(opensearchpod.ConfigDir, securityDir, "whitelist.yml")); err == nil {
		t.Error("a security file was copied from the image")
	}
}

func TestANodeWaitsForExpiredCertificatesToBeRenewed(t *testing.T) {
	for _, file := range []string{serverCert, memberCert, memberCA} {
		synctest.Test(t, func(t *testing.T) {
			p := newPod(t)
			p.write(file, certificate(t, time.Hour)+certificate(t, -time.Hour))
			waiting := p.waits()
			if !waiting() {
				t.Fatalf("started with an expired certificate in %s", file)
			}
			p.write(file, certificate(t, time.Hour))
			if waiting() {
				t.Fatalf("did not start when %s was renewed", file)
			}
		})
	}
}

func TestWhyTheLauncherFailedIsTheTerminationMessage(t *testing.T) {
	p := newPod(t)
	p.write(settingsPath, "a: 1\na: 2")
	if err := p.Launch(t.Context()); err == nil {
		t.Error("launched with a setting given twice")
	}
	if got := p.read(terminationLog); !strings.Contains(got, `key "a" already set`) {
		t.Errorf("the termination message is %q", got)
	}
}

func TestALauncherThatIsToldToStopHasNotFailed(t *testing.T) {
	p := newPod(t)
	p.write(ordersPath, "")
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if err := p.Launch(ctx); err != nil || p.read(terminationLog) != "" {
		t.Errorf("got the error %v and the termination message %q", err, p.read(terminationLog))
	}
}
