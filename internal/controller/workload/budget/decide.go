// Package budget manages PodDisruptionBudgets, closes them for a gate, and
// warns of those that would block a drain. It knows no engine.
package budget

import (
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// A step is a write to the native budget. Its value names it in metrics.
type step string

const (
	none   step = ""
	create step = "CreateBudget"
	apply  step = "ApplyBudget"
	// swap exchanges minAvailable and maxUnavailable where another manager set
	// the one to go: an apply would leave both, which is invalid.
	swap step = "SwapBudgetLimit"
	// hold closes or opens the budget and changes nothing else, so that a spec
	// which is rejected does not hold up a gate.
	hold   step = "HoldBudget"
	remove step = "DeleteBudget"
)

type snapshot struct {
	resource *v1alpha1.PodDisruptionBudget
	native   *policyv1.PodDisruptionBudget
	// others are the other budgets of the namespace.
	others []policyv1.PodDisruptionBudget
	// pods are the labels of the pods that the selector picks.
	pods []labels.Set
	// members is how many such pods there are when none is missing.
	members int
	// rejected is what the API server said to a trial of the step.
	rejected string
	// holdRejected is what it said to a trial of hold.
	holdRejected string
}

type decision struct {
	step     step
	refusals condition.Findings
	risks    condition.Findings
}

func (s snapshot) owner() kube.Owner {
	return kube.Owner{Kind: v1alpha1.PodDisruptionBudgetKind, Name: s.resource.Name}
}

func (s snapshot) enabled() bool {
	return ptr.Deref(s.resource.Spec.ForProvider.Enabled, true) && s.resource.DeletionTimestamp == nil
}

func (s snapshot) desired() *policyv1.PodDisruptionBudget {
	p, key := s.resource.Spec.ForProvider, kube.NativeKey(s.resource)
	b := &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: p.Labels, Annotations: p.Annotations},
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   &p.Selector,
			MinAvailable:               p.MinAvailable,
			MaxUnavailable:             p.MaxUnavailable,
			UnhealthyPodEvictionPolicy: p.UnhealthyPodEvictionPolicy,
		},
	}
	s.owner().Stamp(b)
	if why := heldFor(s.resource); why != "" {
		b.Annotations[wellknown.AnnotationHoldClosed] = why
		b.Spec.MinAvailable, b.Spec.MaxUnavailable = nil, new(intstr.FromInt32(0))
		b.Spec.UnhealthyPodEvictionPolicy = new(policyv1.IfHealthyBudget)
	}
	kube.Seal(b)
	return b
}

func decide(s snapshot) decision {
	var d decision
	switch {
	case !s.enabled():
		if s.native != nil && s.owner().Owns(s.native) && s.native.DeletionTimestamp == nil {
			d.step = remove
		}
		return d
	case s.native == nil:
		d.step = create
	case !kube.Allows(s.resource, xpv2.ManagementActionUpdate):
	default:
		if f := s.owner().CheckAdoptable(s.native, s.resource.Spec.ForProvider.Adopt); f != nil {
			d.refusals.Add(f)
			return d
		}
		d.step = update(s.native, s.desired())
	}
	if s.rejected != "" {
		d.step = none
		if s.holdIsDue() {
			d.step = hold
		}
	}
	if d.step == hold && s.holdRejected != "" {
		d.step = none
		d.refusals.Add(s.cannotHold())
	}
	if s.rejected != "" && s.rejected != s.holdRejected {
		d.refusals.Add(kube.Rejected(s.rejected))
	}
	d.risks.Add(overlap(s), blocksDrains(s))
	return d
}

// heldFor returns why a resource or a native budget is closed, if it is.
func heldFor(o metav1.Object) string { return o.GetAnnotations()[wellknown.AnnotationHoldClosed] }

// holdIsDue reports whether our budget is not as open or closed as the gate asks.
func (s snapshot) holdIsDue() bool {
	if s.native == nil || !s.owner().Owns(s.native) || !kube.Allows(s.resource, xpv2.ManagementActionUpdate) {
		return false
	}
	why := heldFor(s.resource)
	shouldBeClosedButIsNot := why != "" && !ptr.Equal(s.native.Spec.MaxUnavailable, new(intstr.FromInt32(0)))
	return why != heldFor(s.native) || shouldBeClosedButIsNot
}

func (s snapshot) cannotHold() *condition.Finding {
	if heldFor(s.resource) == "" {
		return kube.Rejected(s.holdRejected)
	}
	return &condition.Finding{Reason: disruption.ReasonCannotClose, Message: fmt.Sprintf(
		"Kubernetes does not let the budget close, so restarts go on while evictions are allowed: %s.", s.holdRejected)}
}

func update(live, desired *policyv1.PodDisruptionBudget) step {
	switch {
	case heldFor(live) != "" && heldFor(desired) == "" && !kube.AppliesAlone(live, "metadata", "annotations", wellknown.AnnotationHoldClosed):
		return hold // An apply does not remove what hold wrote.
	case live.Spec.MinAvailable != nil && desired.Spec.MinAvailable == nil && !kube.AppliesAlone(live, "spec", "minAvailable"),
		live.Spec.MaxUnavailable != nil && desired.Spec.MaxUnavailable == nil && !kube.AppliesAlone(live, "spec", "maxUnavailable"):
		return swap
	case !kube.InSync(live, desired):
		return apply
	}
	return none
}

func overlap(s snapshot) *condition.Finding {
	for _, other := range s.others {
		selector, err := metav1.LabelSelectorAsSelector(other.Spec.Selector)
		if err != nil {
			continue
		}
		if equality.Semantic.DeepEqual(other.Spec.Selector, &s.resource.Spec.ForProvider.Selector) ||
			slices.ContainsFunc(s.pods, func(l labels.Set) bool { return selector.Matches(l) }) {
			return &condition.Finding{Reason: "Overlaps", Message: fmt.Sprintf(
				"Budget %q selects some of the same pods, and Kubernetes evicts no pod that has two budgets. Remove one, or narrow its selector.", other.Name)}
		}
	}
	return nil
}

// blocksDrains judges the spec, so a gate's passing closure raises no warning.
func blocksDrains(s snapshot) *condition.Finding {
	p := s.resource.Spec.ForProvider
	// Kubernetes rounds both kinds of percentage up.
	scaled := func(v *intstr.IntOrString, total int) int {
		n, _ := intstr.GetScaledValueFromIntOrPercent(v, total, true) // The schema admits nothing that fails.
		return n
	}
	var message string
	switch {
	case p.MaxUnavailable != nil && scaled(p.MaxUnavailable, 100) == 0:
		message = fmt.Sprintf("maxUnavailable is %s, so no node with one of these pods can be drained. Raise it, or set enabled to false.", p.MaxUnavailable)
	case p.MinAvailable != nil && p.MinAvailable.String() == "100%":
		message = "minAvailable is 100%, so no node with one of these pods can be drained. Lower it, or set enabled to false."
	case p.MinAvailable != nil && s.members > 0 && scaled(p.MinAvailable, s.members) >= s.members:
		message = fmt.Sprintf("minAvailable is %s of %d pods, so no node with one of them can be drained. Lower it, add a pod, or set enabled to false.", p.MinAvailable, s.members)
	default:
		return nil
	}
	return &condition.Finding{Reason: "BlocksDrains", Message: message}
}
