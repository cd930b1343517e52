package statefulset

import (
	"fmt"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

type (
	run    = crashsweep.Run
	params = v1alpha1.StatefulSetParameters
	// A change edits a spec.
	change = func(*params)
)

var (
	settled = crashsweep.Settled(&v1alpha1.StatefulSet{})
	gone    = crashsweep.Gone(&v1alpha1.StatefulSet{})
)

func waitingFor(reason xpv2.ConditionReason) func(*run) error {
	return crashsweep.Shows(&v1alpha1.StatefulSet{}, wellknown.ConditionProgressing, reason)
}

func refusedFor(reason xpv2.ConditionReason) func(*run) error {
	return crashsweep.Shows(&v1alpha1.StatefulSet{}, wellknown.ConditionAccepted, reason)
}

func degradedBy(reason xpv2.ConditionReason) func(*run) error {
	return crashsweep.Shows(&v1alpha1.StatefulSet{}, wellknown.ConditionDegraded, reason)
}

// controller drives the resource "db" with a clock that is ahead by skew.
func controller(decide func(*snapshot) decision, skew time.Duration) crashsweep.Controller {
	return crashsweep.Controller{Name: "db", New: func(_ *run, c adapter.Clients) (crreconcile.Reconciler, error) {
		return adapter.NewReconciler(c, adapter.Options{}, kind(decide, func() time.Time { return time.Now().Add(skew) }))
	}}
}

func newRun(t *testing.T) *run {
	t.Helper()
	p := controlplane.Get(t)
	t.Parallel()
	r, stop := crashsweep.NewRun(t, p, controller(decide, 0))
	t.Cleanup(stop)
	return r
}

// newResource is "db": two members with a volume of 1Gi each.
func newResource(changes ...change) *v1alpha1.StatefulSet {
	mr := &v1alpha1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}}
	mr.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	mr.Spec.ForProvider = params{
		Replicas:            new(int32(2)),
		ServiceName:         "db",
		PodManagementPolicy: appsv1.ParallelPodManagement,
		Selector:            metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "db"}},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{
				Name: "main", Image: "db:1",
				Ports: []corev1.ContainerPort{{ContainerPort: 3306}},
				Env:   []corev1.EnvVar{{Name: "POD", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}}},
			}}},
		},
	}
	addTemplate("data")(&mr.Spec.ForProvider)
	for _, c := range changes {
		c(&mr.Spec.ForProvider)
	}
	return mr
}

func replicas(n int32) change   { return func(p *params) { p.Replicas = &n } }
func image(name string) change  { return func(p *params) { p.Template.Spec.Containers[0].Image = name } }
func revision(id string) change { return func(p *params) { p.Revision = id } }
func service(s string) change   { return func(p *params) { p.ServiceName = s } }
func partition(n int32) change  { return func(p *params) { p.Partition = n } }
func gated(p *params)           { p.Gated = true }
func adopt(p *params)           { p.Adopt = true }
func autoscaled(p *params)      { p.Replicas = nil }
func deleteVolumes(p *params)   { p.ReclaimPolicy = v1alpha1.ReclaimDelete }

func firstOrdinal(n int32) change {
	return func(p *params) { p.Ordinals = &v1alpha1.StatefulSetOrdinals{Start: n} }
}

func staleVolumes(policy v1alpha1.StaleVolumePolicy) change {
	return func(p *params) { p.StaleVolumePolicy = policy }
}

func size(s string) change {
	return func(p *params) {
		p.VolumeClaimTemplates[0].Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse(s)
	}
}

func class(name string) change {
	return func(p *params) { p.VolumeClaimTemplates[0].Spec.StorageClassName = &name }
}

func selector(app string) change {
	return func(p *params) { p.Selector.MatchLabels["app"], p.Template.Labels["app"] = app, app }
}

func addTemplate(name string) change {
	return func(p *params) {
		p.VolumeClaimTemplates = append(p.VolumeClaimTemplates, v1alpha1.VolumeClaimTemplate{
			Metadata: v1alpha1.VolumeClaimMetadata{Name: name},
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
			},
		})
		main := &p.Template.Spec.Containers[0]
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/" + name})
	}
}

func dropLastTemplate(p *params) {
	main := &p.Template.Spec.Containers[0]
	p.VolumeClaimTemplates, main.VolumeMounts = p.VolumeClaimTemplates[:len(p.VolumeClaimTemplates)-1], main.VolumeMounts[:len(main.VolumeMounts)-1]
}

// onEmptyDir and onVolume move /data between an emptyDir and a claim template.
func onEmptyDir(p *params) {
	p.VolumeClaimTemplates = nil
	p.Template.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
}

