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

	"holdfast.dev/holdfast/internal/agent/membertls"
	"holdfast.dev/holdfast/internal/agent/podhttp"
)

const memberName = "holdfast-member"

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
		cfg, err := membertls.Config(memberName, leaf, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), sign(ca))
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
	address := serve(t, issue(memberName), func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "admitted", http.StatusConflict) })
	anonymous, stranger := issue(memberName), issue(memberName)
	anonymous.Certificates, stranger.Certificates = nil, authority(t)(memberName).Certificates

	for name, c := range map[string]struct {
		cfg  *tls.Config
		want bool
	}{
		"a member":                          {issue(memberName), true},
		"no certificate":                    {anonymous, false},
		"another cluster's member":          {stranger, false},
		"the same CA's certificate for SQL": {issue("orders-db"), false},
	} {
		_, err := NewClient[struct{}, struct{}](address, func() (*tls.Config, error) { return c.cfg, nil }).Send(t.Context(), EngineOrders[struct{}]{})
		if got := errors.Is(err, podhttp.RefusalError("admitted")); got != c.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAStreamKeepsThePlanAndEndsInSilence(t *testing.T) {
	t.Parallel()
	cfg := authority(t)(memberName)
	address := serve(t, cfg, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `{"tick":1,"plan":{"serial":4}} {"tick":2,"fieldOfALaterAgent":true}`+"\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	var last Status
	// On a loaded machine the silence may come before the first word.
	for range 20 {
		if err := NewClient[struct{}, struct{}](address, func() (*tls.Config, error) { return cfg, nil }).Watch(t.Context(), func(s EngineStatus[struct{}]) { last = s.Status }); err == nil {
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
