// Package credentials keeps the Secret of a Credentials resource. It knows no
// engine, and creates no account.
package credentials

import (
	"context"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/secret"
)

// Setup adds the Credentials controller to mgr.
func Setup(mgr ctrl.Manager, o adapter.Options) error {
	k := kind()
	watch, err := secret.Watch(mgr, k.List, secretNames)
	if err != nil {
		return err
	}
	k.Sources = []source.Source{watch}
	return adapter.Setup(mgr, o, k)
}

func kind() adapter.Kind[*v1alpha1.Credentials] {
	return adapter.Kind[*v1alpha1.Credentials]{
		Object:   &v1alpha1.Credentials{},
		List:     &v1alpha1.CredentialsList{},
		External: secret.External(v1alpha1.CredentialsKind, plan),
		// All that is ever waited for is a Secret, which the watch reports.
		Options: []managed.ReconcilerOption{
			managed.WithPollIntervalHook(func(_ resource.Managed, poll time.Duration) time.Duration { return poll }),
		},
	}
}

// secretNames returns the Secrets that mg writes or reads.
func secretNames(mg *v1alpha1.Credentials) []string {
	own := kube.NativeKey(mg).Name
	names := []string{own, secret.SpareName(own)}
	for _, ref := range []*v1alpha1.SecretKeyRef{mg.Spec.ForProvider.PasswordSecretRef, mg.Spec.ForProvider.CASecretRef} {
		if ref != nil {
			names = append(names, ref.Name)
		}
	}
	return names
}

func plan(ctx context.Context, c adapter.Clients, mg *v1alpha1.Credentials) (secret.Plan, error) {
	secrets, err := secret.Read(ctx, c.Live, mg.Namespace, secretNames(mg))
	if err != nil {
		return secret.Plan{}, err
	}
	s := newSnapshot(mg, secrets, newPassword())
	if meta.WasDeleted(mg) {
		spare := secret.SpareName(s.name)
		return secret.Reclaim(s.writer.Owner, s.spec.ReclaimPolicy, secret.ByName{s.name: secrets[s.name], spare: secrets[spare]}), nil
	}

	d := decide(s)
	ready := xpv2.Available()
	if d.Unready != "" {
		ready = xpv2.Unavailable().WithMessage(d.Unready)
	}
	mg.Status.AtProvider = d.Status
	condition.Set(mg, ready,
		d.Refused.Condition(condition.Refused, condition.Accepted),
		d.Waiting.Condition(condition.Progressing, condition.Settled),
		d.Degraded.Condition(condition.Degraded, condition.Healthy))
	return d.Plan, nil
}
