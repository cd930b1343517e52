package packages

import (
	"fmt"
	"slices"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	pkgv1 "github.com/crossplane/crossplane/apis/v2/pkg/v1"
	pkgv1beta1 "github.com/crossplane/crossplane/apis/v2/pkg/v1beta1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// manifest returns what a package cannot carry: roles, admission policies and runtime configuration.
func (s *source) manifest(o Options) ([]byte, error) {
	read := []string{"get", "list", "watch"}
	write := []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}
	const aggregateTo = "rbac.authorization.k8s.io/aggregate-to-"

	objects := []runtime.Object{
		s.serviceRole("holdfast:view", read, aggregateTo+"view"),
		s.serviceRole("holdfast:edit", write, aggregateTo+"edit", aggregateTo+"admin"),
		s.serviceRole("holdfast:service-binding", read, "servicebinding.io/controller"),
	}
	// An ImageConfig is the only way to give a dependency a runtime configuration or a pull secret.
	for _, repository := range []string{Provider, Function} {
		c := imageConfig(o, repository, repository)
		c.Spec.Runtime = &pkgv1beta1.ImageRuntime{ConfigReference: &pkgv1beta1.RuntimeConfigReference{Name: repository}}
		objects = append(objects, c)
	}
	if o.PullSecret != "" {
		// An object of its own, which a later manifest without a pull secret leaves alone:
		// Crossplane cannot stop an old revision once the pull secret that it used is unset.
		c := imageConfig(o, "holdfast-pull-secret", Provider, Function, Configuration)
		c.Spec.Registry = &pkgv1beta1.RegistryConfig{
			Authentication: &pkgv1beta1.RegistryAuthentication{PullSecretRef: corev1.LocalObjectReference{Name: o.PullSecret}},
		}
		objects = append(objects, c)
	}
	derived, err := marshal(append(objects, s.protection()...)...)
	header := fmt.Appendf(nil, "# Apply this, then install the package:\n#   %s\n", o.InstallCommand())
	return slices.Concat(header, s.install, derived), err
}

// Packages returns the objects by which Crossplane installs some of the release's
// packages, under the names by which they refer to each other.
func (o Options) Packages(repositories ...string) ([]byte, error) {
	kinds := map[string]string{Provider: pkgv1.ProviderKind, Function: pkgv1.FunctionKind, Configuration: pkgv1.ConfigurationKind}
	var objects []runtime.Object
	for _, repository := range repositories {
		u := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"package": o.Ref(repository)}}}
		u.SetGroupVersionKind(pkgv1.SchemeGroupVersion.WithKind(kinds[repository]))
		u.SetName(o.ObjectName(repository))
		objects = append(objects, u)
	}
	return marshal(objects...)
}

// InstallCommand returns the command that installs the release once its manifest is applied.
func (o Options) InstallCommand() string {
	return "crossplane xpkg install configuration " + o.Ref(Configuration)
}

// serviceRole grants verbs on the kinds that app teams write, and never on managed
// resources: whoever may write those borrows the provider's rights.
func (s *source) serviceRole(name string, verbs []string, labels ...string) *rbacv1.ClusterRole {
	role := &rbacv1.ClusterRole{
		TypeMeta:   typeMeta(rbacv1.SchemeGroupVersion.WithKind("ClusterRole")),
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{}},
	}
	for _, label := range labels {
		role.Labels[label] = "true"
	}
	for _, xrd := range s.xrds {
		if resources := namespacedResources(&xrd); resources != nil {
			role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{xrd.Spec.Group}, Resources: resources, Verbs: verbs})
		}
	}
	return role
}

// namespacedResources returns the claim or the namespaced XR that an XRD defines, if any.
func namespacedResources(xrd *xpextv1.CompositeResourceDefinition) []string {
	// With no scope given, version 1 of the API means LegacyCluster and version 2 Namespaced.
	namespaced := xrd.APIVersion != xpextv1.SchemeGroupVersion.String()
	if xrd.Spec.Scope != nil {
		namespaced = *xrd.Spec.Scope == xpextv1.CompositeResourceScopeNamespaced
	}
	var plural string
	switch {
	case xrd.Spec.ClaimNames != nil:
		plural = xrd.Spec.ClaimNames.Plural
	case namespaced:
		plural = xrd.Spec.Names.Plural
	default:
		return nil
	}
	for _, v := range xrd.Spec.Versions {
		if v.Subresources != nil && v.Subresources.Scale != nil {
			return []string{plural, plural + "/scale"}
		}
	}
	return []string{plural}
}

func imageConfig(o Options, name string, repositories ...string) *pkgv1beta1.ImageConfig {
	c := &pkgv1beta1.ImageConfig{
		TypeMeta:   typeMeta(pkgv1beta1.ImageConfigGroupVersionKind),
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}
	for _, repository := range repositories {
		c.Spec.MatchImages = append(c.Spec.MatchImages, pkgv1beta1.ImageMatch{Type: pkgv1beta1.Prefix, Prefix: o.Registry + "/" + repository})
	}
	return c
}
