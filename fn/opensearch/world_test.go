package opensearch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn/fntest"
	"holdfast.dev/holdfast/fn/opensearch"
	"holdfast.dev/holdfast/fn/service"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

// The tests here follow a claim named db through its life.

const (
	name        = "db-opensearch"
	topologyID  = "OpenSearchTopology/" + name
	recordID    = "ConfigMap/" + name + "-record"
	accepted    = "Accepted"
	progressing = "Progressing"

	manager = "{name: manager, roles: [cluster_manager]}"
	hot     = "{name: hot, roles: [data], replicas: 2, storage: {size: 1Gi}}"
)

var (
	equal         = fntest.Equal
	wantCondition = fntest.WantCondition
)

func pools(items ...string) string { return "pools: [" + strings.Join(items, ", ") + "]" }

func manifest(spec string) string {
	return "{apiVersion: holdfast.dev/v1alpha1, kind: OpenSearchClaim, metadata: {name: db}, spec: {" + spec + "}}"
}

// applied returns a claim that has yet to be reconciled.
func applied(t *testing.T, spec string) *fntest.World {
	t.Helper()
	return fntest.New(t, service.NewFunction("registry.example.com/agent:v1", logging.NewNopLogger(), opensearch.Engine), manifest(spec))
}

// running returns a claim that is live.
func running(t *testing.T, spec string) *fntest.World {
	t.Helper()
	w := applied(t, spec)
	w.Converge()
	wantCondition(t, w, "The service starts.", accepted, "True")
	return w
}

func edit(w *fntest.World, spec string) { w.Edit("spec: {" + spec + "}") }

// applyAgain replaces the claim with one of the same name, once the first has gone.
func applyAgain(w *fntest.World, spec string) {
	w.Apply(manifest(spec))
	w.Collect()
	w.Reconcile()
}

func set(w *fntest.World, pool string) managed.StatefulSetParameters {
	return fntest.Get[managed.StatefulSet](w, name+"-"+pool).Spec.ForProvider
}

func topology(w *fntest.World) managed.OpenSearchTopologyParameters {
	return fntest.Get[managed.OpenSearchTopology](w, name).Spec.ForProvider
}

func status(w *fntest.World) v1alpha1.OpenSearchStatus {
	return fntest.As[v1alpha1.OpenSearchInstance](w, w.XR).Status
}

// parts lists what follows the service's name in the names of one kind.
func parts(w *fntest.World, kind string) []string {
	var out []string
	for id := range w.Objects {
		if part, ok := strings.CutPrefix(id, kind+"/"+name); ok {
			out = append(out, strings.TrimPrefix(part, "-"))
		}
	}
	slices.Sort(out)
	return out
}

// ofEachPool maps the names of the pools to something about them.
func ofEachPool[T any](w *fntest.World, get func(managed.StatefulSetParameters) T) map[string]T {
	out := map[string]T{}
	for _, pool := range parts(w, "StatefulSet") {
		out[pool] = get(set(w, pool))
	}
	return out
}

func replicas(w *fntest.World) map[string]int32 {
	return ofEachPool(w, func(p managed.StatefulSetParameters) int32 { return *p.Replicas })
}

func revisions(w *fntest.World) map[string]string {
	return ofEachPool(w, func(p managed.StatefulSetParameters) string { return p.Revision })
}

func volume(pod corev1.PodSpec, name string) corev1.Volume {
	if i := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == name }); i >= 0 {
		return pod.Volumes[i]
	}
	return corev1.Volume{}
}

func readFile(t *testing.T, w *fntest.World, v corev1.Volume, file string) map[string]any {
	t.Helper()
	var out map[string]any
	if err := yaml.UnmarshalStrict([]byte(fntest.Get[corev1.ConfigMap](w, v.ConfigMap.Name).Data[file]), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func settingsOf(t *testing.T, w *fntest.World, pool string) map[string]any {
	t.Helper()
	return readFile(t, w, volume(set(w, pool).Template.Spec, "settings"), opensearchpod.SettingsFile)
}
