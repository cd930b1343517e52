package control

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/backup"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// foundingOrders say what the first member does before there is a cluster.
func (s Snapshot) foundingOrders() wire.BackupOrders {
	var o wire.BackupOrders
	if len(s.Members) == 0 {
		return o
	}
	b := s.Want.Backups
	if b.RestoreFrom != nil && s.Places.FromError == nil {
		o.Restore = &wire.Restore{ID: s.restoreID(), Member: s.Members[0].Name, From: s.Places.From, Target: target(b.RestoreFrom)}
	}
	if b.Backup != nil && s.Places.ToError == nil {
		o.Search = &wire.Search{ID: requestID(b.Backup.Destination, wire.Target{}), Member: s.Members[0].Name, In: s.Places.To}
	}
	return o
}

func target(from *v1alpha1.RestoreSource) wire.Target {
	t := wire.Target{History: from.History, Backup: from.Backup}
	if from.Time != nil {
		t.Time = from.Time.UTC().Truncate(time.Second)
	}
	return t
}

func (s Snapshot) restoreID() string {
	return requestID(s.Want.Backups.RestoreFrom.Destination, target(s.Want.Backups.RestoreFrom))
}

// requestID is stored in the plan, so what goes into it must stay as it is.
func requestID(d v1alpha1.Destination, t wire.Target) string {
	parts := append([]string{d.Path, t.History, t.Backup, t.Time.Format(time.RFC3339)}, d.Address()...)
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return fmt.Sprintf("%x", sum[:8])
}

// founders returns the one member to give orders to before the first plan. There is
// none until every member has shown that it has never been in a cluster.
func (s Snapshot) founders() []Member {
	mayHaveData := func(m Member) bool { return !m.Answers || m.Seeded || m.storedPlan() != nil }
	if len(s.Members) == 0 || s.anyMember(mayHaveData) {
		return nil
	}
	// One that has had orders must hear that they are withdrawn.
	if m := s.AllMembers()[0]; s.Orders.Backup != (wire.BackupOrders{}) || s.isNewStandby() || m.Orders != "" {
		return []Member{m}
	}
	return nil
}

// awaitData holds a new cluster until it has been restored, if it is to be, and is
// known to have no predecessor whose data it should have instead.
func (s Snapshot) awaitData() Decision {
	b := s.Want.Backups
	if len(s.Members) == 0 {
		return Decision{}
	}
	m := s.member(s.Members[0].Name)
	if b.RestoreFrom != nil {
		switch failure := s.restoreFailure(); {
		case m.Restored.ID == s.restoreID():
			return s.awaitSearch(m)
		case failure != nil:
			return Decision{Wait: failure, Recheck: backup.SecretsFor}
		case m.State == wire.Restoring:
			return wait("Restoring", "Restoring from %s.", b.RestoreFrom.Path)
		}
		return s.awaitStart()
	}
	return s.awaitSearch(m)
}

// awaitSearch holds a new cluster whose destination has backups of an earlier service of its
// name. It also holds a restore of older ones than those, as from a restoreFrom left in Git.
func (s Snapshot) awaitSearch(m Member) Decision {
	b := s.Want.Backups
	const unknown = "Cannot tell whether an earlier service of this name has left backups, so this one does not start yet: %s."
	switch search := s.Orders.Backup.Search; {
	case b.Backup == nil:
		return Decision{}
	case search == nil:
		return wait("DestinationUnreachable", unknown, s.Places.ToError).After(backup.SecretsFor)
	case m.Search.ID != search.ID:
		return s.awaitStart()
	case m.Search.Error != "":
		return wait("DestinationUnreachable", unknown, m.Search.Error).After(backup.SecretsFor)
	case m.Found == "":
		return Decision{}
	case m.Restored.ID == "":
		return Decision{Wait: s.backups().AwaitConsent(m.Found)}
	}
	return Decision{Wait: s.backups().AwaitConsentToRestore(m.Restored.History, m.Found)}
}

func (s Snapshot) awaitStart() Decision {
	if m, ok := s.FirstMember(func(m Member) bool { return s.fault(m) != "" }); ok {
		return wait("Starting", "%s", s.fault(m))
	}
	return wait("Starting", "Waiting for every member to start.")
}

func (s Snapshot) restoreFailure() *condition.Finding {
	if s.Plan != nil || s.Want.Backups.RestoreFrom == nil || len(s.Members) == 0 {
		return nil
	}
	var cause string
	if failure := s.member(s.Members[0].Name).RestoreFailure; s.Places.FromError != nil {
		cause = s.Places.FromError.Error()
	} else if failure.ID == s.restoreID() {
		cause = failure.Error
	}
	if cause == "" {
		return nil
	}
	return &condition.Finding{Reason: "RestoreFailed", Message: fmt.Sprintf("Cannot restore from %s: %s.", s.Want.Backups.RestoreFrom.Path, cause)}
}

// formRestored forms a cluster of the restored member alone. The others are
// empty, and so are cloned.
func (s Snapshot) formRestored(plan *wire.Plan, m Member) Decision {
	if have := strings.Split(m.Databases, "\n"); m.Databases != "" && len(s.Unlisted(have)) == len(have) {
		return wait("DatabasesNotListed", "The restored tables are in %s, and the service would open an empty database instead. List what you need in spec.databases.",
			wire.ShortList(have))
	}
	// The restored transactions get a term of their own, or they would count as diverged.
	plan.Restored, plan.Terms = m.Restored, wire.Terms{{Process: m.Applied.Origin}}
	s.setPrimary(plan, m, false)
	s.setFirstMode(plan)
	return recordPlan("Restored", plan, "Restored the data of %s from backup %s of history %s. Formed the cluster, with %s as the primary.",
		m.Restored.Time.Format(time.RFC3339), m.Restored.Backup, m.Restored.History, m.Name)
}

// Unlisted returns the databases that the spec lacks. The server may have folded
// their names to lower case.
func (s Snapshot) Unlisted(names []string) []string {
	out := slices.Clone(names)
	for _, name := range s.Want.Databases {
		if !slices.Contains(names, name) {
			name = strings.ToLower(name)
		}
		out = slices.DeleteFunc(out, func(have string) bool { return have == name })
	}
	return out
}

// howToRestore tells a cluster that has lost every volume that it need not go on empty.
func (s Snapshot) howToRestore() string {
	mayHaveData := func(m Member) bool {
		hasData := m.Seeded && !m.DataMissing
		return hasData || !m.Answers
	}
	if s.Want.Backups.Backup == nil || s.anyMember(mayHaveData) {
		return ""
	}
	return " No member has any data. To go back to the backups, write restoreFrom in a service of another name, " +
		"or in this one after deleting it with its members' volumes and its record."
}

// ignoredRestore keeps a restoreFrom that came too late from seeming to be done.
func (s Snapshot) ignoredRestore() *condition.Finding {
	if s.Plan == nil || s.Want.Backups.RestoreFrom == nil || s.Plan.Restored.ID == s.restoreID() {
		return nil
	}
	return &condition.Finding{Reason: "RestoreIgnored", Message: "This service has been formed already, and is never restored over. " +
		"Remove restoreFrom, and write it in a service of another name."}
}
