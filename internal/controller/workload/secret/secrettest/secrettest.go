// Package secrettest is what the control-plane tests of the kinds that write
// Secrets share. Only tests import it.
package secrettest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// A User works in one namespace. Each method fails the test if it cannot.
type User struct {
	*controlplane.Plane

	T  *testing.T
	NS string
}

// NewUser returns a user with a new namespace.
func NewUser(t *testing.T) User {
	t.Helper()
	p := controlplane.Get(t)
	return User{Plane: p, T: t, NS: p.Namespace(t)}
}

func (u User) must(err error) {
	u.T.Helper()
	if err != nil {
		u.T.Fatal(err)
	}
}

func (u User) key(name string) client.ObjectKey { return client.ObjectKey{Namespace: u.NS, Name: name} }

// MustApply applies a manifest.
func (u User) MustApply(manifest string) {
	u.T.Helper()
	u.must(u.Apply(u.T.Context(), u.NS, manifest))
}

// Supply creates or changes a Secret of the user's own, with no label.
func (u User) Supply(name string, data map[string][]byte) {
	u.T.Helper()
	manifest, err := yaml.Marshal(corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Data:       data,
	})
	u.must(err)
	u.MustApply(string(manifest))
}

// Tamper applies a merge patch to a Secret.
func (u User) Tamper(name, patch string) {
	u.T.Helper()
	u.must(u.Client.Patch(u.T.Context(), u.Secret(name), client.RawPatch(types.MergePatchType, []byte(patch))))
}

// Secret waits until a Secret exists and passes every check.
func (u User) Secret(name string, checks ...func(*corev1.Secret) error) *corev1.Secret {
	u.T.Helper()
	var s *corev1.Secret
	controlplane.Eventually(u.T, func() error {
		s = &corev1.Secret{}
		err := u.Client.Get(u.T.Context(), u.key(name), s)
		for _, check := range checks {
			if err == nil {
				err = check(s)
			}
		}
		return err
	})
	return s
}

// Holds checks one value of a Secret.
func Holds(key, want string) func(*corev1.Secret) error {
	return func(s *corev1.Secret) error {
		if got := string(s.Data[key]); got != want {
			return fmt.Errorf("%s of Secret %s is %q, want %q", key, s.Name, got, want)
		}
		return nil
	}
}

// SecretNames lists the namespace's Secrets.
func (u User) SecretNames() []string {
	u.T.Helper()
	list := &corev1.SecretList{}
	u.must(u.Client.List(u.T.Context(), list, client.InNamespace(u.NS)))
	var names []string
	for _, s := range list.Items {
		names = append(names, s.Name)
	}
	return names
}

// Drop deletes a Secret, and does not wait.
func (u User) Drop(name string) {
	u.T.Helper()
	u.must(u.Client.Delete(u.T.Context(), u.Secret(name)))
}

// Await reads mg until it has a condition of its present generation, whose
// message contains text.
func (u User) Await(mg resource.Managed, name string, t xpv2.ConditionType, status corev1.ConditionStatus, text string) {
	u.T.Helper()
	controlplane.Eventually(u.T, func() error {
		if err := u.Client.Get(u.T.Context(), u.key(name), mg); err != nil {
			return err
		}
		if c := mg.GetCondition(t); c.Status != status || c.ObservedGeneration != mg.GetGeneration() || !strings.Contains(c.Message, text) {
			return fmt.Errorf("want %s=%s with %q, have %+v and %+v", t, status, text, c, mg.GetCondition(xpv2.TypeSynced))
		}
		return nil
	})
}

// Remove deletes an object and waits until that very object is gone.
func (u User) Remove(o client.Object) {
	u.T.Helper()
	uid := o.GetUID()
	u.must(u.Client.Delete(u.T.Context(), o))
	controlplane.Eventually(u.T, func() error {
		err := u.Client.Get(u.T.Context(), client.ObjectKeyFromObject(o), o)
		if err == nil && o.GetUID() == uid {
			return fmt.Errorf("%s is still there, with the finalizers %v", o.GetName(), o.GetFinalizers())
		}
		return client.IgnoreNotFound(err)
	})
}

// A Gate stands between a reconciler and each of its writes.
type Gate func(write func() error) error

// Pass runs one pass of a new reconciler, as a provider that has just started
// would. Errors are left to the caller, whose gate may have caused them.
func Pass[T resource.Managed](u User, k adapter.Kind[T], name string, gate Gate) (ctrl.Result, error) {
	u.T.Helper()
	gated := interceptor.NewClient(u.Client, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.CreateOption) error {
			return gate(func() error { return c.Create(ctx, o, opts...) })
		},
		Update: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.UpdateOption) error {
			return gate(func() error { return c.Update(ctx, o, opts...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, p client.Patch, opts ...client.PatchOption) error {
			return gate(func() error { return c.Patch(ctx, o, p, opts...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, opts ...client.DeleteOption) error {
			return gate(func() error { return c.Delete(ctx, o, opts...) })
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, sub string, o client.Object, opts ...client.SubResourceUpdateOption) error {
			return gate(func() error { return c.SubResource(sub).Update(ctx, o, opts...) })
		},
	})
	r, err := adapter.NewReconciler(adapter.Clients{Client: gated, Live: u.Client}, adapter.Options{}, k)
	u.must(err)
	return r.Reconcile(u.T.Context(), ctrl.Request{NamespacedName: u.key(name)})
}

// Settle runs passes until one writes nothing, and returns that one's result.
func Settle[T resource.Managed](u User, k adapter.Kind[T], name string) ctrl.Result {
	u.T.Helper()
	for range 5 {
		writes := 0
		result, err := Pass(u, k, name, func(write func() error) error { writes++; return write() })
		u.must(err)
		if writes == 0 {
			return result
		}
	}
	u.T.Fatal("the resource never stops writing")
	return ctrl.Result{}
}
