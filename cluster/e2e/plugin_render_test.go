//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "holdfast.dev/holdfast/cluster/testbed"
	"holdfast.dev/holdfast/fn/service"
)

// composed returns what Crossplane has composed in the namespace, by Kind/name.
func composed(t *testing.T, p *Plugin) map[string]*unstructured.Unstructured {
	t.Helper()
	var list unstructured.UnstructuredList
	Must(t, list.UnmarshalJSON([]byte(Got(p.As("").Kubectl(t.Context(), "", "get", "-o", "json", "-l", "crossplane.io/composite",
		"managed,services,serviceaccounts,configmaps,networkpolicies,deployments,ingresses"))(t))))
	out := map[string]*unstructured.Unstructured{}
	for _, u := range list.Items {
		if u.GetAnnotations()[service.AnnotationRendered] != "" {
			out[u.GetKind()+"/"+u.GetName()] = &u
		}
	}
	return out
}

// agreesWithRender waits until the lab has composed just what render says.
func agreesWithRender(t *testing.T, p *Plugin, manifest string) {
	t.Helper()
	release := Got(p.As("").Kubectl(t.Context(), "", "get", "configurations.pkg.crossplane.io", "-o", "jsonpath={.items[0].spec.package}"))(t)
	var want unstructured.UnstructuredList
	p.JSON(&want, manifest, "render", "-", "--release", release, "--without", "ServiceMonitor,TLSRoute")
	Must(t, Eventually(t.Context(), func() error {
		got := composed(t, p)
		var errs []error
		for _, u := range want.Items {
			id := u.GetKind() + "/" + u.GetName()
			if err := same(t, p, u.DeepCopy(), got[id]); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", id, err))
			}
			delete(got, id)
		}
		for id := range got {
			// render has no cluster, and so does not know that the namespace denies egress.
			if !strings.HasSuffix(id, "-egress") {
				errs = append(errs, fmt.Errorf("render has no %s", id))
			}
		}
		return errors.Join(errs...)
	}))
	t.Logf("The lab composed the %d objects that render gives", len(want.Items))
}

// same has the API server fill in the defaults of want, as if it replaced got.
func same(t *testing.T, p *Plugin, want, got *unstructured.Unstructured) error {
	if got == nil {
		return errors.New("the lab has not composed it")
	}
	want.SetResourceVersion(got.GetResourceVersion())
	if err := p.Update(t.Context(), want, client.DryRunAll); err != nil {
		return err
	}
	own := func(u *unstructured.Unstructured) []any {
		// This hashes what only a running cluster has.
		u = u.DeepCopy()
		unstructured.RemoveNestedField(u.Object, "spec", "template", "metadata", "annotations", "holdfast.dev/started-with")
		out := []any{u.Object["spec"], u.Object["data"]}
		for _, m := range []map[string]string{u.GetLabels(), u.GetAnnotations()} {
			for key, value := range m {
				if !strings.Contains(key, "crossplane.io/") && !strings.HasPrefix(key, "deployment.") && key != service.AnnotationRendered && key != service.AnnotationInForce {
					out = append(out, key+"="+value)
				}
			}
		}
		slices.SortFunc(out[2:], func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		return out
	}
	if diff := cmp.Diff(own(want), own(got)); diff != "" {
		return fmt.Errorf("-render, +lab:\n%s", diff)
	}
	return nil
}

func TestRenderAgreesWithTheLabOnEveryExample(t *testing.T) {
	long(t)
	path := InstallPlugin(t, Root())
	for _, file := range Got(filepath.Glob(filepath.Join(Root(), "examples", "*.yaml")))(t) {
		manifest := Got(Example(filepath.Base(file)))(t)
		// The other examples compose nothing, and the plugin's own tests compare them.
		if !strings.Contains(manifest, "Claim\nmetadata") && !strings.Contains(manifest, "Instance\nmetadata") {
			continue
		}
		// Dashboards and the exporter come once the cluster has formed, which needs one that fits the lab.
		if filepath.Base(file) == "opensearch.yaml" {
			manifest = strings.NewReplacer(`"3.5"`, `"2.19"`, "replicas: 3", "replicas: 1", "cpu: 2, memory: 8Gi", "cpu: 100m, memory: 1Gi").Replace(manifest)
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			b := For(t)
			Must(t, b.GrantS3(t.Context()))
			Must(t, b.Apply(t.Context(), manifest))
			agreesWithRender(t, NewPlugin(t, b, path), manifest)
		})
	}
}
