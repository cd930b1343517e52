package controller

import (
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/controller/topology"
	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
	"holdfast.dev/holdfast/internal/replication/control"
	"holdfast.dev/holdfast/internal/replication/wire"
)

// A scene is a snapshot of three members that answer, with m-0 as the primary.
type scene struct{ snapshot }

func healthy() *scene {
	s := &scene{snapshot{facts: map[string]protocol.Facts{}}}
	s.Plan, s.Agents = &wire.Plan{Primary: wire.Identity{Name: "m-0"}}, map[string]control.Contact{}
	for _, name := range []string{"m-0", "m-1", "m-2"} {
		s.Members = append(s.Members, topology.Member{Name: name, UID: name})
		s.Agents[name] = control.Contact{Status: &wire.Status{}}
	}
	return s
}

func (s *scene) status(name string) *wire.Status { return s.Agents[name].Status }

func (s *scene) unreachable(name string) { s.Agents[name] = control.Contact{Failure: "no answer"} }

func TestOlderAgents(t *testing.T) {
	older := func(s *scene, name string) { s.status(name).KnowsLineage = false }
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
			s.Members[i].SafetyLevel, s.status(m.Name).KnowsLineage = 1, true
		}
		if tc.change(s); s.olderAgents() != tc.want {
			t.Errorf("%s Got %t.", reason, !tc.want)
		}
	}
}

func TestWhatIsAmissInTheDataIsNamed(t *testing.T) {
	for reason, tc := range map[string]struct {
		member        string
		facts         protocol.Facts
		want, mention string
	}{
		"A replica speaks for an older primary.":  {"m-1", protocol.Facts{OtherEngines: "app.notes (MyISAM)"}, "TablesNotInnoDB", "app.notes"},
		"Any member may lack time zones.":         {"m-2", protocol.Facts{ZonesError: "the image has none"}, "TimeZonesMissing", "m-2"},
		"The primary holds events.":               {"m-0", protocol.Facts{HeldEvents: "app.sweep"}, "EventsHeld", "app.sweep"},
		"A former primary's events say nothing.":  {"m-1", protocol.Facts{HeldEvents: "app.sweep"}, "", ""},
		"A refusal has the server's words.":       {"m-0", protocol.Facts{UpkeepError: "it is full"}, "UpkeepFailed", "it is full"},
		"Only unlisted databases are missing.":    {"m-0", protocol.Facts{RestoredDatabases: "app\nbilling"}, "DatabasesMissing", ": billing."},
		"A server may fold the names it is sent.": {"m-0", protocol.Facts{RestoredDatabases: "app\nshop"}, "", ""},
		"One that does not has two databases.":    {"m-0", protocol.Facts{RestoredDatabases: "Shop\nshop"}, "DatabasesMissing", ": shop."},
	} {
		s := healthy()
		s.Want.Databases = []string{"app", "Shop"}
		s.facts[tc.member] = tc.facts
		var got, message string
		for _, risk := range s.dataRisks() {
			got, message = got+risk.Reason, risk.Message
		}
		if got != tc.want || !strings.Contains(message, tc.mention) {
			t.Errorf("%s Got %s: %s", reason, got, message)
		}
	}
}
