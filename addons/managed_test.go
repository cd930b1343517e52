package addons

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/addons/healthtest"
	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/workload/budget"
	"holdfast.dev/holdfast/internal/controller/workload/certificate"
	"holdfast.dev/holdfast/internal/controller/workload/credentials"
	"holdfast.dev/holdfast/internal/controller/workload/statefulset"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// oneOfEach returns a managed resource of every kind that has a CRD.
func oneOfEach(t *testing.T) map[string]*unstructured.Unstructured {
	t.Helper()
	claim := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal([]byte(`{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: PersistentVolumeClaim, metadata: {name: files},
  spec: {forProvider: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}`), claim))
	all := map[string]*unstructured.Unstructured{claim.GetKind(): claim}
	for _, example := range serviceExamples {
		s := newService(t, controlplane.ReadFile(t, "examples", example))
		s.run()
		for _, id := range slices.Sorted(maps.Keys(s.Objects)) {
			if u := s.Objects[id]; u.GroupVersionKind().Group == v1alpha1.GroupVersion.Group && all[u.GetKind()] == nil {
				u.SetOwnerReferences(nil)
				all[u.GetKind()] = u
			}
		}
	}
	crds, err := os.ReadDir(controlplane.Path("package", "provider", "crds"))
	must(t, err)
	crds = slices.DeleteFunc(crds, func(f os.DirEntry) bool { return !strings.HasPrefix(f.Name(), v1alpha1.GroupVersion.Group) })
	if len(all) != len(crds) {
		t.Fatalf("there are %d managed kinds, and examples of only %v", len(crds), slices.Sorted(maps.Keys(all)))
	}
	return all
}

func read(t *testing.T, c client.Client, u *unstructured.Unstructured) string {
	t.Helper()
	must(t, c.Get(t.Context(), client.ObjectKeyFromObject(u), u))
	return healthtest.Read(t, u)
}

func patch(t *testing.T, c client.Client, u *unstructured.Unstructured, merge string) {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(merge))
	must(t, err)
	must(t, c.Patch(t.Context(), u, client.RawPatch(types.MergePatchType, data)))
}

// The reconciler that all kinds share runs here with a stand-in for each kind's
// external client, which can put it in any state.
func TestManagedResourcesAreReadRightly(t *testing.T) {
	p := controlplane.Get(t)
	ns := p.Namespace(t)
	for kind, u := range oneOfEach(t) {
		t.Run(kind, func(t *testing.T) {
			var says []xpv2.Condition
			var fails error
			external := managed.TypedExternalClientFns[resource.Managed]{
				ObserveFn: func(_ context.Context, mg resource.Managed) (managed.ExternalObservation, error) {
					condition.Set(mg, says...)
					return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: true}, fails
				},
				DisconnectFn: func(context.Context) error { return nil },
			}
			empty, err := p.Client.Scheme().New(u.GroupVersionKind())
			must(t, err)
			r, err := adapter.NewReconciler(adapter.Clients{Client: p.Client, Live: p.Client}, adapter.Options{}, adapter.Kind[resource.Managed]{
				Object:   empty.(resource.Managed),
				External: func(adapter.Clients) managed.TypedExternalClient[resource.Managed] { return external },
			})
			must(t, err)
			is := func(reason, want string) {
				t.Helper()
				if got := read(t, p.Client, u); got != want {
					t.Errorf("%s\ngot %s, want %s: %v", reason, got, want, u.Object["status"])
				}
			}
			after := func(reason, want string, conditions ...xpv2.Condition) {
				t.Helper()
				says = conditions
				_, err := r.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKeyFromObject(u)})
				must(t, err)
				is(reason, want)
			}
			const underWay, done, failed = "InProgress Progressing", "Current Healthy", "Failed Degraded"

			u.SetNamespace(ns)
			must(t, p.Client.Create(t.Context(), u))
			is("The provider has not seen it.", underWay)
			after("It is starting.", underWay, xpv2.Unavailable(), condition.Accepted(), condition.Progressing("Starting", ""))
			after("It has settled.", done, xpv2.Available(), condition.Settled())
			before := u.GetResourceVersion()
			after("It stays so.", done, condition.Settled())
			if u.GetResourceVersion() != before {
				t.Error("a settled resource was written")
			}
			after("It is at risk.", "Current Degraded", condition.Degraded("MemberUnhealthy", ""))
			after("A part is refused, and the rest runs.", failed, condition.Healthy(), condition.Refused("CannotShrink", ""))

			patch(t, p.Client, u, "spec: {managementPolicies: [Observe, Create, Update, LateInitialize]}")
			is("The refusal is of the spec before.", underWay)
			after("A pass that is unsure leaves the conditions be.", underWay)
			after("It rolls, and is Ready meanwhile.", underWay, condition.Accepted(), condition.Progressing("Updating", ""))
			after("The roll halts.", failed, condition.Progressing("Halted", ""))
			fails = errors.New("no")
			after("An error is retried.", "InProgress Degraded", condition.Settled())
			fails = nil
			after("And ends.", done)

			patch(t, p.Client, u, `metadata: {annotations: {crossplane.io/paused: "true"}}`)
			after("Crossplane's pause stops all.", "InProgress Suspended")
			must(t, p.Client.Delete(t.Context(), u))
			is("It is being deleted.", "Terminating Progressing")
		})
	}
}

func TestRealControllersEndAsCurrent(t *testing.T) {
	p := controlplane.Get(t)
	ns, all := p.Namespace(t), oneOfEach(t)
	p.Run(t, ns, statefulset.Setup, volume.Setup, budget.Setup, credentials.Setup, certificate.Setup)
	await := func(kind, want string) {
		t.Helper()
		controlplane.Eventually(t, func() error {
			if got := read(t, p.Client, all[kind]); got != want {
				return fmt.Errorf("%s is %s, want %s: %v", kind, got, want, all[kind].Object["status"])
			}
			return nil
		})
	}
	kinds := []string{"CertificateSet", "Credentials", "StatefulSet", "PodDisruptionBudget", "PersistentVolumeClaim"}
	for _, kind := range kinds {
		all[kind].SetNamespace(ns)
		must(t, p.Client.Create(t.Context(), all[kind]))
	}
	for _, kind := range kinds {
		await(kind, "Current Healthy")
	}
	patch(t, p.Client, all["PersistentVolumeClaim"], "spec: {forProvider: {resources: {requests: {storage: 1Mi}}}}")
	await("PersistentVolumeClaim", "Failed Degraded")
}
