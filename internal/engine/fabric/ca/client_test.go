package ca_test

import (
	"crypto/x509"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/engine/fabric/ca"
	"holdfast.dev/holdfast/internal/engine/fabric/ca/catest"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

func clientOf(t *testing.T, s *httptest.Server) (ca.Client, ca.Request) {
	t.Helper()
	t.Cleanup(s.Close)
	key, err := msp.NewKey()
	if err != nil {
		t.Fatal(err)
	}
	return ca.Client{URL: s.URL + "/behind/a/path/", Trust: []*x509.Certificate{s.Certificate()}}, ca.Request{ID: "peer0", Key: key}
}

func TestEnrollAndReenroll(t *testing.T) {
	c, r := clientOf(t, catest.New("peer0", "p:ä ss").Server)
	var id msp.Identity
	var err error
	if id.Sign, err = c.Enroll(t.Context(), r, "p:ä ss"); err != nil {
		t.Fatal(err)
	}
	r.Profile, r.Hosts = "tls", []string{"a.example.com", "192.0.2.1"}
	// Every other signature has a high S, which the CA refuses.
	for range 32 {
		if id.TLS, err = c.Reenroll(t.Context(), r, id.Sign); err != nil {
			t.Fatal(err)
		}
	}
	if err := id.Check(time.Now(), r.Hosts); err != nil {
		t.Error(err)
	}

	id.Sign.Key, _ = msp.NewKey()
	if _, err := c.Reenroll(t.Context(), r, id.Sign); !ca.Denied(err) {
		t.Errorf("a token signed with another key: got %v, want a denial", err)
	}
}

func TestRefusalsAreTheCAsOwn(t *testing.T) {
	s := catest.New("peer0", "right")
	c, r := clientOf(t, s.Server)
	_, err := c.Enroll(t.Context(), r, "wrong")
	if !ca.Denied(err) || err.Error() != `the CA answered "Authentication failure" (code 20)` || s.User("peer0").WrongPasswords != 1 {
		t.Errorf("got %v after %d tries", err, s.User("peer0").WrongPasswords)
	}
	c.CAName = "other"
	if err := c.Ping(t.Context()); err == nil || ca.Denied(err) || !strings.Contains(err.Error(), "does not exist") {
		t.Errorf("an unknown CA: got %v", err)
	}
}

func TestWhetherAPasswordMayHaveBeenSent(t *testing.T) {
	var calls atomic.Int32
	for name, tc := range map[string]struct {
		serve     http.HandlerFunc
		untrusted bool
	}{
		"Redirect": {serve: func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/on", http.StatusTemporaryRedirect) }},
		"NotACA":   {serve: func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "a private page", http.StatusUnauthorized) }},
		"HangsUp":  {serve: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"Stranger": {untrusted: true},
	} {
		calls.Store(0)
		c, r := clientOf(t, httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { calls.Add(1); tc.serve(w, r) })))
		want := int32(1)
		if tc.untrusted {
			c.Trust, want = []*x509.Certificate{catest.NewAuthority(nil).Cert}, 0
		}
		_, err := c.Enroll(t.Context(), r, "secret")
		if err == nil || errors.Is(err, ca.ErrNoAnswer) == tc.untrusted || calls.Load() != want || strings.Contains(err.Error(), "private") {
			t.Errorf("%s: got %v after %d requests", name, err, calls.Load())
		}
	}
}
