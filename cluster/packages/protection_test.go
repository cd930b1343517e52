package packages_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/inuse"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

const (
	serviceYAML  = `{apiVersion: holdfast.dev/v1alpha1, kind: %s, metadata: {namespace: %q, name: %s}, spec: {%s}}`
	resourceYAML = `{apiVersion: holdfast.m.crossplane.io/v1alpha1, kind: Credentials, metadata: {namespace: %s, name: %s, %s}, spec: {forProvider: {username: app}}}`
)

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func patch(t *testing.T, c client.Client, o client.Object, json string) {
	t.Helper()
	check(t, c.Patch(t.Context(), o, client.RawPatch(types.MergePatchType, []byte(json))))
}

func ownedBy(o client.Object) string {
	kind := o.GetObjectKind().GroupVersionKind()
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}]", kind.GroupVersion(), kind.Kind, o.GetName(), o.GetUID())
}

func asCrossplane(t *testing.T, p *controlplane.Plane) client.Client {
	t.Helper()
	return asServiceAccount(t, p, "crossplane")
}

func asServiceAccount(t *testing.T, p *controlplane.Plane, name string) client.Client {
	t.Helper()
	cfg := rest.CopyConfig(p.Config)
	cfg.Impersonate = rest.ImpersonationConfig{UserName: "system:serviceaccount:crossplane-system:" + name, Groups: []string{"system:masters"}}
	c, err := client.New(cfg, client.Options{})
	check(t, err)
	return c
}

// protectedClaim returns a claim and its composite, as Crossplane would have bound them.
func protectedClaim(t *testing.T, c client.Client, ns string) (claim, composite *unstructured.Unstructured) {
	t.Helper()
	claim = create(t, c, serviceYAML, "MariaDBClaim", ns, "orders",
		"deletionProtection: true, resourceRef: {apiVersion: holdfast.dev/v1alpha1, kind: XMariaDB, name: "+ns+"}")
	return claim, create(t, c, serviceYAML, "XMariaDB", "", ns,
		"deletionProtection: true, claimRef: {apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, name: orders, namespace: "+ns+"}")
}

func TestAProtectedServiceIsKeptWithItsNamespaceAndResources(t *testing.T) {
	p := installed(t)
	for _, kind := range []string{"MariaDBClaim", "MariaDBInstance"} {
		t.Run(kind, func(t *testing.T) {
			c, ns := p.Client, p.Namespace(t)
			var service, composite *unstructured.Unstructured
			if kind == "MariaDBClaim" {
				service, composite = protectedClaim(t, c, ns)
			} else {
				service = create(t, c, serviceYAML, kind, ns, "orders", "deletionProtection: true")
				composite = service
			}
			neighbour := create(t, c, serviceYAML, kind, ns, "scratch", "")
			part, stranger := create(t, c, resourceYAML, ns, "part", ownedBy(composite)), create(t, c, resourceYAML, ns, "stranger", ownedBy(neighbour))

			refused(t, c, service, kind+" orders is protected: set spec.deletionProtection to false first")
			refused(t, c, composite, kind+" orders")
			refused(t, c, namespace(ns), "it holds the protected "+kind+" orders")
			refused(t, c, part, "it belongs to the protected "+kind+" orders")
			allowed(t, c, neighbour)
			allowed(t, c, stranger)
			allowed(t, c, namespace(p.Namespace(t)))
			allowed(t, asCrossplane(t, p), part)
			check(t, isRefusal(asCrossplane(t, p).Delete(t.Context(), service), "is protected"))
			for _, o := range []client.Object{service, part} {
				check(t, isRefusal(c.DeleteAllOf(t.Context(), o, client.InNamespace(ns)), "protected"))
				check(t, isRefusal(c.Delete(t.Context(), o, client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationOrphan)), "protected"))
			}

			patch(t, c, service, `{"spec": {"deletionProtection": false}}`)
			for _, o := range []client.Object{service, part, namespace(ns)} {
				allowed(t, c, o)
			}
		})
	}
}

