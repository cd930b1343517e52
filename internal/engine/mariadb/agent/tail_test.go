package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATailHasEveryNewLineOnceThroughARotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), slowLog)
	add := func(name, text string) {
		f, err := os.OpenFile(name, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		if err == nil {
			_, err = f.WriteString(text)
		}
		if err := errors.Join(err, f.Close()); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	add(path, "an earlier pod's ")
	tail := newTail(path)
	add(path, "one ")
	tail.copyTo(&out)
	if err := os.Rename(path, path+".1"); err != nil {
		t.Fatal(err)
	}
	add(path+".1", "two ")
	add(path, "three")
	for range 3 {
		tail.copyTo(&out)
	}
	if out.String() != "one two three" {
		t.Errorf("got %q", out.String())
	}
}
