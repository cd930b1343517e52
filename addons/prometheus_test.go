package addons

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type ruleFile struct {
	Groups []ruleGroup `json:"groups"`
}

type ruleGroup struct {
	Name  string `json:"name"`
	Rules []rule `json:"rules"`
}

type rule struct {
	Alert       string            `json:"alert,omitempty"`
	Record      string            `json:"record,omitempty"`
	Expr        string            `json:"expr"`
	For         string            `json:"for,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func shippedRules(t *testing.T) (file ruleFile, all []rule) {
	t.Helper()
	var object struct{ Spec json.RawMessage }
	must(t, yaml.Unmarshal([]byte(controlplane.ReadFile(t, "addons", "prometheus", "rules.yaml")), &object))
	must(t, yaml.UnmarshalStrict(object.Spec, &file))
	for _, g := range file.Groups {
		all = append(all, g.Rules...)
	}
	return file, all
}

// promtool runs in a directory that holds rules.yaml and the alerts' tests.
func promtool(t *testing.T, rules ruleFile, args ...string) {
	t.Helper()
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("HOLDFAST_CACHE"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "holdfast"))
	cmd := exec.Command(filepath.Join(cache, "promtool", "bin", "promtool"), args...)
	cmd.Dir = t.TempDir()
	data, err := yaml.Marshal(rules)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "rules.yaml"), data, 0o644))
	must(t, os.CopyFS(cmd.Dir, os.DirFS("testdata")))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("promtool, which `cluster/tools/install.sh promtool` installs: %v\n%s", err, out)
	}
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	file, _ := shippedRules(t)
	promtool(t, file, "check", "rules", "rules.yaml")
	promtool(t, file, "test", "rules", "alerts.yaml")
}

func TestEachAlertHasATestAndARunbookEntry(t *testing.T) {
	tests, runbook := controlplane.ReadFile(t, "addons", "testdata", "alerts.yaml"), controlplane.ReadFile(t, "docs", "runbook-alerts.md")
	var alerts, entries []string
	_, rules := shippedRules(t)
	for _, r := range slices.DeleteFunc(rules, func(r rule) bool { return r.Alert == "" }) {
		alerts = append(alerts, r.Alert)
		if want := "docs/runbook-alerts.md#" + strings.ToLower(r.Alert); r.Annotations["runbook_url"] != want {
			t.Errorf("%s links to %q, want %s", r.Alert, r.Annotations["runbook_url"], want)
		}
		if !regexp.MustCompile(`"` + r.Alert + `".*\n.*\n *exp_samples:\n`).MatchString(tests) {
			t.Errorf("no test has %s fire", r.Alert)
		}
	}
	for _, m := range regexp.MustCompile(`(?m)^## (.*)$`).FindAllStringSubmatch(runbook, -1) {
		entries = append(entries, m[1])
	}
	if !slices.Equal(alerts, entries) {
		t.Errorf("the runbook has the entries\n%v, want\n%v", entries, alerts)
	}
}

// dashboardQueries returns them as rules, with values for Grafana's variables.
func dashboardQueries(t *testing.T) (queries []rule) {
	t.Helper()
	var dashboard struct {
		Panels []struct {
			Type, Title string
			Targets     []struct{ Expr string }
		}
		Templating struct{ List []struct{ Query string } }
	}
	must(t, json.Unmarshal([]byte(controlplane.ReadFile(t, "addons", "grafana", "holdfast.json")), &dashboard))
	add := func(title, expr string) {
		expr = strings.NewReplacer("$namespace", "shop", "$cluster", "(a|b)", "$__rate_interval", "5m").Replace(expr)
		if strings.Contains(expr, "$") {
			t.Errorf("%s has an unknown variable: %s", title, expr)
		}
		queries = append(queries, rule{Alert: "Query", Expr: expr, Labels: map[string]string{"title": title}})
	}
	for _, p := range dashboard.Panels {
		if p.Type != "row" && len(p.Targets) == 0 {
			t.Errorf("the panel %q has no query", p.Title)
		}
		for _, target := range p.Targets {
			add(p.Title, target.Expr)
		}
	}
	for _, v := range dashboard.Templating.List {
		if m := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(v.Query); m != nil {
			add(m[2], m[1])
		}
	}
	return queries
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	promtool(t, ruleFile{Groups: []ruleGroup{{Name: "dashboard", Rules: dashboardQueries(t)}}}, "check", "rules", "rules.yaml")
}

// foreignMetrics are those of the kubelet, OpenSearch's exporter, a Fabric peer,
// controller-runtime and client_golang.
var foreignMetrics = []string{
	"kubelet_volume_stats_used_bytes", "kubelet_volume_stats_available_bytes", "elasticsearch_cluster_health_unassigned_shards",
	"ledger_blockchain_height", "controller_runtime_reconcile_time_seconds", "process_resident_memory_bytes",
}

// serverMetric matches MariaDB's own, which only a running server can list. `make clients` asks one.
var serverMetric = regexp.MustCompile(`^mysql_global_(status|variables)_`)

// ownMetrics reads the names from the source, since the agents serve theirs only in a pod.
func ownMetrics(t *testing.T) (names []string) {
	t.Helper()
	for _, pattern := range []string{"apis/*/metrics.go", "internal/engine/*/pod/pod.go", "internal/engine/*/pod/descriptor/descriptor.go", "internal/*/metrics.go", "internal/controller/*/metrics.go", "internal/engine/*/agent/metrics.go", "internal/controller/monitor/series.go", "internal/controller/claims/setup.go"} {
		files, err := filepath.Glob(controlplane.Path(pattern))
		must(t, err)
		for _, file := range files {
			source, err := os.ReadFile(file)
			must(t, err)
			for _, m := range regexp.MustCompile(`"(holdfast_\w+)"`).FindAllSubmatch(source, -1) {
				names = append(names, string(m[1]))
			}
		}
	}
	return names
}

// notMetric matches strings, selectors, ranges, lists of labels, functions and keywords.
var notMetric = regexp.MustCompile(`"[^"]*"|\{[^}]*\}|\[[^]]*\]|(\w+ by|on) \([^)]*\)|\w+\(|\b(and|or|unless|group_right)\b`)

func TestQueriesUseOnlyMetricsThatExist(t *testing.T) {
	_, rules := shippedRules(t)
	known := slices.Concat(ownMetrics(t), foreignMetrics)
	for _, r := range rules {
		known = append(known, r.Record)
	}
	for _, r := range slices.Concat(rules, dashboardQueries(t)) {
		used := regexp.MustCompile(`[a-z][\w:]*`).FindAllString(notMetric.ReplaceAllString(r.Expr, " "), -1)
		if len(used) == 0 {
			t.Errorf("found no metric in %s", r.Expr)
		}
		for _, name := range used {
			if !slices.Contains(known, strings.TrimSuffix(name, "_bucket")) && !serverMetric.MatchString(name) {
				t.Errorf("nothing serves %s, in %s", name, r.Expr)
			}
		}
	}
}

func TestEachMetricIsInTheManual(t *testing.T) {
	page := controlplane.ReadFile(t, "docs", "monitoring.md")
	for _, name := range ownMetrics(t) {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/monitoring.md lacks %s", name)
		}
	}
}
