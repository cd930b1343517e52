package service

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
)

// status has no value that changes often, because each change counts against
// Crossplane's circuit breaker.
func (c *Cluster) status(s summary) v1alpha1.ServiceStatus {
	last, at := c.xr.Status, c.topology.Status.AtProvider
	status := v1alpha1.ServiceStatus{
		Version:      cmp.Or(at.Version, last.Version),
		Members:      c.memberCount(),
		ReadyMembers: at.ReadyMembers,
		Handled:      c.handled(),
		Applied:      last.Applied,
	}
	status.ObservedGeneration = c.observedGeneration()
	for _, m := range c.sets {
		status.DeferredMembers += m.observed.Status.AtProvider.DeferredReplicas
		// Report Delete if any StatefulSet would delete its volumes.
		if status.ReclaimPolicy != managed.ReclaimDelete {
			status.ReclaimPolicy = m.observed.Spec.ForProvider.ReclaimPolicy
		}
	}
	for _, a := range c.accounts {
		if a.Status.AtProvider.SecretName == c.ObjectName() {
			status.Binding = &v1alpha1.Binding{Name: c.ObjectName(), Keys: a.Status.AtProvider.Keys}
		}
	}
	if !c.specIsLive(s) {
		return status
	}

	status.Applied = c.applied(c.revision(), string(c.Release.Version))
	return status
}

// applied says that the present spec is live.
func (c *Cluster) applied(revision, version string) *v1alpha1.Applied {
	spec, _ := c.raw["spec"].(map[string]any)
	specHash, err := v1alpha1.SpecHash(spec)
	c.Fail(err)
	return &v1alpha1.Applied{
		SpecHash: specHash, Revision: revision, Version: version,
		CompositionRevision: cmp.Or(c.xr.Spec.Crossplane.CompositionRevisionRef.Name, c.xr.Spec.CompositionRevisionRef.Name),
	}
}

// specIsLive reports whether all of the spec runs.
func (c *Cluster) specIsLive(s summary) bool {
	lags := func(o *object) bool { return o.kind.Group == managed.GroupVersion.Group && !o.observed.current() }
	rolls := func(m *Members) bool {
		at := m.observed.Status.AtProvider
		return !m.rolledOut() || at.Replicas != m.replicas || at.ReadyReplicas != m.replicas
	}
	return len(s.refused) == 0 && len(s.progressing) == 0 &&
		!slices.ContainsFunc(c.objects, lags) && !slices.ContainsFunc(c.sets, rolls) &&
		c.topology.Status.AtProvider.Version == string(c.Release.Version)
}

// revision is the one set's revision, or a hash of those of several.
func (c *Cluster) revision() string {
	if len(c.sets) == 1 {
		return c.sets[0].revision
	}
	revisions := map[string]string{}
	for _, m := range c.sets {
		revisions[m.name] = m.revision
	}
	return c.hash(revisions)
}

// handled returns the topology's handled tokens. It adds the token of a password
// rotation once every account has handled that.
func (c *Cluster) handled() map[wellknown.Action]string {
	handled := map[wellknown.Action]string{}
	maps.Copy(handled, c.topology.Status.AtProvider.Handled)
	if len(c.accounts) == 0 {
		return handled
	}
	token := c.accounts[0].Status.AtProvider.RotationToken
	if slices.ContainsFunc(c.accounts, func(a *managed.Credentials) bool { return a.Status.AtProvider.RotationToken != token }) {
		token = c.xr.Status.Handled[wellknown.ActionRotatePasswords]
	}
	if token != "" {
		handled[wellknown.ActionRotatePasswords] = token
	}
	return handled
}

// mergeStatus sets fields of the composite's status, and keeps those that other
// pipeline steps set.
func mergeStatus(composite *fnv1.Resource, status any) error {
	if status == nil {
		return nil
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(status)
	if err != nil {
		return fmt.Errorf("cannot encode the status: %w", err)
	}
	xr := composite.GetResource().AsMap()
	if earlier, ok := xr["status"].(map[string]any); ok {
		maps.Copy(earlier, fields)
	} else {
		xr["status"] = fields
	}
	composite.Resource, err = structpb.NewStruct(xr)
	return err
}
