package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// unheardShown is how long an agent may be out of reach before the cause is
// shown. Every pod is for a moment when it starts.
const unheardShown = 15 * time.Second

// fault says what is wrong with a member, if it is more than not being there yet.
func (s Snapshot) fault(m member) string {
	switch {
	case m.Obstacle != "" && !m.Answers:
		return fmt.Sprintf("%s does not start: %s.", m.Name, m.Obstacle)
	// A new leader counts the time from its own start, and must not report a recovery for that.
	case !m.Answers && m.Contact.Failure != "" && m.IP != "" && m.Started && (s.shownSilent(m) || m.unheardFor(s.Now) > unheardShown):
		return silent(m) + m.Contact.Failure + "."
	case s.foreign(m):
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
	case m.Irreplaceable:
		return fmt.Sprintf("%s holds data that the cluster does not, beyond its binary logs, and is left alone. Dump what you need, then delete its claim and the pod.", m.Name)
	case s.lacksDonor(m):
		return fmt.Sprintf("%s needs a clone, and no member yet runs a MariaDB that %s can be cloned from.", m.Name, m.Version)
	case m.Broken != "":
		return fmt.Sprintf("%s cannot replicate: %s.", m.Name, m.Broken)
	case m.Behind && s.primaryLeads():
		return fmt.Sprintf("%s is far behind the primary, and serves no reads.", m.Name)
	}
	return ""
}

func silent(m member) string { return m.Name + " does not answer: " }

func (s Snapshot) shownSilent(m member) bool { return strings.Contains(s.ShownRisks, silent(m)) }

// unsure reports whether the first attempt at some agent could still keep the status as it is.
func (s Snapshot) unsure(wasReady bool) bool {
	return slices.ContainsFunc(s.members(), func(m member) bool {
		return !m.Answers && m.Contact.Failure == "" && (wasReady || s.shownSilent(m))
	})
}

// cannotStart leaves out a member that only waits for its data.
func (s Snapshot) cannotStart(m member) bool {
	return m.State == wire.Down && !m.Dataless && !s.cloning(m)
}

func (s Snapshot) lacksDonor(m member) bool {
	if !s.primaryLeads() {
		return false
	}
	why, _ := s.needsClone(m)
	return why != "" && len(s.donors(m)) == 0
}

// trouble says why a member does not do its job.
func (s Snapshot) trouble(m member) string {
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
	if s.Plan == nil || s.Plan.Phase == wire.Fencing || s.Routes.Primary != s.Plan.Primary.Name || s.primaryLost() != "" {
		return false
	}
	p := s.primary()
	if !p.Answers {
		return len(s.membersWhere(s.following)) > 0
	}
	// A switchover is a pause, not an outage.
	moving := s.Plan.Phase == wire.HandingOver || s.Plan.Epoch > 1 && s.Now.Sub(s.Plan.Began) < time.Second
	stuck := p.writesWait() || p.DiskFull
	acknowledges := p.Writable && (p.Followed || s.Plan.Alone)
	return !stuck && (moving || acknowledges)
}

// unready says why a client cannot do its job, if it cannot.
func (s Snapshot) unready(wasReady bool) *condition.Finding {
	switch {
	case s.Plan == nil:
		return &condition.Finding{Reason: "Starting", Message: "The cluster has not formed yet."}
	case !s.serving() && !s.primaryLeads():
		return &condition.Finding{Reason: "NoPrimary", Message: "There is no working primary."}
	case !s.serving() && s.primary().DiskFull:
		return &condition.Finding{Reason: "DiskFull", Message: s.fault(s.primary())}
	case !s.serving():
		return &condition.Finding{Reason: "NoReplica", Message: "Writes wait for a replica that can acknowledge them."}
	case !wasReady && s.primary().Answers && (s.primary().Accounts != s.Orders.AccountsDigest || s.primary().AccountsError != ""):
		return &condition.Finding{Reason: "CreatingAccounts", Message: "The databases and users are being created."}
	}
	return nil
}

