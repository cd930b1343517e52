package control

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// unheardShown is how long an agent may be out of reach before the cause is
// shown. Every pod is for a moment when it starts.
const unheardShown = 15 * time.Second

// fault says what is wrong with a member, if it is more than not being there yet.
func (s Snapshot) fault(m Member) string {
	switch {
	case m.Obstacle != "" && !m.Answers:
		return fmt.Sprintf("%s does not start: %s.", m.Name, m.Obstacle)
	case s.showsAsUnreachable(m):
		return fmt.Sprintf("%s does not answer: %s.", m.Name, m.Contact.Failure)
	case s.isForeign(m):
		return fmt.Sprintf("The volume of %s belongs to another cluster and is left alone. If it is not wanted, delete its claim and the pod.", m.Name)
	case m.State == wire.Down:
		return fmt.Sprintf("%s is down: %s.", m.Name, strings.TrimSuffix(m.Error, "."))
	case m.DiskFull:
		return fmt.Sprintf("The volume of %s is full. Raise storage.size.", m.Name)
	case m.Stalled:
		return fmt.Sprintf("The server or the disk of %s has stalled.", m.Name)
	case m.Contact.Refusal != "":
		return fmt.Sprintf("%s does not take its orders: %s.", m.Name, m.Contact.Refusal)
	case m.Error != "":
		return fmt.Sprintf("%s cannot take its role: %s.", m.Name, m.Error)
	case m.Irreplaceable && !s.hasOtherCopy(m):
		return fmt.Sprintf("%s holds data that the cluster does not, beyond its %ss, and is left alone. Dump what you need, then delete its claim and the pod.", m.Name, s.Driver.Log)
	case s.lacksDonor(m):
		return fmt.Sprintf("%s needs a clone, and no member yet runs a %s that %s can be cloned from.", m.Name, s.Driver.Engine, m.Version)
	case m.Broken != "":
		return fmt.Sprintf("%s cannot replicate: %s.", m.Name, m.Broken)
	case m.FarBehind && s.primaryRuns():
		return fmt.Sprintf("%s is far behind the primary, and serves no reads.", m.Name)
	}
	return ""
}

func (s Snapshot) showsAsUnreachable(m Member) bool {
	if podRuns := m.IP != "" && m.Started; !podRuns || !m.unreachable() {
		return false
	}
	// A new provider counts the time from its own start, and must not report a recovery for that.
	return slices.Contains(s.ShownUnreachable, m.Name) || m.unheardFor(s.Now) > unheardShown
}

// unsure reports whether the status should stay as it is, until the provider's first attempt
// at some agent has ended.
func (s Snapshot) unsure(wasReady bool) bool {
	return s.anyMember(func(m Member) bool {
		couldContradict := wasReady || slices.Contains(s.ShownUnreachable, m.Name)
		return m.untried() && couldContradict
	})
}

// cannotStart leaves out a member that only waits for its data.
func (s Snapshot) cannotStart(m Member) bool {
	return m.State == wire.Down && !m.DataMissing && !s.cloning(m)
}

// trouble says why a member does not do its job.
func (s Snapshot) trouble(m Member) string {
	switch fault := s.fault(m); {
	case fault != "":
		return fault
	case s.cloning(m):
		return m.Name + " is being cloned."
	}
	return m.Name + " is not back yet."
}

// serving reports whether a client's write would be acknowledged now.
func (s Snapshot) serving() bool {
	switch s.ClusterState() {
	case Forming, FailingOver, PrimaryLost:
		return false
	default:
	}
	p := s.Primary()
	switch {
	case s.Routes.Primary != p.Name && !s.Plan.SwitchesOverTo(s.Routes.Primary):
		return false
	case !p.Answers:
		return s.anyMember(s.isReplicating)
	case p.writesWait(), p.DiskFull:
		return false
	case s.Plan.Phase == wire.SwitchingOver, s.Plan.Epoch > 1 && s.Now.Sub(s.Plan.Began) < time.Second:
		// A change of primary is a pause, not an outage.
		return true
	}
	canAcknowledge := p.HasReplica || s.Plan.Mode.Async()
	return p.Writable && canAcknowledge
}

// lacksAccounts reports whether the primary is known not to have the databases and users yet.
func (s Snapshot) lacksAccounts() bool {
	p := s.Primary()
	applied := p.Accounts == s.Orders.AccountsDigest && p.AccountsError == ""
	return p.Answers && !applied
}

// Unready says why a client cannot do its job, if it cannot.
func (s Snapshot) Unready(wasReady bool) *condition.Finding {
	switch {
	case s.Plan == nil:
		return &condition.Finding{Reason: "Starting", Message: "The cluster has not formed yet."}
	case !s.serving() && !s.primaryRuns():
		return &condition.Finding{Reason: "NoPrimary", Message: "There is no working primary."}
	case !s.serving() && s.Primary().DiskFull:
		return &condition.Finding{Reason: "DiskFull", Message: s.fault(s.Primary())}
	case !s.serving():
		return &condition.Finding{Reason: "NoReplica", Message: "Writes wait for a replica that can acknowledge them."}
	case !wasReady && s.lacksAccounts():
		return &condition.Finding{Reason: "CreatingAccounts", Message: "The databases and users are being created."}
	}
	return nil
}

