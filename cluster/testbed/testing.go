package testbed

import (
	"context"
	"os"
	"sync"
	"testing"
)

// denyEgress leaves pods the servers that tests run on the control machine, and not its DNS.
const denyEgress = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny-egress}, spec: {podSelector: {}, policyTypes: [Egress],
	egress: [{to: [{ipBlock: {cidr: 10.99.0.1/32}}], ports: [{port: 1024, endPort: 65535}]}]}}`

// For returns a namespace with egress denied that lasts as long as a test, and is then searched for
// leaked secrets. If the test fails, what is in it is logged; HOLDFAST_KEEP then
// leaves it there to be looked at.
func For(t *testing.T) *Bed {
	t.Helper()
	b, err := New(t.Context(), "test-")
	Must(t, err)
	// The first release's members cannot run in such a namespace.
	if os.Getenv("HOLDFAST_OLDER") == "" {
		Must(t, b.Apply(t.Context(), denyEgress))
	}
	if os.Getenv(AssignedIDs) != "" {
		b.AssignIDs(t)
	}
	t.Cleanup(func() {
		ctx, admin := context.WithoutCancel(t.Context()), Bed{Namespace: b.Namespace}
		if t.Failed() {
			for _, args := range [][]string{
				{"get", "pods,pvc,managed", "-o", "wide"},
				{"get", "events", "--sort-by", ".lastTimestamp", "--field-selector", "involvedObject.apiVersion=holdfast.m.crossplane.io/v1alpha1"},
				{"logs", "-l", "app.kubernetes.io/managed-by=holdfast", "--tail", "25", "--prefix", "--max-log-requests", "10"},
			} {
				out, err := admin.Kubectl(ctx, "", args...)
				t.Logf("kubectl %v: %v\n%s", args, err, out)
			}
			// Again, for the end of the output is what gets read.
			if cause, ok := causes.Load(t); ok {
				t.Log("The test ended on:", cause)
			}
			if os.Getenv("HOLDFAST_KEEP") != "" {
				return
			}
		}
		b.WantNoLeak(t)
		Must(t, b.Close(ctx))
	})
	return b
}

// AssignedIDs is a variable that has For call AssignIDs.
const AssignedIDs = "HOLDFAST_ASSIGNED_IDS"

// AssignIDs marks the namespace as OpenShift does. Nothing on the lab enforces them.
func (b *Bed) AssignIDs(t *testing.T) {
	t.Helper()
	Got(b.Kubectl(t.Context(), "", "annotate", "--overwrite", "namespace", b.Namespace, "openshift.io/sa.scc.uid-range=1000680000/10000"))(t)
}

// causes has the error that Must ended each test on.
var causes sync.Map

// Must ends a test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		causes.LoadOrStore(t, err)
		t.Fatal(err)
	}
}

// Got returns a value, and ends the test on its error: Got(f())(t).
func Got[V any](v V, err error) func(*testing.T) V {
	return func(t *testing.T) V {
		t.Helper()
		Must(t, err)
		return v
	}
}

// StartMariaDB applies a claim with the given spec, in YAML's flow style, and
// waits until it is whole.
func StartMariaDB(t *testing.T, spec string) *Database {
	t.Helper()
	m := For(t).MariaDB("MariaDBClaim", "orders")
	Must(t, m.Apply(t.Context(), "{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, metadata: {name: orders}, spec: "+spec+"}"))
	Must(t, m.AwaitApplied(t.Context()))
	return m
}

// StartLoad starts writers that the end of the test stops, if nothing has.
func StartLoad(t *testing.T, m *Database) *Load {
	t.Helper()
	l := Got(m.Load(t.Context(), Paced))(t)
	t.Cleanup(l.Stop)
	return l
}

// PatchCatalog merges YAML into the lab's catalog until the test ends.
func (b *Bed) PatchCatalog(t *testing.T, data string) {
	t.Helper()
	patch := func(ctx context.Context, kind, text string) {
		Got(b.Kubectl(ctx, "", "patch", "environmentconfig/holdfast", "--type", kind, "--patch", text))(t)
	}
	before := Got(b.Kubectl(t.Context(), "", "get", "environmentconfig/holdfast", "-o", "jsonpath={.data}"))(t)
	patch(t.Context(), "merge", "data: "+data)
	t.Cleanup(func() {
		patch(context.WithoutCancel(t.Context()), "json", `[{"op": "replace", "path": "/data", "value": `+before+`}]`)
	})
}
