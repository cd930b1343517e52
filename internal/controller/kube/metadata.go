package kube

import (
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// annotationWritten holds a written, as JSON.
const annotationWritten = "holdfast.dev/written"

// written is what was last put on an object. It tells the labels and
// annotations that left the spec from other people's, and the object from a
// copy of it.
type written struct {
	Name        string   `json:"name"`
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
}

func writtenOn(obj metav1.Object) written {
	var w written
	if err := json.Unmarshal([]byte(obj.GetAnnotations()[annotationWritten]), &w); err != nil {
		return written{}
	}
	return w
}

// ApplyMetadata stamps obj and gives it the labels and annotations, in place of those
// that it was last given. Other people's stay. It is for objects that are
// written whole, by compare-and-swap.
func (o Owner) ApplyMetadata(obj metav1.Object, labels, annotations map[string]string) {
	before := writtenOn(obj)
	note, _ := json.Marshal(written{ // Strings always encode.
		Name:        obj.GetName(),
		Labels:      slices.Sorted(maps.Keys(labels)),
		Annotations: slices.Sorted(maps.Keys(annotations)),
	})
	obj.SetLabels(Merge(without(obj.GetLabels(), before.Labels), labels))
	obj.SetAnnotations(Merge(without(obj.GetAnnotations(), before.Annotations), annotations, map[string]string{annotationWritten: string(note)}))
	o.Stamp(obj)
}

// IsOriginal reports whether obj is o's and still has the name that o gave it. A
// backup that someone saved under another name keeps the owner annotation.
func (o Owner) IsOriginal(obj metav1.Object) bool {
	return o.Owns(obj) && writtenOn(obj).Name == obj.GetName()
}

func without(m map[string]string, keys []string) map[string]string {
	out := maps.Clone(m)
	maps.DeleteFunc(out, func(k, _ string) bool { return slices.Contains(keys, k) })
	return out
}
