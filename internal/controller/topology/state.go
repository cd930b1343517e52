// Package topology is the external client that every engine's topology shares:
// the record, the watches, the hub of listeners, the tokens, the Services that
// depend on a role, and the gate's side of the disruption handshake. It knows no
// engine.
package topology

import (
	"maps"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/record"
)

// State is what Kubernetes says of a cluster. It is plain data, for a decision
// to be a pure function of it.
type State struct {
	Now    time.Time
	Spec   v1alpha1.TopologyParameters
	Record record.Record
	// budgetSkipped says that one of several budgets has not been asked to close.
	budgetSkipped bool
	// Restored says that the record has come from a backup, and that the cluster
	// has not served since.
	Restored bool
	// Members are in order of StatefulSet and ordinal. They include those that
	// should have a pod and have none, and those on their way out.
	Members []Member
	// BudgetHeld says that the budget has been asked to close, and BudgetClosed
	// that it allows no eviction or that there is none.
	BudgetHeld, BudgetClosed bool
	// Marking names a StatefulSet that has yet to mark pods that are outdated.
	Marking string
}

// A Member is one ordinal of a StatefulSet.
type Member struct {
	Name string
	Set  string
	// Leaving says that the ordinal is beyond the replicas wanted.
	Leaving bool
	// UID is empty while there is no pod, and IP while it has no address.
	UID, IP string
	// Node is empty until the pod is scheduled.
	Node string
	// SafetyLevel is that of the Holdfast that made the pod.
	SafetyLevel int
	// Revision is the one that the pod runs.
	Revision string
	// Started says that every container of the pod is running.
	Started bool
	// Obstacle is Kubernetes' reason why the pod has not started, if it has one.
	Obstacle    string
	Terminating bool
	Cordoned    bool
	// Lost is nil unless the member's node is down.
	Lost *NodeLoss
	// Role is the pod's role label.
	Role string
	// Stale says that its volume was left over from a scale-down.
	Stale bool
	Mark  disruption.Mark
}

// Member returns the member of the given name.
func (s State) Member(name string) (Member, bool) {
	if i := slices.IndexFunc(s.Members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return s.Members[i], true
	}
	return Member{Name: name}, false
}

// set returns the zero value for a name that is not one of the cluster's.
func (s State) set(name string) v1alpha1.MemberSet {
	if i := slices.IndexFunc(s.Spec.StatefulSets, func(set v1alpha1.MemberSet) bool { return set.Name == name }); i >= 0 {
		return s.Spec.StatefulSets[i]
	}
	return v1alpha1.MemberSet{}
}

// Wanted returns how many members the cluster is to end with.
func (s State) Wanted() int {
	n := 0
	for _, set := range s.Spec.StatefulSets {
		n += int(set.Replicas)
	}
	return n
}

// Pending returns the token of an action that has yet to be handled.
func (s State) Pending(a wellknown.Action) (v1alpha1.Token, bool) {
	t := s.Spec.Tokens[a]
	return t, t.Value != "" && t.Value != s.Record.Handled[a]
}

// Disrupting reports whether the operation under way is to take this pod down.
func (s State) Disrupting(m Member) bool {
	op := s.Record.Operation
	return op != nil && op.Pod == m.Name && op.UID == m.UID
}

// WithHandled returns r with tokens marked as handled.
func WithHandled(r record.Record, tokens map[wellknown.Action]string) record.Record {
	if len(tokens) == 0 {
		return r
	}
	handled := map[wellknown.Action]string{}
	maps.Copy(handled, r.Handled)
	maps.Copy(handled, tokens)
	r.Handled = handled
	return r
}
