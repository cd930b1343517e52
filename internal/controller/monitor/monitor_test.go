package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleet "holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/engine/all"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scrape returns a line for each series: its name, its labels' values but for the
// namespace, and its value.
func scrape(t *testing.T, r prometheus.Gatherer) (lines []string) {
	t.Helper()
	families, err := r.Gather()
	must(t, err)
	for _, f := range families {
		for _, m := range f.GetMetric() {
			words := []string{strings.TrimPrefix(f.GetName(), "holdfast_")}
			for _, l := range m.GetLabel() {
				if l.GetName() != "namespace" && l.GetValue() != "" {
					words = append(words, l.GetValue())
				}
			}
			lines = append(lines, fmt.Sprint(strings.Join(words, " "), " = ", m.GetGauge().GetValue()))
		}
	}
	return lines
}

// A shelf is a stand-in for the cache, which cannot list one kind.
type shelf struct {
	client.Reader

	objects []map[string]any
	broken  string
}

func (s shelf) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	kind := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%T", list), "*v1alpha1."), "List")
	if kind == s.broken {
		return errors.New("not synced")
	}
	var items []any
	for _, o := range s.objects {
		if o["kind"] == kind {
			items = append(items, o)
		}
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"items": items}, list)
}

func scrapeShelf(t *testing.T, manifests, broken string) []string {
	t.Helper()
	s, registry := shelf{broken: broken}, prometheus.NewPedanticRegistry()
	must(t, yaml.Unmarshal([]byte(manifests), &s.objects))
	must(t, registry.Register(newCollector(s, logging.NewNopLogger(), all.Descriptors())))
	return scrape(t, registry)
}

func TestSeries(t *testing.T) {
	got := scrapeShelf(t, controlplane.ReadFile(t, "internal", "controller", "monitor", "testdata", "resources.yaml"), "")
	want := strings.Split(strings.TrimSpace(controlplane.ReadFile(t, "internal", "controller", "monitor", "testdata", "series.txt")), "\n")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

func TestACacheThatFailsShowsAndSpoilsNothingElse(t *testing.T) {
	got := scrapeShelf(t, "[{kind: FleetUpdate, metadata: {name: patch}, status: {phase: "+string(fleet.PhaseSucceeded)+"}}]", v1alpha1.StatefulSetKind)
	if diff := cmp.Diff([]string{"fleet_update_phase patch Succeeded = 1", "leader = 0"}, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

func TestSeriesLastAsLongAsTheClusterAndTheLeadership(t *testing.T) {
	p, registry := controlplane.Get(t), prometheus.NewRegistry()
	ns := p.Namespace(t)
	await := func(want ...string) {
		t.Helper()
		controlplane.Eventually(t, func() error {
			got := slices.DeleteFunc(scrape(t, registry), func(line string) bool {
				return !strings.HasPrefix(line, "leader") && !strings.HasPrefix(line, "cluster_members")
			})
			if !slices.Equal(got, want) {
				return fmt.Errorf("got %q, want %q", got, want)
			}
			return nil
		})
	}
	stop := p.Run(t, ns, Setup(registry, all.Descriptors()))
	must(t, p.Apply(t.Context(), ns, `{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: LogstashTopology, metadata: {name: in}, spec: {forProvider: {
  version: 9.5.2, statefulSets: [{name: in, replicas: 2}], memberSecretName: a, pipelinesSecretName: b, pipelines: [{id: a, config: x, queueBytes: 100000000}]}}}`))
	await("cluster_members LogstashTopology in = 2", "leader = 1")

	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.LogstashTopologyKind))
	must(t, p.Client.DeleteAllOf(t.Context(), u, client.InNamespace(ns)))
	await("leader = 1")
	stop()
	await()
}
