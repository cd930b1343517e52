package fleet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
)

var (
	namespaceKind = schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}
	revisionKind  = schema.GroupVersionKind{Group: "apiextensions.crossplane.io", Version: "v1", Kind: "CompositionRevision"}
)

// specHash changes with whatever calls for a new plan before the update starts.
func specHash(spec v1alpha1.FleetUpdateSpec) string {
	spec.State = ""
	return hash(spec)
}

func hash(parts ...any) string {
	b, _ := json.Marshal(parts) // API types always encode.
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:10])
}

// plan freezes the targets of each stage and dry-runs every write. It returns a
// status with the plan in it, or a refusal.
func (r *Reconciler) plan(ctx context.Context, fu *v1alpha1.FleetUpdate) (st v1alpha1.FleetUpdateStatus, err error) {
	ro, err := parse(fu, r.Now())
	if err != nil {
		return st, err
	}
	if st.CompositionRevisions, err = r.revisions(ctx, fu.Spec.Change.CompositionRevisions); err != nil {
		return st, err
	}
	ro.change.revisions = st.CompositionRevisions
	if st.Stages, err = r.arrange(ctx, fu.Spec, ro); err != nil {
		return st, err
	}
	if err := fits(st); err != nil {
		return st, err
	}
	failed, tried, outside := failures{}, 0, 0
	for _, t := range targets(&st) {
		if slices.Contains(fu.Spec.Skip, t.Ref()) {
			t.State = v1alpha1.TargetSkipped
			continue
		}
		out, err := r.try(ctx, *t, ro.change, nil)
		tried++
		if ro.change.outside(out.object) {
			outside++
		}
		switch {
		case err != nil:
			return st, err
		case out.state == v1alpha1.TargetFailed:
			failed[out.why] = append(failed[out.why], t.Ref())
		case out.state == v1alpha1.TargetPending:
			t.Previous = clip(ro.change.previous(out.object), maxPrevious)
		// One that has the change already still takes its turn, to be judged.
		case out.state != v1alpha1.TargetUpdating:
			t.State, t.Message = out.state, clip(out.why, maxPin)
		}
	}
	if outside > 0 && outside == tried {
		return st, refusalError{"InvalidSpec", fmt.Sprintf("change.spec.exactVersion %s is outside the version of every target. Correct it, or change version too.", ro.change.exactVersion())}
	}
	if len(failed) > 0 {
		return st, refusalError{"DryRunFailed", failed.String() + " Correct the change, or list those targets in spec.skip."}
	}
	st.SpecHash = specHash(fu.Spec)
	st.PlanHash = hash(fu.UID, st.SpecHash, st.Stages)
	return st, nil
}

// failures are the targets that refuse a change, by their reason.
type failures map[string][]string

func (f failures) String() string {
	const reasonsShown, targetsShown = 5, 3
	var out []string
	reasons := slices.SortedFunc(maps.Keys(f), func(a, b string) int { return strings.Compare(f[a][0], f[b][0]) })
	for _, why := range reasons[:min(len(reasons), reasonsShown)] {
		who := strings.Join(f[why][:min(len(f[why]), targetsShown)], ", ")
		if more := len(f[why]) - targetsShown; more > 0 {
			who += fmt.Sprintf(" and %d more", more)
		}
		out = append(out, fmt.Sprintf("%s: %s.", who, why))
	}
	if len(reasons) > reasonsShown {
		out = append(out, "Others refuse it too.")
	}
	return strings.Join(out, " ")
}

// fits leaves room for all that each target could come to say, for a status that
// outgrew etcd's 1.5 MiB could not even record a halt.
func fits(st v1alpha1.FleetUpdateStatus) error {
	const room, most = maxPrevious + maxFailure + 120, 1280 << 10
	encoded, err := json.Marshal(st)
	size := len(encoded)
	for range targets(&st) {
		size += room
	}
	if size > most {
		return refusalError{"TooManyTargets", "The targets' names are too long for so many to fit in one plan. Split them over several FleetUpdates by label or namespace."}
	}
	return err
}

// revisions finds each revision's Composition. Crossplane would run any
// revision that a target names, even one for another kind.
func (r *Reconciler) revisions(ctx context.Context, names []string) (map[string]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out := map[string]string{}
	for _, name := range names {
		u := &unstructured.Unstructured{}
		u.SetGroupVersionKind(revisionKind)
		if err := r.Live.Get(ctx, client.ObjectKey{Name: name}, u); kerrors.IsNotFound(err) {
			return nil, refusalError{"UnknownRevision", fmt.Sprintf("There is no CompositionRevision %s.", name)}
		} else if err != nil {
			return nil, fmt.Errorf("cannot read CompositionRevision %s: %w", name, err)
		}
		composition := u.GetLabels()["crossplane.io/composition-name"]
		if other := out[composition]; other != "" {
			return nil, refusalError{"InvalidSpec", fmt.Sprintf("%s and %s are both revisions of %s: list one.", other, name, composition)}
		}
		out[composition] = name
	}
	return out, nil
}

