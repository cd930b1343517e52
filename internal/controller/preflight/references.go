package preflight

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/kube"
)

const (
	kindSecret    = "Secret"
	kindConfigMap = "ConfigMap"
)

// A reference is a Secret or a ConfigMap.
type reference struct{ kind, name string }

// needs are the objects that a pod cannot start without, and their keys.
type needs struct {
	order []reference
	keys  map[reference][]string
}

func (n *needs) add(kind, name string, optional *bool, keys ...string) {
	if ptr.Deref(optional, false) {
		return
	}
	ref := reference{kind, name}
	if _, seen := n.keys[ref]; !seen {
		n.order = append(n.order, ref)
	}
	n.keys[ref] = append(n.keys[ref], keys...)
}

func needsOf(pod corev1.PodSpec) needs {
	n := needs{keys: map[reference][]string{}}
	for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
		n.addEnv(c)
	}
	for _, v := range pod.Volumes {
		n.addVolume(v)
	}
	return n
}

func (n *needs) addEnv(c corev1.Container) {
	for _, e := range c.Env {
		from := ptr.Deref(e.ValueFrom, corev1.EnvVarSource{})
		if ref := from.SecretKeyRef; ref != nil {
			n.add(kindSecret, ref.Name, ref.Optional, ref.Key)
		}
		if ref := from.ConfigMapKeyRef; ref != nil {
			n.add(kindConfigMap, ref.Name, ref.Optional, ref.Key)
		}
	}
	for _, from := range c.EnvFrom {
		if ref := from.SecretRef; ref != nil {
			n.add(kindSecret, ref.Name, ref.Optional)
		}
		if ref := from.ConfigMapRef; ref != nil {
			n.add(kindConfigMap, ref.Name, ref.Optional)
		}
	}
}

func (n *needs) addVolume(v corev1.Volume) {
	if s := v.Secret; s != nil {
		n.add(kindSecret, s.SecretName, s.Optional, keysOf(s.Items)...)
	}
	if s := v.ConfigMap; s != nil {
		n.add(kindConfigMap, s.Name, s.Optional, keysOf(s.Items)...)
	}
	for _, source := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if s := source.Secret; s != nil {
			n.add(kindSecret, s.Name, s.Optional, keysOf(s.Items)...)
		}
		if s := source.ConfigMap; s != nil {
			n.add(kindConfigMap, s.Name, s.Optional, keysOf(s.Items)...)
		}
	}
}

func keysOf(items []corev1.KeyToPath) (keys []string) {
	for _, item := range items {
		keys = append(keys, item.Key)
	}
	return keys
}

// checkReferences reads the template and not the admitted pod: a webhook that adds
// a Secret may not create it in a dry run. A pod starts without its pull Secrets.
func (q *inquiry) checkReferences(ctx context.Context) error {
	template := q.Set.Spec.Template.Spec
	needed := needsOf(template)
	for _, ref := range needed.order {
		if q.coming(ref.name) {
			continue
		}
		has, exists, err := q.keysIn(ctx, ref)
		if err != nil {
			return err
		}
		if !exists {
			q.found("%s %q does not exist", ref.kind, ref.name)
			continue
		}
		for _, key := range needed.keys[ref] {
			if !slices.Contains(has, key) {
				q.found("%s %q has no key %q", ref.kind, ref.name, key)
			}
		}
	}
	for _, v := range template.Volumes {
		if v.PersistentVolumeClaim == nil || q.isOwnVolume(v) {
			continue
		}
		if err := q.checkClaim(ctx, v.PersistentVolumeClaim.ClaimName); err != nil {
			return err
		}
	}
	q.checkClasses(ctx)
	return nil
}

// checkClasses is for a set's first pod, if the caller may read classes.
func (q *inquiry) checkClasses(ctx context.Context) {
	for _, t := range q.Set.Spec.VolumeClaimTemplates {
		name := ptr.Deref(t.Spec.StorageClassName, "")
		if name == "" || len(q.Working) > 0 || q.Name != "" {
			continue
		}
		class, err := kube.Find[storagev1.StorageClass](ctx, q.Client, client.ObjectKey{Name: name})
		if class == nil && err == nil {
			q.found("the storage class %q does not exist", name)
		}
	}
}

func (r Request) coming(name string) bool { return r.Coming != nil && r.Coming(name) }

func (q *inquiry) keysIn(ctx context.Context, ref reference) (keys []string, exists bool, err error) {
	if ref.kind == kindSecret {
		secret, err := kube.Find[corev1.Secret](ctx, q.Live, q.key(ref.name))
		if secret == nil {
			return nil, false, err
		}
		return slices.Collect(maps.Keys(secret.Data)), true, nil
	}
	cm, err := kube.Find[corev1.ConfigMap](ctx, q.Live, q.key(ref.name))
	if cm == nil {
		return nil, false, err
	}
	return slices.AppendSeq(slices.Collect(maps.Keys(cm.Data)), maps.Keys(cm.BinaryData)), true, nil
}

func (q *inquiry) checkClaim(ctx context.Context, name string) error {
	if q.coming(name) {
		return nil
	}
	claim, err := kube.Find[corev1.PersistentVolumeClaim](ctx, q.Live, q.key(name))
	switch {
	case err != nil:
		return err
	case claim == nil:
		q.found("PersistentVolumeClaim %q does not exist", name)
	case claim.DeletionTimestamp != nil:
		q.found("PersistentVolumeClaim %q is being deleted", name)
	case claim.Status.Phase == corev1.ClaimLost:
		q.found("PersistentVolumeClaim %q has lost its volume", name)
	case claim.Status.Phase != corev1.ClaimBound:
		waits, err := q.waitsForPod(ctx, claim)
		if err == nil && !waits {
			q.add(Obstacle{Passing: true, Cause: "PersistentVolumeClaim \"" + name + "\" has no volume yet (see its events)"})
		}
		return err
	}
	return nil
}

func (q *inquiry) waitsForPod(ctx context.Context, claim *corev1.PersistentVolumeClaim) (bool, error) {
	name := ptr.Deref(claim.Spec.StorageClassName, "")
	if name == "" {
		return false, nil
	}
	class, err := kube.Find[storagev1.StorageClass](ctx, q.Client, client.ObjectKey{Name: name})
	return class != nil && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer, err
}
