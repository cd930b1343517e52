package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// ReasonNotOwned is the reason for refusing an object that is someone else's.
const ReasonNotOwned = "NotOwned"

// An Owner is the managed resource that writes a native object in its own
// namespace. It has no UID, so a resource applied again finds what it left.
type Owner struct {
	Kind string
	Name string
}

// String returns the value of the owner annotation.
func (o Owner) String() string { return o.Kind + "/" + o.Name }

// Owns reports whether obj is o's.
func (o Owner) Owns(obj metav1.Object) bool {
	return obj.GetAnnotations()[wellknown.AnnotationOwner] == o.String()
}

// Stamp marks obj as o's, as watched, and as not for Argo CD to prune. It copies
// the maps that it changes.
func (o Owner) Stamp(obj metav1.Object) {
	obj.SetLabels(Merge(obj.GetLabels(), map[string]string{wellknown.LabelWatched: "true"}))
	obj.SetAnnotations(Merge(obj.GetAnnotations(), map[string]string{wellknown.AnnotationOwner: o.String()}))
	if !isPodOrTemplate(obj) {
		obj.SetAnnotations(wellknown.Unprunable(obj.GetAnnotations()))
	}
}

// A pod has an ownerReference, and a change to a template would replace pods or
// their StatefulSet.
func isPodOrTemplate(obj metav1.Object) bool {
	switch obj.(type) {
	case *corev1.Pod, *corev1.PodTemplateSpec:
		return true
	case *corev1.PersistentVolumeClaim:
		return obj.GetNamespace() == ""
	}
	return false
}

// Check returns nil if o may write obj, and otherwise an error that is worded
// for the user. Adoption never takes an object from another resource or
// controller.
func (o Owner) Check(obj metav1.Object, adopt bool) error {
	other, controller := obj.GetAnnotations()[wellknown.AnnotationOwner], metav1.GetControllerOf(obj)
	switch {
	case o.Owns(obj):
		return nil
	case other != "":
		return fmt.Errorf("%q belongs to the resource %s: choose another name or, if that resource is gone, remove the annotation %s and adopt it", obj.GetName(), other, wellknown.AnnotationOwner)
	case controller != nil:
		return fmt.Errorf("%q is controlled by %s %q: choose another name", obj.GetName(), controller.Kind, controller.Name)
	case !adopt:
		return fmt.Errorf("%q exists and Holdfast did not create it: choose another name", obj.GetName())
	}
	return nil
}

// CheckAdoptable is Check for kinds that have the field forProvider.adopt.
func (o Owner) CheckAdoptable(obj metav1.Object, adopt bool) *condition.Finding {
	err := o.Check(obj, adopt)
	if err == nil {
		return nil
	}
	f := &condition.Finding{Reason: ReasonNotOwned, Message: fmt.Sprintf("%s %s.", o.Kind, err)}
	if o.Check(obj, true) == nil {
		f.Message = fmt.Sprintf("%s %s, or set forProvider.adopt to take it over.", o.Kind, err)
	}
	return f
}

// OwnerOf returns the resource that obj's annotation names.
func OwnerOf(obj metav1.Object) (Owner, bool) {
	kind, name, ok := strings.Cut(obj.GetAnnotations()[wellknown.AnnotationOwner], "/")
	return Owner{Kind: kind, Name: name}, ok
}

// ToOwner maps a native object to the resource of the given kind that owns it.
func ToOwner(kind string) handler.MapFunc {
	return func(_ context.Context, obj client.Object) []ctrl.Request {
		o, ok := OwnerOf(obj)
		if !ok || o.Kind != kind {
			return nil
		}
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: obj.GetNamespace(), Name: o.Name}}}
	}
}

// ToAll maps an object to the resources in list's kind that keep accepts,
// in the object's namespace if it has one.
func ToAll(cache client.Reader, list resource.ManagedList, keep func(resource.Managed) bool) handler.MapFunc {
	return func(ctx context.Context, obj client.Object) []ctrl.Request {
		l, _ := list.DeepCopyObject().(resource.ManagedList)
		if err := cache.List(ctx, l, client.InNamespace(obj.GetNamespace())); err != nil {
			return nil // The next poll makes up for it.
		}
		var out []ctrl.Request
		for _, mg := range l.GetItems() {
			if keep(mg) {
				out = append(out, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(mg)})
			}
		}
		return out
	}
}

// NativeKey returns the namespace and name of the object that mg manages.
func NativeKey(mg metav1.Object) client.ObjectKey {
	return client.ObjectKey{Namespace: mg.GetNamespace(), Name: cmp.Or(meta.GetExternalName(mg), mg.GetName())}
}

// Merge returns a new map of labels or annotations. Later maps win.
func Merge(ms ...map[string]string) map[string]string {
	out := map[string]string{}
	for _, m := range ms {
		maps.Copy(out, m)
	}
	return out
}
