package blobs

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/backup/store"
)

// serve starts a stand-in for a cloud, and returns its address and its CA.
func serve(t *testing.T, handle http.HandlerFunc) (address, ca string) {
	t.Helper()
	s := httptest.NewTLSServer(handle)
	t.Cleanup(s.Close)
	return s.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
}

func get(t *testing.T, l store.Location) (string, error) {
	t.Helper()
	s, err := Open(l)
	if err != nil {
		return "", err
	}
	defer s.Close()
	r, err := s.Get(t.Context(), "format")
	if err != nil {
		return "", err
	}
	defer r.Close()
	text, err := io.ReadAll(r)
	return string(text), err
}

func TestGoogleIsOpenedByThePodsTokenAndNeverByTheNodes(t *testing.T) {
	// The library takes this local server for the node's metadata service.
	node := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the node is asked for %s", r.URL) }))
	defer node.Close()
	t.Setenv("GCE_METADATA_HOST", node.Listener.Addr().String())
	address, ca := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token" && r.FormValue("subject_token") == "the pod's":
			fmt.Fprint(w, `{"access_token": "traded", "token_type": "Bearer", "expires_in": 3600}`)
		case r.Header.Get("Authorization") == "Bearer traded":
			fmt.Fprint(w, "1")
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
	l := store.Location{
		Path: "shop", Blobs: store.Blobs{Endpoint: address, Name: "backups", CA: ca},
		Identity: store.Identity{TokenFile: filepath.Join(t.TempDir(), "token"), Issuer: address + "/token", Role: "//provider"},
	}
	if _, err := get(t, l); err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "no token") {
		t.Errorf("With no token, got %v.", err)
	}
	if err := os.WriteFile(l.Identity.TokenFile, []byte("the pod's"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := get(t, l); got != "1" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestGooglesOtherKindsOfCredentialsAreRefused(t *testing.T) {
	key := `{"type": "external_account", "credential_source": {"file": "/holdfast/tls/tls.key"}, "token_url": "https://127.0.0.1:1"}`
	if _, err := Open(store.Location{Blobs: store.Blobs{Endpoint: "https://127.0.0.1:1", Name: "backups", Key: key}}); err == nil || !strings.Contains(err.Error(), "service account's key") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAMissingBlobIsMissingAndNoErrorHasTheToken(t *testing.T) {
	for code, missing := range map[string]bool{"BlobNotFound": true, "ContainerNotFound": false} {
		address, ca := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Ms-Error-Code", code)
			w.WriteHeader(http.StatusNotFound)
		})
		_, err := get(t, store.Location{Path: "shop", Blobs: store.Blobs{Azure: "account", Endpoint: address, Name: "backups", SAS: "?sv=1&sig=secret", CA: ca}})
		if err == nil || errors.Is(err, fs.ErrNotExist) != missing || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v", code, err)
		}
	}
}

func TestNothingFollowsAServerOutOfTLS(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s goes in plain text", r.URL.Path) }))
	defer plain.Close()
	address, ca := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, plain.URL, http.StatusTemporaryRedirect)
	})
	transport, err := store.Transport(address, ca, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []*http.Client{{Transport: transport}, store.IssuerClient(ca)} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, http.NoBody)
		if r, err := c.Do(request); err == nil {
			_ = r.Body.Close()
			t.Error("the redirect is followed")
		}
	}
}
