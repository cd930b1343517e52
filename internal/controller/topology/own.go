package topology

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// CreateOwn creates an object of the topology's, with the service's labels unless it has its own.
func (c *Cluster) CreateOwn(ctx context.Context, o client.Object) error {
	if o.GetLabels() == nil {
		c.owner.ApplyMetadata(o, c.Spec.Labels, c.Spec.Annotations)
	}
	c.owner.Stamp(o)
	return c.Client.Create(ctx, o)
}

// OwnPod returns a pod that CreateOwn has made, as the cache has it, or nil.
func (c *Cluster) OwnPod(ctx context.Context, name string) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if err := c.cached(ctx, name, pod); err != nil || !c.owner.Owns(pod) {
		return nil, err
	}
	return pod, nil
}

// NativeSet returns a copy of one of the cluster's StatefulSets.
func (c *Cluster) NativeSet(ctx context.Context, name string) (*appsv1.StatefulSet, error) {
	set := &appsv1.StatefulSet{}
	return set, c.Client.Get(ctx, c.key(name), set)
}

// Owns reports whether an object is the topology's.
func (c *Cluster) Owns(o metav1.Object) bool { return c.owner.Owns(o) }

// AsOwner returns the reference for an object that is to go with the topology.
func (c *Cluster) AsOwner() metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: c.owner.Kind, Name: c.owner.Name, UID: c.uid}
}

// DeleteOwn deletes the object of a name, which it reads into o, if that is the topology's.
func (c *Cluster) DeleteOwn(ctx context.Context, o client.Object, name string) error {
	if err := c.Live.Get(ctx, c.key(name), o); err != nil || !c.Owns(o) {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(c.Client.Delete(ctx, o, client.Preconditions{UID: new(o.GetUID())}))
}

// DiscardEphemeralVolume has the data volume that was provisioned for a pod go with it, whatever its class retains.
func (c *Cluster) DiscardEphemeralVolume(ctx context.Context, pod string, uid types.UID) error {
	claim, err := kube.Find[corev1.PersistentVolumeClaim](ctx, c.Live, c.key(pod+"-"+wellknown.DataVolume))
	if claim == nil || claim.Spec.VolumeName == "" || !metav1.IsControlledBy(claim, &metav1.ObjectMeta{UID: uid}) {
		return err
	}
	v, err := kube.Find[corev1.PersistentVolume](ctx, c.Live, client.ObjectKey{Name: claim.Spec.VolumeName})
	// A provisioner names a volume after its claim. Any other was there before, and is not ours to delete.
	if v == nil || !strings.HasSuffix(v.Name, string(claim.UID)) || v.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete {
		return err
	}
	return kube.Edit(ctx, c.Client, v, func(v *corev1.PersistentVolume) {
		v.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	})
}
