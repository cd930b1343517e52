package service

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// outlook says whether the spec is on its way, will not arrive, or is in force.
func (c *Cluster) outlook(rsp *fnv1.RunFunctionResponse, s survey) {
	underWay := s.underWay()
	halted := slices.IndexFunc(underWay, func(f finding) bool { return f.reason == wellknown.ReasonHalted })
	switch {
	case len(c.refusals) > 0:
		setOutlook(rsp, nil, c.refusals)
	case slices.ContainsFunc(c.objects, (*object).behind):
		// What the resources say is of an older spec, which this edit may mend.
		setOutlook(rsp, c.waiting(c.objects), nil)
	case len(s.refused) > 0:
		setOutlook(rsp, nil, s.refused)
	case halted >= 0:
		setOutlook(rsp, nil, underWay[halted:halted+1])
	case len(underWay) > 0:
		setOutlook(rsp, underWay, nil)
	default:
		setOutlook(rsp, c.retried(), nil)
	}
}

// retried returns the errors that the provider is trying to get past.
func (c *Cluster) retried() (fs findings) {
	for _, o := range c.objects {
		o.pass(&fs, xpv2.TypeSynced, corev1.ConditionFalse)
	}
	return fs
}

// blockedOutlook is for a service that cannot be rendered. Only a predecessor
// goes away by itself.
func (c *Cluster) blockedOutlook(rsp *fnv1.RunFunctionResponse) {
	if slices.ContainsFunc(c.obstacles, func(f finding) bool { return f.reason != reasonPredecessor }) {
		setOutlook(rsp, nil, c.obstacles)
	} else {
		setOutlook(rsp, c.obstacles, nil)
	}
}

// setOutlook always sets both conditions, for Crossplane never removes one. The
// one that is false has the other's reason.
func setOutlook(rsp *fnv1.RunFunctionResponse, reconciling, stalled findings) {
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
