package record

import (
	"maps"
	"testing"
)

func FuzzRecord(f *testing.F) {
	f.Add(`{"format":1,"version":"10.11.19","replicas":{"a":3},"operation":{"kind":"restart","pod":"a-0","uid":"u"},"engine":{"epoch": 2}}`)
	f.Add(`{"format":1,"handled":{"restart":"<1>"},"backup":{},"restored":{}}`)
	f.Add(`{"format":2}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Decode(map[string]string{Key: text})
		if err != nil {
			return
		}
		// A record that changed with each writing would be written for ever.
		stored, err := r.Encode()
		if err != nil {
			t.Fatalf("what was read cannot be written: %v", err)
		}
		if r, err = Decode(stored); err != nil {
			t.Fatalf("%v cannot be read: %v", stored, err)
		}
		if again, err := r.Encode(); err != nil || !maps.Equal(stored, again) {
			t.Fatalf("%v became %v, %v", stored, again, err)
		}
	})
}
