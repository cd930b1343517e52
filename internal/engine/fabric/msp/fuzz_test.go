package msp

import (
	"reflect"
	"strings"
	"testing"
)

// No block is passed over, however the file was saved.
func FuzzPEM(f *testing.F) {
	key, err := NewKey()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(key)
	f.Add("\ufeff" + strings.TrimSpace(encode("X509 CRL", []byte("a"))) + encode("CERTIFICATE", []byte("b")))
	f.Add(key[:len(key)/2] + "\n" + key)
	f.Fuzz(func(t *testing.T, text string) {
		if signer, err := ParseKey(text); err == nil {
			if stored, err := encodeKey(signer); err != nil {
				t.Fatalf("a key that was read cannot be stored: %v", err)
			} else if _, err := ParseKey(stored); err != nil {
				t.Fatalf("the stored key %v", err)
			}
		}
		all, err := blocks(text)
		if err != nil || strings.Contains(text, "\r") {
			return
		}
		windows, err := blocks("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
		if err != nil || !reflect.DeepEqual(all, windows) || len(all) < strings.Count(text, "-----BEGIN") {
			t.Fatalf("%d blocks, and as saved on Windows %d, %v", len(all), len(windows), err)
		}
	})
}
