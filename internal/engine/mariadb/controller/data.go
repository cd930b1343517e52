package controller

import (
	"fmt"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

// dataFixes are in the agent, and so reach a pod only when it restarts.
func (s Snapshot) dataFixes() []topology.SafetyFix {
	fixes := []topology.SafetyFix{
		{Level: 1, Risk: "tables can be made outside InnoDB, named time zones are unknown, and events do not run"},
		{Level: 1, Risk: "a session can falsify restore times, and a locked user's sessions go on"},
	}
	if strings.Contains(s.Backups.To.S3.Endpoint, "storage.googleapis.com") {
		fixes = append(fixes, topology.SafetyFix{Level: 1, Risk: "archiving to Google Cloud Storage stops at the first segment of 1 MiB, and the volume fills"})
	}
	return fixes
}

// olderAgents reports whether a member that writes or applies transactions cannot
// hold its server to InnoDB. One that is out of the way for its restart does
// neither, so in a roll the answer changes together with the primary.
func (s Snapshot) olderAgents() bool {
	return slices.ContainsFunc(s.members(), func(m member) bool {
		switch {
		case s.Relieved(m.Member) && !s.isPrimary(m) && !s.hasSeat(m):
			return false
		case m.Answers:
			return !m.Enforces
		}
		return m.UID != "" && m.SafetyLevel == 0
	})
}

// dataRisks are about what the servers hold.
func (s Snapshot) dataRisks() condition.Findings {
	if s.Plan == nil {
		return nil
	}
	var out condition.Findings
	add := func(reason, format string, args ...any) {
		out = append(out, condition.Finding{Reason: reason, Message: fmt.Sprintf(format, args...)})
	}
	// Replicas speak for a primary that is away, or whose agent is an older one.
	members := slices.Insert(s.members(), 0, s.primary())
	if m, ok := first(members, func(m member) bool { return m.OtherEngines != "" }); ok {
		add("TablesNotInnoDB", "A crash or a failover can lose writes to tables that are not InnoDB: %s. "+
			"Convert each with ALTER TABLE ... ENGINE=InnoDB, but leave MEMORY tables to Holdfast.", m.OtherEngines)
	}
	if m, ok := first(members, s.otherLineage); ok {
		add("MemberMayDiffer", "After a crash, the tables that were not InnoDB may differ between %s and the primary. "+
			"It is cloned once another replica can acknowledge writes: with two members, raise replicas to 3 for that.", m.Name)
	}
	if m, ok := first(members, func(m member) bool { return m.ZonesError != "" }); ok {
		add("TimeZonesMissing", "%s cannot load the time zones, so CONVERT_TZ can give NULL: %s.", m.Name, m.ZonesError)
	}
	if p := s.primary(); p.HeldEvents != "" {
		add("EventsHeld", "These events do not run until you decide: %s. Run ALTER EVENT ... ENABLE or DISABLE for each, as its definer.", p.HeldEvents)
	}
	if m, ok := first(members, func(m member) bool { return m.UpkeepError != "" }); ok {
		add("UpkeepFailed", "The server of %s refuses %s.", m.Name, m.UpkeepError)
	}
	if m, ok := first(members, func(m member) bool { return m.RestoredDatabases != "" }); ok {
		if missing := s.unlisted(strings.Split(m.RestoredDatabases, "\n")); len(missing) > 0 {
			add("DatabasesMissing", "The owner cannot see these restored databases: %s. List them in spec.databases, or drop them as admin.", wire.ShortList(missing))
		}
	}
	return out
}
