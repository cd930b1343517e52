//go:build linux

package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Annotations by which Kubernetes and an external provisioner talk.
const (
	selectedNode  = "volume.kubernetes.io/selected-node"
	provisionedBy = "pv.kubernetes.io/provisioned-by"
)

func (d *driver) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) error {
	// A local volume must have an affinity. A shared one's matches every node.
	where := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpExists}
	if *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer {
		if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) {
			return reconcile.TerminalError(fmt.Errorf("the class %s cannot give ReadWriteMany", class.Name))
		}
		node := claim.Annotations[selectedNode]
		if node == "" {
			return nil
		}
		where.Operator, where.Values = corev1.NodeSelectorOpIn, []string{node}
	}
	if claim.Spec.DataSource != nil || claim.Spec.DataSourceRef != nil {
		return reconcile.TerminalError(errors.New("the lab's storage cannot fill a volume from a data source"))
	}

	size := claim.Spec.Resources.Requests.Storage()
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc-" + string(claim.UID), Annotations: map[string]string{provisionedBy: Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes:                   claim.Spec.AccessModes,
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *size},
			ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{where}}},
			}},
		},
	}
	path := filepath.Join(d.dir, volume.Name)
	volume.Spec.Local = &corev1.LocalVolumeSource{Path: path}
	capped := option(Capped, claim, class) == "true"
	if capped {
		volume.Annotations[Capped] = "true"
	}
	if err := format(path, capped, size); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(d.kube.Create(ctx, volume))
}

// format makes a directory look like a new ext4 file system: root's, and not quite empty.
func format(path string, capped bool, size *resource.Quantity) error {
	lostAndFound := filepath.Join(path, "lost+found")
	if _, err := os.Stat(lostAndFound); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	if capped {
		if err := mountCapped(path, size, 0); err != nil {
			return err
		}
	}
	return os.Mkdir(lostAndFound, 0o700)
}

func mountCapped(path string, size *resource.Quantity, flags uintptr) error {
	// A remount ignores the mode, so it keeps what fsGroup has set.
	if err := syscall.Mount("tmpfs", path, "tmpfs", flags, fmt.Sprintf("mode=755,size=%d", size.Value())); err != nil {
		return fmt.Errorf("mount a tmpfs of %s on %s: %w", size, path, err)
	}
	return nil
}

// reclaim deletes a released volume if its policy says so, and the data of a volume that is gone.
func (d *driver) reclaim(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	volume := &corev1.PersistentVolume{}
	err := d.kube.Get(ctx, req.NamespacedName, volume)
	if kerrors.IsNotFound(err) {
		path := filepath.Join(d.dir, req.Name)
		_ = syscall.Unmount(path, syscall.MNT_DETACH) // Only a capped volume is mounted.
		return reconcile.Result{}, os.RemoveAll(path)
	}
	if err == nil && volume.Annotations[provisionedBy] == Provisioner && volume.Status.Phase == corev1.VolumeReleased &&
		volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete {
		err = client.IgnoreNotFound(d.kube.Delete(ctx, volume))
	}
	return reconcile.Result{}, err
}
