// Package certificate keeps the CA and the TLS Secrets of a CertificateSet. It
// knows no engine, and reloads nothing: whoever mounts a Secret must notice
// that it changed.
package certificate

import (
	"context"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
)

// Setup adds the CertificateSet controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	return controller{clock.RealClock{}}.setup(mgr, o)
}

type controller struct{ clock clock.PassiveClock }

func (c controller) setup(mgr ctrl.Manager, o adapter.Options) error {
	k := c.kind()
	watch, err := secret.Watch(mgr, k.List, secretNames)
	if err != nil {
		return err
	}
	k.Sources = []source.Source{watch}
	return adapter.Setup(mgr, o, k)
}

func (c controller) kind() adapter.Kind[*v1alpha1.CertificateSet] {
	return adapter.Kind[*v1alpha1.CertificateSet]{
		Object:   &v1alpha1.CertificateSet{},
		List:     &v1alpha1.CertificateSetList{},
		External: secret.External(v1alpha1.CertificateSetKind, c.plan),
		Options:  []managed.ReconcilerOption{managed.WithPollIntervalHook(c.untilNextCheck)},
	}
}

func (c controller) untilNextCheck(mg resource.Managed, poll time.Duration) time.Duration {
	set, ok := mg.(*v1alpha1.CertificateSet)
	if !ok || set.Status.AtProvider.NextCheck == nil {
		return poll
	}
	// Zero would mean never.
	return min(poll, max(set.Status.AtProvider.NextCheck.Sub(c.clock.Now()), time.Millisecond))
}

func caName(mg *v1alpha1.CertificateSet) string {
	return wellknown.CASecretName(kube.NativeKey(mg).Name)
}

// secretNames returns the Secrets that mg's spec writes or reads.
func secretNames(mg *v1alpha1.CertificateSet) []string {
	names := []string{caName(mg), secret.SpareName(caName(mg))}
	for _, c := range mg.Spec.ForProvider.Certificates {
		names = append(names, c.SecretName)
		if c.FromSecretRef != nil {
			names = append(names, c.FromSecretRef.Name)
		}
	}
	return names
}

func (c controller) plan(ctx context.Context, clients adapter.Clients, mg *v1alpha1.CertificateSet) (secret.Plan, error) {
	s := newSnapshot(mg)
	// A Secret that left the spec can wait for the cache, except at the last pass.
	var lister client.Reader = clients.Client
	if meta.WasDeleted(mg) {
		lister = clients.Live
	}
	written, err := s.writer.Written(ctx, lister)
	if err != nil {
		return secret.Plan{}, err
	}
	names := slices.Compact(slices.Sorted(slices.Values(append(written, secretNames(mg)...))))
	if s.secrets, err = secret.Read(ctx, clients.Live, mg.Namespace, names); err != nil {
		return secret.Plan{}, err
	}
	if meta.WasDeleted(mg) {
		return s.reclaim(mg.Spec.ForProvider.ReclaimPolicy), nil
	}

	// Certificates and the status hold whole seconds.
	now := c.clock.Now().Truncate(time.Second)
	d := decide(s, now)
	ready := xpv2.Available()
	if d.Unready != "" {
		ready = xpv2.Unavailable().WithMessage(d.Unready)
	}
	mg.Status.AtProvider = d.Status
	condition.Set(mg, ready,
		d.Refused.Condition(condition.Refused, condition.Accepted),
		d.Waiting.Condition(condition.Progressing, condition.Settled),
		d.Degraded.Condition(condition.Degraded, condition.Healthy))
	return render(s, d, now)
}
