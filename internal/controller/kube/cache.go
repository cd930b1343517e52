package kube

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// NewScheme returns a scheme with the native kinds and the provider's.
func NewScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(s))
	utilruntime.Must(v1alpha1.AddToScheme(s))
	utilruntime.Must(fleet.AddToScheme(s))
	return s
}

// CacheOptions keeps the provider's memory in proportion to what it manages:
// the cache holds only objects with the watched label, besides the provider's
// own kinds, Nodes and StorageClasses.
func CacheOptions() cache.Options {
	everything := cache.ByObject{Label: labels.Everything()}
	by := map[client.Object]cache.ByObject{
		&corev1.Node{}:            everything,
		&storagev1.StorageClass{}: everything,
		&fleet.FleetUpdate{}:      everything,
		&fleet.FleetApproval{}:    everything,
	}
	s := NewScheme()
	for kind := range s.KnownTypes(v1alpha1.GroupVersion) {
		o, err := s.New(v1alpha1.GroupVersion.WithKind(kind))
		if mg, ok := o.(client.Object); err == nil && ok {
			by[mg] = cache.ByObject{Label: labels.Everything(), Transform: dropFieldSets}
		}
	}
	return cache.Options{
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{wellknown.LabelWatched: "true"}),
		ByObject:             by,
	}
}

// Uncached selects the objects that the cache leaves out.
func Uncached() client.ListOption {
	r, err := labels.NewRequirement(wellknown.LabelWatched, selection.NotEquals, []string{"true"})
	utilruntime.Must(err)
	return client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*r)}
}

// dropFieldSets keeps who wrote a managed resource and when, but not which fields. Nothing
// reads those, and they are as large as the rest.
func dropFieldSets(in any) (any, error) {
	if o, ok := in.(client.Object); ok {
		entries := o.GetManagedFields()
		for i := range entries {
			entries[i].FieldsV1, entries[i].FieldsType = nil, ""
		}
	}
	return in, nil
}
