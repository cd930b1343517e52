package secret

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
)

// ByName holds the Secrets of one namespace. One that does not exist is nil.
type ByName map[string]*corev1.Secret

// Read returns those of the named Secrets that exist. Give it an uncached
// reader: a cache would miss users' Secrets, and could hide a password that was
// just generated.
func Read(ctx context.Context, live client.Reader, namespace string, names []string) (ByName, error) {
	found := ByName{}
	for _, name := range names {
		// An external name can be any text, and an error would block deletion.
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			continue
		}
		s := &corev1.Secret{}
		err := live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, s)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("cannot read Secret %q: %w", name, err)
		}
		if err == nil {
			found[name] = s
		}
	}
	return found, nil
}

// Written returns the names of the Secrets that w wrote, under any spec.
func (w Writer) Written(ctx context.Context, r client.Reader) ([]string, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	if err := r.List(ctx, list, client.InNamespace(w.Namespace), client.MatchingLabels{wellknown.LabelWatched: "true"}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("cannot list Secrets: %w", err)
	}
	var names []string
	for i := range list.Items {
		if w.Owner.IsOriginal(&list.Items[i]) {
			names = append(names, list.Items[i].Name)
		}
	}
	return names, nil
}
