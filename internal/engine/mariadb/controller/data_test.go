package controller

import (
	"slices"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

func TestOlderAgents(t *testing.T) {
	older := func(s *scene, name string) { s.status(name).Enforces = false }
	for reason, tc := range map[string]struct {
		change func(*scene)
		want   bool
	}{
		"Every agent is new.":                   {func(*scene) {}, false},
		"An old primary would not enforce.":     {func(s *scene) { older(s, "m-0") }, true},
		"An old replica would not either.":      {func(s *scene) { older(s, "m-2") }, true},
		"A silent agent is known by its pod.":   {func(s *scene) { s.unreachable("m-2") }, false},
		"An old pod that is silent may return.": {func(s *scene) { s.unreachable("m-2"); s.Members[2].SafetyLevel = 0 }, true},
	} {
		s := healthy()
		for i, m := range s.Members {
			s.Members[i].SafetyLevel, s.status(m.Name).Enforces = 1, true
		}
		if tc.change(s); s.olderAgents() != tc.want {
			t.Errorf("%s Got %t.", reason, !tc.want)
		}
	}
}

func TestWhatIsAmissInTheDataIsNamed(t *testing.T) {
	for reason, tc := range map[string]struct {
		member        string
		facts         wire.DataFacts
		want, mention string
	}{
		"A replica speaks for an older primary.":  {"m-1", wire.DataFacts{OtherEngines: "app.notes (MyISAM)"}, "TablesNotInnoDB", "app.notes"},
		"Any member may lack time zones.":         {"m-2", wire.DataFacts{ZonesError: "the image has none"}, "TimeZonesMissing", "m-2"},
		"The primary holds events.":               {"m-0", wire.DataFacts{HeldEvents: "app.sweep"}, "EventsHeld", "app.sweep"},
		"A former primary's events say nothing.":  {"m-1", wire.DataFacts{HeldEvents: "app.sweep"}, "", ""},
		"A refusal has the server's words.":       {"m-0", wire.DataFacts{UpkeepError: "it is full"}, "UpkeepFailed", "it is full"},
		"Only unlisted databases are missing.":    {"m-0", wire.DataFacts{RestoredDatabases: "app\nbilling"}, "DatabasesMissing", ": billing."},
		"A server may fold the names it is sent.": {"m-0", wire.DataFacts{RestoredDatabases: "app\nshop"}, "", ""},
		"One that does not has two databases.":    {"m-0", wire.DataFacts{RestoredDatabases: "Shop\nshop"}, "DatabasesMissing", ": shop."},
	} {
		s := healthy()
		s.Orders.Accounts = &wire.Accounts{Databases: []wire.Database{{Name: "app"}, {Name: "Shop"}}}
		s.status(tc.member).DataFacts = tc.facts
		var got, message string
		for _, risk := range s.risks() {
			got, message = got+risk.Reason, risk.Message
		}
		if got != tc.want || !strings.Contains(message, tc.mention) {
			t.Errorf("%s Got %s: %s", reason, got, message)
		}
	}
}

func TestMembersOfAnotherLineageAreClonedInTurn(t *testing.T) {
	for reason, tc := range map[string]struct {
		change func(*scene)
		want   string
	}{
		"No member has crashed.":              {func(*scene) {}, ""},
		"A replica has.":                      {func(s *scene) { s.status("m-2").Lineage = 7 }, "m-2"},
		"The primary has: one goes first.":    {func(s *scene) { s.status("m-0").Lineage = 7 }, "m-1"},
		"Then the other.":                     {func(s *scene) { s.status("m-0").Lineage, s.status("m-1").Lineage = 7, 7 }, "m-2"},
		"The last replica goes on following.": {func(s *scene) { s.status("m-2").Lineage = 7; s.unreachable("m-1") }, ""},
		"An older primary does not tell.":     {func(s *scene) { s.status("m-2").Lineage, s.status("m-0").Enforces = 7, false }, ""},
	} {
		s := healthy()
		for _, m := range s.Members {
			s.status(m.Name).Enforces = true
		}
		tc.change(s)
		var got string
		for _, m := range s.membersWhere(s.dueForItsLineage) {
			got += m.Name
			if slices.ContainsFunc(s.targets(), func(target member) bool { return target.Name == m.Name }) {
				t.Errorf("%s A switchover could promote %s.", reason, m.Name)
			}
			seat, _ := s.Plan.Seat(m.Name)
			if why, _ := s.unseat(seat); why == "" {
				t.Errorf("%s %s keeps its seat.", reason, m.Name)
			}
		}
		if got != tc.want {
			t.Errorf("%s Got %q.", reason, got)
		}
	}
}
