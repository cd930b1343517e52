package msp_test

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"holdfast.dev/holdfast/internal/engine/fabric/ca/catest"
	"holdfast.dev/holdfast/internal/engine/fabric/msp"
)

const host = "peer0.example.com"

var (
	root     = catest.NewAuthority(nil)
	issuer   = catest.NewAuthority(root)
	tomorrow = time.Now().Add(24 * time.Hour)
	good     = issuer.Identity("peer0", tomorrow, host)
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":          func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"EachWithBOM": func(s string) string { return strings.ReplaceAll(s, "-----BEGIN", "\ufeff-----BEGIN") },
		"NoLastLine":  func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "-----\n-----", "----------")) },
		"WithText":    func(s string) string { return "subject=peer0\n\n" + s + "\n\n" },
	} {
		data := catest.SecretData(good)
		for key, value := range data {
			data[key] = []byte(save(string(value)))
		}
		if got, err := msp.FromSecret(data); err != nil || got != good {
			t.Errorf("%s: got another identity, or %v", name, err)
		}
	}
}

func TestASuppliedIdentityIsChecked(t *testing.T) {
	crl, err := x509.CreateRevocationList(rand.Reader, &x509.RevocationList{
		Number: big.NewInt(1), RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: good.Sign.Leaf().SerialNumber, RevocationTime: time.Now()}},
	}, issuer.Cert, issuer.Key)
	if err != nil {
		t.Fatal(err)
	}
	sign := func(s catest.Subject) map[string]string {
		c := issuer.Issue(s)
		return map[string]string{msp.KeySignCert: c.Cert, msp.KeySignKey: c.Key}
	}
	noOUs := sign(catest.Subject{NotAfter: tomorrow})
	noOUs[msp.KeyAdmins] = good.Sign.Cert
	elsewhere := issuer.Identity("peer0", tomorrow, "other.example.com").TLS
	for name, tc := range map[string]struct {
		change map[string]string
		want   string
	}{
		"Good":          {},
		"ChainInCert":   {change: map[string]string{msp.KeySignCert: good.Sign.Cert + msp.Encode(issuer.Cert), msp.KeyCA: root.Chain}},
		"AdminsByName":  {change: noOUs},
		"Missing":       {map[string]string{msp.KeyTLSKey: ""}, "the key tls.key is missing"},
		"CutShort":      {map[string]string{msp.KeyCA: issuer.Chain[:len(issuer.Chain)-40]}, "ca.crt has a PEM block that is damaged"},
		"UTF16":         {map[string]string{msp.KeyCA: strings.Join(strings.Split(root.Chain, ""), "\x00")}, "ASCII or UTF-8"},
		"KeyForCert":    {map[string]string{msp.KeySignCert: good.Sign.Key}, `"PRIVATE KEY" that is not a certificate`},
		"OtherKey":      {map[string]string{msp.KeySignKey: good.TLS.Key}, "is not that of its key"},
		"NoRoot":        {map[string]string{msp.KeyCA: msp.Encode(issuer.Cert)}, "does not lead to one of its root CAs"},
		"Expired":       {sign(catest.Subject{OU: "peer", NotAfter: time.Now().Add(-time.Hour)}), "expired at"},
		"Client":        {sign(catest.Subject{OU: "client", NotAfter: tomorrow}), "and not peer"},
		"OtherHost":     {map[string]string{msp.KeyTLSCert: elsewhere.Cert, msp.KeyTLSKey: elsewhere.Key}, "not valid for " + host},
		"RevokesItself": {map[string]string{msp.KeyCRLs: string(pem.EncodeToMemory(&pem.Block{Type: "X509 CRL", Bytes: crl}))}, "revokes the signing certificate"},
	} {
		data := catest.SecretData(good)
		for key, value := range tc.change {
			data[key] = []byte(value)
		}
		id, err := msp.FromSecret(data)
		if err == nil {
			err = id.Check(time.Now(), []string{host})
		}
		if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", name, err, tc.want)
		}
	}
}

func TestEachCAHasAFileOfItsKind(t *testing.T) {
	files := good.Files()
	want := []string{
		"msp/cacerts/0.pem", "msp/config.yaml", "msp/intermediatecerts/0.pem", "msp/keystore/key_sk", "msp/signcerts/cert.pem",
		"msp/tlscacerts/0.pem", "msp/tlsintermediatecerts/0.pem", "tls/ca.crt", "tls/server.crt", "tls/server.key",
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Error(diff)
	}
	if files["msp/cacerts/0.pem"] != root.Chain || files[msp.TLSCertFile] != good.TLS.Cert+msp.Encode(issuer.Cert) {
		t.Error("want the root in cacerts, and the intermediate after the TLS certificate")
	}
}
