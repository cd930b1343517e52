package shell

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"holdfast.dev/holdfast/internal/replication/wire"
)

func TestOrdersOutliveTheAgentAndNeverGoBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	put := func(a *testShell, body string) int {
		w := httptest.NewRecorder()
		a.APIServer(http.NewServeMux()).Handler.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPut, wire.OrdersPath, strings.NewReader(body)))
		return w.Code
	}
	const history = `"cluster":"c","history":[{"epoch":1,"process":7}]`
	a, err := open("m-0", dir)
	must(t, err)
	if got := put(a, `{"digest":"d","plan":{"epoch":2,"serial":5,`+history+`}}`); got != http.StatusOK {
		t.Fatalf("got %d", got)
	}

	must(t, a.Volume.lock.Close())
	a, err = open("m-0", dir)
	must(t, err)
	if orders, status := a.Current(); status.Plan.Serial != 5 || orders.Plan != nil || status.Orders != "" {
		t.Errorf("a stored plan is to be reported, and not obeyed until it is sent again: got %+v and %+v", status, orders)
	}
	for body, want := range map[string]int{`{"plan":{"epoch":1,"serial":4,` + history + `}}`: http.StatusConflict, `{}`: http.StatusConflict, `{"plan":`: http.StatusBadRequest} {
		if got := put(a, body); got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	history := wire.Terms{{Process: 7}, {Process: 8, After: 10}}
	deposed := &wire.Plan{Primary: wire.Identity{Name: "other"}, Terms: history}
	self := wire.Identity{Name: "self"}
	for reason, c := range map[string]struct {
		member   State
		plan     *wire.Plan
		truncate bool
		wait     bool
	}{
		"A replica starts at once.":                       {},
		"A crashed primary waits for a plan.":             {member: State{WasPrimary: 7}, wait: true},
		"It waits while the plan has not noticed.":        {member: State{WasPrimary: 7}, plan: &wire.Plan{Primary: self, Phase: wire.Serving}, wait: true},
		"It waits while a successor is being chosen.":     {member: State{WasPrimary: 7}, plan: &wire.Plan{Primary: self, Phase: wire.Fencing}, wait: true},
		"It keeps its whole log to be the primary again.": {member: State{WasPrimary: 7}, plan: &wire.Plan{Primary: self, Phase: wire.Fencing, Resume: true}},
		"It drops its tail under a proved successor.":     {member: State{WasPrimary: 7}, plan: deposed, truncate: true},
		"It keeps a tail that a client may have seen.":    {member: State{WasPrimary: 7, Unacked: wire.Position{Origin: 7, Seq: 11}}, plan: deposed},
		"It keeps its tail when loss was accepted too.":   {member: State{WasPrimary: 7}, plan: &wire.Plan{Terms: history.Then(wire.Term{Process: 9, After: 4, Lossy: true})}},
	} {
		how, err := recovery(c.member, self.Name, c.plan)
		if how.DropTail != c.truncate || errors.Is(err, errAwaitingRole) != c.wait {
			t.Errorf("%s Got %t, %v.", reason, how.DropTail, err)
		}
	}
}

func TestAnOlderServerNeverOpensNewerData(t *testing.T) {
	t.Parallel()
	a, err := open("m-0", t.TempDir())
	must(t, err)
	must(t, os.Mkdir(a.Volume.Data(), 0o750))
	for _, c := range []struct {
		version string
		opens   bool
	}{{"10.11.9", true}, {"10.11.19", true}, {"10.11.9", false}, {"11.4.3", true}, {"10.11.19", false}} {
		a.status.Version = c.version
		if err := a.prepareData(t.Context()); (err == nil) != c.opens {
			t.Errorf("%s: got %v", c.version, err)
		}
	}
}

func TestAnotherSeriesOpensNoDataUnlessTheEngineRolls(t *testing.T) {
	t.Parallel()
	s, err := open("m-0", t.TempDir())
	must(t, err)
	must(t, os.Mkdir(s.Volume.Data(), 0o750))
	must(t, s.Volume.Change(func(m *State) { m.Version = "17.1" }))
	s.config.Traits.RollsAcrossSeries, s.config.Series = false, func(v string) string { return v[:2] }
	for _, c := range []struct {
		version string
		opens   bool
	}{{"18.0", false}, {"17.2", true}} {
		s.status.Version = c.version
		if err := s.prepareData(t.Context()); (err == nil) != c.opens {
			t.Errorf("%s: got %v", c.version, err)
		}
	}
}

func TestARestoreRunsOnceAndNeverOverData(t *testing.T) {
	t.Parallel()
	order := wire.Restore{ID: "r", Member: "m-0"}
	restored := func(m *State) { m.Restored.ID = order.ID }
	for reason, tc := range map[string]struct {
		member        func(*State)
		hasData       bool
		failedRestore failedRestore
		want          bool
	}{
		"A new volume is restored.":                {member: func(*State) {}, hasData: true, want: true},
		"It died before it installed the data.":    {member: restored, want: true},
		"It died after it had.":                    {member: restored, hasData: true},
		"The request changed before any cluster.":  {member: func(m *State) { m.Restored.ID = "old" }, hasData: true, want: true},
		"The volume has held a cluster's data.":    {member: func(m *State) { m.Seeded = true }},
		"The volume has a plan.":                   {member: func(m *State) { m.Plan = &wire.Plan{} }},
		"The same orders have just failed.":        {member: func(*State) {}, failedRestore: failedRestore{order, time.Now(), time.Hour}},
		"Other orders have just failed.":           {member: func(*State) {}, failedRestore: failedRestore{wire.Restore{ID: "old"}, time.Now(), time.Hour}, want: true},
		"The pause after a failure has gone past.": {member: func(*State) {}, failedRestore: failedRestore{order, time.Now().Add(-time.Hour), time.Minute}, want: true},
	} {
		a, err := open("m-0", t.TempDir())
		must(t, err)
		must(t, a.take(wire.EngineOrders[struct{}]{Orders: wire.Orders{Backup: wire.BackupOrders{Restore: &order}}}.Sealed()))
		must(t, a.Volume.Change(tc.member))
		if a.failedRestore = tc.failedRestore; tc.hasData {
			must(t, os.Mkdir(a.Volume.Data(), 0o750))
		}
		if _, got := a.restoreOrdered(); got != tc.want {
			t.Errorf("%s Got %t.", reason, got)
		}
	}
}

func TestABackupWaitsForWhatItsMemberHasYetToApply(t *testing.T) {
	t.Parallel()
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for _, tc := range []struct{ archived, received uint64 }{{9, 5}, {2, 9}} {
		a, err := open("m-0", t.TempDir())
		must(t, err)
		a.Update(func(s *wire.Status) { s.Applied.Seq, s.Received.Seq = 5, tc.received })
		if a.catchUp(over, tc.archived) == nil {
			t.Errorf("%+v: a backup starts at transaction 5", tc)
		}
		go a.Update(func(s *wire.Status) { s.Applied.Seq = 9 })
		must(t, a.catchUp(t.Context(), tc.archived))
	}
}

const memberName = "holdfast-member"

type testShell = Shell[struct{}, struct{}]

func configIn(dir string) Config {
	return Config{Engine: "TestDB", Traits: wire.Traits{Acks: 1, RollsAcrossSeries: true}, VolumeDir: dir, ForeignData: "foreign", MemberName: memberName}
}

// open returns a shell with no driver, which can do all but touch a server.
func open(name, dir string) (*testShell, error) {
	c := configIn(dir)
	c.Member = name
	return Open[struct{}, struct{}](slog.New(slog.DiscardHandler), c, nil)
}
