package topology

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/agent/volumestats"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/record"
)

func (o *outage) cluster(t *testing.T) *Cluster {
	t.Helper()
	c, err := observe(t.Context(), adapter.Clients{Client: o, Live: o}, v1alpha1.MariaDBTopologyKind, o.mg)
	if err == nil {
		err = c.readRecord(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (o *outage) policy(t *testing.T) corev1.PersistentVolumeReclaimPolicy {
	t.Helper()
	v := &corev1.PersistentVolume{}
	if err := o.Get(t.Context(), client.ObjectKey{Name: "disk"}, v); err != nil {
		t.Fatal(err)
	}
	return v.Spec.PersistentVolumeReclaimPolicy
}

func TestAnOldVolumeIsKeptUntilItsSuccessorIsProved(t *testing.T) {
	o := newOutage(time.Minute)
	c := o.cluster(t)
	if err := c.giveUpVolume(t.Context(), c.Members[0]); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		reason, proved string
		unsure         bool
		want           corev1.PersistentVolumeReclaimPolicy
	}{
		{"Another member's health proves nothing.", "db-1", false, corev1.PersistentVolumeReclaimRetain},
		{"Nor does a partial answer.", "db-0", true, corev1.PersistentVolumeReclaimRetain},
		{"It gets its own policy back.", "db-0", false, corev1.PersistentVolumeReclaimDelete},
	} {
		c = o.cluster(t)
		if step := c.finishMoves(&Verdict{Unsure: tc.unsure, Proved: func(m Member) bool { return m.Name == tc.proved }}); step != nil {
			if err := step.Do(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if got := o.policy(t); got != tc.want {
			t.Errorf("%s Got %s, want %s.", tc.reason, got, tc.want)
		}
	}
}

func TestARecordCannotReleaseAnotherNamespacesVolume(t *testing.T) {
	o := newOutage(time.Minute)
	c := o.cluster(t)
	if err := c.giveUpVolume(t.Context(), c.Members[0]); err != nil {
		t.Fatal(err)
	}
	o.mg.Namespace = "other"
	c = o.cluster(t)
	c.Record.OldVolume = &record.OldVolume{Name: "disk", Member: "db-0"}
	if err := c.releaseOldVolume(t.Context()); err != nil || o.policy(t) != corev1.PersistentVolumeReclaimRetain {
		t.Errorf("The policy is %s, with %v.", o.policy(t), err)
	}
}

func TestASmallerSizeMustFitEveryMember(t *testing.T) {
	for reason, tc := range map[string]struct {
		usage map[string]volumestats.Usage
		want  string
	}{
		"Both fit.":              {map[string]volumestats.Usage{"db-0": full(10, 0), "db-1": full(29, 0)}, "fits"},
		"One has too much.":      {map[string]volumestats.Usage{"db-0": full(10, 0), "db-1": full(31, 0)}, "db-1 would not fit with room to spare. Write 4352Mi or more"},
		"Silence is no answer.":  {map[string]volumestats.Usage{"db-0": full(10, 0)}, "once every member has said"},
		"Nor is an old agent's.": {map[string]volumestats.Usage{"db-0": full(10, 0), "db-1": {}}, "too old"},
	} {
		c := &Cluster{dataClaims: map[string]*corev1.PersistentVolumeClaim{"db-0": claimOf("10Gi", "10Gi", ""), "db-1": claimOf("10Gi", "10Gi", "")}}
		c.Spec.StatefulSets = []v1alpha1.MemberSet{{Name: "db", Replicas: 2, SmallerVolumeSize: new(resource.MustParse("4Gi"))}}
		c.Members = []Member{{Name: "db-0", Set: "db"}, {Name: "db-1", Set: "db"}}
		v, got := &Verdict{Disks: Disks{Usage: tc.usage}}, "fits"
		if len(c.judgeSmallerSizes(v)) == 0 {
			got = fmt.Sprint(v.Refusals, v.Waits)
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}

func TestOnlyAVolumeThatWasMadeForADrillGoesWithIt(t *testing.T) {
	for volume, want := range map[string]corev1.PersistentVolumeReclaimPolicy{"pvc-claim": corev1.PersistentVolumeReclaimDelete, "static": corev1.PersistentVolumeReclaimRetain} {
		o := newOutage(time.Minute)
		v := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: volume}, Spec: corev1.PersistentVolumeSpec{PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain}}
		claim := &corev1.PersistentVolumeClaim{Spec: corev1.PersistentVolumeClaimSpec{VolumeName: volume}, ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: "drill-data", UID: "claim", OwnerReferences: []metav1.OwnerReference{{UID: "pod", Controller: new(true)}},
		}}
		err := errors.Join(o.Create(t.Context(), v), o.Create(t.Context(), claim),
			o.cluster(t).DiscardEphemeralVolume(t.Context(), "drill", "pod"), o.Get(t.Context(), client.ObjectKeyFromObject(v), v))
		if got := v.Spec.PersistentVolumeReclaimPolicy; err != nil || got != want {
			t.Errorf("%s has the policy %s, with %v.", volume, got, err)
		}
	}
}
