package fleet

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/apis/fleet/v1alpha1"
	service "holdfast.dev/holdfast/apis/service/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/preview"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// A world is a namespace of targets and a FleetUpdate of the same name, which a
// test drives pass by pass under its own clock. The test is a stand-in for
// Crossplane and the engines: it writes the targets' status.
type world struct {
	controlplane.T
	cast

	ctx      context.Context
	ns, name string
	now      time.Time
	kinds    map[string]schema.GroupVersionKind
	events   []string
	// trustFrom is the controller's.
	trustFrom time.Time
}

var (
	claimKind    = service.GroupVersion.WithKind("MariaDBClaim")
	instanceKind = service.GroupVersion.WithKind("MariaDBInstance")
	websiteKind  = schema.GroupVersionKind{Group: "example.org", Version: "v1", Kind: "Website"}
	monday       = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
)

func newWorld(t *testing.T) *world {
	t.Helper()
	c := plane(t)
	w := worldIn(t.Context(), t, c, c.admin.Namespace(t))
	t.Cleanup(func() {
		must(t, c.admin.Client.DeleteAllOf(context.WithoutCancel(w.ctx), &v1alpha1.FleetUpdate{}))
	})
	return w
}

func worldIn(ctx context.Context, t controlplane.T, c cast, ns string) *world {
	return &world{T: t, cast: c, ctx: ctx, ns: ns, name: ns, now: monday, kinds: map[string]schema.GroupVersionKind{}}
}

func (w *world) parse(manifest string) *unstructured.Unstructured {
	w.Helper()
	u := &unstructured.Unstructured{}
	must(w, yaml.Unmarshal([]byte(manifest), u))
	return u
}

// claims adds healthy MariaDBClaims. The tier of each is its name without digits.
func (w *world) claims(names ...string) {
	w.Helper()
	for _, name := range names {
		w.add(claimKind, name, `{version: "10.11"}`)
	}
}

func (w *world) add(kind schema.GroupVersionKind, name, spec string) {
	w.Helper()
	w.kinds[name] = kind
	w.git(name, spec)
	w.answer(name)
}

