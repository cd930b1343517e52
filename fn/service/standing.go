package service

import (
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"holdfast.dev/holdfast/apis/wellknown"
)

// setDegraded gives a standing risk as the reason only if there is no other, since
// rollouts do not wait for one.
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
	setCondition(rsp, wellknown.ConditionDegraded, false, findings{{c.notDegradedReason(), c.frailty()}})
}

// frailty is no risk to a promise: the spec does not ask for what it would take.
func (c *Cluster) frailty() string {
	if c.memberCount() == 1 {
		return "It has one member, so it stops with that member's node."
	}
	for _, m := range c.sets {
		if m.Frailty != "" {
			return m.Frailty
		}
	}
	return ""
}
