// Package claims follows the claims and instances themselves, for what the function
// cannot do: it never sees a claim's own fields, and it has no metrics. It knows
// the kinds' names, and no engine.
package claims

import (
	"context"
	"errors"
	"fmt"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// A service is the little that is kept of a claim or an instance.
type service struct {
	metav1.PartialObjectMetadata

	// binding names its connection Secret, and copyTo the one that a claim asks for.
	binding, copyTo string
	// refused is the reason of the condition Accepted, while that is false.
	refused string
}

func shrink(item any) (any, error) {
	u, ok := item.(*unstructured.Unstructured)
	if !ok {
		return item, nil
	}
	var fields struct {
		Spec struct {
			Secret v1alpha1.Binding `json:"writeConnectionSecretToRef"`
		} `json:"spec"`
		Status struct {
			xpv2.ConditionedStatus `json:",inline"`

			Binding v1alpha1.Binding `json:"binding"`
		} `json:"status"`
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &fields)
	s := &service{binding: fields.Status.Binding.Name, copyTo: fields.Spec.Secret.Name}
	s.SetGroupVersionKind(u.GroupVersionKind())
	s.ObjectMeta = metav1.ObjectMeta{Namespace: u.GetNamespace(), Name: u.GetName(), UID: u.GetUID(), ResourceVersion: u.GetResourceVersion()}
	if accepted := fields.Status.GetCondition(wellknown.ConditionAccepted); accepted.Status == corev1.ConditionFalse {
		s.refused = string(accepted.Reason)
	}
	return s, err
}

// A watch has an informer for each kind. The manager's own cache would not start
// before Crossplane has made the kinds, and that is after the provider is healthy.
type watch map[string]cache.SharedIndexInformer

func newWatch(client dynamic.Interface) (watch, error) {
	w := watch{}
	for _, s := range v1alpha1.Services() {
		for _, kind := range []string{s.ClaimKind(), s.InstanceKind()} {
			resource := v1alpha1.GroupVersion.WithResource(strings.ToLower(kind) + "s")
			in := dynamicinformer.NewFilteredDynamicInformer(client, resource, "", 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}, nil).Informer()
			// It tries again by itself, and a kind may never be installed.
			if err := errors.Join(in.SetTransform(shrink), in.SetWatchErrorHandler(func(*cache.Reflector, error) {})); err != nil {
				return nil, fmt.Errorf("cannot watch %s: %w", kind, err)
			}
			w[kind] = in
		}
	}
	return w, nil
}

func (w watch) start(ctx context.Context, changed func(*service)) error {
	note := func(item any) {
		if s, ok := item.(*service); ok {
			changed(s)
		}
	}
	for _, in := range w {
		if _, err := in.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: note, UpdateFunc: func(_, item any) { note(item) }}); err != nil {
			return err
		}
		go in.RunWithContext(ctx)
	}
	return nil
}

// in returns the services of one namespace, or of all.
func (w watch) in(namespace string) []*service {
	var out []*service
	for _, in := range w {
		items := in.GetStore().List
		if namespace != metav1.NamespaceAll {
			items = func() []any {
				some, _ := in.GetIndexer().ByIndex(cache.NamespaceIndex, namespace) // The index exists.
				return some
			}
		}
		for _, item := range items() {
			if s, ok := item.(*service); ok {
				out = append(out, s)
			}
		}
	}
	return out
}
