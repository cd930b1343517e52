package controlplane

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// How a test steers the stand-in's pods. It starts a pod once its claims are
// bound, reports it ready, and finishes its deletion. No container runs.
const (
	// BrokenImage, anywhere in an image's name, keeps a pod from being ready.
	BrokenImage = "broken"
	// UnpullableImage, anywhere in an image's name, is reported as ErrImagePull.
	UnpullableImage = "unpullable"
	// CrashingImage, anywhere in an image's name, is reported as killed for lack of
	// memory for the third time. So is a container with a variable of that name.
	CrashingImage = "crashing"
	// AnnotationUnready keeps a pod from being ready.
	AnnotationUnready = "stand-in.holdfast.dev/unready"
	// AnnotationIgnore makes the stand-in leave a pod or a claim as it is: a
	// pod stays terminating, a claim does not grow, and a test may write their
	// status itself.
	AnnotationIgnore = "stand-in.holdfast.dev/ignore"
)

// standIn plays the scheduler, the kubelet and a storage driver.
type standIn struct{ client.Client }

func (p *Plane) startStandIn() error {
	for _, class := range storageClasses() {
		if err := p.Client.Create(context.Background(), class); err != nil {
			return err
		}
	}
	mgr, err := p.newManager(cache.Options{})
	if err != nil {
		return err
	}
	s := standIn{mgr.GetClient()}
	options := controller.Options{MaxConcurrentReconciles: 8}
	if err := ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).WithOptions(options).
		Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(s.podsOfClaim)).
		Complete(crreconcile.AsReconciler(s.Client, kubelet{s})); err != nil {
		return err
	}
	if err := ctrl.NewControllerManagedBy(mgr).For(&corev1.PersistentVolumeClaim{}).WithOptions(options).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(claimsOfPod)).
		Complete(crreconcile.AsReconciler(s.Client, driver{s})); err != nil {
		return err
	}
	p.stops = append(p.stops, start(mgr))
	return nil
}

func claimsOfPod(_ context.Context, o client.Object) []ctrl.Request {
	var out []ctrl.Request
	if pod, ok := o.(*corev1.Pod); ok {
		for _, v := range pod.Spec.Volumes {
			if c := v.PersistentVolumeClaim; c != nil {
				out = append(out, ctrl.Request{NamespacedName: client.ObjectKey{Namespace: pod.Namespace, Name: c.ClaimName}})
			}
		}
	}
	return out
}

func (s standIn) podsOfClaim(ctx context.Context, claim client.Object) []ctrl.Request {
	var out []ctrl.Request
	for _, pod := range s.users(ctx, claim) {
		out = append(out, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(pod)})
	}
	return out
}

func (s standIn) users(ctx context.Context, claim client.Object) []*corev1.Pod {
	pods := &corev1.PodList{}
	if err := s.List(ctx, pods, client.InNamespace(claim.GetNamespace())); err != nil {
		return nil // A synced cache fails only when it is stopping.
	}
	var out []*corev1.Pod
	for i := range pods.Items {
		for _, c := range claimsOfPod(ctx, &pods.Items[i]) {
			if c.Name == claim.GetName() {
				out = append(out, &pods.Items[i])
			}
		}
	}
	return out
}

type kubelet struct{ standIn }

func (k kubelet) Reconcile(ctx context.Context, pod *corev1.Pod) (ctrl.Result, error) {
	return ctrl.Result{}, client.IgnoreNotFound(k.sync(ctx, pod))
}

func (k kubelet) sync(ctx context.Context, pod *corev1.Pod) error {
	switch {
	case pod.Annotations[AnnotationIgnore] != "":
		return nil
	case pod.DeletionTimestamp != nil:
		return k.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	case pod.Spec.NodeName == "":
		if claims, err := k.boundClaims(ctx, pod); claims == nil {
			return err
		}
		return k.SubResource("binding").Create(ctx, pod, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: "stand-in"},
		})
	case pod.Status.Phase == corev1.PodPending:
		if mounted, err := k.mount(ctx, pod); !mounted {
			return err
		}
	}

	if failing := failingContainers(pod); len(failing) > 0 {
		if len(pod.Status.ContainerStatuses) > 0 {
			return nil
		}
		pod.Status.ContainerStatuses = failing
		return k.Status().Update(ctx, pod)
	}

	ready := corev1.ConditionTrue
	for _, c := range pod.Spec.Containers {
		if strings.Contains(c.Image, BrokenImage) || pod.Annotations[AnnotationUnready] != "" {
			ready = corev1.ConditionFalse
		}
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status == ready {
			return nil
		}
	}
	pod.Status.Phase = corev1.PodRunning
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now()}}
	return k.Status().Update(ctx, pod)
}

func failingContainers(pod *corev1.Pod) (failing []corev1.ContainerStatus) {
	for _, c := range pod.Spec.Containers {
		s := corev1.ContainerStatus{Name: c.Name, Image: c.Image}
		crashes := strings.Contains(c.Image, CrashingImage) || slices.ContainsFunc(c.Env, func(e corev1.EnvVar) bool { return e.Name == CrashingImage })
		switch {
		case strings.Contains(c.Image, UnpullableImage):
			s.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "not found"}
		case crashes && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways:
			s.State.Waiting, s.RestartCount = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}, 2
			s.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137, FinishedAt: metav1.Now()}
		default:
			continue
		}
		failing = append(failing, s)
	}
	return failing
}

// boundClaims returns a pod's claims, or nil unless all are bound.
func (k kubelet) boundClaims(ctx context.Context, pod *corev1.Pod) ([]*corev1.PersistentVolumeClaim, error) {
	claims := []*corev1.PersistentVolumeClaim{}
	for _, req := range claimsOfPod(ctx, pod) {
		claim := &corev1.PersistentVolumeClaim{}
		if err := k.Get(ctx, req.NamespacedName, claim); err != nil || claim.Status.Phase != corev1.ClaimBound {
			return nil, err
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

// mount reports whether a pod has all its volumes, and finishes the growth of
// those that waited for a mount.
func (k kubelet) mount(ctx context.Context, pod *corev1.Pod) (bool, error) {
	claims, err := k.boundClaims(ctx, pod)
	for _, claim := range claims {
		if awaitsNode(claim) {
			if err := k.finishGrowth(ctx, claim); err != nil {
				return false, err
			}
		}
	}
	return claims != nil, err
}

func storageClasses() []*storagev1.StorageClass {
	class := func(name string, grows bool, mode storagev1.VolumeBindingMode) *storagev1.StorageClass {
		return &storagev1.StorageClass{
			ObjectMeta:           metav1.ObjectMeta{Name: name},
			Provisioner:          "stand-in.holdfast.dev",
			AllowVolumeExpansion: &grows,
			VolumeBindingMode:    &mode,
		}
	}
	standard := class(ClassGrowable, true, storagev1.VolumeBindingImmediate)
	standard.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	return []*storagev1.StorageClass{
		standard,
		class(ClassFixed, false, storagev1.VolumeBindingImmediate),
		class(ClassOffline, true, storagev1.VolumeBindingImmediate),
		class(ClassLate, true, storagev1.VolumeBindingWaitForFirstConsumer),
	}
}
