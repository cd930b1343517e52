package fn_test

import (
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
	corev1 "k8s.io/api/core/v1"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/fn"
	"holdfast.dev/holdfast/fn/fntest"
	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// The tests here follow a service named db through its life. They stand beside
// the function, for fn/service may not import an engine to test itself with.

const (
	agentImage  = "registry.example.com/holdfast/agent:v1.0.0"
	name        = "db-mariadb"
	setID       = "StatefulSet/" + name
	topologyID  = "MariaDBTopology/" + name
	recordID    = "ConfigMap/" + name + "-record"
	accepted    = "Accepted"
	progressing = "Progressing"
	degraded    = "Degraded"
)

func manifest(kind, spec string) string {
	return "{apiVersion: holdfast.dev/v1alpha1, kind: " + kind + ", metadata: {name: db}, spec: {" + spec + "}}"
}

// applied returns a claim that has yet to be reconciled.
func applied(t testing.TB, spec string) *fntest.World {
	t.Helper()
	return fntest.New(t, fn.New(agentImage, logging.NewNopLogger()), manifest("MariaDBClaim", spec))
}

// running returns a claim that is live.
func running(t testing.TB, spec string) *fntest.World {
	t.Helper()
	w := applied(t, spec)
	w.Converge()
	wantCondition(t, w, "The service starts.", accepted, "True")
	return w
}

// applyAgain replaces the claim with one of the same name, once the first has gone.
func applyAgain(w *fntest.World, spec string) {
	w.Apply(manifest("MariaDBClaim", spec))
	w.Collect()
	w.Reconcile()
}

func set(w *fntest.World) managed.StatefulSetParameters {
	return fntest.Get[managed.StatefulSet](w, name).Spec.ForProvider
}

func pod(w *fntest.World) corev1.PodSpec { return set(w).Template.Spec }

func topology(w *fntest.World) managed.MariaDBTopologyParameters {
	return fntest.Get[managed.MariaDBTopology](w, name).Spec.ForProvider
}

func status(w *fntest.World) v1alpha1.MariaDBStatus {
	return fntest.As[v1alpha1.MariaDBInstance](w, w.XR).Status
}

func configMapName(w *fntest.World) string {
	for _, v := range pod(w).Volumes {
		if v.ConfigMap != nil {
			return v.ConfigMap.Name
		}
	}
	return ""
}

func optionFile(w *fntest.World) string {
	return fntest.Get[corev1.ConfigMap](w, configMapName(w)).Data[mariadbpod.ConfigFile]
}

var (
	equal         = fntest.Equal
	wantCondition = fntest.WantCondition
	wantNothing   = fntest.WantNothing
)
