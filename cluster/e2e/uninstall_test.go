//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/cluster/packages"
	. "holdfast.dev/holdfast/cluster/testbed"
)

// belongings lists all that must outlive Holdfast unchanged: each object, each
// process and each Secret's content.
func belongings(t *testing.T, b *Bed) []string {
	t.Helper()
	return strings.Split(Got(b.Kubectl(t.Context(), "", "get", "pods,pvc,services,serviceaccounts,secrets,configmaps,statefulsets.apps,poddisruptionbudgets.policy,networkpolicies", "-o",
		`go-template={{range .items}}{{.kind}} {{.metadata.name}} {{.metadata.uid}} {{if eq .kind "Secret"}}{{.data}}{{end}}`+
			`{{if eq .kind "Pod"}}{{range .status.containerStatuses}}{{.containerID}}{{end}}{{end}}{{"\n"}}{{end}}`))(t), "\n")
}

func keeps(t *testing.T, b *Bed, when string, before []string) {
	t.Helper()
	if diff := cmp.Diff(before, belongings(t, b)); diff != "" {
		t.Fatalf("%s: -before, +after:\n%s", when, diff)
	}
}

// detach returns the manifest that adopts the service again.
func detach(t *testing.T, p *Plugin, name string) string {
	t.Helper()
	manifest := p.As("").Says(0, "detach "+name, "Detached")
	if left := Got(p.Kubectl(t.Context(), "", "get", "managed", "-o", "name", "-l", "app.kubernetes.io/instance="+name))(t); left != "" {
		t.Fatalf("these are left:\n%s", left)
	}
	return manifest
}

func TestADetachedMariaDBServesAndIsAdoptedAgain(t *testing.T) {
	ctx, m := t.Context(), StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi, reclaimPolicy: Delete}, deletionProtection: true}")
	p, load := NewPlugin(t, m.Bed, InstallPlugin(t, Root())), StartLoad(t, m)
	p.As("").Says(3, "detach orders", "is protected")
	Must(t, m.Change(ctx, `{"deletionProtection": false}`))
	p.Says(1, "detach orders", "needs a cluster administrator")
	before := belongings(t, m.Bed)

	// The first attempt is cut short.
	p.As("").Says(5, "detach orders --timeout 400ms", "run this again")
	manifest := detach(t, p.As(""), "orders")
	Pause(ctx, 2*time.Second) // For the garbage collector to do its worst.
	Must(t, load.AwaitWrite(ctx))
	keeps(t, m.Bed, "detached", before)

	Must(t, m.Apply(ctx, manifest))
	Must(t, m.AwaitApplied(ctx))
	keeps(t, m.Bed, "adopted", before)
	Got(load.Outage(ctx, Kill))(t)
	Must(t, load.Verify(ctx))
}

// This follows docs/install.md. The Logstash is the lab's stand-in.
func TestServicesOutliveAnUninstall(t *testing.T) {
	long(t)
	ctx, path := t.Context(), InstallPlugin(t, Root())
	m := StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi}}")
	// What a token has done is not done again.
	Must(t, m.Annotate(ctx, "holdfast.dev/restart=1", "holdfast.dev/rotate-passwords=1"))
	Got(m.Kubectl(ctx, "", "wait", m.Ref(), "--timeout", Patience.String(), "--for=jsonpath={.status.handled.restart}=1"))(t)
	Must(t, m.AwaitApplied(ctx))
	w := StartOpenSearch(t, Got(Example("opensearch-pools.yaml"))(t))
	sink, l := NewSink(t), For(t).Logstash("LogstashInstance")
	l.Create(t, "replicas: 1, storage: {size: 1Gi}, pipelines: ["+Pipeline("main", HTTPInput, sink.Output())+"]")
	l.AwaitApplied(t)
	load, began := StartLoad(t, m), time.Now()

	beds := map[string]*Bed{m.Name: m.Bed, w.Name: w.Bed, l.Name: l.Bed}
	before, manifests := map[string][]string{}, map[string]string{}
	for name, b := range beds {
		before[name] = belongings(t, b)
		manifests[name] = detach(t, NewPlugin(t, b, path).As(""), name)
	}
	installed := false
	t.Cleanup(func() {
		if !installed {
			Must(t, Lab(context.WithoutCancel(ctx), "load", "--source", Root()))
		}
	})
	uninstall(t, m.Bed)

	Must(t, load.AwaitWrite(ctx))
	w.Await(t, "a document", w.Loads[0].Acknowledges())
	l.Await(t, "the events to arrive", sink.Has(l.Send(t, 0, 5)))
	for name, b := range beds {
		keeps(t, b, "uninstalled", before[name])
	}

	Must(t, Lab(ctx, "load", "--source", Root()))
	installed = true
	for name, b := range beds {
		Must(t, b.Apply(ctx, manifests[name]))
	}
	Must(t, m.AwaitApplied(ctx))
	l.AwaitApplied(t)
	w.Verify(t)
	for name, b := range beds {
		keeps(t, b, "adopted", before[name])
	}
	fmt.Printf("FIGURE %s: longest gap %.2f s\n", t.Name(), load.Acks().LongestGap(began).Seconds())

	// They are managed again.
	w.Change(t, InPool("hot", func(p *service.OpenSearchPool) { p.Storage.Size = new(resource.MustParse("2Gi")) }))
	Got(load.Outage(ctx, Kill))(t)
	Must(t, load.Verify(ctx))
}

func uninstall(t *testing.T, b *Bed) {
	t.Helper()
	ctx := t.Context()
	for _, what := range []string{"configuration.pkg/holdfast-configuration-holdfast", "function.pkg/holdfast-function-holdfast provider.pkg/holdfast-provider-holdfast"} {
		// The provider takes a moment to note that nothing is in use.
		Must(t, Eventually(ctx, func() error {
			_, err := b.Kubectl(ctx, "", append(strings.Fields("delete --ignore-not-found --cascade=foreground "+what), "--timeout", Patience.String())...)
			return err
		}))
	}
	Got(b.Kubectl(ctx, "", "delete", "--namespace", "crossplane-system", "--filename", filepath.Join(filepath.Dir(os.Getenv("KUBECONFIG")), packages.ManifestFile)))(t)
	Must(t, Eventually(ctx, func() error {
		left, err := b.Kubectl(ctx, "", "get", "crds,pods,clusterroles", "--all-namespaces", "-o", "name")
		if err == nil && strings.Contains(left, "holdfast") {
			err = fmt.Errorf("Holdfast is still among:\n%s", left)
		}
		return err
	}))
}
