// Package secret is what the kinds that write Secrets share: ownership, the
// external client that carries out a plan, and the watch. It does not know
// what a Secret holds.
package secret

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A Writer is a managed resource, as far as its Secrets show it.
type Writer struct {
	Owner       kube.Owner
	Namespace   string
	Labels      map[string]string
	Annotations map[string]string
}

// Contents are the parts of a Secret that differ between a Writer's Secrets.
type Contents struct {
	Name string
	Type corev1.SecretType
	Data map[string][]byte
	// Annotations are the provider's own notes.
	Annotations map[string]string
}

// Stranger returns why w must not touch s, or nil if it may or s is nil.
func (w Writer) Stranger(s *corev1.Secret) *condition.Finding {
	if s == nil || w.Owner.Owns(s) {
		return nil
	}
	message := fmt.Sprintf("Secret %q exists and Holdfast did not create it: choose another name, or delete that Secret.", s.Name)
	if other, ok := kube.OwnerOf(s); ok {
		message = fmt.Sprintf("Secret %q belongs to the resource %s: choose another name or, if that resource is gone, delete the Secret.", s.Name, other)
	}
	return &condition.Finding{Reason: kube.ReasonNotOwned, Message: message}
}

// Invalid names the labels and annotations that Render leaves out, because the
// API server would refuse the whole Secret for them.
func (w Writer) Invalid() condition.Findings {
	_, labels := valid(w.Labels, "labels", metavalidation.ValidateLabels)
	_, annotations := valid(w.Annotations, "annotations", apivalidation.ValidateAnnotations)
	return append(labels, annotations...)
}

func valid(m map[string]string, name string, validate func(map[string]string, *field.Path) field.ErrorList) (map[string]string, condition.Findings) {
	good := map[string]string{}
	var bad condition.Findings
	for _, k := range slices.Sorted(maps.Keys(m)) {
		if errs := validate(map[string]string{k: m[k]}, field.NewPath(name)); len(errs) > 0 {
			bad = append(bad, condition.Finding{Reason: "InvalidMetadata", Message: fmt.Sprintf("%q is left out of the %s: %s.", k, name, errs[0].Detail)})
			continue
		}
		good[k] = m[k]
	}
	return good, bad
}

// Render returns current, which may be nil, as it should be. The data is
// replaced whole. Other people's labels and annotations stay, and so does the
// type, which Kubernetes does not let change.
func (w Writer) Render(current *corev1.Secret, c Contents) *corev1.Secret {
	s := current.DeepCopy()
	if s == nil {
		s = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: c.Name}, Type: c.Type}
	}
	s.Data = c.Data

	labels, _ := valid(w.Labels, "labels", metavalidation.ValidateLabels)
	annotations, _ := valid(w.Annotations, "annotations", apivalidation.ValidateAnnotations)
	w.Owner.ApplyMetadata(s, labels, kube.Merge(annotations, c.Annotations))
	return s
}
