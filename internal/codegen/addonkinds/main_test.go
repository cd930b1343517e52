package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheAddonsListEveryKind(t *testing.T) {
	for file, list := range lists {
		path := filepath.Join("../../../addons", file)
		want, err1 := regenerate(path, list())
		got, err2 := os.ReadFile(path)
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("addons/%s is stale, so run `make generate`: -want, +got:\n%s", file, diff)
		}
	}
}
