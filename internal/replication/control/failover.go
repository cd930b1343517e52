package control

import (
	"fmt"
	"time"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/replication/wire"
)

const (
	// At most dampingCount automatic failovers happen within dampingWindow.
	dampingCount  = 3
	dampingWindow = time.Minute
	// resumeAfter is how long a failover may take, as when replicas have much to apply,
	// before the old primary is started again. Whichever is ready first is promoted.
	resumeAfter = 3 * time.Second
	// acceptLossAfter is how long a safe failover is waited for, though a person has accepted loss.
	acceptLossAfter = resumeAfter + time.Minute
)

// whyFailoverIsHeld says why no failover may start by itself, and for how long.
func (s Snapshot) whyFailoverIsHeld() (string, time.Duration) {
	switch {
	case s.Plan.Consent != "":
		return "", 0
	case s.StartingFor() > 0:
		return "the service is starting", s.StartingFor()
	case s.Want.ManualFailover:
		return "failover.automatic is false", 0
	case len(s.Plan.Failovers) >= dampingCount:
		if left := s.Plan.Failovers[0].Add(dampingWindow).Sub(s.Now); left > 0 {
			return fmt.Sprintf("there have been %d failovers within a minute", dampingCount), left
		}
	}
	return "", 0
}

// fence ends a lost primary's term, if some member could then be promoted. If none could,
// the primary is left as it is: one that is only cut off goes on when the network is back.
func (s Snapshot) fence(why string) Decision {
	consent := s.pendingConsent()
	held, _ := s.whyFailoverIsHeld()
	allowed := held == "" || consent.allows != ""
	mayFailOver := allowed && s.missingProof() == ""
	if !mayFailOver && consent.allows != wire.ConsentLoss && !s.mayResume() {
		return s.refuse(why)
	}

	next := s.Plan.Next()
	next.Epoch++
	next.Phase, next.Began, next.Switchover, next.MinPromotable = wire.Fencing, stamp(s.Now), nil, s.minPromotable()
	next.Consent, next.Resume = consent.allows, !mayFailOver
	d := asWarning(recordPlan("Fencing", next, "The primary %s is lost: %s. It is cut off from its replicas.", next.Primary.Name, why))
	if s.primaryIsBeingRestarted() {
		d.Event, d.Warning = fmt.Sprintf("The primary %s is being restarted.", next.Primary.Name), false
	}
	return answering(consent.action, consent.token, d)
}

// primaryIsBeingRestarted tells a planned restart from a fault, which should raise an alert.
func (s Snapshot) primaryIsBeingRestarted() bool {
	p := s.Primary()
	if !p.Answers {
		return false
	}
	restarted := p.StoppedCleanly && p.Process != s.Plan.Primary.Process
	return restarted || p.Terminating
}

// awaitPrimary is for a primary that does not answer and is not known to be lost.
func (s Snapshot) awaitPrimary() Decision {
	p := s.Primary()
	_, isMember := s.Member(p.Name)
	switch {
	case !isMember:
		return wait("PrimaryUnreachable", "The volumes say that %s is the primary, and the spec has no such member. Raise replicas to include it.", p.Name)
	case p.Contact.Failure == "":
		return Decision{}
	case s.anyMember(s.isSyncReplica):
		return wait("PrimaryUnreachable", "The provider cannot reach the primary, but its replicas can, so it stays. %s", s.trouble(p))
	case s.pendingConsent().allows == wire.ConsentLoss:
		// No replica is left to ask, so only a person can say that the primary is gone.
		return s.fence("it does not answer")
	}
	return wait("PrimaryUnreachable", "%s%s", s.trouble(p), s.howToAcceptLoss())
}

// refuse says why a lost primary is not replaced, and what would help.
func (s Snapshot) refuse(why string) Decision {
	if s.StartingFor() > 0 {
		return s.awaitPrimaryAfterStop()
	}
	name := s.Plan.Primary.Name
	if missing := s.missingProof(); missing != "" {
		return wait("FailoverRefused", "The primary %s is lost (%s), and is not replaced: %s. Failover goes on by itself when the members needed are back.%s",
			name, why, missing, s.howToAcceptLoss())
	}
	held, left := s.whyFailoverIsHeld()
	d := wait("FailoverHeld", "The primary %s is lost (%s), and is not replaced because %s. To fail over now, with no loss, set the annotation %s%s to a new value.",
		name, why, held, wellknown.TokenPrefix, wellknown.ActionSwitchover)
	d.Recheck = left
	return d
}

// chooseSuccessor ends the phase Fencing.
func (s Snapshot) chooseSuccessor() Decision {
	old := s.Primary()
	if c := s.pendingConsent(); c.allows != "" {
		next := s.Plan.Next()
		next.Consent, next.Resume = c.allows, next.Resume || c.allows == wire.ConsentLoss
		return answering(c.action, c.token, recordPlan("AcceptedToken", next, "Took %s %q.", c.action, c.token))
	}
	if s.isReadyToResume() {
		return recordPlan(adapter.OutcomeResumed, s.promote(old, false), "%s is the primary again, with its whole %s.", old.Name, s.Driver.Log)
	}
	held, _ := s.whyFailoverIsHeld()
	if held != "" || s.missingProof() != "" {
		return s.withoutSafeFailover()
	}
	ready := s.membersWhere(s.isReadyToSucceed)
	if !s.isFenced() || len(ready) == 0 {
		return s.awaitSafeFailover()
	}
	successor := s.best(ready)
	return recordPlan(adapter.OutcomeFailedOver, s.promote(successor, false), "%s has replaced %s as the primary. It has every acknowledged write.", successor.Name, old.Name)
}

