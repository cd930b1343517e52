package adapter

import (
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
)

func TestCountingResourcesLeavesTheKindsListEmpty(t *testing.T) {
	standIn := fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(&v1alpha1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}}).Build()
	registry, shared := prometheus.NewRegistry(), &v1alpha1.StatefulSetList{}
	if err := NewMetrics(registry).stateRecorder(standIn, logging.NewNopLogger(), shared).Record(t.Context()); err != nil {
		t.Fatal(err)
	}
	families, err := registry.Gather()
	counted := 0.0
	for _, f := range families {
		if f.GetName() == "crossplane_managed_resource_exists" {
			counted = f.GetMetric()[0].GetGauge().GetValue()
		}
	}
	if counted != 1 {
		t.Errorf("counted %v resources (%v), want 1", counted, err)
	}
	if len(shared.Items) > 0 {
		t.Error("the list that the watches copy was written to")
	}
}