func TestACompositeFollowsItsClaimButNotItsXRD(t *testing.T) {
	p := installed(t)
	_, composite := protectedClaim(t, p.Client, p.Namespace(t))
	refused(t, p.Client, composite, "it belongs to the protected MariaDBClaim orders")
	crossplane := asCrossplane(t, p)
	check(t, isRefusal(crossplane.DeleteAllOf(t.Context(), composite), "it belongs to the protected MariaDBClaim"))
	check(t, crossplane.Delete(t.Context(), composite))
}

func TestTheGarbageCollectorLeavesAProtectedService(t *testing.T) {
	if testing.Short() {
		t.Skip("the garbage collector takes 30 s to learn of a new kind")
	}
	p := installed(t)
	c, ns := p.Client, p.Namespace(t)
	owner := create(t, c, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: owner}}`, ns)
	const owned = `{apiVersion: holdfast.dev/v1alpha1, kind: MariaDBInstance, metadata: {namespace: %s, name: %s, %s}, spec: {deletionProtection: %t}}`
	kept, other := create(t, c, owned, ns, "kept", ownedBy(owner), true), create(t, c, owned, ns, "other", ownedBy(owner), false)
	refused(t, c, kept, "is protected")
	awaitGone := func(o client.Object) {
		controlplane.Eventually(t, func() error {
			if err := c.Get(t.Context(), client.ObjectKeyFromObject(o), o); err != nil {
				return client.IgnoreNotFound(err)
			}
			return errors.New(o.GetName() + " is still there")
		})
	}

	check(t, c.Delete(t.Context(), owner))
	awaitGone(other)
	check(t, c.Get(t.Context(), client.ObjectKeyFromObject(kept), kept))
	patch(t, c, kept, `{"spec": {"deletionProtection": false}}`)
	awaitGone(kept)
}

func TestProtectionThatComesTooLateHoldsNoNamespaceUp(t *testing.T) {
	p := installed(t)
	c, ns := p.Client, p.Namespace(t)
	service := create(t, c, serviceYAML, "MariaDBInstance", ns, "orders", "deletionProtection: true")
	part := create(t, c, resourceYAML, ns, "part", ownedBy(service))
	refused(t, c, part, "protected")
	patch(t, c, service, `{"spec": {"deletionProtection": false}}`)
	controlplane.Eventually(t, func() error { return c.Delete(t.Context(), namespace(ns)) })
	patch(t, c, service, `{"spec": {"deletionProtection": true}}`)
	for _, o := range []client.Object{service, part, namespace(ns)} {
		allowed(t, c, o)
	}
}

func TestHoldfastIsNotUninstalledWhileInUse(t *testing.T) {
	p := installed(t)
	c, ns := p.Client, p.Namespace(t)
	pkg := func(kind, name, source string) client.Object {
		return create(t, c, `{apiVersion: pkg.crossplane.io/v1, kind: %s, metadata: {name: %s}, spec: {package: %q}}`, kind, name, source)
	}
	xrd := func(group string) client.Object {
		return create(t, c, `{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: things.%s}, spec: {group: %[1]s}}`, group)
	}
	crd := func(name string) client.Object {
		return object(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s}}`, name)
	}
	ofServices := []client.Object{
		pkg("Configuration", "any-name", "example.com:5000/team/configuration-holdfast:v1.0.0"), pkg("Function", "fn", "example.com/function-holdfast@sha256:00"),
		xrd("holdfast.dev"), crd("mariadbclaims.holdfast.dev"), crd("compositeresourcedefinitions.apiextensions.crossplane.io"),
	}
	ofResources := []client.Object{pkg("Provider", "provider", "example.com/provider-holdfast:v1.0.0"), crd("credentials.holdfast.m.crossplane.io")}
	others := []client.Object{pkg("Provider", "other", "example.com/provider-holdfast-extras:v1.0.0"), xrd("example.com"), crd("environmentconfigs.apiextensions.crossplane.io")}
	expect := func(refusal string, objects ...[]client.Object) {
		t.Helper()
		for _, o := range slices.Concat(objects...) {
			if refusal == "" {
				allowed(t, c, o)
			} else {
				refused(t, c, o, refusal)
			}
		}
	}
	stop := p.Run(t, ns, inuse.Setup)

	alone := create(t, c, resourceYAML, ns, "alone", "")
	expect("in use, by the Credentials "+ns+"/alone", ofResources)
	expect("", ofServices, others)

	part := create(t, c, resourceYAML, ns, "part", "labels: {app.kubernetes.io/managed-by: holdfast, app.kubernetes.io/name: mariadb, app.kubernetes.io/instance: orders}")
	expect("in use, by the mariadb service "+ns+"/orders", ofServices, ofResources)
	expect("", others)
	check(t, isRefusal(c.DeleteAllOf(t.Context(), ofServices[0]), "in use"))

	note := object(t, `{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: holdfast-in-use}}`)
	patch(t, c, note, `{"metadata": {"annotations": {"holdfast.dev/allow-uninstall": "true"}}}`)
	expect("", ofServices, ofResources)
	patch(t, c, note, `{"metadata": {"annotations": null}}`)

	// The refusal needs no provider, and one that starts finds out what it has missed.
	stop()
	expect("in use", ofServices, ofResources)
	check(t, errors.Join(c.Delete(t.Context(), alone), c.Delete(t.Context(), part)))
	p.Run(t, ns, inuse.Setup)
	expect("", ofServices, ofResources)
}

