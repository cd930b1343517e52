package plan

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/cli/live"
	"holdfast.dev/holdfast/internal/cli/manifest"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	"holdfast.dev/holdfast/internal/controller/preflight"
)

// starts runs the provider's preflight checks on the pods that the edit would create.
// If the provider would block a StatefulSet's edit, its restarts are dropped from the plan.
func (f *planner) starts(ctx context.Context, after rendering) error {
	for _, name := range slices.Sorted(maps.Keys(after.sets)) {
		want, running := after.sets[name], f.runningSet(name)
		if running != nil && !f.restartsIn(name) {
			continue
		}
		why, err := f.whyHeld(ctx, name, want, running)
		if err != nil {
			return err
		}
		if why == "" {
			continue
		}
		f.Refused = append(f.Refused, why)
		f.Steps = slices.DeleteFunc(f.Steps, func(s Step) bool { return s.restarts(name) })
	}
	return nil
}

func (s Step) restarts(set string) bool {
	stem, _ := live.Ordinal(s.Member)
	return (s.Verb == Restart || s.Verb == Move) && stem == set
}

func (f *planner) restartsIn(set string) bool {
	return slices.ContainsFunc(f.Steps, func(s Step) bool { return s.restarts(set) })
}

func (f *planner) runningSet(name string) *managed.StatefulSet {
	if i := slices.IndexFunc(f.parts.Sets, func(s managed.StatefulSet) bool { return s.Name == name }); i >= 0 {
		return &f.parts.Sets[i]
	}
	return nil
}

func (f *planner) whyHeld(ctx context.Context, name string, want managed.StatefulSetParameters, running *managed.StatefulSet) (string, error) {
	if why := alreadyHeld(want, running); why != "" {
		return why, nil
	}
	native, err := kube.Find[appsv1.StatefulSet](ctx, f.cluster, client.ObjectKey{Namespace: f.Namespace, Name: name})
	if err != nil {
		return "", err
	}
	r, err := f.request(name, want, running, native)
	if err != nil {
		return "", err
	}
	causes, node, err := f.checkPods(ctx, r)
	if err != nil {
		return "", err
	}
	if len(causes) == 0 && native != nil {
		causes, err = f.tryImages(ctx, r, native, node)
		if err != nil {
			return "", err
		}
	}
	switch {
	case len(causes) == 0:
		return "", nil
	case len(r.Working) == 0:
		// The provider blocks an edit only to protect a pod that works.
		f.note("The pods of %s would not start: %s.", name, strings.Join(causes, "; "))
		return "", nil
	}
	return preflight.Held(causes), nil
}

// alreadyHeld returns the provider's refusal, if it has already checked this same
// edit. The provider can read more than the user.
func alreadyHeld(want managed.StatefulSetParameters, running *managed.StatefulSet) string {
	if running == nil {
		return ""
	}
	was, c := running.Spec.ForProvider, running.GetCondition(wellknown.ConditionAccepted)
	if was.Revision != want.Revision || c.ObservedGeneration != running.Generation {
		return ""
	}
	failsSameChecks := c.Reason == wellknown.ReasonPodWouldNotStart && slices.Equal(was.SkipChecks, want.SkipChecks)
	if c.Reason == wellknown.ReasonRolledBack || failsSameChecks {
		return c.Message
	}
	return ""
}

func (f *planner) request(name string, want managed.StatefulSetParameters, running *managed.StatefulSet, native *appsv1.StatefulSet) (preflight.Request, error) {
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace, Name: name},
		Spec:       appsv1.StatefulSetSpec{ServiceName: want.ServiceName, Selector: &want.Selector, Template: *want.Template.DeepCopy()},
	}
	for _, t := range want.VolumeClaimTemplates {
		set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: t.Metadata.Name}})
	}
	if native != nil {
		set.UID = native.UID
	}
	r := preflight.Request{Set: set, Skip: want.SkipChecks}
	if running != nil {
		useAgentOf(running.Spec.ForProvider.Template.Spec, &set.Spec.Template.Spec)
	}
	for i, pod := range slices.Backward(f.parts.Pods) {
		switch {
		case !slices.ContainsFunc(f.Steps, func(s Step) bool { return s.restarts(name) && s.Member == pod.Name }):
		case live.PodReady(&pod) || podstatus.Started(&pod):
			r.Working = append(r.Working, &f.parts.Pods[i])
		default:
			r.Down = append(r.Down, &f.parts.Pods[i])
		}
	}
	// An object that the spec does not name is Holdfast's own, and the edit will create it.
	spec, err := json.Marshal(f.service.Object.Object["spec"])
	r.Coming = func(name string) bool { return !bytes.Contains(spec, []byte(strconv.Quote(name))) }
	return r, err
}

// useAgentOf replaces the agent's image, of which the plugin knows only an example.
func useAgentOf(running corev1.PodSpec, pod *corev1.PodSpec) {
	release := manifest.ExampleRelease
	example := release.Image(wellknown.RepositoryAgent)
	for i, c := range pod.InitContainers {
		j := slices.IndexFunc(running.InitContainers, func(r corev1.Container) bool { return r.Name == c.Name })
		if c.Image == example && j >= 0 {
			pod.InitContainers[i].Image = running.InitContainers[j].Image
		}
	}
}

func (f *planner) checkPods(ctx context.Context, r preflight.Request) (causes []string, node string, err error) {
	report := preflight.Checker{Client: f.cluster, Live: f.cluster}.Check(ctx, r)
	for _, o := range report.Obstacles {
		if o.Passing {
			f.note("The restarts wait while %s.", o.Cause)
		} else {
			causes = append(causes, o.Cause)
		}
	}
	for _, u := range report.Unknown {
		switch {
		case !u.Forbidden():
			err = errors.Join(err, fmt.Errorf("cannot run the check %s: %w", u.Check, u.Err))
		case u.Check == managed.CheckScheduling && !f.try:
			f.noteOnce("You lack the rights to run the check Scheduling. Holdfast runs it before it stops a member, and --try asks the scheduler now.")
		case u.Check != managed.CheckScheduling && u.Check != managed.CheckImages:
			f.noteOnce(fmt.Sprintf("You lack the rights to run the check %s. Holdfast runs it before it stops a member.", u.Check))
		}
	}
	return causes, report.Node, err
}

func (p *Plan) noteOnce(note string) {
	if !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}
