// Package kube reads and writes native Kubernetes objects for the controllers: server-side
// apply, compare-and-swap, ownership, and what the cache holds. It knows no managed kind.
package kube

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// FieldManager is the provider's name in managedFields.
const FieldManager = "holdfast"

// annotationApplied is a hash of what was last applied to a native object.
const annotationApplied = "holdfast.dev/applied"

var nativeTypes = sync.OnceValue(func() managedfields.TypeConverter {
	return applyconfigurations.NewTypeConverter(scheme.Scheme)
})

// Hash returns a short digest of an API value.
func Hash(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err) // API types always marshal.
	}
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:8])
}

// Seal annotates desired with its own hash, for InSync. Fields that are set
// afterwards are applied, but a change to them does not call for an apply.
func Seal(desired client.Object) {
	meta.AddAnnotations(desired, map[string]string{annotationApplied: Hash(desired)})
}

// SameSeal reports whether two objects stem from the same sealed one.
func SameSeal(a, b client.Object) bool {
	return a.GetAnnotations()[annotationApplied] == b.GetAnnotations()[annotationApplied]
}

// InSync reports whether applying a sealed object would change nothing. It
// compares no values, which defaults and webhooks alter. Whoever changes one of
// our fields takes it from us, so it is enough that we still manage them all.
func InSync(live, desired client.Object) bool {
	if !SameSeal(live, desired) {
		return false
	}
	u, err := configuration(desired)
	if err != nil {
		return false
	}
	typed, err := nativeTypes().ObjectToTyped(u)
	if err != nil {
		return false
	}
	want, err := typed.ToFieldSet()
	// Go spells an absent struct as an empty one, which any field inside covers.
	have := applied(live).EnsureNamedFieldsAreMembers(typed.Schema(), typed.TypeRef())
	return err == nil && want.Difference(identity).Difference(have).Empty()
}

// Appliable is false of an object with a list that repeats a key.
func Appliable(o client.Object) bool {
	u, err := configuration(o)
	if err == nil {
		_, err = nativeTypes().ObjectToTyped(u)
	}
	return err == nil
}

// identity holds the fields that have no manager.
var identity = fieldpath.NewSet(
	fieldpath.MakePathOrDie("apiVersion"),
	fieldpath.MakePathOrDie("kind"),
	fieldpath.MakePathOrDie("metadata", "name"),
	fieldpath.MakePathOrDie("metadata", "namespace"),
)

// Applies reports whether the last apply to live set a field, which the next
// might therefore remove by leaving it out.
func Applies(live client.Object, path ...any) bool {
	return applied(live).Has(fieldpath.MakePathOrDie(path...))
}

// AppliesAlone reports whether Applies holds and no other manager shares the
// field, so that leaving it out does remove it.
func AppliesAlone(live client.Object, path ...any) bool {
	for _, e := range live.GetManagedFields() {
		if !isOurApply(e) && fieldsOf(e).Has(fieldpath.MakePathOrDie(path...)) {
			return false
		}
	}
	return Applies(live, path...)
}

// Apply applies a native object by force, if live is still what the API server
// holds. With a nil live it only creates. Otherwise the error is a conflict.
func Apply[T any, P interface {
	*T
	client.Object
}](ctx context.Context, c client.Writer, live, desired P, opts ...client.ApplyOption) error {
	u, err := configuration(desired)
	if err != nil {
		return err
	}
	// No object that exists has version 1, and a create ignores it.
	u.SetResourceVersion("1")
	if live != nil {
		u.SetResourceVersion(live.GetResourceVersion())
		u.SetUID(live.GetUID())
	}
	return c.Apply(ctx, client.ApplyConfigurationFromUnstructured(u), append(opts, client.FieldOwner(FieldManager), client.ForceOwnership)...)
}

// Preview returns what applying desired would make of live if every field were
// mutable, with its managedFields. It does no I/O.
func Preview[P client.Object](live, desired P) (P, error) {
	var none P
	u, err := configuration(desired)
	if err != nil {
		return none, err
	}
	s, gvk := scheme.Scheme, u.GroupVersionKind()
	m, err := managedfields.NewDefaultFieldManager(nativeTypes(), s, s, s, gvk, gvk.GroupVersion(), "", nil)
	if err != nil {
		return none, err
	}
	base := live.DeepCopyObject()
	base.GetObjectKind().SetGroupVersionKind(gvk)
	merged, err := m.Apply(base, u, FieldManager, true)
	if err != nil {
		return none, err
	}
	out, ok := merged.(P)
	if !ok {
		return none, fmt.Errorf("merging gave a %T", merged)
	}
	return out, nil
}

// SoleManagement returns live's managedFields with the fields that we apply
// taken from every other manager. A field that an adopted object's first owner
// still shared would survive its removal from our spec.
func SoleManagement(live client.Object) ([]metav1.ManagedFieldsEntry, error) {
	ours := applied(live)
	var out []metav1.ManagedFieldsEntry
	for _, e := range live.GetManagedFields() {
		if !isOurApply(e) {
			raw, err := fieldsOf(e).Difference(ours).ToJSON()
			if err != nil {
				return nil, err
			}
			e.FieldsV1 = &metav1.FieldsV1{Raw: raw}
		}
		out = append(out, e)
	}
	return out, nil
}

// Rejection returns what the API server said if err means that it will not
// take the object as it is, so that trying again cannot help.
func Rejection(err error) (string, bool) {
	var status *kerrors.StatusError
	if !errors.As(err, &status) {
		return "", false
	}
	// An apply that breaks the schema, as with two containers of one name, comes
	// back as an internal error.
	message := status.Status().Message
	rejected := kerrors.IsInvalid(err) || kerrors.IsForbidden(err) || kerrors.IsBadRequest(err) ||
		strings.Contains(message, "failed to create typed patch object")
	return strings.TrimSuffix(message, "."), rejected
}

func isOurApply(e metav1.ManagedFieldsEntry) bool {
	return e.Manager == FieldManager && e.Operation == metav1.ManagedFieldsOperationApply
}

func applied(live client.Object) *fieldpath.Set {
	for _, e := range live.GetManagedFields() {
		if isOurApply(e) {
			return fieldsOf(e)
		}
	}
	return fieldpath.NewSet()
}

func fieldsOf(e metav1.ManagedFieldsEntry) *fieldpath.Set {
	s := fieldpath.NewSet()
	if e.FieldsV1 == nil || s.FromJSON(bytes.NewReader(e.FieldsV1.Raw)) != nil {
		return fieldpath.NewSet()
	}
	return s
}

// configuration turns a typed native object into what is applied.
func configuration(o client.Object) (*unstructured.Unstructured, error) {
	gvk, err := apiutil.GVKForObject(o, scheme.Scheme)
	if err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	dropNulls(fields)
	u := &unstructured.Unstructured{Object: fields}
	u.SetGroupVersionKind(gvk)
	return u, nil
}

func dropNulls(v any) {
	switch v := v.(type) {
	case map[string]any:
		for k, child := range v {
			if child == nil {
				delete(v, k)
			}
			dropNulls(child)
		}
	case []any:
		for _, child := range v {
			dropNulls(child)
		}
	}
}
