package statefulset

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// deletionPatience is how long past its due time a pod or a claim is waited
// for. One on a lost node never goes, and the resource's deletion must finish.
const deletionPatience = time.Minute

// tearDown deletes the set, its pods and, if the policy says so, its claims. It
// is never gated, and touches only what carries our name.
func tearDown(s *snapshot, d *decision) []step {
	switch set := s.native; {
	case set == nil:
	case !s.owner().Owns(set):
		return nil
	case set.DeletionTimestamp != nil:
		// Pods are about to be orphaned, or already deleted: look again after.
		d.wait("Deleting", "Waiting for StatefulSet %q to go.", set.Name)
		return nil
	default:
		if steps := secure(s, plan{}, d); len(steps) > 0 {
			return steps
		}
		return []step{deleteUnchanged("DeleteStatefulSet", set, client.PropagationPolicy(metav1.DeletePropagationBackground)).
			withEvent("Deleted StatefulSet %q", set.Name)}
	}

	// Revisions go first: they are looked for only while there are pods or a record.
	var steps []step
	if s.record != nil || slices.ContainsFunc(s.pods, func(m member) bool { return s.owner().Owns(m) }) {
		for _, rev := range s.revisions {
			steps = append(steps, deleteUnchanged("DeleteRevision", rev))
		}
	}
	for _, m := range s.pods {
		if s.awaitOrDelete(m, d) {
			steps = append(steps, deletePod(m))
		}
	}
	for _, c := range s.claims {
		if s.deletesClaims() && s.awaitOrDelete(c, d) {
			steps = append(steps, deleteUnchanged("DeleteClaim", c.PersistentVolumeClaim).withEvent("Deleted claim %q, as the spec says", c.Name))
		}
	}
	return steps
}

// awaitOrDelete reports whether o is ours and still to be deleted, and notes a
// wait if it is on its way out.
func (s *snapshot) awaitOrDelete(o metav1.Object, d *decision) bool {
	due := o.GetDeletionTimestamp()
	if !s.owner().Owns(o) {
		return false
	}
	if due != nil && s.now.Sub(due.Time) < deletionPatience && len(d.waits) == 0 {
		d.wait("Deleting", "Waiting for the pods and claims that were deleted to go.")
	}
	return due == nil
}
