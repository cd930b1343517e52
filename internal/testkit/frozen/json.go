package frozen

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

func compact(text []byte) ([]byte, error) {
	var b bytes.Buffer
	err := json.Compact(&b, text)
	return b.Bytes(), err
}

// Lost returns the paths at which the JSON text now lacks a value of the text
// was, or has another. An object may have gained keys.
func Lost(was, now []byte) []string {
	var trees [2]any
	var errs []error
	for i, text := range [][]byte{was, now} {
		d := json.NewDecoder(bytes.NewReader(text))
		d.UseNumber()
		errs = append(errs, d.Decode(&trees[i]))
	}
	if err := errors.Join(errs...); err != nil {
		return []string{"everything (" + err.Error() + ")"}
	}
	return lost("$", trees[0], trees[1])
}

func lost(path string, was, now any) (paths []string) {
	switch was := was.(type) {
	case map[string]any:
		now, ok := now.(map[string]any)
		if !ok {
			return []string{path}
		}
		for _, key := range slices.Sorted(maps.Keys(was)) {
			paths = append(paths, lost(path+"."+key, was[key], now[key])...)
		}
	case []any:
		now, ok := now.([]any)
		if !ok || len(now) != len(was) {
			return []string{path}
		}
		for i := range was {
			paths = append(paths, lost(fmt.Sprintf("%s[%d]", path, i), was[i], now[i])...)
		}
	default:
		if was != now {
			return []string{path}
		}
	}
	return paths
}
