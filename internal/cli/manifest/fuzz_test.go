package manifest

import (
	"encoding/json"
	"testing"
)

// What is read from a file is read the same from the JSON that would be sent.
func FuzzManifest(f *testing.F) {
	f.Add("apiVersion: holdfast.dev/v1alpha1\nkind: MariaDBClaim\nmetadata: {name: a, uid: u}\nspec: {replicas: 3, version: '10'}\n---\n# nothing\n")
	f.Add(`{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "A", "status": {}}, 1]}`)
	f.Add("\xff\xfek\x00i\x00n\x00d\x00:\x00 \x00A\x00")
	f.Add("apiVersion: &a v1\nkind: *a\nkind: B")
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := parse([]byte(text), repeatedKey)
		if err != nil {
			return
		}
		for _, u := range objects {
			sent, err := json.Marshal(u.Object)
			if err != nil || u.GetKind() == "" || u.GetUID() != "" || u.Object["status"] != nil {
				t.Fatalf("got %v, %v", u, err)
			}
			if u.IsList() {
				continue
			}
			again, err := parse(sent, repeatedKey)
			if err != nil || len(again) != 1 {
				t.Fatalf("%s is read as %v, %v", sent, again, err)
			}
			if b, _ := json.Marshal(again[0].Object); string(b) != string(sent) {
				t.Fatalf("%s is read as %s", sent, b)
			}
		}
	})
}
