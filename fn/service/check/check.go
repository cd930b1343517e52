// Package check finds the mistakes that a schema cannot, in the Kubernetes
// values that a spec or the catalog passes through. Crossplane skips an object
// that the API server would refuse, and the claim would never hear why.
package check

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

// Sorted returns the errors in an order that is always the same. Many come from
// walking a map, and a message that changed would keep status busy.
func Sorted(errs field.ErrorList) field.ErrorList {
	return slices.SortedFunc(slices.Values(errs), func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
}

// All returns the errors as one, or nil.
func All(errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return Sorted(errs).ToAggregate()
}

var (
	reservedLabel = regexp.MustCompile(`^(([^/]*\.)?(holdfast\.dev|crossplane\.io)/|(statefulset|apps|service)\.kubernetes\.io/|` +
		`app\.kubernetes\.io/(name|instance|managed-by)$|controller-revision-hash$)`)
	reservedAnnotation = regexp.MustCompile(`^(([^/]*\.)?(holdfast\.dev|crossplane\.io)/|(pv|volume(\.alpha|\.beta)?)\.kubernetes\.io/)`)
)

// Labels checks labels that are to be added to Holdfast's objects.
func Labels(path *field.Path, labels map[string]string) field.ErrorList {
	return append(metavalidation.ValidateLabels(labels, path), reserved(path, labels, reservedLabel)...)
}

// Annotations checks annotations that are to be added to Holdfast's objects.
func Annotations(path *field.Path, annotations map[string]string) field.ErrorList {
	errs := append(apivalidation.ValidateAnnotations(annotations, path), reserved(path, annotations, reservedAnnotation)...)
	for key, profile := range annotations {
		confined := profile == corev1.DeprecatedAppArmorBetaProfileRuntimeDefault || strings.HasPrefix(profile, corev1.DeprecatedAppArmorBetaProfileNamePrefix)
		if strings.HasPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix) && !confined {
			errs = append(errs, field.Invalid(path.Key(key), profile, "pods keep to the restricted profile: write runtime/default or localhost/<profile>"))
		}
	}
	return errs
}

func reserved(path *field.Path, m map[string]string, keys *regexp.Regexp) field.ErrorList {
	var errs field.ErrorList
	for key := range m {
		if keys.MatchString(key) {
			errs = append(errs, field.Forbidden(path.Key(key), "Holdfast, Crossplane or Kubernetes relies on this key: choose another"))
		}
	}
	return errs
}

// Peers checks the sources of a NetworkPolicy's rule.
func Peers(path *field.Path, peers []networkingv1.NetworkPolicyPeer) field.ErrorList {
	var errs field.ErrorList
	for i, p := range peers {
		at, opts := path.Index(i), metavalidation.LabelSelectorValidationOptions{}
		if (p.PodSelector != nil || p.NamespaceSelector != nil) == (p.IPBlock != nil) {
			errs = append(errs, field.Required(at, "write podSelector, namespaceSelector or both, or else ipBlock alone"))
		}
		errs = append(errs, metavalidation.ValidateLabelSelector(p.PodSelector, opts, at.Child("podSelector"))...)
		errs = append(errs, metavalidation.ValidateLabelSelector(p.NamespaceSelector, opts, at.Child("namespaceSelector"))...)
		if p.IPBlock != nil {
			errs = append(errs, block(at.Child("ipBlock"), *p.IPBlock)...)
		}
	}
	return errs
}

func block(path *field.Path, b networkingv1.IPBlock) field.ErrorList {
	outer, err := netip.ParsePrefix(b.CIDR)
	if err != nil || outer != outer.Masked() {
		return field.ErrorList{field.Invalid(path.Child("cidr"), b.CIDR, "write a range by its first address, such as 10.1.0.0/16 or 10.1.2.3/32")}
	}
	var errs field.ErrorList
	for i, cidr := range b.Except {
		inner, err := netip.ParsePrefix(cidr)
		wellFormed := err == nil && inner == inner.Masked()
		inside := outer.Contains(inner.Addr()) && inner.Bits() > outer.Bits()
		if !wellFormed || !inside {
			errs = append(errs, field.Invalid(path.Child("except").Index(i), cidr, "write a smaller range inside "+b.CIDR))
		}
	}
	return errs
}

// Resources checks that no request is above its limit.
func Resources(path *field.Path, r v1alpha1.Resources) field.ErrorList {
	var errs field.ErrorList
	limits := r.Limits.List()
	for name, request := range r.Requests.List() {
		if limit, ok := limits[name]; ok && request.Cmp(limit) > 0 {
			errs = append(errs, field.Invalid(path.Child("requests", string(name)), request.String(), fmt.Sprintf("write at most the limit, %s, or raise that", &limit)))
		}
	}
	return errs
}

// Within checks amounts against the platform's limits. It accepts an amount that is
// already running, so that lowering a limit affects no existing service.
func Within(path *field.Path, want, running, limits corev1.ResourceList) field.ErrorList {
	var errs field.ErrorList
	for name, amount := range want {
		if limit, ok := limits[name]; ok && amount.Cmp(limit) > 0 && amount.Cmp(running[name]) > 0 {
			errs = append(errs, field.Invalid(path.Child(string(name)), amount.String(), fmt.Sprintf("write at most %s, the platform's limit", &limit)))
		}
	}
	return errs
}
