package service

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// setKstatus sets Reconciling and Stalled, by which GitOps tools tell whether the spec
// is being applied, cannot be applied, or is in force.
func (c *Cluster) setKstatus(rsp *fnv1.RunFunctionResponse, s summary) {
	underWay := s.underWay()
	halted := slices.IndexFunc(underWay, func(f finding) bool { return f.reason == wellknown.ReasonHalted })
	switch {
	case len(c.refusals) > 0:
		setKstatusConditions(rsp, nil, c.refusals)
	case slices.ContainsFunc(c.objects, (*object).isPending):
		// The resources' conditions are about an older spec, and this edit may fix them.
		setKstatusConditions(rsp, c.waiting(c.objects), nil)
	case len(s.refused) > 0:
		setKstatusConditions(rsp, nil, s.refused)
	case halted >= 0:
		setKstatusConditions(rsp, nil, underWay[halted:halted+1])
	case len(underWay) > 0:
		setKstatusConditions(rsp, underWay, nil)
	default:
		setKstatusConditions(rsp, c.syncErrors(), nil)
	}
}

// syncErrors returns the errors that the provider is retrying.
func (c *Cluster) syncErrors() (fs findings) {
	for _, o := range c.objects {
		o.copyCondition(&fs, xpv2.TypeSynced, corev1.ConditionFalse)
	}
	return fs
}

// setBlockedKstatus is for a service that cannot be rendered. That is Stalled, unless
// it only waits for its predecessor to be deleted.
func (c *Cluster) setBlockedKstatus(rsp *fnv1.RunFunctionResponse) {
	if slices.ContainsFunc(c.blockers, func(f finding) bool { return f.reason != reasonPredecessor }) {
		setKstatusConditions(rsp, nil, c.blockers)
	} else {
		setKstatusConditions(rsp, c.blockers, nil)
	}
}

// setKstatusConditions always sets both conditions, because Crossplane never removes
// one. The false one gets the other's reason.
func setKstatusConditions(rsp *fnv1.RunFunctionResponse, reconciling, stalled findings) {
	reason := slices.Concat(stalled, reconciling).or("Settled")[0].reason
	setCondition(rsp, wellknown.ConditionReconciling, len(reconciling) > 0, reconciling.or(reason))
	setCondition(rsp, wellknown.ConditionStalled, len(stalled) > 0, stalled.or(reason))
}

// observedGeneration is zero for the composite of a claim. Crossplane would copy
// it to the claim, which has its own.
func (c *Cluster) observedGeneration() int64 {
	if c.xr.Kind != c.engine.Service.InstanceKind() {
		return 0
	}
	return c.xr.Generation
}

// noteGeneration writes the only status that a blocked service has.
func (c *Cluster) noteGeneration(composite *fnv1.Resource) error {
	if c.observedGeneration() == 0 {
		return nil
	}
	return mergeStatus(composite, &struct {
		ObservedGeneration int64 `json:"observedGeneration"`
	}{c.observedGeneration()})
}
