package certificate

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
)

// The schema's defaults, for a resource that has not been through it.
const (
	defaultDuration   = 90 * 24 * time.Hour
	defaultCADuration = 3650 * 24 * time.Hour
)

type snapshot struct {
	writer       secret.Writer
	caName       string
	certificates []v1alpha1.Certificate
	duration     time.Duration
	caDuration   time.Duration
	// secrets are those that the spec names, and those that an earlier one did.
	secrets secret.ByName
}

func newSnapshot(mg *v1alpha1.CertificateSet) snapshot {
	spec := mg.Spec.ForProvider
	return snapshot{
		writer: secret.Writer{
			Owner:       kube.Owner{Kind: v1alpha1.CertificateSetKind, Name: mg.Name},
			Namespace:   mg.Namespace,
			Labels:      spec.Labels,
			Annotations: spec.Annotations,
		},
		caName:       caName(mg),
		certificates: spec.Certificates,
		duration:     ptr.Deref(spec.Duration, metav1.Duration{Duration: defaultDuration}).Duration,
		caDuration:   ptr.Deref(spec.CADuration, metav1.Duration{Duration: defaultCADuration}).Duration,
	}
}

func (s snapshot) holdsCA(name string) bool {
	return name == s.caName || name == secret.SpareName(s.caName)
}

func (s snapshot) writes(name string) bool {
	return s.holdsCA(name) || slices.ContainsFunc(s.certificates, func(c v1alpha1.Certificate) bool { return c.SecretName == name })
}

func (s snapshot) reads(name string) bool {
	return slices.ContainsFunc(s.certificates, func(c v1alpha1.Certificate) bool {
		return c.FromSecretRef != nil && c.FromSecretRef.Name == name
	})
}

// departed returns the Secrets of certificates that have left the spec.
func (s snapshot) departed() []*corev1.Secret {
	var out []*corev1.Secret
	for _, name := range slices.Sorted(maps.Keys(s.secrets)) {
		inSpec := s.writes(name) || s.reads(name)
		if x := s.secrets[name]; s.writer.Owner.IsOriginal(x) && !inSpec && x.DeletionTimestamp == nil {
			out = append(out, x)
		}
	}
	return out
}

// reclaim spares a Secret that the user supplies, even one that began as a copy
// of the set's own and so has its owner annotation.
func (s snapshot) reclaim(policy v1alpha1.ReclaimPolicy) secret.Plan {
	own := maps.Clone(s.secrets)
	maps.DeleteFunc(own, func(name string, _ *corev1.Secret) bool { return s.reads(name) && !s.writes(name) })
	return secret.Reclaim(s.writer.Owner, policy, own)
}
