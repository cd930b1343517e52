// Package plan says what an edit will do to a live service. It changes nothing
// of the service.
package plan

import (
	"context"
	"fmt"

	"golang.org/x/mod/semver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/manifest"
)

// A Plan is what applying one claim or instance will do.
type Plan struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// New says that there is no such service yet.
	New   bool   `json:"new,omitempty"`
	Edits []Edit `json:"edits,omitempty"`
	// Rejected is why the API server would take none of it.
	Rejected string `json:"rejected,omitempty"`
	// Refused are the parts that would keep their running values.
	Refused []string `json:"refused,omitempty"`
	Version *Edit    `json:"version,omitempty"`
	Grows   []Growth `json:"grows,omitempty"`
	// Steps are in the order in which they happen.
	Steps   []Step   `json:"steps,omitempty"`
	Objects []Change `json:"objects,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

// An Edit is one field's. A value is JSON, or empty where there is none.
type Edit struct {
	Field string `json:"field"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
}

// A Growth is one volume's.
type Growth struct {
	Volume string            `json:"volume"`
	From   resource.Quantity `json:"from"`
	To     resource.Quantity `json:"to"`
}

// A Verb is what is done to a member or an object.
type Verb string

// Verbs.
const (
	Add     Verb = "add"
	Remove  Verb = "remove"
	Restart Verb = "restart"
	Move    Verb = "move"
	Stop    Verb = "stop"
	Start   Verb = "start"
	Update  Verb = "update"
)

// A Step is what happens to one member.
type Step struct {
	Verb   Verb   `json:"verb"`
	Member string `json:"member"`
	Note   string `json:"note,omitempty"`
}

// A Change is what happens to one composed object, named "Kind/name".
type Change struct {
	Verb   Verb   `json:"verb"`
	Object string `json:"object"`
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// Options are the flags of the verb.
type Options struct {
	Apply

	// Try allows a short-lived pod that pulls the new images.
	Try bool
}

// Make asks the API server what it would store, and the function what it would
// make of that.
func Make(ctx context.Context, c *live.Cluster, d manifest.Document, o Options) (*Plan, error) {
	p := &Plan{Kind: d.GetKind(), Namespace: d.GetNamespace(), Name: d.GetName()}
	stored, err := c.GetKind(ctx, d.GroupVersionKind(), d.GetNamespace(), d.GetName())
	p.New = apierrors.IsNotFound(err)
	if err != nil && !p.New {
		return nil, err
	}
	edited, err := o.dryRun(ctx, c, stored, d.Unstructured)
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsConflict(err) {
		p.Rejected = err.Error()
		return p, nil
	}
	if err != nil {
		return nil, err
	}
	return p, p.compute(ctx, c, stored, edited, o.Try)
}

func (p *Plan) compute(ctx context.Context, c *live.Cluster, stored, edited *unstructured.Unstructured, try bool) error {
	service, err := live.NewService(edited)
	if err != nil {
		return err
	}
	parts, err := c.Parts(ctx, service)
	if err != nil {
		return err
	}
	if p.New {
		// Existing parts of this name belong to another kind or to a deleted service. The
		// function reports that itself.
		parts = &live.Parts{Volumes: parts.Volumes}
	}
	f := &planner{Plan: p, cluster: c, service: service, parts: parts, try: try}
	var before rendering
	if stored != nil {
		p.Edits = edits(stored, edited)
		before, err = f.render(ctx, stored)
		if err != nil {
			return err
		}
	}
	after, err := f.render(ctx, edited)
	if err != nil {
		return err
	}
	if after.refused != "" {
		p.Refused = append(p.Refused, after.refused)
	}
	if len(after.objects) == 0 {
		return nil
	}
	if from, to := parts.Topology.Spec.ForProvider.Version, after.topology.Version; from != to {
		p.Version = &Edit{Field: "version", From: from, To: to}
	}
	p.Objects = changes(before.objects, after.objects)
	f.members(before, after)
	if err := f.starts(ctx, after); err != nil {
		return err
	}
	if err := f.checkMoves(ctx, before, after); err != nil {
		return err
	}
	f.caveats(before, after)
	return f.volumes(ctx, after)
}

func (f *planner) caveats(before, after rendering) {
	s := f.service
	restartsOnly := len(f.Steps) == 1 && f.Steps[0].Verb == Restart
	if restartsOnly && s.Status.Members == 1 {
		f.note("It has one member, so it does not serve during the restart.")
	}
	if after.ignored != "" && after.ignored != before.ignored {
		f.note("%s", after.ignored)
	}
	if v, note := f.Version, s.Descriptor.UpgradeNote; note != "" && v != nil && v.From != "" && semver.Compare(semver.Major("v"+v.To), semver.Major("v"+v.From)) > 0 {
		f.note("%s", note)
	}
	if after.preflight {
		f.note("The upgrade starts only if the cluster passes the upgrade checks.")
	}
	if s.Spec.Paused && len(f.Steps) > 0 {
		f.note("It is paused: no member is restarted or removed until it is resumed.")
	}
	if why := s.Message(wellknown.ConditionProgressing, corev1.ConditionTrue); why != "" {
		// A blocked edit is already among the refusals, or this edit fixes it.
		if s.Status.GetCondition(wellknown.ConditionProgressing).Reason != wellknown.ReasonPodWouldNotStart {
			f.note("Something is under way already, and the steps include it: %s", why)
		}
		return
	}
	for _, set := range f.parts.Sets {
		if was, ok := before.sets[set.Name]; ok && was.Revision != set.Spec.ForProvider.Revision {
			f.note("This plugin renders the running spec differently from the cluster, so the restarts may be wrong. Install the plugin of the cluster's release.")
			return
		}
	}
}