// works reports whether a member does the job of its role.
func (s Snapshot) works(m Member) bool {
	if s.IsPrimary(m) {
		return s.primaryRuns()
	}
	// Not being attached for a moment is no fault: every replica is after a switchover.
	keepsUp := !m.Detached && !m.FarBehind
	return s.isSyncReplica(m) && s.caughtUp(m) && keepsUp
}

// Waits are what is under way, besides what the decision waits for.
func (s Snapshot) Waits() condition.Findings {
	if s.Plan == nil {
		return nil
	}
	var out condition.Findings
	out.Add(s.awaitedSuccessor())
	for _, m := range s.AllMembers() {
		// In a failover no replica is attached, and that is no news.
		awaitsSuccessor := s.Plan.Phase == wire.Fencing && s.isWitness(m)
		shouldReplicate := !m.Leaving && !s.IsPrimary(m) && !awaitsSuccessor
		if shouldReplicate && !s.works(m) {
			out = append(out, condition.Finding{Reason: "MemberJoining", Message: s.trouble(m)})
		}
	}
	if p := s.Primary(); s.primaryRuns() && p.Writable && p.Accounts != s.Orders.AccountsDigest {
		out = append(out, condition.Finding{Reason: "ApplyingAccounts", Message: "Applying the databases and users."})
	}
	return out
}

// risks are the promises that do not hold now.
func (s Snapshot) risks() condition.Findings {
	var out condition.Findings
	if s.Plan != nil {
		if n := s.Plan.Notice; n != nil && s.Now.Before(n.Until) {
			out.Addf(n.Reason, "%s", n.Message)
		}
		if s.Plan.Mode.Async() && s.Permanent() > 1 {
			out.Addf("WritesUnreplicated", "The primary acknowledges writes without a replica. Until one has caught up, losing it would lose data.")
		}
	}
	out.Add(s.slowFailover(), s.backlog(), s.restoreFailure(), s.copyFailure(), s.sourceRisk())
	for _, m := range s.AllMembers() {
		switch fault := s.fault(m); {
		case fault != "":
			out.Addf("MemberUnhealthy", "%s", fault)
		case s.isMissingReplica(m):
			out.Addf("ReplicaMissing", "%s does not acknowledge writes.", m.Name)
		}
		if m.AckingReader != "" {
			out.Addf("ReaderAcknowledges", "A client that reads the %s acknowledges commits, and a failover could lose those. "+
				"The newest reader, of the user %q, was disconnected. %s", s.Driver.Log, m.AckingReader, s.Driver.ReaderAdvice)
		}
		if m.Kept != "" {
			out.Addf("TransactionsKept", "%s held transactions that the cluster does not. Its %ss are in %s: read them with %s, then delete them.",
				m.Name, s.Driver.Log, m.Kept, s.Driver.LogReader)
		}
	}
	return out
}

// slowFailover warns while a failover would wait for a slow replica. It needs one replica as the
// successor, and others to acknowledge the successor's writes.
func (s Snapshot) slowFailover() *condition.Finding {
	replicas := s.membersWhere(s.isSyncReplica)
	slow := s.membersWhere(func(m Member) bool { return s.isSyncReplica(m) && m.SlowToApply })
	enoughAreQuick := len(replicas)-len(slow) >= min(s.Driver.Acks+1, len(replicas))
	if !s.primaryRuns() || enoughAreQuick {
		return nil
	}
	return condition.Findingf("FailoverWouldBeSlow", "Replicas take seconds to apply the primary's writes, and a failover would wait for them to catch up. "+
		"Write in smaller transactions, give every table a primary key, or give the members more resources.")
}

// isMissingReplica leaves out the time of a planned start, restart or removal.
func (s Snapshot) isMissingReplica(m Member) bool {
	if s.Plan == nil || s.Record.Operation != nil || s.IsTemporary(m.Member) || s.StartingFor() > 0 {
		return false
	}
	return !s.IsPrimary(m) && !m.Leaving && !s.IsListed(m)
}

// refusals are the parts of the spec that the server would not take.
func (s Snapshot) refusals() condition.Findings {
	var out condition.Findings
	if m, ok := s.FirstMember(func(m Member) bool { return m.AccountsError != "" }); ok {
		out = append(out, condition.Finding{Reason: "AccountRefused", Message: "The server refuses " + m.AccountsError + "."})
	}
	if m, ok := s.FirstMember(func(m Member) bool { return m.SettingsError != "" }); ok {
		out = append(out, condition.Finding{Reason: "SettingRefused", Message: "The server refuses " + m.SettingsError + ". The running value stays."})
	}
	out.Add(s.ignoredRestore(), s.ignoredFollow())
	return out
}
