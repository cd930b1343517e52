//go:build clients

package clients

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestAStoppedServiceRaisesNoAlert(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for several scrapes")
	}
	ctx, b := t.Context(), For(t)
	m := ApplyMariaDB(t, b, "orders", "{storage: {size: 1Gi}, backup: {s3: "+NewBucket(t, b).Destination()+", drill: {}}}")
	Must(t, m.AwaitApplied(ctx))
	Got(m.AwaitBackups(ctx))(t)

	// The provider's port is closed to this machine, so its page comes by way of the API server.
	leader := Got(b.Leader(ctx))(t)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page, err := b.Kubectl(r.Context(), "", "get", "--raw", MetricsPath(leader, 8080))
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprintln(w, page)
	}))
	t.Cleanup(provider.Close)
	var rules struct{ Spec json.RawMessage }
	Must(t, yaml.Unmarshal(Got(os.ReadFile(filepath.Join(Root(), "addons", "prometheus", "rules.yaml")))(t), &rules))
	p := startPrometheus(t, map[string]string{"rules.yml": string(rules.Spec), "config.yml": fmt.Sprintf(`{global: {scrape_interval: 2s, evaluation_interval: 2s},
		rule_files: [rules.yml], scrape_configs: [{job_name: provider, static_configs: [{targets: ["%s"]}]}]}`, provider.Listener.Addr())})
	// ALERTS has the pending ones too, so the test need not outlast their delays.
	alerts := fmt.Sprintf(`ALERTS{namespace=%q}`, b.Namespace)

	t.Log("A pause shows that an alert would be seen")
	Must(t, m.Edit(ctx, `{"paused": true}`))
	Must(t, Eventually(ctx, p.has(alerts)))

	Must(t, m.Edit(ctx, `{"paused": false, "stopped": true}`))
	quiet := fmt.Sprintf(`absent_over_time(%s[15s]) and on (namespace) min_over_time(holdfast_cluster_stopped[15s]) == 1`, alerts)
	if err := Within(ctx, Patience+15*time.Second, p.has(quiet)); err != nil {
		t.Fatalf("%v. The alerts are %s", err, Got(p.query(alerts))(t))
	}
}