func onVolume(p *params) {
	p.Template.Spec.Volumes, p.Template.Spec.Containers[0].VolumeMounts = nil, nil
	addTemplate("data")(p)
}

func submit(r *run, changes ...change) {
	mr := newResource(changes...)
	mr.Namespace = r.Namespace
	r.Must(r.Plane.Client.Create(r.Context(), mr))
}

func start(r *run, changes ...change) {
	r.Helper()
	submit(r, changes...)
	r.Settle(settled)
}

func update(r *run, changes ...change) {
	crashsweep.Edit(r, "db", func(mr *v1alpha1.StatefulSet) {
		for _, c := range changes {
			c(&mr.Spec.ForProvider)
		}
	})
}

func remove(r *run) { r.Must(r.Plane.Client.Delete(r.Context(), resourceOf(r))) }

func resourceOf(r *run) *v1alpha1.StatefulSet { return crashsweep.Get[v1alpha1.StatefulSet](r, "db") }
func nativeOf(r *run) *appsv1.StatefulSet     { return crashsweep.Get[appsv1.StatefulSet](r, "db") }

func podsOf(r *run) []corev1.Pod {
	l := &corev1.PodList{}
	r.Must(r.Plane.Client.List(r.Context(), l, client.InNamespace(r.Namespace)))
	return l.Items
}

func annotatePod(r *run, name, key, value string) {
	crashsweep.Edit(r, name, func(p *corev1.Pod) { metav1.SetMetaDataAnnotation(&p.ObjectMeta, key, value) })
}

// releaseOne is the simplest gate: it releases one marked pod when all others
// are ready, a removal first.
func releaseOne(r *run) error {
	set, pods := nativeOf(r), podsOf(r)
	if set == nil || int(*set.Spec.Replicas) != len(pods) {
		return nil
	}
	var next *corev1.Pod
	for i := range pods {
		mark := disruption.MarkOf(&pods[i])
		if !(member{Pod: &pods[i]}).ready() || mark.State > disruption.Marked {
			return nil
		}
		if mark.State == disruption.Marked && (next == nil || mark.Action == disruption.Remove) {
			next = &pods[i]
		}
	}
	if next == nil {
		return nil
	}
	return disruption.Release(r.Context(), r.Plane.Client, next)
}

// A state is a namespace in short, free of UIDs and times.
type state struct {
	// Pods are "name image [mark]", and claims "name request/capacity [stale]".
	Pods, Claims []string
	Spec         *appsv1.StatefulSetSpec
	Recreating   bool
}

func stateOf(r *run) state {
	var s state
	for _, p := range podsOf(r) {
		s.Pods = append(s.Pods, strings.TrimSpace(fmt.Sprint(p.Name, " ", p.Spec.Containers[0].Image, " ", disruption.MarkOf(&p).Action)))
	}
	claims := &corev1.PersistentVolumeClaimList{}
	r.Must(r.Plane.Client.List(r.Context(), claims, client.InNamespace(r.Namespace)))
	for _, c := range claims.Items {
		line := fmt.Sprintf("%s %s/%s", c.Name, c.Spec.Resources.Requests.Storage(), c.Status.Capacity.Storage())
		if disruption.IsStale(&c) {
			line += " stale"
		}
		s.Claims = append(s.Claims, line)
	}
	if set := nativeOf(r); set != nil {
		s.Spec = &set.Spec
	}
	if mr := resourceOf(r); mr != nil {
		s.Recreating = recordOf(mr) != nil
	}
	return s
}

func expect[T any](r *run, what string, want, got T) {
	r.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.Fatalf("%s (-want, +got):\n%s", what, diff)
	}
}

func expectPods(r *run, want ...string) {
	r.Helper()
	expect(r, "pods", want, stateOf(r).Pods)
}

func expectClaims(r *run, want ...string) {
	r.Helper()
	expect(r, "claims", want, stateOf(r).Claims)
}

// expectRestarts requires that the named pods went once, one at a time, and
// that no claim did.
func expectRestarts(r *run, w *crashsweep.Witness, pods ...string) {
	r.Helper()
	want, got := crashsweep.History{PodsDeleted: map[string]int{}}, w.History()
	for _, name := range pods {
		want.PodsDeleted[name]++
		want.MostDown = min(got.MostDown, 1)
	}
	expect(r, "history", want, got)
}

func havePods(want ...string) func(*run) error {
	return func(r *run) error {
		if diff := cmp.Diff(want, stateOf(r).Pods, cmpopts.EquateEmpty()); diff != "" {
			return fmt.Errorf("pods (-want, +got):\n%s", diff)
		}
		return nil
	}
}
