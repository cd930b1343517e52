package fleet

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

const (
	providerUser   = "system:serviceaccount:crossplane-system:provider-holdfast"
	crossplaneUser = "system:serviceaccount:crossplane-system:crossplane"
)

// A cast is the control plane with the install manifest's roles and policies, as each user has it.
type cast struct {
	admin, provider, author, approver *controlplane.Plane
}

var (
	everyone cast
	castOnce sync.Once
)

func plane(t *testing.T) cast {
	t.Helper()
	p := controlplane.Get(t)
	castOnce.Do(func() {
		xrd := func(path ...string) string { return controlplane.ReadFile(t, path...) }
		must(t, p.InstallCRDs(slices.Concat(
			controlplane.CRDsOf(t, xrd("package/configuration/apis/xmariadbs.holdfast.dev.yaml")),
			controlplane.CRDsOf(t, xrd("package/configuration/apis/mariadbinstances.holdfast.dev.yaml")),
			controlplane.CRDsOf(t, xrd("internal/controller/fleet/testdata/website.yaml")))...))
		for _, file := range []string{
			"internal/controller/fleet/testdata/crossplane.yaml", "internal/controller/fleet/testdata/people.yaml",
			"package/install/rbac.yaml", "package/install/fleet-rbac.yaml", "package/install/fleet-admission.yaml",
		} {
			must(t, p.Install(t.Context(), controlplane.ReadFile(t, file)))
		}
		everyone = cast{admin: p, provider: p.As(t, providerUser), author: p.As(t, "author"), approver: p.As(t, "approver")}
		awaitPolicies(t)
	})
	return everyone
}

// awaitPolicies waits for the roles to be aggregated, and for the last policy to be in force.
func awaitPolicies(t *testing.T) {
	ctx, p := t.Context(), everyone.admin
	must(t, p.Apply(ctx, "", controlplane.ReadFile(t, "examples", "fleetupdate.yaml")))
	fu := &v1alpha1.FleetUpdate{}
	must(t, p.Client.Get(ctx, client.ObjectKey{Name: "mariadb-10-11-19"}, fu))
	controlplane.Eventually(t, func() error {
		return errors.Join(
			everyone.provider.Client.List(ctx, &corev1.NamespaceList{}),
			says(p.Client.Status().Update(ctx, fu.DeepCopy(), client.DryRunAll), "only Holdfast's provider"))
	})
	must(t, p.Client.Delete(context.WithoutCancel(ctx), fu))
}

func must(t controlplane.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// says returns nil if err has the words, or if both are empty.
func says(err error, words string) error {
	switch {
	case words == "":
		return err
	case err == nil:
		return errors.New("no error, and want: " + words)
	case !strings.Contains(err.Error(), words):
		return errors.Join(err, errors.New("want: "+words))
	}
	return nil
}