// git applies a target by force, as Flux and Argo CD do.
func (w *world) git(name, spec string) {
	w.Helper()
	u := w.parse(fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s, labels: {test: %[4]s, tier: %s, %s: "true"}}, spec: %s}`,
		w.kinds[name].GroupVersion(), w.kinds[name].Kind, name, w.ns, strings.TrimRight(name, "0123456789"), wellknown.LabelWatched, spec))
	must(w, w.admin.Client.Apply(w.ctx, client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("git"), client.ForceOwnership))
}

func (w *world) target(name string) *unstructured.Unstructured {
	w.Helper()
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(w.kinds[name])
	must(w, w.admin.Client.Get(w.ctx, client.ObjectKey{Namespace: w.ns, Name: name}, u))
	return u
}

func (w *world) patch(c client.Client, o client.Object, patch string, opts ...client.PatchOption) error {
	w.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	must(w, err)
	return c.Patch(w.ctx, o, client.RawPatch(types.MergePatchType, data), opts...)
}

// report edits a target's status.
func (w *world) report(name string, edit func(*object)) {
	w.Helper()
	u := w.target(name)
	o := newObject(u)
	edit(o)
	status, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&o.status)
	must(w, err)
	u.Object["status"] = status
	must(w, w.admin.Client.Status().Update(w.ctx, u))
}

func (w *world) set(o *object, kind string, holds bool, message string) {
	meta.SetStatusCondition(&o.status.Conditions, metav1.Condition{
		Type: kind, Status: truth(holds), Reason: "Test", Message: message, ObservedGeneration: o.Generation, LastTransitionTime: metav1.NewTime(w.now),
	})
}

// answer makes targets healthy, and live with their specs.
func (w *world) answer(names ...string) {
	w.Helper()
	for _, name := range names {
		w.report(name, func(o *object) {
			version, ok := o.spec["exactVersion"].(string)
			if !ok {
				version = "10.11.18"
			}
			o.status.Applied = &service.Applied{SpecHash: o.specHash, Version: version, CompositionRevision: o.composition().Revision.Name}
			o.status.Handled = map[wellknown.Action]string{wellknown.ActionRestart: o.restart}
			w.set(o, "Ready", true, "")
			w.set(o, "Synced", true, "")
			w.set(o, wellknown.ConditionDegraded, false, "")
		})
	}
}

func (w *world) sicken(name string) {
	w.Helper()
	w.report(name, func(o *object) { w.set(o, wellknown.ConditionDegraded, true, "a member is down.") })
}

// written returns the targets that a FleetUpdate has written to.
func (w *world) written() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(w.kinds)) {
		if slices.ContainsFunc(w.target(name).GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == v1alpha1.FieldManager }) {
			names = append(names, name)
		}
	}
	return names
}

func (w *world) wantWritten(names ...string) {
	w.Helper()
	if got := w.written(); !slices.Equal(got, names) {
		w.Fatalf("written: %q, and want %q", got, names)
	}
}

const (
	upgrade   = `change: {spec: {exactVersion: 10.11.19}}`
	oneStage  = `stages: [{name: all, maxConcurrency: 100%}]`
	devStage  = `name: canary, selector: {matchLabels: {tier: dev}}`
	twoStages = `stages: [{` + devStage + `}, {name: rest}]`
)

// manifest is the world's FleetUpdate, with fields of the spec in YAML's flow style.
func (w *world) manifest(fields ...string) string {
	spec := strings.Join(fields, ", ")
	if !strings.Contains(spec, "targets:") {
		spec += ", targets: {kinds: [MariaDBClaim, MariaDBInstance], MINE}"
	}
	return fmt.Sprintf(`{apiVersion: holdfast.dev/v1alpha1, kind: FleetUpdate, metadata: {name: %s}, spec: {%s}}`,
		w.name, strings.ReplaceAll(spec, "MINE", "selector: {matchLabels: {test: "+w.ns+"}}"))
}

func (w *world) begin(fields ...string) {
	w.Helper()
	must(w, w.author.Apply(w.ctx, "", w.manifest(fields...)))
}

// another makes the world's FleetUpdate a new one.
func (w *world) another(fields ...string) {
	w.Helper()
	w.name += "x"
	w.begin(fields...)
}

func (w *world) update() *v1alpha1.FleetUpdate {
	w.Helper()
	fu := &v1alpha1.FleetUpdate{}
	must(w, w.admin.Client.Get(w.ctx, client.ObjectKey{Name: w.name}, fu))
	return fu
}

func (w *world) edit(spec string) {
	w.Helper()
	must(w, w.patch(w.author.Client, w.update(), "{spec: "+spec+"}"))
}

func (w *world) resume() {
	w.Helper()
	fu := w.update()
	must(w, w.patch(w.author.Client, fu, fmt.Sprintf("{metadata: {annotations: {%s: t%s}}}", v1alpha1.AnnotationResume, fu.ResourceVersion)))
}

func (w *world) approval(stage string, when v1alpha1.When) *v1alpha1.FleetApproval {
	return &v1alpha1.FleetApproval{
		ObjectMeta: metav1.ObjectMeta{GenerateName: w.name + "-"},
		Spec: v1alpha1.FleetApprovalSpec{
			FleetUpdate: w.name, Approver: "approver",
			Gate: v1alpha1.Gate{PlanHash: w.update().Status.PlanHash, Stage: stage, When: when},
		},
	}
}

func (w *world) give(a *v1alpha1.FleetApproval) *v1alpha1.FleetApproval {
	w.Helper()
	must(w, w.approver.Client.Create(w.ctx, a))
	return a
}

func (w *world) verdict(a *v1alpha1.FleetApproval) string {
	w.Helper()
	must(w, w.admin.Client.Get(w.ctx, client.ObjectKeyFromObject(a), a))
	if c := meta.FindStatusCondition(a.Status.Conditions, wellknown.ConditionAccepted); c != nil {
		return fmt.Sprintf("%s %s", c.Status, c.Reason)
	}
	return ""
}

// controller returns a provider that has just started, and so remembers nothing.
func (w *world) controller(c client.Client, cache client.Reader) *Reconciler {
	return &Reconciler{
		Client: c, Live: c, Events: w, Judge: preview.Refusal, Now: func() time.Time { return w.now },
		watch: listing{cache, w.ns}, trustFrom: func() time.Time { return w.trustFrom },
	}
}

func (w *world) Eventf(about, _ runtime.Object, _, reason, _, _ string, _ ...any) {
	if _, ok := about.(*v1alpha1.FleetUpdate); ok {
		w.events = append(w.events, reason)
	}
}

// A listing is a stand-in for the informers.
type listing struct {
	client.Reader

	namespace string
}

func (l listing) each(ctx context.Context, _ string, gvk schema.GroupVersionKind, visit func(*object)) error {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(gvk)
	err := l.List(ctx, list, client.InNamespace(l.namespace), client.MatchingLabels{kindLabel(gvk): l.namespace})
	for i := range list.Items {
		visit(newObject(&list.Items[i]))
	}
	return err
}

func kindLabel(gvk schema.GroupVersionKind) string {
	if gvk == namespaceKind {
		return "kubernetes.io/metadata.name"
	}
	return "test"
}

func (listing) forget(string) {}

// expect reconciles until the update rests, checks what it says, and returns
// how long it would sleep.
func (w *world) expect(phase v1alpha1.Phase, reason, words string) time.Duration {
	w.Helper()
	sleep, controller := time.Nanosecond, w.controller(w.provider.Client, w.provider.Client)
	for n := 0; sleep == time.Nanosecond && n < 20; n++ {
		result, err := controller.Reconcile(w.ctx, request(w.name))
		must(w, err)
		sleep = result.RequeueAfter
	}
	st := w.update().Status
	if c := meta.FindStatusCondition(st.Conditions, wellknown.ConditionProgressing); st.Phase != phase || c.Reason != reason || !strings.Contains(c.Message, words) {
		w.Fatalf("got %s, %s: %s\nwant %s, %s: %s\n%+v", st.Phase, c.Reason, c.Message, phase, reason, words, st.Stages)
	}
	return sleep
}

func (w *world) running(reason, words string) time.Duration {
	w.Helper()
	return w.expect(v1alpha1.PhaseRunning, reason, words)
}

func (w *world) succeeded(counts string) {
	w.Helper()
	if sleep := w.expect(v1alpha1.PhaseSucceeded, "Succeeded", "over: "+counts+"."); sleep != 0 {
		w.Fatalf("an update that has ended wakes in %s", sleep)
	}
}

// finish lets the targets of an update with oneStage answer.
func (w *world) finish(counts string, names ...string) {
	w.Helper()
	w.running("Updating", "")
	w.answer(names...)
	w.succeeded(counts)
}

func (w *world) entry(name string) v1alpha1.Target {
	w.Helper()
	for _, t := range targets(&w.update().Status) {
		if t.Name == name {
			return *t
		}
	}
	w.Fatalf("%s is not in the plan", name)
	return v1alpha1.Target{}
}

func want[V comparable](t controlplane.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
