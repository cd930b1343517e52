package rest

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzSettings(f *testing.F) {
	f.Add(`{"cluster.routing.allocation.exclude._name":"a,b","list":["a","b"],"gone":null}`)
	f.Add(`{"a":{"b":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var read, again Values
		if json.Unmarshal([]byte(text), &read) != nil {
			return
		}
		written, err := json.Marshal(read)
		if err != nil || json.Unmarshal(written, &again) != nil || !maps.Equal(read, again) {
			t.Fatalf("%v is written as %s and read as %v, %v", read, written, again, err)
		}
	})
}

// Any body gives an error that fits in a condition.
func FuzzErrorBody(f *testing.F) {
	f.Add(`{"error":{"type":"a","reason":"b","caused_by":{"type":"c","caused_by":{"reason":"d"}}}}`)
	f.Add(`{"error":"plain","message":"` + "\xff" + `"}`)
	f.Add(`{"error":{"type":"` + strings.Repeat("x", 500) + `"}}`)
	f.Fuzz(func(t *testing.T, body string) {
		e := newError(500, []byte(body))
		if text := Cause(e); !utf8.ValidString(text) || utf8.RuneCountInString(text) > 320 || utf8.RuneCountInString(e.Root) > 300 {
			t.Fatalf("got %q, caused by %q", text, e.Root)
		}
	})
}
