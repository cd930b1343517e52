// Package frozen holds the code to fixtures of what earlier releases stored or
// sent, as docs/compatibility.md describes. It knows no format in particular, and
// writes no file. Only tests import it.
package frozen

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A Format is one thing that is stored or sent as JSON.
type Format[T any] struct {
	// Name is its directory in testdata/frozen, which holds 1.json, 2.json and so on.
	Name string
	// Read is the product's way to open it.
	Read func(stored []byte) (T, error)
	// Write is the product's way to store it. Without it, that is json.Marshal.
	Write func(T) ([]byte, error)
	// Apart has a value of each type in T that is a Format of its own.
	Apart []any
	// Renamed maps the key of a flag to its field, where the two have different names.
	Renamed map[string]string
	// Retired has the paths, such as $.name, of fields that are sent but no longer read.
	Retired []string
}

// Check requires that each fixture reads as the meaning in its place, that none of
// it is lost when it is written again, and that every field is set in one of them.
func (f Format[T]) Check(t testing.TB, meanings ...T) {
	t.Helper()
	if err := f.check(Files(t, f.Name), meanings); err != nil {
		t.Errorf("testdata/frozen/%s (see docs/compatibility.md):\n%v", f.Name, err)
	}
}

func (f Format[T]) check(files [][]byte, meanings []T) error {
	if f.Write == nil {
		f.Write = func(v T) ([]byte, error) { return json.Marshal(v) }
	}
	var errs []error
	if len(files) > len(meanings) {
		errs = append(errs, fmt.Errorf("%d.json is opened by no test", len(meanings)+1))
	}
	fields := newCensus(f.Apart, f.Renamed)
	for i, want := range meanings {
		fields.count(reflect.ValueOf(want))
		if i >= len(files) {
			text, err := f.Write(want)
			errs = append(errs, err, fmt.Errorf("%d.json does not exist. If it is new, it is to hold:\n%s", i+1, text))
		} else if err := f.open(files[i], want); err != nil {
			errs = append(errs, fmt.Errorf("%d.json %w", i+1, err))
		}
	}
	return errors.Join(append(errs, fields.problems()...)...)
}

func (f Format[T]) open(stored []byte, want T) error {
	got, err := f.Read(stored)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("has changed its meaning: -want, +got:\n%s", diff)
	}
	written, err := f.Write(got)
	if err != nil {
		return fmt.Errorf("cannot be written again: %w", err)
	}
	lost := slices.DeleteFunc(Lost(stored, written), func(path string) bool { return slices.Contains(f.Retired, path) })
	if len(lost) > 0 {
		return fmt.Errorf("is written again without %s", strings.Join(lost, ", "))
	}
	return nil
}

// Files returns a format's fixtures, oldest first, without their white space.
func Files(t testing.TB, name string) [][]byte {
	t.Helper()
	dir := filepath.Join("testdata", "frozen", name)
	names, _ := filepath.Glob(filepath.Join(dir, "*.json")) // The pattern is sound.
	files := make([][]byte, len(names))
	for i := range files {
		text, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(i+1, ".json")))
		if err == nil {
			files[i], err = compact(text)
		}
		if err != nil {
			t.Fatalf("cannot read fixture %d in %s: %v", i+1, dir, err)
		}
	}
	return files
}

// Words requires that each value still prints as its key. It is for the names,
// states and hashes that are stored.
func Words(t testing.TB, words map[string]any) {
	t.Helper()
	for stored, now := range words {
		if fmt.Sprint(now) != stored {
			t.Errorf("earlier releases stored %q, and this one has %q in its place (see docs/compatibility.md)", stored, now)
		}
	}
}
