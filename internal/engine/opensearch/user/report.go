package user

import (
	"fmt"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
)

// findings returns what is refused and what is waited for.
func (s snapshot) findings() (refused, waiting condition.Findings) {
	if f := s.notOwned(); f != nil {
		return condition.Findings{*f}, nil
	}
	for _, r := range []struct {
		step         step
		reason, what string
	}{
		{setPassword, "UserRefused", "the user with this password"},
		{setRole, "PermissionsRefused", "the permissions"},
		{setUser, "RolesRefused", "the roles"},
	} {
		if why := s.refused[r.step]; why != "" {
			refused.Add(&condition.Finding{Reason: r.reason, Message: fmt.Sprintf("The cluster refuses %s: %s.", r.what, why)})
		}
	}
	for _, name := range s.spec.Roles {
		if s.lacksRole(name) {
			refused.Add(&condition.Finding{Reason: "RoleNotFound", Message: fmt.Sprintf("The cluster has no role %q: create it, or use permissions.", name)})
		}
	}
	waiting.Add(s.noPassword)
	if next(s) != none {
		waiting.Add(&condition.Finding{Reason: "Applying", Message: "The user differs from the spec."})
	}
	return refused, waiting
}

// report sets the status from a cluster's answer.
func report(mg *v1alpha1.OpenSearchUser, uuid string, s snapshot) {
	refused, waiting := s.findings()
	ready := xpv2.Available()
	switch {
	case len(refused) > 0:
		ready = xpv2.Unavailable().WithMessage(refused[0].Message)
	case s.account == nil || next(s) != none:
		ready = xpv2.Unavailable().WithMessage(waiting[0].Message)
	}
	mg.Status.AtProvider = v1alpha1.OpenSearchUserObservation{}
	if s.account != nil && s.holder() == s.name {
		mg.Status.AtProvider = v1alpha1.OpenSearchUserObservation{ClusterUUID: uuid, Role: roleName(s.spec.Username), ReclaimPolicy: s.markedPolicy()}
	}
	condition.Set(mg, ready,
		refused.Condition(condition.Refused, condition.Accepted),
		waiting.Condition(condition.Progressing, condition.Settled))
}

// reportAway sets the status when the cluster does not answer. The user still exists, so
// it stays Ready unless the cluster has been replaced.
func reportAway(mg *v1alpha1.OpenSearchUser, uuid, why string) {
	if uuid != mg.Status.AtProvider.ClusterUUID || mg.GetCondition(xpv2.TypeReady).Status == corev1.ConditionUnknown {
		// The cluster that has the mark may yet come back on its volumes.
		mg.Status.AtProvider = v1alpha1.OpenSearchUserObservation{ReclaimPolicy: mg.Status.AtProvider.ReclaimPolicy}
		condition.Set(mg, xpv2.Unavailable().WithMessage("The user has not been applied to this cluster."))
	}
	condition.Set(mg, condition.Progressing(wellknown.ReasonWaitingForCluster, why))
}

// reportUnsafe sets the status for a spec that is not sent to the cluster at all.
func reportUnsafe(mg *v1alpha1.OpenSearchUser, f condition.Finding) {
	condition.Set(mg, xpv2.Unavailable().WithMessage(f.Message), condition.Refused(f.Reason, f.Message), condition.Settled())
}
