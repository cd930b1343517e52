package redial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/service/v1alpha1"
)

// labelRedial is on a revision that this package has paused, and on its callers.
const labelRedial = "holdfast.dev/redial"

var (
	revisionKind = schema.GroupVersionKind{Group: "pkg.crossplane.io", Version: "v1", Kind: "FunctionRevision"}
	// callerKind is a composite for which, with no claim, the function makes nothing.
	callerKind = v1alpha1.GroupVersion.WithKind(v1alpha1.MariaDB.CompositeKind())
)

// callPatience is how long Crossplane may take to call the function for a new composite.
const callPatience = 8 * time.Second

type redialer struct {
	client.Client
	live client.Reader
}

func object(kind schema.GroupVersionKind, name string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(kind)
	u.SetName(name)
	return u
}

func (r redialer) patch(ctx context.Context, revision *unstructured.Unstructured, label, paused string) error {
	text := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %s}, "annotations": {%q: %s}}}`, labelRedial, label, meta.AnnotationKeyReconciliationPaused, paused)
	return r.Patch(ctx, revision, client.RawPatch(types.MergePatchType, text))
}

// redial spells the endpoint in another way for one call. Crossplane then closes its
// connections, which ends the calls that hang, and uses only those that it can make anew.
func (r redialer) redial(ctx context.Context, name string) (err error) {
	revision := object(revisionKind, name)
	if err := r.live.Get(ctx, client.ObjectKey{Name: name}, revision); err != nil {
		return client.IgnoreNotFound(err)
	}
	endpoint, _, _ := unstructured.NestedString(revision.Object, "status", "endpoint")
	if state, _, _ := unstructured.NestedString(revision.Object, "spec", "desiredState"); state != "Active" {
		return nil
	}

	// Unpaused, Crossplane would put the endpoint right before any call had seen it.
	if !meta.IsPaused(revision) {
		if err := r.patch(ctx, revision, `"true"`, `"true"`); err != nil {
			return fmt.Errorf("cannot pause the function's revision: %w", err)
		}
	}
	defer func() { err = errors.Join(err, r.cleanUp(ctx)) }()
	status := fmt.Appendf(nil, `{"status": {"endpoint": %q}}`, respell(endpoint))
	if err := r.Status().Patch(ctx, revision, client.RawPatch(types.MergePatchType, status)); err != nil {
		return fmt.Errorf("cannot change the function's endpoint: %w", err)
	}
	return r.call(ctx)
}

// respell adds or drops the scheme that gRPC assumes anyway.
func respell(endpoint string) string {
	const scheme = "dns:///"
	if bare, had := strings.CutPrefix(endpoint, scheme); had {
		return bare
	}
	return scheme + endpoint
}

// call makes a composite of its own, since every service's may be stuck in a call already.
func (r redialer) call(ctx context.Context) error {
	caller := object(callerKind, "")
	caller.SetGenerateName("holdfast-redial-")
	caller.SetLabels(map[string]string{labelRedial: "true"})
	caller.Object["spec"] = map[string]any{}
	if err := r.Create(ctx, caller); err != nil {
		return fmt.Errorf("cannot make a composite to call the function for: %w", err)
	}
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, callPatience, false, func(ctx context.Context) (bool, error) {
		err := r.live.Get(ctx, client.ObjectKeyFromObject(caller), caller)
		_, answered, _ := unstructured.NestedFieldNoCopy(caller.Object, "status", "claimConditionTypes")
		return answered, err
	})
	if err != nil {
		return fmt.Errorf("the function has not been called: %w", err)
	}
	return nil
}

// cleanUp undoes a redial, also that of a provider that crashed in the middle of one.
func (r redialer) cleanUp(ctx context.Context) error {
	ours, revisions := client.HasLabels{labelRedial}, &unstructured.UnstructuredList{}
	revisions.SetGroupVersionKind(revisionKind.GroupVersion().WithKind(revisionKind.Kind + "List"))
	errs := []error{r.live.List(ctx, revisions, ours)}
	for i := range revisions.Items {
		errs = append(errs, r.patch(ctx, &revisions.Items[i], "null", "null"))
	}
	return errors.Join(append(errs, r.DeleteAllOf(ctx, object(callerKind, ""), ours))...)
}
