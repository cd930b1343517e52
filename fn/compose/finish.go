package compose

import (
	"errors"
	"strings"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/record"
)

// ClusterUUID is the identity of every OpenSearch cluster that Finish forms.
const ClusterUUID = "first-cluster"

// Finish gives every managed resource the status of one that is done.
func (w *World) Finish() error {
	for _, id := range w.Composed {
		u, ok := w.Objects[id]
		if !ok || u.GroupVersionKind().Group != managed.GroupVersion.Group {
			continue
		}
		at, err := w.atProvider(u)
		if err != nil {
			return err
		}
		done := func(t xpv2.ConditionType, reason xpv2.ConditionReason) xpv2.Condition {
			return xpv2.Condition{Type: t, Status: corev1.ConditionTrue, Reason: reason, ObservedGeneration: u.GetGeneration()}
		}
		u.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&struct {
			Conditions []xpv2.Condition `json:"conditions"`
			AtProvider any              `json:"atProvider"`
		}{[]xpv2.Condition{done(xpv2.TypeSynced, xpv2.ReasonReconcileSuccess), done(xpv2.TypeReady, xpv2.ReasonAvailable)}, at})
		if err != nil {
			return err
		}
	}
	return nil
}

// RollOut gives every Deployment the status of one whose pods all run.
func (w *World) RollOut() error {
	for _, id := range w.Composed {
		if u, ok := w.Objects[id]; ok && u.GetKind() == "Deployment" {
			n, _, err := unstructured.NestedInt64(u.Object, "spec", "replicas")
			if err != nil {
				return err
			}
			u.Object["status"] = map[string]any{"observedGeneration": u.GetGeneration(), "updatedReplicas": n, "availableReplicas": n}
		}
	}
	return nil
}

// atProvider returns a managed resource's status.atProvider once all is done.
func (w *World) atProvider(u *unstructured.Unstructured) (any, error) {
	switch kind := u.GetKind(); {
	case kind == managed.StatefulSetKind:
		p, err := ForProvider[managed.StatefulSetParameters](u)
		if err != nil {
			return nil, err
		}
		return managed.StatefulSetObservation{Replicas: *p.Replicas, ReadyReplicas: *p.Replicas, UpdatedReplicas: *p.Replicas, Revision: p.Revision}, nil
	case kind == managed.CredentialsKind:
		p, err := ForProvider[managed.CredentialsParameters](u)
		return managed.CredentialsObservation{SecretName: u.GetName(), RotationToken: p.RotationToken}, err
	case kind == managed.OpenSearchTopologyKind:
		at, err := w.finishTopology(u)
		return managed.OpenSearchTopologyObservation{TopologyObservation: at, Health: "green", ClusterUUID: ClusterUUID}, err
	case strings.HasSuffix(kind, "Topology"):
		return w.finishTopology(u)
	}
	return struct{}{}, nil
}

func (w *World) finishTopology(u *unstructured.Unstructured) (managed.TopologyObservation, error) {
	p, err := ForProvider[managed.TopologyParameters](u)
	if err != nil {
		return managed.TopologyObservation{}, err
	}
	r := record.Record{Version: p.Version, Image: p.Image, Replicas: map[string]int32{}, Handled: map[wellknown.Action]string{}}
	at := managed.TopologyObservation{
		Version: p.Version, Handled: r.Handled,
		Recorded: &managed.Recorded{Version: r.Version, Image: r.Image, Replicas: r.Replicas},
	}
	for _, set := range p.StatefulSets {
		r.Replicas[set.Name] = set.Replicas
		at.ReadyMembers += set.Replicas
	}
	for action, token := range p.Tokens {
		r.Handled[action] = token.Value
	}
	stored := &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: record.Name(u.GetName()), Namespace: u.GetNamespace(), Annotations: p.Annotations},
	}
	metav1.SetMetaDataAnnotation(&stored.ObjectMeta, wellknown.AnnotationOwner, ID(u))
	stored.Data, err = r.Encode()
	fields, convert := runtime.DefaultUnstructuredConverter.ToUnstructured(stored)
	w.Objects["ConfigMap/"+stored.Name] = &unstructured.Unstructured{Object: fields}
	return at, errors.Join(err, convert)
}

// ForProvider returns a managed resource's spec.forProvider, or what T has of it.
func ForProvider[T any](u *unstructured.Unstructured) (T, error) {
	var resource struct {
		Spec struct {
			ForProvider T `json:"forProvider"`
		} `json:"spec"`
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &resource)
	return resource.Spec.ForProvider, err
}
