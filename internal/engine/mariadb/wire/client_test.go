package wire

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// authority returns what issues, for a name, the TLS configuration of its holder.
func authority(t *testing.T) func(name string) *tls.Config {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(err)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: "ca"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	sign := func(c *x509.Certificate) []byte {
		der, err := x509.CreateCertificate(rand.Reader, c, ca, key.Public(), key)
		must(err)
		return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	}
	return func(name string) *tls.Config {
		leaf := sign(&x509.Certificate{Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, NotAfter: ca.NotAfter})
		cfg, err := TLS(leaf, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), sign(ca))
		must(err)
		return cfg
	}
}

func serve(t *testing.T, cfg *tls.Config, h http.HandlerFunc) string {
	t.Helper()
	srv := httptest.NewUnstartedServer(h)
	srv.TLS, srv.EnableHTTP2, srv.Config.ErrorLog = cfg, true, log.New(io.Discard, "", 0)
	srv.StartTLS()
	t.Cleanup(srv.Close)
	return srv.Listener.Addr().String()
}

func TestOnlyTheMemberCertificateIsAdmitted(t *testing.T) {
	t.Parallel()
	issue := authority(t)
	address := serve(t, issue(mariadbpod.MemberName), func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "admitted", http.StatusConflict) })
	anonymous, stranger := issue(mariadbpod.MemberName), issue(mariadbpod.MemberName)
	anonymous.Certificates, stranger.Certificates = nil, authority(t)(mariadbpod.MemberName).Certificates

	for name, c := range map[string]struct {
		cfg  *tls.Config
		want bool
	}{
		"a member":                          {issue(mariadbpod.MemberName), true},
		"no certificate":                    {anonymous, false},
		"another cluster's member":          {stranger, false},
		"the same CA's certificate for SQL": {issue("orders-mariadb"), false},
	} {
		_, err := NewClient(address, func() (*tls.Config, error) { return c.cfg, nil }).Send(t.Context(), Orders{})
		if got := errors.Is(err, RefusalError("admitted")); got != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAStreamKeepsThePlanAndEndsInSilence(t *testing.T) {
	t.Parallel()
	cfg := authority(t)(mariadbpod.MemberName)
	address := serve(t, cfg, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `{"tick":1,"plan":{"serial":4}} {"tick":2,"fieldOfALaterAgent":true}`+"\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	var last Status
	// On a loaded machine the silence may come before the first word.
	for range 20 {
		if err := NewClient(address, func() (*tls.Config, error) { return cfg, nil }).Watch(t.Context(), func(s Status) { last = s }); err == nil {
			t.Fatal("a silent stream must end in an error")
		}
		if last.Tick == 2 {
			break
		}
	}
	if last.Tick != 2 || last.Plan == nil || last.Plan.Serial != 4 {
		t.Errorf("got %+v", last)
	}
}
