package status

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/screen"
)

func parse[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func claim(t *testing.T, spec, status string) *live.Service {
	t.Helper()
	s, err := live.NewService(parse[*unstructured.Unstructured](t, `{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim,
		metadata: {name: orders, namespace: shop}, spec: {`+spec+`}, status: {`+status+`}}`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const troubled = `MariaDBClaim orders in shop
State:        NotReady, 1 of 3 members ready
Version:      10.11.19
Backups:      last 9h ago (20260101T030000Z)
              restorable from 2025-12-25T03:00:00Z to 2026-01-01T11:58:00Z
Certificates: ca 2y left, server-tls EXPIRED

NotReady:     Clients cannot rely on it now.
Degraded:     The primary is lost. [2J To go on without them, and perhaps lose
              acknowledged writes, set the annotation
              holdfast.dev/accept-data-loss to "7".

MEMBER            STATE             LAG  RESTARTS  NODE               ROLE
orders-mariadb-0  CrashLoopBackOff       4         ip-10-20-30-40     primary
orders-mariadb-1  Ready             90s            ..l-1a2b3c4d-x7k2  replica
orders-mariadb-2  NoPod

VOLUME                 SIZE  USED           CLASS     STATE
data-orders-mariadb-1  1Gi   922 MiB (90%)  standard  Growing to 2Gi
data-orders-mariadb-3  1Gi                  standard  Unused

To go on, and perhaps LOSE acknowledged writes:
  kubectl annotate --overwrite mariadbclaim/orders \
    holdfast.dev/accept-data-loss=7 -n shop --context 'my lab'

To see why a member is not ready:
  kubectl logs --tail 50 orders-mariadb-0 -n shop --context 'my lab'
`

func TestATroubledClusterReadsWellWithAndWithoutColour(t *testing.T) {
	s := claim(t, "", `version: 10.11.19, members: 3, readyMembers: 1,
		backup: {lastSuccess: {name: 20260101T030000Z, time: "2026-01-01T03:00:00Z"}, restorableFrom: "2025-12-25T03:00:00Z", restorableUntil: "2026-01-01T11:58:00Z"},
		conditions: [{type: Degraded, status: "True", message: "The primary is lost.\e[2J To go on without them, and perhaps lose acknowledged writes, set the annotation holdfast.dev/accept-data-loss to \"7\"."}]`)
	p := &live.Parts{
		Topology: parse[live.Topology](t, `status: {atProvider: {members: [
			{name: orders-mariadb-0, role: primary, ready: true}, {name: orders-mariadb-1, role: replica, ready: true}, {name: orders-mariadb-2}]}}`),
		Pods: parse[[]corev1.Pod](t, `[
			{metadata: {name: orders-mariadb-0}, spec: {nodeName: ip-10-20-30-40.eu-central-1.compute.internal},
				status: {containerStatuses: [{restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}}]}},
			{metadata: {name: orders-mariadb-1}, spec: {nodeName: gke-shop-default-pool-1a2b3c4d-x7k2}, status: {conditions: [{type: Ready, status: "True"}]}}]`),
		Volumes: parse[[]corev1.PersistentVolumeClaim](t, `[
			{metadata: {name: data-orders-mariadb-1}, spec: {storageClassName: standard, resources: {requests: {storage: 2Gi}}}, status: {phase: Bound, capacity: {storage: 1Gi}}},
			{metadata: {name: data-orders-mariadb-3}, spec: {storageClassName: standard, resources: {requests: {storage: 1Gi}}}, status: {phase: Bound, capacity: {storage: 1Gi}}}]`),
	}
	if err := yaml.Unmarshal([]byte(`{caNotAfter: "2028-06-01T00:00:00Z", certificates: [{secretName: orders-mariadb-server-tls, notAfter: "2026-01-01T00:00:00Z"}]}`), &p.Certificates); err != nil {
		t.Fatal(err)
	}
	r := Describe(s, p)
	r.Members[1].LagSeconds, r.Volumes[0].Used, r.Volumes[0].Available = new(90.0), new(resource.MustParse("922Mi")), new(resource.MustParse("102Mi"))
	r.Hints = hints(s, r, " --context 'my lab'")

	for _, color := range []bool{false, true} {
		page := &screen.Page{Width: screen.Columns, Color: color}
		r.Draw(page, time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC))
		if strings.Contains(page.String(), "\x1b") != color {
			t.Errorf("with colour %t, got:\n%q", color, page.String())
		}
		if diff := cmp.Diff(troubled, regexp.MustCompile("\x1b\\[[0-9]+m").ReplaceAllString(page.String(), "")); diff != "" {
			t.Errorf("with colour %t: -want, +got:\n%s", color, diff)
		}
	}
}

func TestEachTroubleHasItsCommand(t *testing.T) {
	says := func(condition, status, message string) string {
		return `conditions: [{type: Ready, status: "True"}, {type: ` + condition + `, status: "` + status + `", message: '` + message + `'}]`
	}
	for want, s := range map[string]*live.Service{
		"Paused: kubectl holdfast resume mariadb/orders -n shop":     claim(t, "paused: true", says("Accepted", "True", "")),
		"Stopped: kubectl edit mariadbclaim/orders -n shop":          claim(t, "stopped: true", `conditions: [{type: Progressing, status: "False", reason: Stopped}]`),
		"BackupLate: kubectl holdfast backup mariadb/orders -n shop": claim(t, "", says("BackupCurrent", "False", "Late.")),
		"SpecRefused: kubectl edit mariadbclaim/orders -n shop":      claim(t, "", says("Accepted", "False", "No.")),
		"Healthy: kubectl holdfast restart mariadb/orders -n shop":   claim(t, "", "deferredMembers: 3, "+says("Accepted", "True", "")),
		"Progressing: kubectl holdfast switchover mariadb/orders -n shop": claim(t, "",
			says("Progressing", "True", "To fail over now, set the annotation holdfast.dev/switchover to a new value.")),
		"Degraded: kubectl annotate --overwrite mariadbclaim/orders holdfast.dev/enroll=$(date +%s) -n shop": claim(t, "",
			says("Degraded", "True", `Set the annotation holdfast.dev/enroll to "$(reboot)".`)),
	} {
		r := Describe(s, &live.Parts{})
		got := string(r.State) + ":"
		for _, h := range hints(s, r, "") {
			got += " " + h.Command
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnEnginesOwnFieldsAreOnThePageAndInTheJSON(t *testing.T) {
	for kind, tc := range map[string]struct{ status, page, json string }{
		"OpenSearchClaim": {"health: yellow", "ready, yellow", `"health":"yellow"`},
		"FabricPeerClaim": {"channels: [a, b]", "Channels:     a, b", `"channels":["a","b"]`},
		"LogstashClaim": {
			"pipelines: [{id: main, revision: r1, members: [{state: Running, revision: r1, pods: [p-0, p-1]}]}]",
			"main      Running  r1        p-0 p-1", `"pipelines":[{"id":"main"`,
		},
	} {
		s, err := live.NewService(parse[*unstructured.Unstructured](t, "{apiVersion: holdfast.dev/v1alpha1, kind: "+kind+", metadata: {name: a}, status: {"+tc.status+"}}"))
		if err != nil {
			t.Fatal(err)
		}
		r, page := Describe(s, &live.Parts{}), &screen.Page{Width: screen.Columns}
		r.Draw(page, time.Now())
		if !strings.Contains(page.String(), tc.page) {
			t.Errorf("%s: want %q in\n%s", kind, tc.page, page)
		}
		data, err := json.Marshal(r)
		if err != nil || !strings.Contains(string(data), tc.json) {
			t.Errorf("%s: want %s in %s, %v", kind, tc.json, data, err)
		}
	}
}

func TestMembersThatAreLeavingDoNotReadAsTwoOfOne(t *testing.T) {
	page := &screen.Page{Width: screen.Columns}
	r := Describe(claim(t, "", "members: 1, readyMembers: 2"), &live.Parts{})
	if r.Draw(page, time.Now()); !strings.Contains(page.String(), "2 members ready and 1 wanted") {
		t.Errorf("got:\n%s", page.String())
	}
}
