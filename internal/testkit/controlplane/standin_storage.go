package controlplane

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The stand-in's storage classes. It binds their claims with no
// PersistentVolume behind them, and leaves those of any other class pending.
const (
	// ClassGrowable is the default. Its volumes grow while they are mounted.
	ClassGrowable = "growable"
	// ClassFixed does not allow expansion.
	ClassFixed = "fixed"
	// ClassOffline finishes growing only when a new pod mounts the volume.
	ClassOffline = "offline"
	// ClassLate binds a claim once a pod uses it.
	ClassLate = "late"
)

// LargestVolume is the size beyond which growth is infeasible.
const LargestVolume = "1Ti"

type driver struct{ standIn }

func (d driver) Reconcile(ctx context.Context, claim *corev1.PersistentVolumeClaim) (ctrl.Result, error) {
	return ctrl.Result{}, client.IgnoreNotFound(d.sync(ctx, claim))
}

func (d driver) sync(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	class, users := ptr.Deref(claim.Spec.StorageClassName, ""), d.users(ctx, claim)
	request := claim.Spec.Resources.Requests.Storage()
	running := slices.ContainsFunc(users, func(p *corev1.Pod) bool { return p.Status.Phase == corev1.PodRunning })

	switch {
	case claim.Annotations[AnnotationIgnore] != "", claim.DeletionTimestamp != nil,
		!slices.Contains([]string{ClassGrowable, ClassFixed, ClassOffline, ClassLate}, class):
		return nil
	case claim.Spec.VolumeName == "":
		if class == ClassLate && len(users) == 0 {
			return nil
		}
		claim.Spec.VolumeName = "pvc-" + string(claim.UID)
		return d.Update(ctx, claim)
	case claim.Status.Phase != corev1.ClaimBound:
		claim.Status.Phase, claim.Status.AccessModes = corev1.ClaimBound, claim.Spec.AccessModes
		return d.finishGrowth(ctx, claim)
	case request.Cmp(*claim.Status.Capacity.Storage()) <= 0:
		return nil
	case request.Cmp(resource.MustParse(LargestVolume)) > 0:
		return d.report(ctx, claim, corev1.PersistentVolumeClaimControllerResizeInfeasible,
			corev1.PersistentVolumeClaimControllerResizeError, "the largest volume is "+LargestVolume)
	case running && class != ClassOffline:
		return d.finishGrowth(ctx, claim)
	default:
		return d.report(ctx, claim, corev1.PersistentVolumeClaimNodeResizePending,
			corev1.PersistentVolumeClaimFileSystemResizePending, "")
	}
}

func (d driver) report(ctx context.Context, claim *corev1.PersistentVolumeClaim, s corev1.ClaimResourceStatus, t corev1.PersistentVolumeClaimConditionType, message string) error {
	if hasReported(claim, t) {
		return nil
	}
	claim.Status.AllocatedResources = claim.Spec.Resources.Requests
	claim.Status.AllocatedResourceStatuses = map[corev1.ResourceName]corev1.ClaimResourceStatus{corev1.ResourceStorage: s}
	claim.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{
		Type: t, Status: corev1.ConditionTrue, Message: message, LastTransitionTime: metav1.Now(),
	}}
	return d.Status().Update(ctx, claim)
}

// hasReported is about the present request. Kubernetes 1.31 stores only the condition.
func hasReported(claim *corev1.PersistentVolumeClaim, t corev1.PersistentVolumeClaimConditionType) bool {
	allocated := claim.Status.AllocatedResources
	if len(allocated) > 0 && !equality.Semantic.DeepEqual(allocated, claim.Spec.Resources.Requests) {
		return false
	}
	return slices.ContainsFunc(claim.Status.Conditions, func(c corev1.PersistentVolumeClaimCondition) bool { return c.Type == t })
}

func awaitsNode(claim *corev1.PersistentVolumeClaim) bool {
	return hasReported(claim, corev1.PersistentVolumeClaimFileSystemResizePending)
}

func (s standIn) finishGrowth(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	claim.Status.Capacity = claim.Spec.Resources.Requests
	claim.Status.AllocatedResources, claim.Status.AllocatedResourceStatuses, claim.Status.Conditions = nil, nil, nil
	return s.Status().Update(ctx, claim)
}
