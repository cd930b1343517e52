package fleet

import (
	"iter"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// A target may be of any kind, so its fields are plain JSON values.

// leaves yields, in order, every value that is not a map with fields.
func leaves(m map[string]any) iter.Seq2[[]string, any] {
	return func(yield func([]string, any) bool) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			inner, _ := m[name].(map[string]any)
			if len(inner) == 0 && !yield([]string{name}, m[name]) {
				return
			}
			for path, v := range leaves(inner) {
				if !yield(append([]string{name}, path...), v) {
					return
				}
			}
		}
	}
}

// contains reports whether have has all that is in want. Defaults and other
// managers add to maps and lists.
func contains(have, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		have, _ := have.(map[string]any)
		for name, v := range want {
			if !contains(have[name], v) {
				return false
			}
		}
		return true
	case []any:
		have, _ := have.([]any)
		return !slices.ContainsFunc(want, func(w any) bool {
			return !slices.ContainsFunc(have, func(h any) bool { return contains(h, w) })
		})
	}
	return equal(have, want)
}

// equal takes 1 and 1.0 for the same.
func equal(a, b any) bool {
	return value.Equals(value.NewValueInterface(a), value.NewValueInterface(b))
}

// at returns what is at path, or nil. In a list, a step names an entry.
func at(v any, path []string) any {
	for _, step := range path {
		list, _ := v.([]any)
		fields, _ := v.(map[string]any)
		if i := slices.IndexFunc(list, func(entry any) bool { return named(entry, step) }); i >= 0 {
			v = list[i]
		} else {
			v = fields[step]
		}
	}
	return v
}

func named(entry any, name string) bool { return contains(entry, map[string]any{"name": name}) }

// without returns v less what is at path.
func without(v any, path []string) any {
	switch v := v.(type) {
	case map[string]any:
		out := maps.Clone(v)
		if inner, ok := v[path[0]]; ok && len(path) > 1 {
			out[path[0]] = without(inner, path[1:])
		} else {
			delete(out, path[0])
		}
		return out
	case []any:
		out := []any{}
		for _, entry := range v {
			switch {
			case !named(entry, path[0]):
				out = append(out, entry)
			case len(path) > 1:
				out = append(out, without(entry, path[1:]))
			}
		}
		return out
	}
	return v
}
