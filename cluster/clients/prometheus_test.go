//go:build clients

package clients

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "holdfast.dev/holdfast/cluster/testbed"
)

func TestPrometheusFillsTheDashboardsServerPanels(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for several scrapes")
	}
	ctx, m := t.Context(), StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi}, monitoring: {}}")
	StartLoad(t, m)
	// The labels are those that a ServiceMonitor gives.
	config := "global: {scrape_interval: 1s}\nscrape_configs:\n- job_name: members\n  static_configs:\n"
	for _, pod := range Got(m.Pods(ctx))(t) {
		config += fmt.Sprintf("  - {targets: ['%s:9104'], labels: {namespace: %s, pod: %s}}\n", pod.Status.PodIP, pod.Namespace, pod.Name)
	}
	p := startPrometheus(t, map[string]string{"config.yml": config})

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	Must(t, json.Unmarshal(Got(os.ReadFile(filepath.Join(Root(), "addons", "grafana", "holdfast.json")))(t), &dashboard))
	queries := []string{"sum(mysql_up) == 3", "sum(mysql_slave_status_slave_io_running) == 2", `rate(mysql_global_status_commands_total{command="insert"}[1m]) > 0`}
	known := len(queries)
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			if strings.Contains(target.Expr, "mysql_") {
				queries = append(queries, strings.NewReplacer("$namespace", m.Namespace, "$cluster", ".+", "$__rate_interval", "1m").Replace(target.Expr))
			}
		}
	}
	if len(queries) == known {
		t.Fatal("the dashboard has no panel of the server's")
	}
	for _, query := range queries {
		Must(t, Eventually(ctx, p.has(query)))
	}
}

// A prometheus is the address of a real one.
type prometheus string

// startPrometheus needs the file config.yml.
func startPrometheus(t *testing.T, files map[string]string) prometheus {
	t.Helper()
	const address = "127.0.0.1:19090"
	server := newApp(t, "none", nil, files).command(t, "exec prometheus --config.file=config.yml --storage.tsdb.path=/tmp/data --web.listen-address="+address)
	Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	return address
}

func (p prometheus) query(query string) (series []json.RawMessage, _ error) {
	rsp, err := http.Get("http://" + string(p) + "/api/v1/query?query=" + url.QueryEscape(query))
	if err != nil {
		return nil, err
	}
	defer rsp.Body.Close()
	var answer struct {
		Data struct{ Result []json.RawMessage }
	}
	err = json.NewDecoder(rsp.Body).Decode(&answer)
	return answer.Data.Result, err
}

// has returns a check that a query has a result.
func (p prometheus) has(query string) func() error {
	return func() error {
		if series, err := p.query(query); err != nil || len(series) > 0 {
			return err
		}
		return fmt.Errorf("no series for %s", query)
	}
}
