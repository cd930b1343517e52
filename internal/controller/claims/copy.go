package claims

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/controller/kube"
)

// takenRetry is the pause while a name is taken. No watch shows a user's Secret go.
const takenRetry = 30 * time.Second

var errTaken = errors.New("exists, and is not this claim's copy: write another name in writeConnectionSecretToRef")

// A copier keeps the Secret that a claim's writeConnectionSecretToRef names the same
// as its connection Secret. Crossplane would do that only if the password went
// through the function.
type copier struct {
	client client.Client
	live   client.Reader
	events event.Recorder
	watch  watch
}

func (c copier) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	secrets := &corev1.SecretList{}
	if err := c.client.List(ctx, secrets, client.InNamespace(req.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, fmt.Errorf("cannot list Secrets: %w", err)
	}
	var result ctrl.Result
	var errs []error
	for _, s := range c.watch.in(req.Namespace) {
		switch err := c.keep(ctx, s, secrets.Items); {
		case errors.Is(err, errTaken), apierrors.IsInvalid(err), apierrors.IsForbidden(err):
			c.events.Event(&s.PartialObjectMetadata, event.Warning("CannotWriteConnectionSecret", err))
			result.RequeueAfter = takenRetry
		case !kube.Outdated(err):
			errs = append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

func (c copier) keep(ctx context.Context, s *service, secrets []corev1.Secret) error {
	owner := kube.Owner{Kind: s.Kind, Name: s.Name}
	var original, current *corev1.Secret
	var former []*corev1.Secret
	for i := range secrets {
		switch secret := &secrets[i]; {
		case secret.Name == s.binding:
			original = secret
		case secret.Name == s.copyTo:
			current = secret
		case owner.IsOriginal(secret):
			former = append(former, secret)
		}
	}
	// First, so that a mistyped name does not take the copy that apps have.
	if err := c.copy(ctx, s, owner, original, current); err != nil {
		return err
	}
	for _, secret := range former {
		if err := c.client.Delete(ctx, secret, client.Preconditions{UID: &secret.UID}); err != nil {
			return err
		}
	}
	return nil
}

func (c copier) copy(ctx context.Context, s *service, owner kube.Owner, original, current *corev1.Secret) error {
	if original == nil || s.copyTo == "" || s.copyTo == s.binding {
		return nil
	}

	want := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: s.copyTo}, Type: original.Type}
	if current != nil {
		want = current.DeepCopy()
	}
	want.Data = original.DeepCopy().Data
	// It lives as long as the original, which may outlive the claim.
	want.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Secret", Name: original.Name, UID: original.UID}}
	owner.ApplyMetadata(want, nil, nil)
	switch {
	case current == nil:
		return c.create(ctx, want, owner)
	case !owner.Owns(current):
		return fmt.Errorf("the Secret %q %w", s.copyTo, errTaken)
	case equality.Semantic.DeepEqual(current, want):
		return nil
	}
	return c.client.Update(ctx, want)
}

func (c copier) create(ctx context.Context, secret *corev1.Secret, owner kube.Owner) error {
	err := c.client.Create(ctx, secret)
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	// The cache lacks users' Secrets, and for a moment one that has just been made.
	existing := &corev1.Secret{}
	if err := c.live.Get(ctx, client.ObjectKeyFromObject(secret), existing); err != nil || owner.Owns(existing) {
		return err
	}
	return fmt.Errorf("the Secret %q %w", secret.Name, errTaken)
}
