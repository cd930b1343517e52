package service

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// setKstatus says whether the spec is on its way, will not arrive, or is in force.
func (c *Cluster) setKstatus(rsp *fnv1.RunFunctionResponse, s summary) {
	underWay := s.underWay()
	halted := slices.IndexFunc(underWay, func(f finding) bool { return f.reason == wellknown.ReasonHalted })
	switch {
	case len(c.refusals) > 0:
		setKstatusConditions(rsp, nil, c.refusals)
	case slices.ContainsFunc(c.objects, (*object).isPending):
		// What the resources say is of an older spec, which this edit may mend.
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

// syncErrors returns the errors that the provider is trying to get past.
func (c *Cluster) syncErrors() (fs findings) {
	for _, o := range c.objects {
		o.copyCondition(&fs, xpv2.TypeSynced, corev1.ConditionFalse)
	}
	return fs
}

// setBlockedKstatus is for a service that cannot be rendered. Only a predecessor
// goes away by itself.
func (c *Cluster) setBlockedKstatus(rsp *fnv1.RunFunctionResponse) {
	if slices.ContainsFunc(c.blockers, func(f finding) bool { return f.reason != reasonPredecessor }) {
		setKstatusConditions(rsp, nil, c.blockers)
	} else {
		setKstatusConditions(rsp, c.blockers, nil)
	}
}

// setKstatusConditions always sets both conditions, for Crossplane never removes one. The
// one that is false has the other's reason.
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

// noteGeneration is all the status of a service that is not rendered.
func (c *Cluster) noteGeneration(composite *fnv1.Resource) error {
	if c.observedGeneration() == 0 {
		return nil
	}
	return mergeStatus(composite, &struct {
		ObservedGeneration int64 `json:"observedGeneration"`
	}{c.observedGeneration()})
}
