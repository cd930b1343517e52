package protocol

import (
	"testing"

	"holdfast.dev/holdfast/internal/replication/wire"
)

func TestParseGTID(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]wire.Position{"": {}, "0-4294967295-18446744073709551615": {Origin: 1<<32 - 1, Seq: 1<<64 - 1}, "0-7-12": {Origin: 7, Seq: 12}} {
		if got, err := ParseGTID(text); err != nil || got != want || GTID(got) != text {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"1-7-12", "0-7-12,1-7-3", "0-7", "0-4294967296-1", "x"} {
		if got, err := ParseGTID(text); err == nil {
			t.Errorf("%q: got %+v, want an error", text, got)
		}
	}
}

func TestHashPassword(t *testing.T) {
	t.Parallel()
	// What SELECT PASSWORD('password') gives.
	if got := HashPassword([]byte("password")); got != "*2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19" {
		t.Errorf("got %s", got)
	}
}
