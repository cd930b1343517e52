package topology

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/kube"
)

// An outage is a stand-in for a cluster in which db-0 has lost its node. As there,
// its pod goes only when it is forced to, and its claim only after the pod.
type outage struct {
	client.WithWatch
	mg *v1alpha1.MariaDBTopology
	// writesLeft is how many succeed before the provider crashes.
	writesLeft int
	needed     string
}

func nodeSince(name string, ready corev1.ConditionStatus, ago time.Duration) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{
		{Type: corev1.NodeReady, Status: ready, LastTransitionTime: metav1.NewTime(time.Now().Add(-ago))},
	}}}
}

func newOutage(down time.Duration, spare ...string) *outage {
	o := &outage{mg: &v1alpha1.MariaDBTopology{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db"}}, writesLeft: 100}
	o.mg.Spec.ForProvider.StatefulSets = []v1alpha1.MemberSet{{Name: "db", Replicas: 2}}
	o.mg.Spec.ForProvider.ReplaceAfter = &metav1.Duration{Duration: 10 * time.Minute}
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), Labels: map[string]string{wellknown.LabelStatefulSet: "db"}, Finalizers: []string{"example.com/node"}}
	}
	mounts := func(claim string) corev1.Volume {
		return corev1.Volume{Name: strings.TrimSuffix(claim, "-db-0"), VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}}
	}
	objects := []client.Object{
		nodeSince("dead", corev1.ConditionUnknown, down), nodeSince("alive", corev1.ConditionTrue, time.Hour),
		&appsv1.StatefulSet{ObjectMeta: named("db")},
		&corev1.Pod{ObjectMeta: named("db-0"), Spec: corev1.PodSpec{NodeName: "dead", Volumes: []corev1.Volume{mounts("data-db-0"), mounts("backups")}}},
		&corev1.Pod{ObjectMeta: named("db-1"), Spec: corev1.PodSpec{NodeName: "alive"}},
		&corev1.PersistentVolumeClaim{ObjectMeta: named("data-db-0"), Spec: corev1.PersistentVolumeClaimSpec{VolumeName: "disk"}},
		&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "backups"}},
		&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Spec: corev1.PersistentVolumeSpec{PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete}},
	}
	for _, name := range spare {
		objects = append(objects, nodeSince(name, corev1.ConditionTrue, time.Hour))
	}
	o.WithWatch = fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(objects...).WithInterceptorFuncs(interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, obj client.Object, p client.Patch, opts ...client.PatchOption) error {
			return o.write(func() error { return c.Patch(ctx, obj, p, opts...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.DeleteOption) error {
			return o.write(func() error {
				err := c.Delete(ctx, obj, opts...)
				if forced := new(client.DeleteOptions).ApplyOptions(opts).GracePeriodSeconds != nil; forced {
					err = c.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`)))
				}
				return err
			})
		},
	}).Build()
	return o
}

func (o *outage) write(do func() error) error {
	if o.writesLeft--; o.writesLeft < 0 {
		return errors.New("crashed")
	}
	return do()
}

// pass takes one step, and returns what the claim is told.
func (o *outage) pass(t *testing.T) string {
	t.Helper()
	c, err := observe(t.Context(), adapter.Clients{Client: o, Live: o}, v1alpha1.MariaDBTopologyKind, o.mg)
	if err != nil {
		t.Fatal(err)
	}
	v := Verdict{Needed: func(Member) string { return o.needed }}
	if step := c.handleLostMembers(t.Context(), &v); step != nil {
		if err := step.Do(t.Context()); err != nil && o.writesLeft >= 0 {
			t.Fatal(err)
		}
	}
	return fmt.Sprint(v.Risks)
}

func (o *outage) state(t *testing.T) string {
	t.Helper()
	life := func(name string, obj client.Object) string {
		switch err := o.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: name}, obj); {
		case err != nil:
			return "gone"
		case obj.GetDeletionTimestamp() != nil:
			return "going"
		}
		return "there"
	}
	var volume corev1.PersistentVolume
	if err := o.Get(t.Context(), client.ObjectKey{Name: "disk"}, &volume); err != nil || life("backups", &corev1.PersistentVolumeClaim{}) != "there" {
		t.Fatal("the volume or the backups are gone")
	}
	return fmt.Sprintf("%s, pod %s, claim %s", volume.Spec.PersistentVolumeReclaimPolicy, life("db-0", &corev1.Pod{}), life("data-db-0", &corev1.PersistentVolumeClaim{}))
}

func TestAReplacementSurvivesACrashAtEveryWrite(t *testing.T) {
	// In none of these could a returning node run a pod on a claim that is doomed.
	states := []string{
		"Delete, pod there, claim there", "Retain, pod there, claim there", "Retain, pod going, claim there", "Retain, pod going, claim going", "Retain, pod gone, claim going",
	}
	for writes, want := range states {
		o := newOutage(time.Hour, "spare")
		o.writesLeft = writes
		if o.pass(t); o.state(t) != want {
			t.Errorf("after %d writes: got %s, want %s", writes, o.state(t), want)
		}
		o.writesLeft = 100
		if o.pass(t); o.state(t) != states[len(states)-1] {
			t.Errorf("resumed after %d writes: got %s", writes, o.state(t))
		}
	}
}

func TestWhatKeepsAMemberOfADeadNode(t *testing.T) {
	overdue := func(edit func(*outage, *v1alpha1.MariaDBTopologyParameters)) *outage {
		o := newOutage(time.Hour, "spare")
		edit(o, &o.mg.Spec.ForProvider)
		return o
	}
	type params = v1alpha1.MariaDBTopologyParameters
	for want, o := range map[string]*outage{
		"Unless the node returns":      newOutage(9*time.Minute, "spare"),
		"a member is there already":    newOutage(time.Hour),
		"because it has the only copy": overdue(func(o *outage, _ *params) { o.needed = "it has the only copy" }),
		"keep its volume for now":      overdue(func(o *outage, p *params) { o.needed, p.ReplaceAfter = "it is the primary", nil }),
		"not replaced automatically":   overdue(func(_ *outage, p *params) { p.ReplaceAfter = nil }),
		"delete its volume claim and":  overdue(func(_ *outage, p *params) { p.Paused = true }),
	} {
		if got := o.pass(t); !strings.Contains(got, "db-0 is on the node dead") || !strings.Contains(got, want) || o.writesLeft != 100 {
			t.Errorf("want %q and no write, got %s and %s", want, got, o.state(t))
		}
	}
}

func TestADeletionByHandIsFinishedOnlyIfNothingIsLost(t *testing.T) {
	o := newOutage(time.Minute)
	for name, obj := range map[string]client.Object{"db-0": &corev1.Pod{}, "data-db-0": &corev1.PersistentVolumeClaim{}} {
		obj.SetNamespace("shop")
		obj.SetName(name)
		if err := o.Delete(t.Context(), obj); err != nil {
			t.Fatal(err)
		}
	}
	for _, tc := range [][2]string{{"it is the primary", "Delete, pod going, claim going"}, {"", "Retain, pod gone, claim going"}} {
		o.needed = tc[0]
		if o.pass(t); o.state(t) != tc[1] {
			t.Errorf("needed %q: got %s", tc[0], o.state(t))
		}
	}
}

func TestOneMemberTakesTheSpareNodeAtATime(t *testing.T) {
	m := Member{Name: "db-0", Lost: &NodeLoss{Node: "dead"}}
	s := State{Now: time.Now(), Members: []Member{m, {Name: "db-1"}}, Spec: v1alpha1.TopologyParameters{ReplaceAfter: &metav1.Duration{}}}
	if got := s.planForLoss(m, func(Member) string { return "" }); got.replace {
		t.Errorf("got %+v", got)
	}
}

func TestALoneMemberWaitsForProof(t *testing.T) {
	m := Member{Name: "db-0", Lost: &NodeLoss{Node: "dead"}}
	s := State{Now: time.Now(), Members: []Member{m}, Spec: v1alpha1.TopologyParameters{ReplaceAfter: &metav1.Duration{}}}
	if got := s.planForLoss(m, func(Member) string { return "" }); got.replace || !strings.Contains(got.remedy, "out-of-service") {
		t.Errorf("got %+v", got)
	}
}

func TestAPodThatHasLeftItsNodeStillWaitsForItsVolume(t *testing.T) {
	o := newOutage(time.Hour, "spare")
	patch := func(obj client.Object, text string) {
		if err := o.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(text))); err != nil {
			t.Fatal(err)
		}
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db-0"}}
	patch(pod, `{"spec": {"nodeName": null}}`)
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: "no node"}}
	if err := o.Status().Update(t.Context(), pod); err != nil {
		t.Fatal(err)
	}
	for _, tc := range [][2]string{{"spare", "Delete, pod there, claim there"}, {"dead", "Retain, pod gone, claim going"}} {
		patch(&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "disk"}},
			`{"spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["`+tc[0]+`"]}]}]}}}}`)
		if o.pass(t); o.state(t) != tc[1] {
			t.Errorf("with its volume on the node %s: got %s", tc[0], o.state(t))
		}
	}
}

func TestAnAutoscalersTaintCountsAsACordon(t *testing.T) {
	for key, want := range map[string]bool{"karpenter.sh/disrupted": true, "ToBeDeletedByClusterAutoscaler": true, "DeletionCandidateOfClusterAutoscaler": false} {
		if got := cordoned(&corev1.Node{Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: key}}}}); got != want {
			t.Errorf("%s: got %t", key, got)
		}
	}
}
