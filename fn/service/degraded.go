package service

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// setDegraded lists faults before standing risks. The first finding gives the reason,
// and a rollout does not wait if that is a standing risk.
func (c *Cluster) setDegraded(rsp *fnv1.RunFunctionResponse, risks findings) {
	var faults, standing findings
	for _, f := range risks {
		if wellknown.IsStanding(f.reason) {
			standing = append(standing, f)
		} else {
			faults = append(faults, f)
		}
	}
	if len(risks) > 0 {
		setCondition(rsp, wellknown.ConditionDegraded, true, append(faults, standing...))
		return
	}
	setCondition(rsp, wellknown.ConditionDegraded, false, findings{{reason: c.notDegradedReason(), message: c.weakness()}})
}

// weakness warns that the spec cannot survive the loss of a node. That does not make
// the service Degraded, because the owner has asked for no more.
func (c *Cluster) weakness() string {
	if c.memberCount() == 1 {
		return "It has one member, so it stops if that member's node fails."
	}
	return c.description.Weakness
}