func TestASpareGoesOnlyWithItsServiceOrItsNamespace(t *testing.T) {
	p := installed(t)
	c, ns := p.Client, p.Namespace(t)
	const secretYAML = `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s, labels: {%s}}}`
	const label = wellknown.LabelSpare + `: "true"`
	spare, unlabelled := create(t, c, secretYAML, ns, "db.spare", label), create(t, c, secretYAML, ns, "old.spare", label)

	refused(t, c, spare, "kubectl label secret db.spare holdfast.dev/spare-")
	allowed(t, c, create(t, c, secretYAML, ns, "db", ""))
	allowed(t, asServiceAccount(t, p, "provider-holdfast"), spare)
	check(t, isRefusal(c.DeleteAllOf(t.Context(), spare, client.InNamespace(ns)), "it is the spare"))
	patch(t, c, unlabelled, `{"metadata": {"labels": null}}`)
	allowed(t, c, unlabelled)

	check(t, c.Delete(t.Context(), namespace(ns)))
	controlplane.Eventually(t, func() error { return client.IgnoreNotFound(c.Delete(t.Context(), spare)) })
}

func TestAPruneCannotTakeAClaimsComposite(t *testing.T) {
	p := installed(t)
	c := p.Client
	composite := func() *unstructured.Unstructured {
		ns := p.Namespace(t)
		return create(t, c, serviceYAML, "XMariaDB", "", ns, "claimRef: {apiVersion: holdfast.dev/v1alpha1, kind: MariaDBClaim, name: orders, namespace: "+ns+"}")
	}
	tracked, disposable := composite(), composite()
	patch(t, c, tracked, `{"metadata": {"labels": {"argocd.argoproj.io/instance": "shop"}}}`)
	check(t, c.Status().Patch(t.Context(), disposable, client.RawPatch(types.MergePatchType, []byte(`{"status": {"reclaimPolicy": "Delete"}}`))))

	for _, o := range []client.Object{tracked, disposable} {
		refused(t, c, o, "it belongs to the MariaDBClaim orders: delete that instead")
		allowed(t, asCrossplane(t, p), o)
		patch(t, c, o, `{"metadata": {"annotations": {"holdfast.dev/detaching": "true"}}}`)
		allowed(t, c, o)
	}
	allowed(t, c, composite())
}
