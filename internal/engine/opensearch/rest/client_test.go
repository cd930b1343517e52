package rest

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

func errorOf[T any](read func(*Client, context.Context) (T, error)) func(*Client, context.Context) error {
	return func(c *Client, ctx context.Context) error { _, err := read(c, ctx); return err }
}

func TestALesserReplyIsAnError(t *testing.T) {
	t.Parallel()
	for request, tc := range map[string]struct {
		read func(*Client, context.Context) error
		// parts must each be in the reply.
		parts []string
	}{
		"GET /_cluster/state/version?":  {errorOf((*Client).Stamp), []string{"cluster_uuid", "state_uuid"}},
		"GET /_cluster/state/version,":  {errorOf((*Client).State), []string{"cluster_uuid", "cluster_manager_node", "nodes", "blocks", "routing_table"}},
		"GET /_cluster/state/metadata/": {errorOf((*Client).Voting), []string{"metadata"}},
		"GET /_cluster/settings":        {errorOf((*Client).Settings), []string{"persistent", "transient"}},
		"GET /_nodes":                   {errorOf((*Client).RollCall), []string{"nodes"}},
		"POST /_cluster/allocation":     {func(c *Client, ctx context.Context) error { _, err := c.Explain(ctx, Question{}); return err }, []string{"current_state"}},
		"PUT /_cluster/settings":        {func(c *Client, ctx context.Context) error { return c.PutSettings(ctx, Settings{}) }, []string{"acknowledged"}},
	} {
		for _, version := range recordedVersions {
			all := recording(version)
			whole := all[slices.IndexFunc(all, func(e exchange) bool { return strings.HasPrefix(e.Request, request) })].Reply
			read := func(status int, reply []byte) error {
				return tc.read(answering(func(string, []byte) (int, []byte) { return status, reply }), t.Context())
			}
			if err := read(http.StatusOK, whole); err != nil {
				t.Errorf("%s of %s: the whole reply is refused: %v", request, version, err)
			}
			lesser := map[string]error{
				"half of it": read(http.StatusOK, whole[:len(whole)/2]), "nothing": read(http.StatusOK, nil), "null": read(http.StatusOK, []byte("null")),
				"an error's status": read(http.StatusServiceUnavailable, whole), "a redirect": read(http.StatusNotModified, whole),
			}
			for _, part := range tc.parts {
				var fields map[string]json.RawMessage
				must(0, json.Unmarshal(whole, &fields))
				delete(fields, part)
				lesser["no "+part] = read(http.StatusOK, must(json.Marshal(fields)))
			}
			if slices.Contains(tc.parts, "blocks") {
				lesser["a state that is not recovered"] = read(http.StatusOK, bytes.Replace(whole, []byte(`"blocks":{}`), []byte(`"blocks":{"global":{"1":{}}}`), 1))
			}
			for what, err := range lesser {
				if err == nil {
					t.Errorf("%s of %s: %s is taken for an answer.", request, version, what)
				}
			}
		}
	}
}

// issue returns a Secret's data. With no CA, it is that of a new one.
func issue(ca map[string][]byte, name string, lasts time.Duration) map[string][]byte {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	cert := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(lasts),
		IsCA: ca == nil, BasicConstraintsValid: true,
	}
	cert.Subject.CommonName = name
	signer := tls.Certificate{Leaf: cert, PrivateKey: key}
	if ca != nil {
		signer = must(tls.X509KeyPair(ca["tls.crt"], ca["tls.key"]))
	}
	return map[string][]byte{
		"tls.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, cert, signer.Leaf, &key.PublicKey, signer.PrivateKey))}),
		"tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}),
		"ca.crt":  ca["tls.crt"],
	}
}

func TestANodeIsKnownByItsCertificate(t *testing.T) {
	t.Parallel()
	ca := issue(nil, "ca", time.Hour)
	current := issue(ca, "logs", time.Hour)
	for reason, tc := range map[string]struct {
		served map[string][]byte
		want   string
	}{
		"The one in the Secret is trusted.": {current, ""},
		"So is an earlier issue.":           {issue(ca, "logs", time.Minute), ""},
		"Not once it has expired.":          {issue(ca, "logs", -time.Minute), "its certificate has expired"},
		"Nor another name of the same CA.":  {issue(ca, "shop", time.Hour), "its certificate is not the cluster's"},
		"Nor the same name of another CA.":  {issue(issue(nil, "ca", time.Hour), "logs", time.Hour), "its certificate is not the cluster's"},
	} {
		s := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		s.Config.ErrorLog = log.New(io.Discard, "", 0)
		s.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.X509KeyPair(tc.served["tls.crt"], tc.served["tls.key"]))}, ClientAuth: tls.RequireAnyClientCert}
		s.StartTLS()
		var got string
		if err := New(s.Listener.Addr().String(), must(TLS(issue(ca, "admin", time.Hour), current))).ClearVoters(t.Context()); err != nil {
			got = Cause(err)
		}
		if s.Close(); got != tc.want {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}
