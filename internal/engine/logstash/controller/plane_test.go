package controller

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kresource "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	crreconcile "sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/topology"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

type run = crashsweep.Run

// standInAgents run what the Secret has, and drain in their own time.
type standInAgents struct {
	r *run
	// queued are events, by pod. One is delivered each time that a pod with an order is heard.
	queued map[string]int64
}

var agentsOf sync.Map // They outlive the controller of their run.

func (*standInAgents) Forget(client.ObjectKey) {}

func (a *standInAgents) contacts(_ client.ObjectKey, members []topology.Member, _ map[string][]byte) map[string]contact {
	heard := map[string]contact{}
	for _, m := range members {
		pod := crashsweep.Get[corev1.Pod](a.r, m.Name)
		if pod == nil {
			continue
		}
		s := &logstashpod.Status{Version: "9.5.2", Drain: pod.Annotations[logstashpod.DrainAnnotation]}
		if s.Serving = s.Drain == ""; s.Serving {
			a.queued[m.Name] = 4
		} else {
			s.Drained, a.queued[m.Name] = a.queued[m.Name] == 0, max(a.queued[m.Name]-1, 0)
		}
		for _, p := range bundleOf(a.r).Pipelines {
			s.Pipelines = append(s.Pipelines, logstashpod.PipelineStatus{ID: p.ID, State: logstashpod.Running, Revision: p.Revision})
		}
		heard[m.Name] = contact{Status: s}
	}
	return heard
}

var controller = crashsweep.Controller{Name: "ls", New: func(r *run, c adapter.Clients) (crreconcile.Reconciler, error) {
	a, _ := agentsOf.LoadOrStore(r, &standInAgents{r: r, queued: map[string]int64{}})
	return adapter.NewReconciler(c, adapter.Options{}, kind(a.(*standInAgents), &topology.Waker{}).Controller(c.Client))
}}

var settled = crashsweep.Settled(&v1alpha1.LogstashTopology{})

func inline(id, text string) v1alpha1.LogstashPipeline {
	return v1alpha1.LogstashPipeline{LogstashPipelineSource: v1alpha1.LogstashPipelineSource{ID: id, Config: text}, QueueBytes: 16 << 20}
}

// start makes a topology, and the pods that a StatefulSet resource would.
func start(r *run, replicas int32) {
	labels := map[string]string{wellknown.LabelStatefulSet: "ls", wellknown.LabelWatched: "true"}
	meta := metav1.ObjectMeta{Namespace: r.Namespace, Name: "ls", Labels: labels}
	pod := metav1.ObjectMeta{Labels: labels, Annotations: map[string]string{wellknown.AnnotationSafetyLevel: "1"}}
	r.Must(r.Plane.Client.Create(r.Context(), &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: labels}, PodManagementPolicy: appsv1.ParallelPodManagement,
		Template: corev1.PodTemplateSpec{ObjectMeta: pod, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "logstash", Image: "logstash"}}}},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: kresource.MustParse("1Gi")}},
		}}},
	}}))
	mg := &v1alpha1.LogstashTopology{ObjectMeta: meta}
	mg.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	mg.Spec.ForProvider = v1alpha1.LogstashTopologyParameters{
		TopologyParameters: v1alpha1.TopologyParameters{Version: "9.5.2", StatefulSets: []v1alpha1.MemberSet{{Name: "ls", Replicas: replicas}}},
		Pipelines:          []v1alpha1.LogstashPipeline{inline("main", "first")}, PipelinesSecretName: "ls-pipelines", MemberSecretName: "ls-tls",
	}
	r.Must(r.Plane.Client.Create(r.Context(), mg))
	r.Settle(settled)
}

func scale(replicas int32) func(*run) {
	return func(r *run) {
		crashsweep.Edit(r, "ls", func(mg resource) { mg.Spec.ForProvider.StatefulSets[0].Replicas = replicas })
	}
}

// resize plays the StatefulSet resource, and fails the run if a pod is released with events.
func resize(r *run) error {
	want, have := crashsweep.Get[v1alpha1.LogstashTopology](r, "ls").Spec.ForProvider.StatefulSets[0].Replicas, *crashsweep.Get[appsv1.StatefulSet](r, "ls").Spec.Replicas
	last := crashsweep.Get[corev1.Pod](r, name(int(have)-1))
	if last == nil || want > have {
		crashsweep.Edit(r, "ls", func(set *appsv1.StatefulSet) { set.Spec.Replicas = new(max(want, have)) })
		return errors.New("a pod is missing")
	}
	var err error
	switch mark := disruption.MarkOf(last); {
	case want == have && mark.State == disruption.Unmarked:
		return nil
	case want == have:
		err = disruption.Withdraw(r.Context(), r.Plane.Client, last)
	case mark.State == disruption.Released:
		if a, _ := agentsOf.Load(r); a.(*standInAgents).queued[last.Name] > 0 || last.Annotations[logstashpod.DrainAnnotation] == "" {
			r.Fatalf("%s was released with events, or with its inputs open", last.Name)
		}
		crashsweep.Edit(r, "ls", func(set *appsv1.StatefulSet) { set.Spec.Replicas = new(have - 1) })
	default:
		err = disruption.Request(r.Context(), r.Plane.Client, last, disruption.Remove, disruption.ScaleDown)
	}
	return errors.Join(errors.New("the set is changing"), err)
}

func endState(r *run) any {
	var state []string
	for n := range 2 {
		claim, pod := crashsweep.Get[corev1.PersistentVolumeClaim](r, claimPrefix+name(n)), crashsweep.Get[corev1.Pod](r, name(n))
		state = append(state, fmt.Sprint("proof ", claim.Annotations[annotationDrained] != "", ", serves ", pod != nil && pod.Annotations[logstashpod.DrainAnnotation] == ""))
	}
	return append(state, string(crashsweep.Get[v1alpha1.LogstashTopology](r, "ls").GetCondition(wellknown.ConditionDegraded).Reason))
}

func TestAScaleDownSurvivesACrashAtEveryWrite(t *testing.T) {
	p := controlplane.Get(t)
	t.Parallel()
	down := []string{"proof false, serves true", "proof true, serves false", "Healthy"}
	// The stand-in has one node.
	back := []string{"proof false, serves true", "proof false, serves true", wellknown.ReasonSharedNode}
	if err := crashsweep.Sweep(p, crashsweep.Operation{
		Controller: controller,
		Arrange:    func(r *run) { start(r, 2) },
		Begin:      scale(1),
		ChangeMind: scale(2),
		Brief:      testing.Short(),
		Done:       crashsweep.All(resize, settled),
		EndState: func(r *run) any {
			got := endState(r).([]string)
			if !slices.Equal(got, down) && !slices.Equal(got, back) {
				r.Fatalf("the end is %s", strings.Join(got, "; "))
			}
			return got
		},
	}); err != nil {
		t.Error(err)
	}
}
