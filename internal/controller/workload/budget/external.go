package budget

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// Setup adds the controller of PodDisruptionBudget resources to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	k := kind()
	k.Watches = []adapter.Watch{
		{Object: &policyv1.PodDisruptionBudget{}, Map: kube.ToOwner(v1alpha1.PodDisruptionBudgetKind)},
		// A budget that comes, goes or changes may overlap its neighbours.
		{
			Object:     &policyv1.PodDisruptionBudget{},
			Map:        toNeighbours(mgr.GetClient()),
			Predicates: []predicate.Predicate{predicate.GenerationChangedPredicate{}},
		},
	}
	return adapter.Setup(mgr, o, k)
}

func kind() adapter.Kind[*v1alpha1.PodDisruptionBudget] {
	return adapter.Kind[*v1alpha1.PodDisruptionBudget]{
		Object: &v1alpha1.PodDisruptionBudget{},
		List:   &v1alpha1.PodDisruptionBudgetList{},
		External: func(c adapter.Clients) managed.TypedExternalClient[*v1alpha1.PodDisruptionBudget] {
			return &external{Clients: c}
		},
		// The gate reads the native budget, so nothing waits to hear that it is closed.
		Minor: func(mr *v1alpha1.PodDisruptionBudget) {
			mr.Status.AtProvider = v1alpha1.PodDisruptionBudgetObservation{}
		},
	}
}

type external struct {
	adapter.Clients
	adapter.NoDisconnect

	seen snapshot
	next step
}

func (e *external) Observe(ctx context.Context, mr *v1alpha1.PodDisruptionBudget) (managed.ExternalObservation, error) {
	if err := e.look(ctx, mr); err != nil {
		return managed.ExternalObservation{}, err
	}
	d := e.decideAndTry(ctx)
	e.next = d.step
	report(mr, e.seen, d)
	if mr.DeletionTimestamp != nil {
		return managed.ExternalObservation{ResourceExists: d.step == remove}, nil
	}
	return managed.ExternalObservation{ResourceExists: d.step != create, ResourceUpToDate: d.step == none}, nil
}

// decideAndTry decides, with a dry run of the step, so that what the API server
// rejects shows as a refusal. Any other failure shows when the step is taken.
func (e *external) decideAndTry(ctx context.Context) decision {
	for {
		d := decide(e.seen)
		mayNotCreate := d.step == create && !kube.Allows(e.seen.resource, xpv2.ManagementActionCreate)
		if d.step == none || d.step == remove || mayNotCreate {
			return d
		}
		why, rejected := kube.Rejection(e.write(ctx, client.NewDryRunClient(e.Client), d.step))
		switch {
		case !rejected || why == "":
			return d
		case d.step == hold:
			e.seen.holdRejected = why
		default:
			e.seen.rejected = why
		}
	}
}

