package statefulset

import (
	"context"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// maxNearby is the most members that are cheaper to get by name than to list.
const maxNearby = 16

// nearby reads the cache, and asks the API server by name for the members that
// it lacks. To answer a list the API server may read the whole namespace, so a
// thousand sets that start together would otherwise cost a million reads.
type nearby struct {
	cache, live client.Reader
	// asked has only the resource in it.
	asked *snapshot
}

// isOrdinary reports whether all that matters to a resource carries its label,
// or has the name of a member that it wants.
func isOrdinary(mr *v1alpha1.StatefulSet) bool {
	s := &snapshot{resource: mr}
	if recordOf(mr) != nil || s.spec().Adopt || !kube.Allows(mr, xpv2.ManagementActionUpdate) {
		return false
	}
	return s.spec().Replicas != nil && s.wanted().size() <= maxNearby
}

// isBare reports whether there is no trace of the set.
func (s *snapshot) isBare() bool {
	return s.native == nil && len(s.pods)+len(s.claims)+len(s.strangers) == 0
}

func (n nearby) Get(ctx context.Context, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	if err := n.cache.Get(ctx, key, o, opts...); !kerrors.IsNotFound(err) {
		return err
	}
	return n.live.Get(ctx, key, o, opts...)
}

func (n nearby) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if err := n.listCached(ctx, list, opts); err != nil {
		return err
	}
	return n.addWanted(ctx, list, opts)
}

func (n nearby) listCached(ctx context.Context, list client.ObjectList, opts []client.ListOption) error {
	return n.cache.List(ctx, list, append(opts, client.MatchingLabels{wellknown.LabelStatefulSet: n.asked.name()})...)
}

func (n nearby) addWanted(ctx context.Context, list client.ObjectList, opts []client.ListOption) (err error) {
	selector := new(client.ListOptions).ApplyOptions(opts).LabelSelector
	for want, ordinal := n.asked.wanted(), n.asked.wanted().start; ordinal < want.end && err == nil; ordinal++ {
		switch pod := n.asked.podName(ordinal); list := list.(type) {
		case *corev1.PodList:
			err = addMissing(ctx, n, &list.Items, pod, selector)
		case *corev1.PersistentVolumeClaimList:
			for _, t := range n.asked.spec().VolumeClaimTemplates {
				if err == nil {
					err = addMissing(ctx, n, &list.Items, t.Metadata.Name+"-"+pod, selector)
				}
			}
		}
	}
	return err
}

// byName reads from the API server all that nearby would find, each by its name. It is for a
// deletion, in which an old copy could cost a claim, and lists would cost a thousand sets a
// million reads.
type byName struct{ nearby }

func (n byName) Get(ctx context.Context, key client.ObjectKey, o client.Object, opts ...client.GetOption) error {
	return n.live.Get(ctx, key, o, opts...)
}

func (n byName) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	err := n.listCached(ctx, list, opts)
	if err != nil {
		return err
	}
	switch list := list.(type) {
	case *corev1.PodList:
		err = refresh(ctx, n.nearby, &list.Items)
	case *corev1.PersistentVolumeClaimList:
		err = refresh(ctx, n.nearby, &list.Items)
	}
	if err != nil {
		return err
	}
	return n.addWanted(ctx, list, opts)
}

func refresh[T any, P interface {
	*T
	client.Object
}](ctx context.Context, n nearby, items *[]T) error {
	cached := *items
	*items = nil
	for i := range cached {
		if err := addMissing[T, P](ctx, n, items, P(&cached[i]).GetName(), nil); err != nil {
			return err
		}
	}
	return nil
}

// addMissing adds the object of a name to items, if it exists and is not there.
func addMissing[T any, P interface {
	*T
	client.Object
}](ctx context.Context, n nearby, items *[]T, name string, selector labels.Selector) error {
	if slices.ContainsFunc(*items, func(item T) bool { return P(&item).GetName() == name }) {
		return nil
	}
	o, err := kube.Find[T, P](ctx, n.live, client.ObjectKey{Namespace: n.asked.resource.Namespace, Name: name})
	if o == nil {
		return err
	}
	if selector == nil || selector.Matches(labels.Set(o.GetLabels())) {
		*items = append(*items, *o)
	}
	return err
}
