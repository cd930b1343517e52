package controller

import (
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// dataRisks are about what the servers hold.
func (s snapshot) dataRisks() condition.Findings {
	if s.Plan == nil {
		return nil
	}
	var out condition.Findings
	if _, tables := s.firstReport(func(f protocol.Facts) string { return f.OtherEngines }); tables != "" {
		out.Addf("TablesNotInnoDB", "A crash or a failover can lose writes to tables that are not InnoDB: %s. "+
			"Convert each with ALTER TABLE ... ENGINE=InnoDB, but leave MEMORY tables to Holdfast.", tables)
	}
	if m, ok := s.FirstMember(s.MayDiffer); ok {
		out.Addf("MemberMayDiffer", "After a crash, the tables that were not InnoDB may differ between %s and the primary. "+
			"It is cloned once another replica can acknowledge writes: with two members, raise replicas to 3 for that.", m.Name)
	}
	if member, why := s.firstReport(func(f protocol.Facts) string { return f.ZonesError }); why != "" {
		out.Addf("TimeZonesMissing", "%s cannot load the time zones, so CONVERT_TZ can give NULL: %s.", member, why)
	}
	if events := s.facts[s.Plan.Primary.Name].HeldEvents; events != "" {
		out.Addf("EventsHeld", "These events do not run until you decide: %s. Run ALTER EVENT ... ENABLE or DISABLE for each, as its definer.", events)
	}
	if member, what := s.firstReport(func(f protocol.Facts) string { return f.UpkeepError }); what != "" {
		out.Addf("UpkeepFailed", "The server of %s refuses %s.", member, what)
	}
	if _, restored := s.firstReport(func(f protocol.Facts) string { return f.RestoredDatabases }); restored != "" {
		if missing := s.Unlisted(strings.Split(restored, "\n")); len(missing) > 0 {
			out.Addf("DatabasesMissing", "The owner cannot see these restored databases: %s. List them in spec.databases, or drop them as admin.", wire.ShortList(missing))
		}
	}
	return out
}

// firstReport returns the primary's word on a fact, or else the first replica's. Replicas
// speak for a primary that is away, or whose agent is an older one.
func (s snapshot) firstReport(fact func(protocol.Facts) string) (member, report string) {
	for _, m := range slices.Insert(s.AllMembers(), 0, s.Primary()) {
		if report := fact(s.facts[m.Name]); report != "" {
			return m.Name, report
		}
	}
	return "", ""
}