// arrange puts each target in its stage.
func (r *Reconciler) arrange(ctx context.Context, spec v1alpha1.FleetUpdateSpec, ro rollout) ([]v1alpha1.StageStatus, error) {
	ns := namespaces{}
	if ro.needsNamespaces() {
		if err := r.each(ctx, namespaceKind, labels.Everything(), func(o *object) error { ns[o.Name] = o.Labels; return nil }); err != nil {
			return nil, err
		}
	}
	kinds, err := r.kinds(spec.Targets.Kinds)
	if err != nil {
		return nil, err
	}
	stages, total := make([]v1alpha1.StageStatus, len(ro.stages)), 0
	for k, gvk := range kinds {
		if err := r.each(ctx, gvk, ro.targets.own, func(o *object) error {
			t := v1alpha1.Target{Kind: spec.Targets.Kinds[k], Namespace: o.Namespace, Name: o.Name, UID: o.UID, State: v1alpha1.TargetPending}
			if claim := o.common.ClaimRef; claim != nil && ro.targets.picks(o, ns) && !slices.ContainsFunc(kinds, func(k schema.GroupVersionKind) bool { return k.Kind == claim.Kind }) {
				return refusalError{"BelongsToClaim", fmt.Sprintf("%s would be overwritten by its claim: list the kind %s.", t.Ref(), claim.Kind)}
			}
			if !ro.isTarget(o, ns) {
				return nil
			}
			i := ro.stageOf(o, ns)
			total++
			if total > v1alpha1.MaxTargets {
				return refusalError{"TooManyTargets", fmt.Sprintf("There are more than %d targets, which is the limit. Split them over several FleetUpdates by label or namespace.", v1alpha1.MaxTargets)}
			} else if i < 0 {
				return refusalError{"TargetInNoStage", fmt.Sprintf("No stage selects %s. Narrow spec.targets, or end with a stage that has no selector.", t.Ref())}
			}
			stages[i].Targets = append(stages[i].Targets, t)
			return nil
		}); err != nil {
			return nil, err
		}
	}
	for i, s := range ro.stages {
		if len(stages[i].Targets) == 0 && !s.AllowEmpty {
			return nil, refusalError{"EmptyStage", fmt.Sprintf("Stage %s has none of the %d targets. Correct the selectors, or set its allowEmpty.", s.Name, total)}
		}
		stages[i].Name = s.Name
		slices.SortFunc(stages[i].Targets, func(a, b v1alpha1.Target) int {
			return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind))
		})
	}
	return stages, nil
}

func (r *Reconciler) kinds(names []string) ([]schema.GroupVersionKind, error) {
	var kinds []schema.GroupVersionKind
	for _, name := range names {
		m, err := mappingOf(r.Client.RESTMapper(), name)
		if err != nil {
			return nil, err
		}
		if i := slices.Index(kinds, m.GroupVersionKind); i >= 0 {
			return nil, refusalError{"InvalidSpec", fmt.Sprintf("%s and %s are the same kind: list one.", names[i], name)}
		}
		kinds = append(kinds, m.GroupVersionKind)
	}
	return kinds, nil
}

// each visits a kind's objects, as the API server has them now, a page at a time.
func (r *Reconciler) each(ctx context.Context, gvk schema.GroupVersionKind, selector labels.Selector, visit func(*object) error) error {
	for next := ""; ; {
		page := &unstructured.UnstructuredList{}
		page.SetGroupVersionKind(gvk)
		if err := r.Live.List(ctx, page, client.MatchingLabelsSelector{Selector: selector}, client.Limit(500), client.Continue(next)); kerrors.IsForbidden(err) {
			return refusalError{"ProviderLacksRights", fmt.Sprintf("The provider may not list %s. Grant get, list, watch and patch in a ClusterRole with the label holdfast.dev/aggregate-to-fleet: \"true\".", gvk.GroupKind())}
		} else if err != nil {
			return fmt.Errorf("cannot list %s: %w", gvk.GroupKind(), err)
		}
		for i := range page.Items {
			if err := visit(newObject(&page.Items[i])); err != nil {
				return err
			}
		}
		next = page.GetContinue()
		if next == "" {
			return nil
		}
	}
}
