package packages_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

var installOnce sync.Once

// installed returns a control plane with the install manifest's policies and
// MariaDB's kinds. The other services' kinds are missing, as they are before
// the packages are installed. Crossplane does not run, and its kinds are stand-ins.
func installed(t *testing.T) *controlplane.Plane {
	t.Helper()
	p := controlplane.Get(t)
	installOnce.Do(func() {
		crds := []*extv1.CustomResourceDefinition{
			standInCRD("apiextensions.crossplane.io", "v1beta1", "EnvironmentConfig"),
			standInCRD("apiextensions.crossplane.io", "v1", "CompositeResourceDefinition"),
			standInCRD("pkg.crossplane.io", "v1", "Configuration"),
			standInCRD("pkg.crossplane.io", "v1", "Function"),
			standInCRD("pkg.crossplane.io", "v1", "Provider"),
		}
		for _, name := range []string{"mariadbinstances", "xmariadbs"} {
			crds = append(crds, controlplane.CRDsOf(t, controlplane.ReadFile(t, "package", "configuration", "apis", name+".holdfast.dev.yaml"))...)
		}
		check(t, p.InstallCRDs(crds...))

		c := newCheckout(t)
		check(t, os.CopyFS(c.apis(), os.DirFS("../../package/configuration/apis")))
		for doc := range strings.SplitSeq(string(c.assemble(t).Manifest), "\n---\n") {
			if strings.Contains(doc, "name: holdfast-protect-") || strings.HasSuffix(doc, "name: holdfast-in-use") {
				check(t, p.Apply(t.Context(), "", doc))
			}
		}
	})
	return p
}

func standInCRD(group, version, kind string) *extv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	anything := &extv1.CustomResourceValidation{OpenAPIV3Schema: &extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}}
	return &extv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group},
		Spec: extv1.CustomResourceDefinitionSpec{
			Group: group, Scope: extv1.ClusterScoped, Names: extv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []extv1.CustomResourceDefinitionVersion{{Name: version, Served: true, Storage: true, Schema: anything}},
		},
	}
}

func object(t *testing.T, format string, args ...any) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	check(t, yaml.Unmarshal(fmt.Appendf(nil, format, args...), u))
	return u
}

func create(t *testing.T, c client.Client, format string, args ...any) *unstructured.Unstructured {
	t.Helper()
	u := object(t, format, args...)
	check(t, c.Create(t.Context(), u))
	return u
}

// refused waits until a deletion would be refused in the given words. The API
// server learns of policies and their parameters a moment after they are written.
func refused(t *testing.T, c client.Client, o client.Object, words string) {
	t.Helper()
	controlplane.Eventually(t, func() error { return isRefusal(c.Delete(t.Context(), o, client.DryRunAll), words) })
}

func isRefusal(err error, words string) error {
	if !kerrors.IsForbidden(err) || !strings.Contains(err.Error(), words) {
		return fmt.Errorf("want a refusal with %q, got: %w", words, err)
	}
	return nil
}

func allowed(t *testing.T, c client.Client, o client.Object) {
	t.Helper()
	controlplane.Eventually(t, func() error { return c.Delete(t.Context(), o, client.DryRunAll) })
}
