package agent

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

func TestOrdersOutliveTheAgentAndNeverGoBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	put := func(a *Agent, body string) int {
		w := httptest.NewRecorder()
		a.api().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodPut, wire.OrdersPath, strings.NewReader(body)))
		return w.Code
	}
	const history = `"cluster":"c","history":[{"epoch":1,"process":7}]`
	a, err := open(slog.New(slog.DiscardHandler), "m-0", dir)
	must(t, err)
	if got := put(a, `{"digest":"d","plan":{"epoch":2,"serial":5,`+history+`}}`); got != http.StatusOK {
		t.Fatalf("got %d", got)
	}

	must(t, a.volume.lock.Close())
	a, err = open(slog.New(slog.DiscardHandler), "m-0", dir)
	must(t, err)
	if orders, status := a.current(); status.Plan.Serial != 5 || orders.Plan != nil || status.Orders != "" {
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
	history := wire.History{{Process: 7}, {Process: 8, After: 10}}
	deposed := &wire.Plan{Primary: wire.Identity{Name: "other"}, History: history}
	self := wire.Identity{Name: "self"}
	for reason, c := range map[string]struct {
		member   member
		plan     *wire.Plan
		truncate bool
		wait     bool
	}{
		"A replica starts at once.":                     {},
		"A crashed primary waits for a plan.":           {member: member{Led: 7}, wait: true},
		"It waits while the plan has not noticed.":      {member: member{Led: 7}, plan: &wire.Plan{Primary: self, Phase: wire.Serving}, wait: true},
		"It waits while a successor is being chosen.":   {member: member{Led: 7}, plan: &wire.Plan{Primary: self, Phase: wire.Fencing}, wait: true},
		"It keeps its whole log to reign again.":        {member: member{Led: 7}, plan: &wire.Plan{Primary: self, Phase: wire.Fencing, Resume: true}},
		"It drops its tail under a proved successor.":   {member: member{Led: 7}, plan: deposed, truncate: true},
		"It keeps a tail that a client may have seen.":  {member: member{Led: 7, Escaped: wire.Position{Origin: 7, Seq: 11}}, plan: deposed},
		"It keeps its tail when loss was accepted too.": {member: member{Led: 7}, plan: &wire.Plan{History: history.Then(wire.Reign{Process: 9, After: 4, Lossy: true})}},
	} {
		truncate, err := recovery(c.member, self.Name, c.plan)
		if truncate != c.truncate || errors.Is(err, errAwaitingRole) != c.wait {
			t.Errorf("%s Got %t, %v.", reason, truncate, err)
		}
	}
}

func TestAnOlderServerNeverOpensNewerData(t *testing.T) {
	t.Parallel()
	a, err := open(slog.New(slog.DiscardHandler), "m-0", t.TempDir())
	must(t, err)
	must(t, os.Mkdir(a.volume.data(), 0o750))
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

func TestGrantStatements(t *testing.T) {
	t.Parallel()
	got := grantStatements(
		wire.User{Name: "a`b'", Grants: map[string]string{"x_y`%": "ReadOnly", "kept": "ReadOnly"}},
		[]row{{"pattern": "", "name": "USAGE"}, {"pattern": "kept", "name": "SELECT"}, {"pattern": "kept", "name": "SHOW VIEW"}, {"pattern": "kept", "name": "DROP"}},
		nil,
	)
	want := []string{"GRANT SELECT, SHOW VIEW ON `x\\_y``\\%`.* TO `a``b'`@'%'", "REVOKE DROP ON `kept`.* FROM `a``b'`@'%'"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("names stay text, and only the difference is written. -want +got:\n%s", diff)
	}
}

func TestSQLValue(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]any{
		"300": uint64(300), "16M": uint64(16 << 20), "1g": uint64(1 << 30), "0.5": 0.5, "ON": "ON", "": "",
		"1; DROP": "1; DROP", "NaN": "NaN", "99999999999T": "99999999999T",
	} {
		if got := sqlValue(text); got != want {
			t.Errorf("%q: got %#v, want %#v", text, got, want)
		}
	}
}

func TestOldestToKeep(t *testing.T) {
	t.Parallel()
	logs := []logFile{{size: 10}, {size: 10}, {size: 30}}
	for room, want := range map[uint64]int{50: 0, 49: 1, 39: 2, 1: 2} {
		if got := oldestToKeep(logs, room); got != want {
			t.Errorf("room %d: got %d, want %d", room, got, want)
		}
	}
}

func TestComplaints(t *testing.T) {
	t.Parallel()
	log := "2026-01-02  3:04:05 0 [Note] Starting\n" + strings.Repeat("x", 1<<17) + "\n" +
		"2026-01-02  3:04:06 0 [ERROR] mariadbd: unknown variable 'nope=1'\n2026-01-02  3:04:06 0 [ERROR] Aborting\n"
	if got := complaints(strings.NewReader(log)); got != "mariadbd: unknown variable 'nope=1'" {
		t.Errorf("got %q", got)
	}
}
