package controlplane_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

func TestNativeStatefulSetBecomesReady(t *testing.T) {
	p := controlplane.Get(t)
	ns := p.Namespace(t)
	if err := p.Apply(t.Context(), ns, `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: web}]}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`); err != nil {
		t.Fatal(err)
	}
	controlplane.Eventually(t, func() error {
		set := &appsv1.StatefulSet{}
		if err := p.Client.Get(t.Context(), client.ObjectKey{Namespace: ns, Name: "web"}, set); err != nil {
			return err
		}
		if set.Status.ReadyReplicas != 2 {
			return fmt.Errorf("%d pods are ready", set.Status.ReadyReplicas)
		}
		return nil
	})
}

// This is the mapper that kubectl resolves names with.
func TestPlainNamesKeepMeaningTheNativeKinds(t *testing.T) {
	p := controlplane.Get(t)
	groups, err := restmapper.GetAPIGroupResources(discovery.NewDiscoveryClientForConfigOrDie(p.Config))
	if err != nil {
		t.Fatal(err)
	}
	mapper := restmapper.NewDiscoveryRESTMapper(groups)
	for name, want := range map[string]string{"statefulset": "apps", "persistentvolumeclaims": "", "poddisruptionbudget": "policy"} {
		if got, err := mapper.ResourceFor(schema.GroupVersionResource{Resource: name}); err != nil || got.Group != want {
			t.Errorf("%s resolves to %v, %v; want the group %q", name, got, err, want)
		}
	}
}
