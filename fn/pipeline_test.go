package fn_test

import (
	"maps"
	"slices"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/resource"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"
)

func TestFirstCall(t *testing.T) {
	for name, spec := range map[string]string{"Good": "users: [{name: app_ro}]", "Bad": `users: [{name: app_ro}], version: "9"`} {
		t.Run(name, func(t *testing.T) {
			w := applied(t, spec)
			rsp, err := w.Function.RunFunction(t.Context(), w.Request())
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "Nothing is decided before the answers are in.", 0, len(rsp.GetResults())+len(rsp.GetConditions())+len(rsp.GetDesired().GetResources()))

			asked := slices.Sorted(maps.Keys(rsp.GetRequirements().GetResources()))
			equal(t, "Every name is asked for at once.", []string{
				"CertificateSet/db-mariadb", "ConfigMap/" + configMapName(running(t, "")), "ConfigMap/db-mariadb-record",
				"Credentials/db-mariadb", "Credentials/db-mariadb-admin", "Credentials/db-mariadb-user-app-ro",
				"EnvironmentConfig/holdfast", "MariaDBTopology/db-mariadb", "Namespace/shop", "NetworkPolicy/*", "NetworkPolicy/db-mariadb", "PodDisruptionBudget/db-mariadb",
				"Service/db-mariadb", "Service/db-mariadb-members", "Service/db-mariadb-read", "ServiceAccount/db-mariadb", "ServiceAccount/default", "StatefulSet/db-mariadb",
			}, asked)
		})
	}
}

func TestEverythingIsRenderedInOneReconcile(t *testing.T) {
	w := applied(t, "")
	w.Reconcile()
	first := slices.Sorted(maps.Keys(w.Response.GetDesired().GetResources()))
	equal(t, "One call asks, and the next renders.", 2, w.Calls)
	w.Converge()
	equal(t, "Nothing waits for another resource.", first, slices.Sorted(maps.Keys(w.Response.GetDesired().GetResources())))
}

func TestConvergedIsQuiet(t *testing.T) {
	w := running(t, "config: {max_connections: 10, wait_timeout: 60}")
	w.Edit(`spec: {commonMetadata: {labels: {"a b": c, "d e": f, "g h": i}}}`)
	w.Converge()
	before := w.Response
	for range 20 {
		w.Reconcile()
		if diff := cmp.Diff(before, w.Response, protocmp.Transform()); diff != "" {
			t.Fatalf("The same world gives the same response, its messages included: -before, +after:\n%s", diff)
		}
	}
}

func TestEarlierStepsArePassedOn(t *testing.T) {
	theirs := &fnv1.Resource{Resource: resource.MustStructJSON(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "dashboard", "namespace": "shop"}}`)}
	earlier := &fnv1.State{
		Composite: &fnv1.Resource{Resource: resource.MustStructJSON(`{"status": {"theirs": "kept"}}`), ConnectionDetails: map[string][]byte{"k": []byte("v")}},
		Resources: map[string]*fnv1.Resource{"dashboard": theirs},
	}
	w := applied(t, "")
	w.Earlier = earlier
	w.Converge()

	desired := w.Response.GetDesired()
	if diff := cmp.Diff(theirs, desired.GetResources()["dashboard"], protocmp.Transform()); diff != "" {
		t.Errorf("Their resource is untouched: -want, +got:\n%s", diff)
	}
	equal(t, "Their status stays beside ours.", "kept", desired.GetComposite().GetResource().AsMap()["status"].(map[string]any)["theirs"])
	equal(t, "Their connection details stay.", earlier.GetComposite().GetConnectionDetails(), desired.GetComposite().GetConnectionDetails())
	equal(t, "Their resource has its say in readiness.", false, w.Ready())

	req := w.Request()
	req.Context = resource.MustStructJSON(`{"theirs": "kept"}`)
	rsp, err := w.Function.RunFunction(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "Their context reaches later steps.", map[string]any{"theirs": "kept"}, rsp.GetContext().AsMap())
}

func TestWhatCannotBeRendered(t *testing.T) {
	cases := map[string]struct {
		reason, manifest, want string
		fatal                  bool
	}{
		"NoClaim":     {reason: "It has no namespace to render into.", manifest: manifest("XMariaDB", ""), want: "False NoClaim: An XMariaDB needs a claim"},
		"UnknownKind": {reason: "A platform's own kind has another spec.", manifest: manifest("OtherInstance", ""), want: "False CannotRender: This function does not render", fatal: true},
		"Undecodable": {reason: "Guessing could delete something.", manifest: manifest("MariaDBInstance", "storage: {size: 1GB}"), want: "False CannotRender", fatal: true},
		"Number":      {reason: "10.10 is never read as 10.1.", manifest: manifest("MariaDBInstance", "version: 10.10"), want: "False CannotRender", fatal: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := applied(t, "")
			w.Apply(tc.manifest)
			w.Reconcile()
			wantCondition(t, w, tc.reason, accepted, tc.want)
			equal(t, tc.reason, tc.fatal, w.Fatal())
			equal(t, tc.reason, 0, len(w.Objects))
		})
	}
}

func TestCrossplaneThatCannotFetch(t *testing.T) {
	w := running(t, "")
	req := w.Request()
	req.Meta = &fnv1.RequestMeta{Capabilities: []fnv1.Capability{fnv1.Capability_CAPABILITY_CAPABILITIES}}
	var err error
	w.Response, err = w.Function.RunFunction(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "It would take the empty first response as final, and delete everything.", true, w.Fatal())
}
