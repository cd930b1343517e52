package plan

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/service"
)

// edits lists what differs in the specs, and in the annotations that are tokens.
func edits(stored, edited *unstructured.Unstructured) []Edit {
	out := differences("spec", stored.Object["spec"], edited.Object["spec"])
	from, to := stored.GetAnnotations(), edited.GetAnnotations()
	for _, key := range keys(from, to) {
		if strings.HasPrefix(key, wellknown.TokenPrefix) && from[key] != to[key] {
			out = append(out, Edit{Field: key, From: from[key], To: to[key]})
		}
	}
	return out
}

func keys[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func differences(path string, from, to any) (out []Edit) {
	fromMap, wasMap := from.(map[string]any)
	toMap, isMap := to.(map[string]any)
	fromList, _ := from.([]any)
	toList, _ := to.([]any)
	// An absent value counts as an empty map or list.
	fromIsMap, toIsMap := wasMap || from == nil, isMap || to == nil
	fromIsList, toIsList := fromList != nil || from == nil, toList != nil || to == nil
	switch {
	case reflect.DeepEqual(from, to):
	case fromIsMap && toIsMap && len(fromMap)+len(toMap) > 0:
		for _, key := range keys(fromMap, toMap) {
			out = append(out, differences(path+"."+key, fromMap[key], toMap[key])...)
		}
	case fromIsList && toIsList && len(fromList)+len(toList) > 0:
		out = listDifferences(path, fromList, toList)
	default:
		out = []Edit{{Field: path, From: encode(from), To: encode(to)}}
	}
	return out
}

// listDifferences pairs items by their names, and shows any other that comes or goes.
func listDifferences(path string, from, to []any) (out []Edit) {
	was, is := byName(from), byName(to)
	if was != nil && is != nil {
		for _, name := range keys(was, is) {
			out = append(out, itemDifferences(path+"["+name+"]", was[name], is[name])...)
		}
	} else {
		gone, come := lacking(from, to), lacking(to, from)
		for len(gone)+len(come) > 0 {
			at, a, b := 0, any(nil), any(nil)
			if len(gone) > 0 {
				at, a, gone = gone[0], from[gone[0]], gone[1:]
			}
			if len(come) > 0 {
				at, b, come = come[0], to[come[0]], come[1:]
			}
			out = append(out, itemDifferences(path+"["+encode(at)+"]", a, b)...)
		}
	}
	if len(out) == 0 {
		return []Edit{{Field: path, From: "one order", To: "another"}}
	}
	return out
}

// itemDifferences shows an item that comes or goes in one line.
func itemDifferences(path string, from, to any) []Edit {
	if from == nil || to == nil {
		return []Edit{{Field: path, From: encode(from), To: encode(to)}}
	}
	return differences(path, from, to)
}

// byName returns nil unless each item has a name of its own.
func byName(items []any) map[string]any {
	named := map[string]any{}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		name, _ := cmp.Or(fields["name"], fields["database"], fields["index"]).(string)
		if name == "" || named[name] != nil {
			return nil
		}
		named[name] = item
	}
	return named
}

// lacking returns the indexes of the items that are not in others.
func lacking(items, others []any) (places []int) {
	others = slices.Clone(others)
	for i, item := range items {
		if j := slices.IndexFunc(others, func(other any) bool { return reflect.DeepEqual(item, other) }); j >= 0 {
			others = slices.Delete(others, j, j+1)
		} else {
			places = append(places, i)
		}
	}
	return places
}

func encode(v any) string {
	if v == nil {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // It was decoded from JSON.
	return strings.TrimSpace(text.String())
}

func changes(before, after map[string]*unstructured.Unstructured) (out []Change) {
	for _, id := range keys(before, after) {
		switch was, is := before[id], after[id]; {
		case was == nil:
			out = append(out, Change{Add, id})
		case is == nil:
			out = append(out, Change{Remove, id})
		case was.GetAnnotations()[service.AnnotationRendered] != is.GetAnnotations()[service.AnnotationRendered]:
			out = append(out, Change{Update, id})
		}
	}
	return out
}
