package controller

import (
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

const (
	// At most dampingCount automatic failovers happen within dampingWindow.
	dampingCount  = 3
	dampingWindow = time.Minute
	// resumeAfter is how long a failover may take, as when appliers are far
	// behind, before the old primary is started again to race it.
	resumeAfter = 3 * time.Second
)

// withheld says why no failover may start by itself, and for how long.
func (s Snapshot) withheld() (string, time.Duration) {
	switch {
	case s.Plan.Consent != "":
		return "", 0
	case s.ManualFailover:
		return "failover.automatic is false", 0
	case len(s.Plan.Failovers) >= dampingCount:
		if left := s.Plan.Failovers[0].Add(dampingWindow).Sub(s.Now); left > 0 {
			return fmt.Sprintf("there have been %d failovers within a minute", dampingCount), left
		}
	}
	return "", 0
}

// fence ends a lost primary's reign, unless that would lead nowhere: one that
// is only cut off goes on by itself when the network is back.
func fence(s Snapshot, why string) Step {
	plan := s.Plan.Next()
	plan.Epoch++
	plan.Phase, plan.Began, plan.Handover, plan.Floor = wire.Fencing, stamp(s.Now), nil, s.floor()
	consent, action, token := s.consent()
	held, _ := s.withheld()
	mayFailOver := s.missingProof() == "" && (held == "" || consent != "")
	if !mayFailOver && consent != wire.ConsentLoss && !s.mayResume() {
		return refuse(s, why)
	}
	plan.Consent, plan.Resume = consent, !mayFailOver
	st := record("Fencing", plan, "The primary %s is lost: %s. It is cut off from its replicas.", plan.Primary.Name, why)
	st.Warning = true
	p := s.primary()
	if restarted := p.StoppedCleanly && p.Process != s.Plan.Primary.Process; p.Answers && (restarted || p.Terminating) {
		st.Event, st.Warning = fmt.Sprintf("The primary %s is being restarted.", p.Name), false
	}
	return st.handling(action, token)
}

// awaitPrimary is for a primary that does not answer and is not known to be lost.
func awaitPrimary(s Snapshot) Step {
	p := s.primary()
	_, isMember := s.Member(p.Name)
	switch {
	case !isMember:
		return wait("PrimaryUnreachable", "The volumes say that %s is the primary, and the spec has no such member. Raise replicas to include it.", p.Name)
	case p.Contact.Failure == "":
		return Step{}
	case slices.ContainsFunc(s.members(), s.seated):
		return wait("PrimaryUnreachable", "The provider cannot reach the primary, but its replicas can, so it stays. %s", s.trouble(p))
	}
	// No replica is left to ask. Only a person can say that it is gone.
	if consent, _, _ := s.consent(); consent == wire.ConsentLoss {
		return fence(s, "it does not answer")
	}
	return wait("PrimaryUnreachable", "%s%s", s.trouble(p), s.override())
}

// refuse says why a lost primary is not replaced, and what would help.
func refuse(s Snapshot, why string) Step {
	name := s.Plan.Primary.Name
	if missing := s.missingProof(); missing != "" {
		return wait("FailoverRefused", "The primary %s is lost (%s), and is not replaced: %s. Failover goes on by itself when the members needed are back.%s",
			name, why, missing, s.override())
	}
	held, left := s.withheld()
	st := wait("FailoverHeld", "The primary %s is lost (%s), and is not replaced because %s. To fail over now, with no loss, set the annotation %s%s to a new value.",
		name, why, held, wellknown.TokenPrefix, wellknown.ActionSwitchover)
	st.Recheck = left
	return st
}

// chooseSuccessor ends the phase Fencing.
func chooseSuccessor(s Snapshot) Step {
	plan, old := s.Plan, s.primary()
	if consent, action, token := s.consent(); consent != "" {
		next := plan.Next()
		next.Consent, next.Resume = consent, plan.Resume || consent == wire.ConsentLoss
		return record("AcceptedToken", next, "Took %s %q.", action, token).handling(action, token)
	}
	if s.mayResume() && s.obeyed(old) && old.Process != plan.Primary.Process && !s.awaitsComparison() {
		return s.promote(adapter.OutcomeResumed, old, false, "%s is the primary again, with its whole binary log.", old.Name)
	}

	held, _ := s.withheld()
	proved := s.missingProof() == "" && held == ""
	pending := wait(wellknown.ReasonFailingOver, "Replacing the primary %s.", plan.Primary.Name)
	fenced := !slices.ContainsFunc(s.witnesses(), func(m member) bool { return !s.obeyed(m) })
	if proved && fenced && !s.oldPrimaryMayAnswer() {
		need := s.needed()
		if heirs := s.membersWhere(func(m member) bool { return s.isHeir(m) && s.obeyed(m) && m.Applied.Seq >= need }); len(heirs) > 0 {
			heir := s.best(heirs)
			return s.promote(adapter.OutcomeFailedOver, heir, false, "%s has replaced %s as the primary. It has every acknowledged write.", heir.Name, old.Name)
		}
		pending = wait(wellknown.ReasonFailingOver, "Replacing the primary %s: waiting for a replica to apply all that it has received.", plan.Primary.Name)
	}

	patience := resumeAfter - s.Now.Sub(plan.Began)
	switch {
	case proved && patience > 0:
		return pending.after(patience)
	case s.mayResume() && !plan.Resume:
		next := plan.Next()
		next.Resume = true
		return record("Resuming", next, "Starting %s again, to be the primary.", old.Name)
	case s.mayResume() && (old.State != wire.Down || plan.Consent != wire.ConsentLoss):
		return wait(wellknown.ReasonResuming, "Waiting for the primary to start again. %s", s.trouble(old))
	case plan.Consent == wire.ConsentLoss && (!proved || patience < -dampingWindow):
		return acceptLoss(s)
	case proved:
		pending.Wait.Message += s.override()
		return pending.after(time.Second)
	}
	return refuse(s, "it was fenced")
}

// acceptLoss promotes whichever member that answers has most.
func acceptLoss(s Snapshot) Step {
	if m, ok := first(s.members(), func(m member) bool {
		// An applier that has stopped for good is not waited for.
		draining := m.Applied != m.Received && !m.Unapplying
		unsettled := !s.obeyed(m) || draining || m.Granting
		heard := m.Answers && !s.foreign(m)
		outOfAction := m.State == wire.Down || m.State == wire.Cloning || m.Stalled
		return heard && !outOfAction && unsettled
	}); ok {
		return wait(wellknown.ReasonFailingOver, "Waiting to learn how much %s holds.", m.Name)
	}
	heirs := s.membersWhere(func(m member) bool { return s.onHistory(m) && s.obeyed(m) })
	if len(heirs) == 0 {
		return wait(wellknown.ReasonFailingOver, "Waiting for any member to start.")
	}
	heir := s.best(heirs)
	lost := "Writes after GTID " + heir.Applied.String() + " may be gone."
	if heir.Applied.Seq == 0 {
		lost = "It is empty: all earlier data is gone."
	}
	return s.promote(adapter.OutcomeAcceptedLoss, heir, true, "%s has replaced %s as the primary without proof. %s A member that returns with more keeps its binary logs aside.",
		heir.Name, s.Plan.Primary.Name, lost).noticed(s.Now, 24*time.Hour)
}
