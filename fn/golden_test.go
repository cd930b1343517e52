package fn_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
)

var update = flag.Bool("update", false, "write the golden files")

func example(t testing.TB, file string) string {
	t.Helper()
	b, err := os.ReadFile(filepath.Join("..", "examples", file))
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func world(t testing.TB, file string) *fntest.World {
	t.Helper()
	return fntest.New(t, fn.New(agentImage, logging.NewNopLogger()), example(t, file))
}

// A changed forProvider.revision in a golden file means that a new Holdfast would
// restart every member of every service. A changed key would delete a resource.
func TestGolden(t *testing.T) {
	type golden struct {
		example, catalog string
		// running is for what is rendered only once there is a cluster.
		running bool
	}
	cases := map[string]golden{
		"mariadb-claim":     {example: "mariadb-claim.yaml"},
		"mariadb":           {example: "mariadb.yaml"},
		"mariadb-catalog":   {example: "mariadb-claim.yaml", catalog: "catalog.yaml"},
		"mariadb-self-care": {example: "mariadb-self-care.yaml"},
		"opensearch-claim":  {example: "opensearch-claim.yaml"},
		"opensearch":        {example: "opensearch.yaml", running: true},
		"opensearch-pools":  {example: "opensearch-pools.yaml"},
		"logstash-claim":    {example: "logstash-claim.yaml"},
		"fabricpeer":        {example: "fabricpeer.yaml", running: true},
	}
	// Every engine has a golden file for its example of a claim.
	for _, file := range fntest.ClaimExamples(fn.Engines()) {
		name := strings.TrimSuffix(file, ".yaml")
		if _, listed := cases[name]; !listed {
			cases[name] = golden{example: file, running: true}
		}
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := world(t, tc.example)
			if tc.catalog != "" {
				w.Put(example(t, tc.catalog))
			}
			w.Kinds = []string{"ServiceMonitor"}
			if tc.running {
				w.Converge()
			}
			w.Reconcile()
			if got := w.Condition(wellknown.ConditionAccepted); !strings.HasPrefix(got, "True") {
				t.Fatalf("Accepted is %s", got)
			}

			var got strings.Builder
			resources := w.Response.GetDesired().GetResources()
			for _, key := range slices.Sorted(maps.Keys(resources)) {
				b, err := yaml.Marshal(resources[key].GetResource().AsMap())
				if err != nil {
					t.Fatal(err)
				}
				fmt.Fprintf(&got, "--- # %s\n%s", key, b)
			}
			path := filepath.Join("testdata", name+".golden.yaml")
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("If this is meant, run `go test ./fn -update`: -want, +got:\n%s", diff)
			}
		})
	}
}

func BenchmarkRender(b *testing.B) {
	w := world(b, "mariadb.yaml")
	w.Put(example(b, "catalog.yaml"))
	w.Converge()
	req := w.Request()
	w.Fetch(req, w.Response.GetRequirements())

	b.ReportAllocs()
	for b.Loop() {
		rsp, err := w.Function.RunFunction(b.Context(), req)
		if err != nil || len(rsp.GetDesired().GetResources()) != len(req.GetObserved().GetResources()) {
			b.Fatalf("rendered %v, %v", rsp, err)
		}
	}
}
