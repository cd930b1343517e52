package controller

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// override tells how to accept loss, where there is a member to go on with.
func (s Snapshot) override() string {
	if !slices.ContainsFunc(s.members(), func(m member) bool { return s.onHistory(m) && m.Volume != s.Plan.Primary.Volume }) {
		return ""
	}
	token := strconv.FormatInt(s.Plan.Epoch, 10)
	if used := s.Record.Handled[wellknown.ActionAcceptDataLoss]; s.namesEpoch(used) {
		token = used + "-again"
	}
	return s.wayBack() + fmt.Sprintf(" To go on without them, and perhaps lose acknowledged writes, set the annotation %s%s to %q.",
		wellknown.TokenPrefix, wellknown.ActionAcceptDataLoss, token)
}

func (s Snapshot) namesEpoch(token string) bool {
	epoch, _, _ := strings.Cut(token, "-")
	return epoch == strconv.FormatInt(s.Plan.Epoch, 10)
}

// consent returns what a pending token allows while the primary is lost.
func (s Snapshot) consent() (wire.Consent, wellknown.Action, string) {
	if t, ok := s.Pending(wellknown.ActionAcceptDataLoss); ok && s.namesEpoch(t.Value) {
		return wire.ConsentLoss, wellknown.ActionAcceptDataLoss, t.Value
	}
	if t, ok := s.Pending(wellknown.ActionSwitchover); ok && s.Plan.Consent == "" {
		return wire.ConsentFailover, wellknown.ActionSwitchover, t.Value
	}
	return "", "", ""
}

// dropNeedlessConsent uses up a token that came while nothing was refused, so
// that it cannot lie in wait for a later failure.
func (s Snapshot) dropNeedlessConsent() Step {
	t, ok := s.Pending(wellknown.ActionAcceptDataLoss)
	if !ok {
		return Step{}
	}
	st := record("IgnoredToken", s.Plan.Next(), "Ignored %s %q: no failover is being refused.", wellknown.ActionAcceptDataLoss, t.Value)
	st.Warning = true
	return st.handling(wellknown.ActionAcceptDataLoss, t.Value)
}
