package volume

import (
	"fmt"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A step is a write to the native claim. Its value names it in metrics.
type step string

const (
	none    step = ""
	create  step = "CreateClaim"
	apply   step = "ApplyClaim"
	resize  step = "ResizeClaim"
	replace step = "DeleteEmptyClaim"
	remove  step = "DeleteClaim"
)

type snapshot struct {
	now      time.Time
	resource *v1alpha1.PersistentVolumeClaim
	claim    *corev1.PersistentVolumeClaim
	classes  Classes
	// users are the pods that name the claim and have not finished.
	users []corev1.Pod
	// rejected holds what the API server said to a trial of a step.
	rejected map[step]string
}

type decision struct {
	step     step
	ready    bool
	refusals condition.Findings
	waits    condition.Findings
	risks    condition.Findings
}

func (s snapshot) owner() kube.Owner {
	return kube.Owner{Kind: v1alpha1.PersistentVolumeClaimKind, Name: s.resource.Name}
}

// size is the one that the claim should have.
func (s snapshot) size() resource.Quantity {
	p := s.resource.Spec.ForProvider
	if p.SizeIsMinimum && s.claim != nil {
		return AtLeast(Size(p.PersistentVolumeClaimSpec), s.claim)
	}
	return Size(p.PersistentVolumeClaimSpec)
}

// desired is the native claim without its spec, which differs between a create
// and an apply.
func (s snapshot) desired() *corev1.PersistentVolumeClaim {
	p, key := s.resource.Spec.ForProvider, kube.NativeKey(s.resource)
	c := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		Namespace: key.Namespace, Name: key.Name, Labels: p.Labels, Annotations: p.Annotations,
	}}
	// Kubernetes takes a new attributes class only once the claim is bound.
	if s.claim != nil && s.claim.Status.Phase == corev1.ClaimBound {
		c.Spec.VolumeAttributesClassName = p.VolumeAttributesClassName
	}
	s.owner().Stamp(c)
	kube.Seal(c)
	return c
}

func decide(s snapshot) decision {
	var d decision
	p := s.resource.Spec.ForProvider
	switch {
	case s.resource.DeletionTimestamp != nil:
		return decideDeletion(s)
	case s.claim == nil:
		d.refusals.Add(CheckSource(p.PersistentVolumeClaimSpec))
		if len(d.refusals) == 0 {
			d.propose(s, create)
		}
		return d
	case !kube.Allows(s.resource, xpv2.ManagementActionUpdate):
		d.describe(s)
		return d
	}
	if f := s.owner().CheckAdoptable(s.claim, p.Adopt); f != nil {
		d.refusals.Add(f)
		return d
	}
	d.describe(s)
	if s.claim.DeletionTimestamp != nil {
		return d
	}

	if Unobtainable(s.claim, p.PersistentVolumeClaimSpec, s.classes, s.now) &&
		CheckSource(p.PersistentVolumeClaimSpec) == nil && s.mayReplace() {
		d.propose(s, replace)
		return d
	}
	write, refusal := CheckSize(s.claim, s.size(), s.classes)
	d.refusals.Add(refusal, CheckKind(s.claim, p.PersistentVolumeClaimSpec), checkOrigin(s.claim, p.PersistentVolumeClaimSpec))
	if !kube.InSync(s.claim, s.desired()) {
		d.propose(s, apply)
	}
	if write && s.owner().Owns(s.claim) {
		d.propose(s, resize)
	}
	return d
}

func (s snapshot) mayReplace() bool {
	for _, pod := range s.users {
		if pod.Spec.NodeName != "" {
			return false
		}
	}
	return s.owner().Owns(s.claim) &&
		kube.Allows(s.resource, xpv2.ManagementActionDelete) && kube.Allows(s.resource, xpv2.ManagementActionCreate)
}

// propose makes st the next step, unless there is one or it is rejected.
func (d *decision) propose(s snapshot, st step) {
	if why, ok := s.rejected[st]; ok {
		d.refusals.Add(kube.Rejected(why))
	} else if d.step == none {
		d.step = st
	}
}

func (d *decision) describe(s snapshot) {
	d.risks.Add(Risk(s.claim))
	state := Observe(s.claim).State
	class := s.classes[ClassOf(s.claim)]
	late := class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer

	// With no pod, these claims are as ready as they can be, and whatever
	// would create the pod may be waiting for that.
	bindsWithPod := state == v1alpha1.VolumePending && late
	waitsForPod := state == v1alpha1.VolumeAwaitingNode || bindsWithPod
	if len(s.users) == 0 && waitsForPod {
		d.ready = true
		return
	}
	d.ready = s.claim.Status.Phase == corev1.ClaimBound && s.claim.DeletionTimestamp == nil
	wait := Progress(s.claim, s.classes)
	if state == v1alpha1.VolumeAwaitingNode {
		wait.Message += fmt.Sprintf(" If this lasts, its driver grows a volume only at a mount: restart pod %q.", s.users[0].Name)
	}
	d.waits.Add(wait)
}

// checkOrigin refuses a change to where the claim's volume came from.
func checkOrigin(c *corev1.PersistentVolumeClaim, want corev1.PersistentVolumeClaimSpec) *condition.Finding {
	const before = "what it was created with"
	same := equality.Semantic.DeepEqual
	switch {
	case want.VolumeName != "" && want.VolumeName != c.Spec.VolumeName:
		return immutable(c, "volumeName", fmt.Sprintf("%q", c.Spec.VolumeName))
	case want.Selector != nil && !same(want.Selector, c.Spec.Selector):
		return immutable(c, "selector", before)
	case want.DataSource != nil && !same(want.DataSource, c.Spec.DataSource):
		return immutable(c, "dataSource", before)
	case want.DataSourceRef != nil && !same(want.DataSourceRef, c.Spec.DataSourceRef):
		return immutable(c, "dataSourceRef", before)
	}
	return nil
}

// CheckSource refuses a data source that the API server would drop without a
// word, leaving an empty volume where a copy was asked for.
func CheckSource(want corev1.PersistentVolumeClaimSpec) *condition.Finding {
	if ref := want.DataSourceRef; ref != nil && ptr.Deref(ref.Namespace, "") != "" {
		return &condition.Finding{Reason: "UnsupportedDataSource", Message: "A data source must be in the claim's own namespace: remove dataSourceRef.namespace."}
	}
	src := want.DataSource
	if src == nil || want.DataSourceRef != nil {
		return nil
	}
	if src.Kind == "" && src.Name == "" {
		// An empty source asks for no copy.
		return nil
	}
	switch ptr.Deref(src.APIGroup, "") + "/" + src.Kind {
	case "/PersistentVolumeClaim", "snapshot.storage.k8s.io/VolumeSnapshot":
		return nil
	}
	return &condition.Finding{Reason: "UnsupportedDataSource", Message: "dataSource takes a PersistentVolumeClaim, or a VolumeSnapshot with apiGroup snapshot.storage.k8s.io. Write any other source as dataSourceRef."}
}

func decideDeletion(s snapshot) decision {
	var d decision
	switch {
	case s.claim == nil, !s.owner().Owns(s.claim), s.claim.DeletionTimestamp != nil,
		s.resource.Spec.ForProvider.ReclaimPolicy != v1alpha1.ReclaimDelete:
	case len(s.users) > 0:
		d.waits.Add(&condition.Finding{Reason: "InUse", Message: fmt.Sprintf(
			"Waiting to delete claim %q: pod %q uses it. Delete the pod, or set reclaimPolicy to Retain.", s.claim.Name, s.users[0].Name)})
	default:
		d.step = remove
	}
	return d
}
