package secret

import (
	"bytes"
	"maps"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A Plan is what to do next to a resource's Secrets.
type Plan struct {
	// Exists is true when the resource has at least one Secret.
	Exists  bool
	Writes  []Write
	Spares  []Write
	Deletes []*corev1.Secret
}

// A Write creates a Secret or, if it has a resourceVersion, updates that version.
type Write struct {
	Secret *corev1.Secret
	Event  event.Event
}

// Put adds a write, unless current, which may be nil, is already as wanted.
func (p *Plan) Put(current, want *corev1.Secret, e event.Event) {
	if !equality.Semantic.DeepEqual(current, want) {
		p.Writes = append(p.Writes, Write{Secret: want, Event: e})
	}
}

// Empty reports whether there is nothing to do.
func (p Plan) Empty() bool { return len(p.Writes)+len(p.Spares)+len(p.Deletes) == 0 }

// Reclaim is the plan for a resource that is being deleted. It does not wait
// for a Secret that someone else's finalizer holds. Under Retain, a spare goes
// unless it is the only copy, so that deleting its Secret later leaves nothing.
func Reclaim(owner kube.Owner, policy v1alpha1.ReclaimPolicy, secrets ByName) Plan {
	var p Plan
	present := func(s *corev1.Secret) bool { return s != nil && owner.Owns(s) && s.DeletionTimestamp == nil }
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		switch s, spare := secrets[name], secrets[SpareName(name)]; {
		case !present(s):
		case policy == v1alpha1.ReclaimDelete:
			p.Deletes = append(p.Deletes, s)
		case present(spare) && holdsAllOf(s, spare):
			p.Deletes = append(p.Deletes, spare)
		}
	}
	p.Exists = len(p.Deletes) > 0
	return p
}

func holdsAllOf(s, spare *corev1.Secret) bool {
	for key, value := range spare.Data {
		if !bytes.Equal(s.Data[key], value) {
			return false
		}
	}
	return true
}