// hasAppliedEnough reports whether a member could be promoted, by what the witnesses have reported so far.
func (s Snapshot) hasAppliedEnough(m Member) bool {
	return s.isCandidate(m) && m.Applied.Seq >= s.neededPosition()
}

// isReadyToSucceed also needs a report from after the fence, since an earlier one may be out of date.
func (s Snapshot) isReadyToSucceed(m Member) bool {
	return s.hasAppliedEnough(m) && s.hasAppliedPlan(m)
}

func (s Snapshot) isUnfencedWitness(m Member) bool { return s.isWitness(m) && !s.hasAppliedPlan(m) }

// progress says what a safe failover waits for. stuck says that waiting may not be enough.
func (s Snapshot) progress() (message string, stuck bool) {
	message, need := "Replacing the primary "+s.Plan.Primary.Name, s.neededPosition()
	cannotFence := func(m Member) bool {
		isFailing := !m.responsive() || m.Error != ""
		return s.isUnfencedWitness(m) && isFailing
	}
	if m, ok := s.FirstMember(cannotFence); ok && !s.isFenced() {
		return fmt.Sprintf("%s: %s has not stopped receiving.", message, m.Name), true
	}
	if s.anyMember(s.hasAppliedEnough) {
		// Only an exemption from the lease has no end.
		return message + ".", s.Plan.LeaseExemption != 0 && s.oldPrimaryMayAnswer()
	}
	applying := s.membersWhere(func(m Member) bool {
		hasEveryWrite := m.Received.Seq >= need
		isApplying := !m.ApplierStopped && !m.Stalled
		return s.isCandidate(m) && hasEveryWrite && isApplying
	})
	if len(applying) == 0 {
		return message + ": no replica that has every write can apply it.", true
	}
	m := s.best(applying)
	return fmt.Sprintf("%s: %s has every write, and is applying them. It is at %s of %s.",
		message, m.Name, s.Driver.Describe(m.Applied), s.Driver.Describe(m.Received)), false
}

// awaitSafeFailover is for a failover that can be proved safe, and has no successor ready yet.
func (s Snapshot) awaitSafeFailover() Decision {
	progress, stuck := s.progress()
	elapsed := s.Now.Sub(s.Plan.Began)
	switch {
	case elapsed < resumeAfter:
		return wait(wellknown.ReasonFailingOver, "%s", progress).After(resumeAfter - elapsed)
	case s.shouldResume():
		return s.resume()
	case s.Plan.Consent == wire.ConsentLoss && elapsed > acceptLossAfter:
		return s.acceptLoss()
	case stuck:
		progress += s.howToAcceptLoss()
	}
	return wait(wellknown.ReasonFailingOver, "%s", progress).After(time.Second)
}

// withoutSafeFailover is for a fenced primary that no replica may replace.
func (s Snapshot) withoutSafeFailover() Decision {
	switch {
	case s.shouldResume():
		return s.resume()
	case s.Plan.Consent == wire.ConsentLoss:
		return s.acceptLoss()
	}
	return s.refuse("it was fenced")
}

// acceptLoss promotes the member that has most, among those that answer.
func (s Snapshot) acceptLoss() Decision {
	if m, ok := s.FirstMember(s.mayYetShowMore); ok {
		return wait(wellknown.ReasonFailingOver, "Waiting to learn how much %s holds.", m.Name)
	}
	candidates := s.membersWhere(func(m Member) bool { return s.hasOnlyClusterData(m) && s.hasAppliedPlan(m) })
	if len(candidates) == 0 && s.lastUpgrade().Revertible && s.anyMember(s.hasOtherSeries) {
		return s.giveUpConversion("the only member with the new data is lost")
	}
	if len(candidates) == 0 {
		return wait(wellknown.ReasonFailingOver, "Waiting for any member to start.")
	}
	successor := s.best(candidates)
	lost := "Writes after " + s.Driver.Describe(successor.Applied) + " may be gone."
	if successor.Applied.Seq == 0 {
		lost = "It is empty: all earlier data is gone."
	}
	const reason = adapter.OutcomeAcceptedLoss
	return s.withNotice(reason, 24*time.Hour, recordPlan(reason, s.promote(successor, true),
		"%s has replaced %s as the primary without proof. %s A member that returns with more keeps its %ss aside.",
		successor.Name, s.Plan.Primary.Name, lost, s.Driver.Log))
}

// mayYetShowMore reports whether a member is worth waiting for, to lose as little as can be.
func (s Snapshot) mayYetShowMore(m Member) bool {
	switch {
	case !m.Answers, s.isForeign(m), m.State == wire.Down, m.State == wire.Cloning, m.Stalled:
		return false
	}
	// An applier that has stopped for good is not waited for.
	applying := m.Applied != m.Received && !m.ApplierStopped
	return !s.hasAppliedPlan(m) || applying || m.Granting
}
