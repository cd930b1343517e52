package statefulset

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
)

const (
	// annotationRecord holds the record. It is on the managed resource, and so
	// can be written only by those who can write the spec.
	annotationRecord = "holdfast.dev/recreate"
	// recreateManager manages every field of a successor until the old managers
	// are put back.
	recreateManager = "holdfast-recreate"
)

// A record is the intent to replace the native set. It is saved before the old
// one is deleted, and dropped once the new one is complete.
type record struct {
	// Predecessor is the set to be deleted.
	Predecessor types.UID `json:"predecessor"`
	// Successor is that set with the spec applied. It carries over the replica
	// count and whatever others have added.
	Successor *appsv1.StatefulSet `json:"successor"`
}

// recordOf returns nil for a record that cannot be read too: the set is then
// created from the spec, around the pods that there are.
func recordOf(mr *v1alpha1.StatefulSet) *record {
	r := &record{}
	if json.Unmarshal([]byte(mr.Annotations[annotationRecord]), r) != nil || r.Successor == nil ||
		client.ObjectKeyFromObject(r.Successor) != kube.NativeKey(mr) {
		return nil
	}
	return r
}

func newRecord(live, desired *appsv1.StatefulSet) (*record, error) {
	merged, err := preview(live, desired)
	if err != nil {
		return nil, err
	}
	next := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: live.Namespace, Name: live.Name,
			Labels: merged.Labels, Annotations: merged.Annotations, OwnerReferences: merged.OwnerReferences,
		},
		Spec: merged.Spec,
	}
	// An apply leaves these where another manager shares them.
	next.Spec.VolumeClaimTemplates, next.Spec.ServiceName = desired.Spec.VolumeClaimTemplates, desired.Spec.ServiceName
	setSpan(next, spanOf(live))
	for _, entry := range merged.ManagedFields {
		if entry.Subresource != "status" {
			entry.Time = nil
			next.ManagedFields = append(next.ManagedFields, entry)
		}
	}
	slices.SortFunc(next.ManagedFields, func(a, b metav1.ManagedFieldsEntry) int {
		return strings.Compare(a.Manager+string(a.Operation)+a.Subresource, b.Manager+string(b.Operation)+b.Subresource)
	})
	return &record{Predecessor: live.UID, Successor: next}, nil
}

// beginRecreate saves the record and, once that is what the cluster calls for,
// deletes the set and leaves its pods.
func beginRecreate(s *snapshot, p plan, d *decision) []step {
	if name, ok := s.firstBetweenPods(); ok && len(s.addedTemplates()) > 0 {
		d.wait("Recreating", "Waiting for pod %s to be created before a claim template is added: Kubernetes might not create it afterwards. "+
			"If the present pod template keeps it from being created, mend that first, in an edit that adds no claim template.", name)
		return nil
	}
	r, err := newRecord(s.native, p.desired)
	if err != nil {
		d.refusals.Add(kube.Rejected(err.Error()))
		return nil
	}
	if s.record == nil || kube.Hash(s.record) != kube.Hash(r) {
		return []step{trySuccessor(r.Successor), saveRecord(r)}
	}
	return []step{deleteUnchanged("OrphanPods", s.native, client.PropagationPolicy(metav1.DeletePropagationOrphan))}
}

// firstBetweenPods returns a member whose pod is gone or going.
func (s *snapshot) firstBetweenPods() (string, bool) {
	// With no old pod nothing holds the new ones up, and behind a pod that lacks
	// a volume they are held up already.
	if _, stuck := s.firstLackingVolume(); stuck || len(s.pods) == 0 {
		return "", false
	}
	for ordinal := s.current().start; ordinal < s.current().end; ordinal++ {
		if m, ok := s.pod(ordinal); !ok || m.stopping() || disruption.MarkOf(m.Pod).State == disruption.Taken {
			return s.podName(ordinal), true
		}
	}
	return "", false
}

