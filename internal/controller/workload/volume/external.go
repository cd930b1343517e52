package volume

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
)

// Setup adds the controller of PersistentVolumeClaim resources to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	k := kind()
	k.Watches = []adapter.Watch{
		{Object: &corev1.PersistentVolumeClaim{}, Map: kube.ToOwner(v1alpha1.PersistentVolumeClaimKind)},
		{Object: &storagev1.StorageClass{}, Map: kube.ToAll(mgr.GetClient(), k.List, condition.IsRefused)},
	}
	return adapter.Setup(mgr, o, k)
}

func kind() adapter.Kind[*v1alpha1.PersistentVolumeClaim] {
	return adapter.Kind[*v1alpha1.PersistentVolumeClaim]{
		Object: &v1alpha1.PersistentVolumeClaim{},
		List:   &v1alpha1.PersistentVolumeClaimList{},
		External: func(c adapter.Clients) managed.TypedExternalClient[*v1alpha1.PersistentVolumeClaim] {
			return &external{Clients: c}
		},
	}
}

// external takes one step a pass. Each changes the claim, which brings the next.
type external struct {
	adapter.Clients
	adapter.NoDisconnect

	seen snapshot
	next step
}

func (e *external) Observe(ctx context.Context, mr *v1alpha1.PersistentVolumeClaim) (managed.ExternalObservation, error) {
	if err := e.look(ctx, mr); err != nil {
		return managed.ExternalObservation{}, err
	}
	d, err := e.decideAndTry(ctx)
	if err != nil {
		return managed.ExternalObservation{}, err
	}
	e.next = d.step
	report(mr, e.seen, d)
	if mr.DeletionTimestamp != nil {
		return managed.ExternalObservation{ResourceExists: d.step != none || len(d.waits) > 0}, nil
	}
	return managed.ExternalObservation{ResourceExists: d.step != create, ResourceUpToDate: d.step == none}, nil
}

func (e *external) look(ctx context.Context, mr *v1alpha1.PersistentVolumeClaim) error {
	s := snapshot{now: time.Now(), resource: mr, rejected: map[step]string{}}
	var err error
	if s.claim, err = kube.Find[corev1.PersistentVolumeClaim](ctx, e.Live, kube.NativeKey(mr)); err != nil {
		return err
	}
	if s.classes, err = ListClasses(ctx, e.Client); err != nil {
		return err
	}
	// Any pod may use the claim, and the cache holds only ours. The list is
	// dear, so it is read only when the answer matters.
	usersMatter := func() bool { return mr.DeletionTimestamp != nil || Observe(s.claim).State != v1alpha1.VolumeReady }
	if s.claim != nil && usersMatter() {
		pods := &corev1.PodList{}
		if err := e.Live.List(ctx, pods, client.InNamespace(mr.Namespace)); err != nil {
			return fmt.Errorf("cannot list pods: %w", err)
		}
		s.users = slices.DeleteFunc(pods.Items, func(p corev1.Pod) bool {
			return !Mounts(&p, s.claim.Name) || podstatus.Ended(&p)
		})
	}
	e.seen = s
	return nil
}

// Mounts reports whether a pod names a claim.
func Mounts(pod *corev1.Pod, claim string) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim
	})
}

// decideAndTry decides, with a dry run of the step, so that what the API server
// rejects shows as a refusal and holds up no other step.
func (e *external) decideAndTry(ctx context.Context) (decision, error) {
	for {
		d := decide(e.seen)
		mayNotCreate := d.step == create && !kube.Allows(e.seen.resource, xpv2.ManagementActionCreate)
		if d.step == none || d.step == remove || mayNotCreate {
			return d, nil
		}
		trial := d.step
		if trial == replace {
			trial = create // The old claim goes only if a new one would be valid.
		}
		err := e.write(ctx, client.NewDryRunClient(e.Client), trial)
		why, rejected := kube.Rejection(err)
		if d.step == replace && rejected && strings.Contains(why, "exceeded quota") {
			return d, nil // The trial is charged on top of the claim that is to go.
		}
		if !rejected {
			if kube.Outdated(err) {
				err = nil
			}
			return d, err
		}
		e.seen.rejected[d.step] = why
	}
}

func (e *external) write(ctx context.Context, c client.Client, st step) error {
	live, want, desired := e.seen.claim, e.seen.resource.Spec.ForProvider.PersistentVolumeClaimSpec, e.seen.desired()
	switch st {
	case create:
		desired.Spec = want
		if live != nil {
			return c.Create(ctx, desired) // Validation comes before the name's conflict.
		}
		return kube.Apply(ctx, c, nil, desired)
	case apply:
		// Leaving out what the create applied would ask to remove it.
		attributes := desired.Spec.VolumeAttributesClassName
		desired.Spec = live.Spec
		if attributes != nil {
			desired.Spec.VolumeAttributesClassName = attributes
		}
		return kube.Apply(ctx, c, live, desired)
	case resize:
		return Resize(ctx, c, live, e.seen.size())
	case replace, remove:
		return kube.DeleteUnchanged(ctx, c, live)
	default:
		return nil
	}
}

func (e *external) act(ctx context.Context) error {
	if e.next == none {
		return nil
	}
	err := e.write(ctx, e.Client, e.next)
	if kube.Outdated(err) && e.seen.claim != nil && e.seen.owner().Owns(e.seen.claim) {
		return nil
	}
	e.Metrics.CountStep(v1alpha1.PersistentVolumeClaimKind, string(e.next), err)
	if err != nil {
		return fmt.Errorf("cannot write the claim: %w", err)
	}
	mr := e.seen.resource
	name, size := kube.NativeKey(mr).Name, e.seen.size()
	if message, ok := map[step]string{
		resize:  fmt.Sprintf("Asked for %s on claim %q", &size, name),
		replace: fmt.Sprintf("Deleted claim %q, which never had a volume, to create it as the spec says", name),
		remove:  fmt.Sprintf("Deleted claim %q", name),
	}[e.next]; ok {
		e.Events.Event(mr, event.Normal(event.Reason(e.next), message))
	}
	return nil
}

func (e *external) Create(ctx context.Context, _ *v1alpha1.PersistentVolumeClaim) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, e.act(ctx)
}

func (e *external) Update(ctx context.Context, _ *v1alpha1.PersistentVolumeClaim) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, e.act(ctx)
}

func (e *external) Delete(ctx context.Context, _ *v1alpha1.PersistentVolumeClaim) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, e.act(ctx)
}

func report(mr *v1alpha1.PersistentVolumeClaim, s snapshot, d decision) {
	mr.Status.AtProvider = v1alpha1.PersistentVolumeClaimObservation{}
	foreign := s.claim != nil && kube.Allows(mr, xpv2.ManagementActionUpdate) && !s.owner().Owns(s.claim)
	if s.claim != nil && !foreign {
		mr.Status.AtProvider = v1alpha1.PersistentVolumeClaimObservation{VolumeObservation: Observe(s.claim), VolumeName: s.claim.Spec.VolumeName}
	}
	if d.step != none && s.claim != nil {
		d.waits.Add(&condition.Finding{Reason: "Updating", Message: fmt.Sprintf("Updating claim %q.", s.claim.Name)})
	}
	ready := xpv2.Unavailable()
	if d.ready {
		ready = xpv2.Available()
	}
	condition.Set(mr, ready,
		d.refusals.Condition(condition.Refused, condition.Accepted),
		d.waits.Condition(condition.Progressing, condition.Settled),
		d.risks.Condition(condition.Degraded, condition.Healthy))
}
