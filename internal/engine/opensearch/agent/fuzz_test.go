package agent

import (
	"bytes"
	"testing"
)

func FuzzLuceneCommit(f *testing.F) {
	f.Add([]byte("\x3f\xd7\x6c\x17"), "n0", []byte("\x07node_id\x7fshort"))
	f.Add([]byte("\x07node_id\xff"), "", []byte{})
	const key = "\x07node_id"
	f.Fuzz(func(t *testing.T, before []byte, value string, after []byte) {
		if got := commitValue(before, key[1:]); got != "" && !bytes.Contains(before, []byte(key+string(rune(len(got)))+got)) {
			t.Fatalf("%q is not the value in %q", got, before)
		}
		if len(value) >= 0x80 || bytes.Contains(before, []byte(key)) {
			return
		}
		commit := bytes.Join([][]byte{before, []byte(key), {byte(len(value))}, []byte(value), after}, nil)
		if got := commitValue(commit, key[1:]); got != value {
			t.Fatalf("%q is read as %q from %q", value, got, commit)
		}
	})
}
