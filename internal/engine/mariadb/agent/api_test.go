package agent

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"holdfast.dev/holdfast/internal/agent/membertls/membertlstest"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
	"holdfast.dev/holdfast/internal/engine/mariadb/wire"
)

var guardedRoutes = []string{"GET " + wire.StatusPath, "PUT " + wire.OrdersPath, "GET " + wire.BackupPath, "GET " + wire.BinlogPath, "POST " + wire.LeasePath}

func TestTheAPIIsForMembersOnly(t *testing.T) {
	t.Parallel()
	a, err := open(slog.New(slog.DiscardHandler), "m-0", t.TempDir())
	must(t, err)
	dir, cluster := t.TempDir(), membertlstest.New(t, mariadbpod.MemberName)
	cluster.Mount(dir)
	cluster.WantMembersOnly(cluster.Serve(a.apiServer(dir)), guardedRoutes...)
}

func TestTheOpenPortChangesNothingAndTellsNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "*THE-HASH"
	a, err := open(slog.New(slog.DiscardHandler), "m-0", t.TempDir())
	must(t, err)
	must(t, a.take(wire.Orders{Digest: "first", Accounts: &wire.Accounts{Users: []wire.User{{Name: "app", PasswordHash: secret}}}}))
	orders, status := a.current()

	call := func(route string) int {
		method, path, _ := strings.Cut(route, " ")
		w := httptest.NewRecorder()
		a.probes().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(`{"digest":"second"}`)))
		if strings.Contains(w.Body.String(), secret) {
			t.Errorf("%s tells a secret: %s", route, w.Body)
		}
		return w.Code
	}
	for path, want := range map[string]int{
		mariadbpod.LivePath: http.StatusOK, mariadbpod.ReadyPath: http.StatusServiceUnavailable, mariadbpod.MetricsPath: http.StatusOK,
	} {
		if got, put := call("GET "+path), call("PUT "+path); got != want || put != http.StatusMethodNotAllowed {
			t.Errorf("%s: GET gives %d and PUT %d", path, got, put)
		}
	}
	for _, route := range guardedRoutes {
		if got := call(route); got != http.StatusNotFound {
			t.Errorf("%s is served with no certificate: %d", route, got)
		}
	}
	if o, s := a.current(); !reflect.DeepEqual(o, orders) || s != status {
		t.Errorf("the agent has changed: %+v, %+v", o, s)
	}
}
