package agent

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// The server's own figures have the names and labels that mysqld_exporter gives
// them, so that dashboards made for it work.

// scrapePatience is within Prometheus's default.
const scrapePatience = 5 * time.Second

// A statusFamily is the status variables that start alike, and differ by a label.
type statusFamily struct{ prefix, name, label string }

var statusFamilies = []statusFamily{
	{"com_", "commands_total", "command"},
	{"handler_", "handlers_total", "handler"},
	{"connection_errors_", "connection_errors_total", "error"},
	{"innodb_buffer_pool_pages_", "buffer_pool_page_changes_total", "operation"},
	{"innodb_rows_", "innodb_row_ops_total", "operation"},
	{"performance_schema_", "performance_schema_lost_total", "instrumentation"},
}

type samples chan<- prometheus.Metric

func (out samples) put(name string, kind prometheus.ValueType, value float64, labels prometheus.Labels) {
	names := slices.Sorted(maps.Keys(labels))
	values := make([]string, len(names))
	for i, label := range names {
		values[i] = strings.ToValidUTF8(labels[label], "")
	}
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("mysql_"+name, "As mysqld_exporter has it.", names, nil), kind, value, values...)
}

func (a *Agent) collectServer(to chan<- prometheus.Metric) {
	out, up := samples(to), 0.0
	if c := a.scraping.Load(); c != nil && scrape(*c, out) == nil {
		up = 1
	}
	out.put("up", prometheus.GaugeValue, up, nil)
}

func scrape(c conn, out samples) error {
	// These only read, so giving one up leaves nothing behind.
	ctx, done := context.WithTimeout(c.ctx, scrapePatience)
	defer done()
	c.ctx = ctx
	status, err1 := c.rows("SHOW GLOBAL STATUS")
	variables, err2 := c.rows("SHOW GLOBAL VARIABLES")
	sources, err3 := c.rows("SHOW ALL SLAVES STATUS")
	out.status(byName(status))
	out.variables(byName(variables))
	for _, source := range sources {
		labels := prometheus.Labels{"master_host": source["Master_Host"], "master_uuid": "", "channel_name": "", "connection_name": source["Connection_name"]}
		for column, text := range source {
			if value, ok := figure(text); ok {
				out.put("slave_status_"+strings.ToLower(column), prometheus.UntypedValue, value, labels)
			}
		}
	}
	return errors.Join(err1, err2, err3)
}

func (out samples) status(all map[string]string) {
	for name, text := range all {
		value, ok := figure(text)
		pages, _ := strings.CutPrefix(name, "innodb_buffer_pool_pages_")
		family := slices.IndexFunc(statusFamilies, func(f statusFamily) bool { return strings.HasPrefix(name, f.prefix) })
		switch {
		case !ok, pages == "total":
		case pages == "dirty":
			out.put("global_status_buffer_pool_dirty_pages", prometheus.GaugeValue, value, nil)
		case slices.Contains([]string{"data", "free", "misc", "old"}, pages):
			out.put("global_status_buffer_pool_pages", prometheus.GaugeValue, value, prometheus.Labels{"state": pages})
		case family >= 0:
			f := statusFamilies[family]
			out.put("global_status_"+f.name, prometheus.CounterValue, value, prometheus.Labels{f.label: name[len(f.prefix):]})
		default:
			out.put("global_status_"+name, prometheus.UntypedValue, value, nil)
		}
	}
}

func (out samples) variables(all map[string]string) {
	for name, text := range all {
		if value, ok := figure(text); ok {
			out.put("global_variables_"+name, prometheus.GaugeValue, value, nil)
		}
	}
	if all["version"] != "" {
		out.put("version_info", prometheus.GaugeValue, 1, prometheus.Labels{
			"innodb_version": all["innodb_version"], "version": all["version"], "version_comment": all["version_comment"],
		})
	}
}

var notInMetricName = regexp.MustCompile(`\W`)

func byName(rows []row) map[string]string {
	all := make(map[string]string, len(rows))
	for _, r := range rows {
		all[strings.ToLower(notInMetricName.ReplaceAllString(r["Variable_name"], "_"))] = r["Value"]
	}
	return all
}

func figure(text string) (float64, bool) {
	switch strings.ToLower(text) {
	case "yes", "on":
		return 1, true
	case "no", "off", "disabled", "connecting":
		return 0, true
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}