// look reads past the cache, which holds neither others' budgets nor their pods.
func (e *external) look(ctx context.Context, mr *v1alpha1.PodDisruptionBudget) (err error) {
	e.seen = snapshot{resource: mr}
	if e.seen.native, err = kube.Find[policyv1.PodDisruptionBudget](ctx, e.Live, kube.NativeKey(mr)); err != nil {
		return err
	}
	if !e.seen.enabled() {
		return nil
	}
	if e.seen.others, err = neighbours(ctx, e.Clients, kube.NativeKey(mr)); err != nil {
		return err
	}
	selector, err := metav1.LabelSelectorAsSelector(&mr.Spec.ForProvider.Selector)
	if err != nil {
		e.seen.rejected = "spec.selector: " + err.Error()
	}
	if selector == nil {
		return nil
	}
	pods := &metav1.PartialObjectMetadataList{}
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	if err := e.Live.List(ctx, pods, client.InNamespace(mr.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return fmt.Errorf("cannot list pods: %w", err)
	}
	return e.count(ctx, pods.Items)
}

// count takes a StatefulSet's size from its spec, so that the warning does not
// come and go with each restart.
func (e *external) count(ctx context.Context, pods []metav1.PartialObjectMetadata) error {
	sets := map[string]int{}
	for _, pod := range pods {
		e.seen.pods = append(e.seen.pods, pod.Labels)
		if ref := metav1.GetControllerOf(&pod); ref != nil && ref.Kind == "StatefulSet" {
			sets[ref.Name]++
		} else {
			e.seen.members++
		}
	}
	for name, n := range sets {
		set, err := kube.Find[appsv1.StatefulSet](ctx, e.Live, client.ObjectKey{Namespace: e.seen.resource.Namespace, Name: name})
		if err != nil {
			return err
		}
		if set != nil {
			n = int(ptr.Deref(set.Spec.Replicas, 1))
		}
		e.seen.members += n
	}
	return nil
}

func (e *external) write(ctx context.Context, c client.Client, st step) error {
	live, desired := e.seen.native, e.seen.desired()
	switch st {
	case create, apply:
		return kube.Apply(ctx, c, live, desired)
	case swap:
		return kube.Edit(ctx, c, live, func(b *policyv1.PodDisruptionBudget) {
			e.seen.owner().Stamp(b)
			b.Spec.MinAvailable, b.Spec.MaxUnavailable = desired.Spec.MinAvailable, desired.Spec.MaxUnavailable
		})
	case hold:
		return kube.Edit(ctx, c, live, func(b *policyv1.PodDisruptionBudget) {
			meta.RemoveAnnotations(b, wellknown.AnnotationHoldClosed)
			if why := heldFor(desired); why != "" {
				meta.AddAnnotations(b, map[string]string{wellknown.AnnotationHoldClosed: why})
			}
			b.Spec.MinAvailable, b.Spec.MaxUnavailable = desired.Spec.MinAvailable, desired.Spec.MaxUnavailable
			b.Spec.UnhealthyPodEvictionPolicy = desired.Spec.UnhealthyPodEvictionPolicy
		})
	case remove:
		return kube.DeleteUnchanged(ctx, c, live)
	default:
		return nil
	}
}

// act takes one step. It changes the budget, which brings the next pass.
func (e *external) act(ctx context.Context) error {
	err := e.write(ctx, e.Client, e.next)
	if kube.Outdated(err) && e.seen.native != nil && e.seen.owner().Owns(e.seen.native) {
		return nil
	}
	e.Metrics.CountStep(v1alpha1.PodDisruptionBudgetKind, string(e.next), err)
	if err != nil {
		return fmt.Errorf("cannot write the budget: %w", err)
	}
	if e.next == remove {
		e.Events.Event(e.seen.resource, event.Normal(event.Reason(remove), fmt.Sprintf("Deleted budget %q", e.seen.native.Name)))
	}
	return nil
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.PodDisruptionBudget) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.act(ctx)
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.PodDisruptionBudget) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, e.act(ctx)
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.PodDisruptionBudget) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.act(ctx)
}

func report(mr *v1alpha1.PodDisruptionBudget, s snapshot, d decision) {
	managing := kube.Allows(mr, xpv2.ManagementActionUpdate)
	ready, progress := xpv2.Unavailable(), condition.Settled()
	mr.Status.AtProvider = v1alpha1.PodDisruptionBudgetObservation{}
	foreign := s.native != nil && managing && !s.owner().Owns(s.native)
	if b := s.native; b != nil && !foreign {
		ready = xpv2.Available()
		mr.Status.AtProvider = v1alpha1.PodDisruptionBudgetObservation{
			ExpectedPods:       b.Status.ExpectedPods,
			DisruptionsAllowed: b.Status.DisruptionsAllowed,
			Closed:             heldFor(b) != "",
		}
	}
	if !s.enabled() {
		ready = xpv2.Available()
	}
	// A hold is over in a moment, and is no change of the spec.
	onlyHoldChanged := s.holdIsDue() && mr.Status.ObservedGeneration == mr.Generation
	holding := d.step == hold || onlyHoldChanged
	if d.step != none && !holding && managing {
		progress = condition.Progressing("Updating", fmt.Sprintf("Updating budget %q.", kube.NativeKey(mr).Name))
	}
	condition.Set(mr, ready, progress,
		d.refusals.Condition(condition.Refused, condition.Accepted),
		d.risks.Condition(condition.Degraded, condition.Healthy))
}
