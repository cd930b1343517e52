package certificate

import (
	"crypto/x509"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"
)

// A supplied file reads back the same from what Holdfast stores of it.
func FuzzSuppliedPEM(f *testing.F) {
	chain, key, err := cert.GenerateSelfSignedCertKey("db.example.com", nil, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(chain) + string(key))
	f.Add("\ufeff" + strings.ReplaceAll(string(chain), "\n", "\r\n"))
	f.Fuzz(func(t *testing.T, text string) {
		read, err := decodeCertificates([]byte(text))
		if err != nil {
			return
		}
		// The stored ca.crt is public.
		stored := encodeCertificates(read...)
		if again, err := decodeCertificates(stored); err != nil || !slices.EqualFunc(read, again, (*x509.Certificate).Equal) {
			t.Fatalf("%d certificates read back as %d, %v", len(read), len(again), err)
		}
		if _, err := decodeKey(stored); err == nil {
			t.Fatal("a key is stored among the certificates")
		}
	})
}