// works reports whether a member does the job of its role.
func (s Snapshot) works(m member) bool {
	if s.isPrimary(m) {
		return s.primaryLeads()
	}
	return s.Plan != nil && s.seated(m) && s.caughtUp(m) && !m.Cut && !m.Behind
}

// waits are what is under way, besides what the decision waits for.
func (s Snapshot) waits() condition.Findings {
	if s.Plan == nil {
		return nil
	}
	var out condition.Findings
	for _, m := range s.members() {
		if !s.works(m) && !m.Leaving && !s.isPrimary(m) {
			out = append(out, condition.Finding{Reason: "MemberJoining", Message: s.trouble(m)})
		}
	}
	if p := s.primary(); s.primaryLeads() && p.Writable && p.Accounts != s.Orders.AccountsDigest {
		out = append(out, condition.Finding{Reason: "ApplyingAccounts", Message: "Applying the databases and users."})
	}
	return out
}

// risks are the promises that do not hold now.
func (s Snapshot) risks() condition.Findings {
	var out condition.Findings
	add := func(reason, format string, args ...any) {
		out = append(out, condition.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)})
	}
	if s.Plan != nil {
		if n := s.Plan.Notice; n != nil && s.Now.Before(n.Until) {
			add(n.Reason, "%s", n.Message)
		}
		if s.Plan.Alone && s.Wanted() > 1 {
			add("WritesUnreplicated", "The primary acknowledges writes without a replica. Until one has caught up, losing it would lose data.")
		}
	}
	out.Add(s.backlog(), s.restoreFailure())
	for _, m := range s.members() {
		switch fault := s.fault(m); {
		case fault != "":
			add("MemberUnhealthy", "%s", fault)
		case s.Plan != nil && !s.isPrimary(m) && !m.Leaving && !s.hasSeat(m) && s.Record.Operation == nil:
			add("ReplicaMissing", "%s does not acknowledge writes.", m.Name)
		}
		if m.AckingReader != "" {
			add("ReaderAcknowledges", "A client that reads the binary log acknowledges commits, and a failover could lose those. "+
				"The newest reader, of the user %q, was disconnected. Turn rpl_semi_sync_slave_enabled off in every reader.", m.AckingReader)
		}
		if m.Kept != "" {
			add("TransactionsKept", "%s held transactions that the cluster does not. Its binary logs are in %s: read them with mariadb-binlog, then delete them.", m.Name, m.Kept)
		}
	}
	return append(out, s.dataRisks()...)
}

// refusals are the parts of the spec that the server would not take.
func (s Snapshot) refusals() condition.Findings {
	var out condition.Findings
	if m, ok := first(s.members(), func(m member) bool { return m.AccountsError != "" }); ok {
		out = append(out, condition.Finding{Reason: "AccountRefused", Message: "The server refuses " + m.AccountsError + "."})
	}
	if m, ok := first(s.members(), func(m member) bool { return m.SettingsError != "" }); ok {
		out = append(out, condition.Finding{Reason: "SettingRefused", Message: "The server refuses " + m.SettingsError + ". The running value stays."})
	}
	out.Add(s.ignoredRestore())
	return append(out, s.unappliedRights()...)
}

// observation is the status. It holds nothing that ticks.
func (s Snapshot) observation() (o v1alpha1.MariaDBTopologyObservation, newest string) {
	alike := true
	for _, m := range s.members() {
		shown := v1alpha1.Member{Name: m.Name, Ready: s.works(m)}
		if s.hasSeat(m) {
			shown.Role = roleReplica
		} else if s.isPrimary(m) {
			shown.Role = rolePrimary
		}
		o.AddMember(shown)
		// One that has not answered SQL may still have opened its data.
		if m.Version != "" {
			alike = alike && (newest == "" || newest == m.Version)
			if compareVersions(m.Version, newest) > 0 {
				newest = m.Version
			}
		}
	}
	if s.Plan != nil {
		o.Primary, o.Epoch = s.Plan.Primary.Name, s.Plan.Epoch
		if alike {
			o.Version = newest
		}
	}
	return o, newest
}