// resumeRecreate carries on from the deletion of the old set. Nothing else may
// happen while it is busy, not even for a spec that has changed since.
func resumeRecreate(s *snapshot, p plan, d *decision) (steps []step, busy bool) {
	why, rejected := s.rejected[subjectSuccessor]
	switch {
	case s.native != nil && s.native.DeletionTimestamp != nil:
		d.wait("Recreating", "Waiting for the old StatefulSet to go (finalizers: %s). Its pods are not replaced meanwhile.", strings.Join(s.native.Finalizers, ", "))
		return nil, true
	case s.record == nil:
		return nil, false
	case s.native == nil && rejected:
		// The cause may pass, as a quota's count of the old set does. Only a spec
		// that has changed since is worth losing what the record carries over.
		d.wait("Recreating", "The old StatefulSet is gone and Kubernetes rejects the new one: %s. Remove the cause, or edit the spec to create the set from that.", why)
		return nil, p.desired == nil || kube.SameSeal(p.desired, s.record.Successor)
	case s.native == nil:
		if steps := prepareFor(s, s.record.Successor); len(steps) > 0 {
			return steps, true
		}
		return []step{createSuccessor(s.record.Successor)}, true
	case s.native.UID == s.record.Predecessor:
		return nil, false
	case slices.ContainsFunc(s.native.ManagedFields, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == recreateManager }):
		return []step{restoreManagers(s.native, s.record.Successor)}, true
	}
	return []step{saveRecord(nil)}, true
}

// trySuccessor has the API server judge the new set while the old one stands.
// Validation and admission come before the conflict of names.
func trySuccessor(set *appsv1.StatefulSet) step {
	return step{name: "TryStatefulSet", object: set.Name, subject: subjectSpec, do: func(ctx context.Context, e *external) error {
		err := e.Client.Create(ctx, set.DeepCopy(), client.DryRunAll)
		if kerrors.IsAlreadyExists(err) || quotaIsJustFull(err) {
			return nil
		}
		return err
	}}
}

// The API server gives a quota's numbers only in words.
var exceededQuota = regexp.MustCompile(`exceeded quota: .*, used: count/statefulsets\.apps=(\w+), limited: count/statefulsets\.apps=(\w+)`)

// quotaIsJustFull reports whether err is from a quota that has room once the old
// set is gone. One that was lowered below what is in use has none.
func quotaIsJustFull(err error) bool {
	if !kerrors.IsForbidden(err) {
		return false
	}
	match := exceededQuota.FindStringSubmatch(err.Error())
	if match == nil {
		return false
	}
	used, errUsed := resource.ParseQuantity(match[1])
	limit, errLimit := resource.ParseQuantity(match[2])
	return errUsed == nil && errLimit == nil && used.Cmp(limit) <= 0
}

// saveRecord saves r, or drops the record if r is nil.
func saveRecord(r *record) step {
	name := "SaveRecord"
	if r == nil {
		name = "DropRecord"
	}
	return step{name: name, object: "of the recreate", do: func(ctx context.Context, e *external) error {
		next := e.resource.DeepCopy()
		meta.RemoveAnnotations(next, annotationRecord)
		if r != nil {
			b, err := json.Marshal(r)
			if err != nil {
				return err
			}
			meta.AddAnnotations(next, map[string]string{annotationRecord: string(b)})
		}
		if err := e.Client.Patch(ctx, next, client.MergeFromWithOptions(e.resource, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
		e.resource.ObjectMeta = next.ObjectMeta
		return nil
	}}
}

func createSuccessor(set *appsv1.StatefulSet) step {
	return step{name: "RecreateStatefulSet", object: set.Name, subject: subjectSuccessor, do: func(ctx context.Context, e *external) error {
		next := set.DeepCopy()
		next.ManagedFields = nil
		return e.Client.Create(ctx, next, client.FieldOwner(recreateManager))
	}}.withEvent("Created StatefulSet %q again with %d replicas, around its running pods", set.Name, spanOf(set).size())
}

// restoreManagers gives every field back to the manager that it had. A create
// gives them all to the creator, and then no apply could remove one.
func restoreManagers(live, recorded *appsv1.StatefulSet) step {
	return edit("RestoreFieldManagers", live, func(set *appsv1.StatefulSet) {
		newer := slices.DeleteFunc(set.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
			return e.Manager == recreateManager || slices.ContainsFunc(recorded.ManagedFields, func(old metav1.ManagedFieldsEntry) bool {
				return old.Manager == e.Manager && old.Operation == e.Operation && old.Subresource == e.Subresource
			})
		})
		set.ManagedFields = slices.Concat(recorded.ManagedFields, newer)
	})
}
