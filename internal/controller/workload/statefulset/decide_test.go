package statefulset

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/workload/volume"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// converged returns three ready members that have run the spec for an hour.
func converged(t *testing.T, changes ...change) *snapshot {
	t.Helper()
	s := &snapshot{now: noon, resource: newResource(append([]change{replicas(3), revision("a"), class("grows")}, changes...)...)}
	s.classes = volume.Classes{"grows": {AllowVolumeExpansion: new(true)}}
	var err error
	if s.native, err = kube.Preview(&appsv1.StatefulSet{}, newPlan(s).desired); err != nil {
		t.Fatal(err)
	}
	s.native.UID, s.native.Status.UpdateRevision = "old", "db-newest"
	setSpan(s.native, s.wanted())
	born := metav1.NewTime(noon.Add(-time.Hour))
	for i := range s.current().end {
		template := s.native.Spec.Template.DeepCopy()
		pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		pod.Name, pod.UID, pod.CreationTimestamp, pod.Spec.Subdomain = s.podName(i), types.UID(s.podName(i)), born, "db"
		pod.Labels[appsv1.StatefulSetRevisionLabel] = "db-newest"
		pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: born}}}
		for _, t := range s.native.Spec.VolumeClaimTemplates {
			c := t.DeepCopy()
			c.Name, c.Status.Phase, c.Status.Capacity = t.Name+"-"+pod.Name, corev1.ClaimBound, t.Spec.Resources.Requests.DeepCopy()
			s.claims = append(s.claims, claim{c, t.Name, i})
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: t.Name, VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: c.Name},
			}})
		}
		s.pods = append(s.pods, member{pod, i})
	}
	return s
}

func outdate(s *snapshot) {
	for _, m := range s.pods {
		m.Annotations[wellknown.AnnotationRevision] = "old"
	}
}

func setReady(s *snapshot, ordinal int, status corev1.ConditionStatus, ago time.Duration) {
	s.pods[ordinal].Status.Conditions[0] = corev1.PodCondition{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.NewTime(noon.Add(-ago))}
}

// mark sets the handshake's annotations, as far as the last one given.
func mark(m member, action, reason string, annotations ...string) {
	m.Annotations[wellknown.AnnotationMarked], m.Annotations[wellknown.AnnotationMarkedReason] = action, reason
	for _, a := range annotations {
		m.Annotations[a] = action
	}
}

func awaitNode(s *snapshot, ago time.Duration) {
	c := s.claims[1]
	c.Status.Capacity[corev1.ResourceStorage] = resource.MustParse("500Mi")
	c.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{
		Type: corev1.PersistentVolumeClaimFileSystemResizePending, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(noon.Add(-ago)),
	}}
}

func withoutVolumes(s *snapshot) {
	for _, m := range s.pods {
		m.Spec.Volumes = nil
	}
}

// leaveBehind makes the set one of the given members, and the others' claims stale.
func leaveBehind(s *snapshot, members span, cause string) {
	setSpan(s.native, members)
	s.pods = s.pods[members.start:members.end]
	for _, c := range s.claims {
		if !members.has(c.ordinal) {
			c.Annotations[wellknown.AnnotationStale] = cause
		}
	}
}

// dropTemplate leaves the set as it is once its claim template has been removed.
func dropTemplate(s *snapshot, cause string) {
	withoutVolumes(s)
	s.native.Spec.VolumeClaimTemplates = nil
	delete(s.native.Annotations, annotationCreatedFrom)
	for _, c := range s.claims {
		c.Annotations[wellknown.AnnotationStale] = cause
	}
}

// downOnAnotherTemplate has db-0 fail on a template that is no longer the set's.
func downOnAnotherTemplate(s *snapshot, ago time.Duration) {
	s.pods[0].Labels[appsv1.StatefulSetRevisionLabel] = "db-bad"
	setReady(s, 0, corev1.ConditionFalse, ago)
}

func disown(s *snapshot) { delete(s.native.Annotations, wellknown.AnnotationOwner) }

// onlyBarePod leaves nothing but a pod that nobody manages.
func onlyBarePod(s *snapshot, name, app string) {
	s.native, s.pods, s.claims = nil, nil, nil
	s.addPods([]corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": app}}}})
}

func TestDecide(t *testing.T) {
	replace := staleVolumes(v1alpha1.StaleVolumeReplace)
	cases := map[string]struct {
		reason string
		spec   []change
		state  func(*snapshot)
		// want is the steps or, if there are none, the first wait; then refusals.
		want []string
	}{
		"Converged": {reason: "There is nothing to do.", state: func(*snapshot) {}},
		"GrowthWhileAMoveWaits": {
			reason: "A volume can fill before its turn comes.",
			spec:   []change{func(p *params) { p.MoveVolumes, p.SizeIsMinimum = true, true }, class("other")},
			state: func(s *snapshot) {
				s.classes["other"] = s.classes["grows"]
				for _, c := range s.claims {
					c.Spec.StorageClassName = new("grows")
				}
				s.claims[0].Annotations[wellknown.AnnotationGrowTo] = "2Gi"
			},
			want: []string{"ResizeClaim data-db-0", "ResizeClaim data-db-1", "ResizeClaim data-db-2"},
		},
		"HighestFirst": {
			reason: "A roll starts at the top.", state: outdate, want: []string{"TakePod db-2"},
		},
		"UnreadyFirst": {
			reason: "An outdated pod that is down goes before one that is up.",
			state:  func(s *snapshot) { outdate(s); setReady(s, 0, corev1.ConditionFalse, 0) },
			want:   []string{"TakePod db-0"},
		},
		"MinReadySeconds": {
			reason: "A pod that has only just become ready is not yet available.",
			spec:   []change{func(p *params) { p.MinReadySeconds = 30 }},
			state:  func(s *snapshot) { outdate(s); setReady(s, 0, corev1.ConditionTrue, 29*time.Second) },
			want:   []string{"wait Rolling"},
		},
		"ControllerIsBehind": {
			reason: "A pod deleted now could come back with the old template.",
			state:  func(s *snapshot) { outdate(s); s.native.Generation++ },
			want:   []string{"wait Updating"},
		},
		"ScaleDownWaitsForHealth": {
			reason: "A healthy member is not removed while another is down.",
			state:  func(s *snapshot) { replicas(2)(s.spec()); setReady(s, 0, corev1.ConditionFalse, 0) },
			want:   []string{"wait Rolling"},
		},
		"TakenIsFinal": {
			reason: "A removal goes on though the spec wants the member again, and the claim is marked first.",
			state:  func(s *snapshot) { mark(s.pods[2], "remove", "ScaleDown", wellknown.AnnotationTaken) },
			want:   []string{"MarkClaimStale data-db-2", "Scale db"},
		},
		"ReleaseForAnotherAction": {
			reason: "A pod released to restart is marked afresh to be removed.",
			spec:   []change{gated},
			state: func(s *snapshot) {
				replicas(1)(s.spec())
				mark(s.pods[2], "restart", "Outdated", wellknown.AnnotationReleased)
			},
			want: []string{"MarkPod db-2"},
		},
		"NodeGetsItsTime": {
			reason: "Most drivers grow a mounted file system by themselves.",
			state:  func(s *snapshot) { awaitNode(s, remountAfter-time.Second) },
			want:   []string{"wait GrowingVolumes"},
		},
		"RemountThroughTheGate": {
			reason: "A remount is a restart like any other, and no partition holds it back.",
			spec:   []change{gated, partition(3)},
			state:  func(s *snapshot) { awaitNode(s, remountAfter) },
			want:   []string{"MarkPod db-1"},
		},
		"RemountOnlyOnce": {
			reason: "A restart that did not help is not repeated.",
			state:  func(s *snapshot) { awaitNode(s, 2*time.Hour) },
			want:   []string{"wait GrowingVolumes"},
		},
		"NoClaimGrowsUnlessAllCan": {
			reason: "Members of different sizes are worse than a refusal.",
			state:  func(s *snapshot) { size("2Gi")(s.spec()); s.claims[2].Spec.StorageClassName = new("fixed") },
			want:   []string{"refuse ClassCannotGrow"},
		},
		"OneClaimGrownByHand": {
			reason: "It is neither shrunk nor complained of.",
			state: func(s *snapshot) {
				s.claims[0].Spec.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("5Gi")
				s.claims[0].Status.Capacity = s.claims[0].Spec.Resources.Requests
			},
		},
		"WebhookAlteredAnImmutableField": {
			reason: "Another recreate would be altered the same way.",
			state:  func(s *snapshot) { s.native.Spec.VolumeClaimTemplates[0].Spec.Selector = &metav1.LabelSelector{} },
		},
		"RecordBeforeDelete": {
			reason: "The successor is tried and recorded while the old set stands.",
			state:  func(s *snapshot) { service("peers")(s.spec()) },
			want:   []string{"TryStatefulSet db", "SaveRecord of the recreate"},
		},
		"ScaledAfterTheRecord": {
			reason: "The successor must have the present replica count.",
			spec:   []change{autoscaled},
			state: func(s *snapshot) {
				service("peers")(s.spec())
				s.record, _ = newRecord(s.native, newPlan(s).desired)
				s.native.Spec.Replicas = new(int32(2))
			},
			want: []string{"TryStatefulSet db", "SaveRecord of the recreate"},
		},
		"NewVolumeLowestFirst": {
			reason: "The gate is offered only the pod that Kubernetes will replace.",
			spec:   []change{gated}, state: withoutVolumes, want: []string{"MarkPod db-0"},
		},
		"NewVolumeBeforeNewMembers": {
			reason: "Their pods would not be created, and a gate would wait for them.",
			spec:   []change{gated},
			state:  func(s *snapshot) { withoutVolumes(s); replicas(5)(s.spec()) },
			want:   []string{"MarkPod db-0"},
		},
		"NewVolumeWithAMemberGone": {
			reason: "That member cannot come back until the lower ones have moved.",
			state:  func(s *snapshot) { withoutVolumes(s); s.pods = s.pods[:2] },
			want:   []string{"TakePod db-0"},
		},
		"NewTemplateWaitsForARestart": {
			reason: "The pod would not be created again until all below it had restarted.",
			state:  func(s *snapshot) { addTemplate("logs")(s.spec()); s.pods = s.pods[:2] },
			want:   []string{"wait Recreating"},
		},
		"NewTemplateUnderAPartition": {
			reason: "The lowest pod would never move.",
			state:  func(s *snapshot) { addTemplate("logs")(s.spec()); partition(1)(s.spec()) },
			want:   []string{"refuse PartitionInTheWay"},
		},
		"MoveOntoAStaleClaim": {
			reason: "No member leaves while the one that takes its place cannot join.",
			state:  func(s *snapshot) { leaveBehind(s, span{1, 3}, staleByScaling); replicas(2)(s.spec()) },
			want:   []string{"wait StaleVolume"},
		},
		"MoveOntoAStrangersClaim": {
			reason: "Nor does one leave at the lower end.",
			state: func(s *snapshot) {
				firstOrdinal(1)(s.spec())
				s.strangers = []stranger{{3, condition.Finding{Reason: kube.ReasonNotOwned}}}
			},
			want: []string{"refuse NotOwned"},
		},
		"ScaleDownPastAMemberThatIsDown": {
			reason: "A member that leaves too is not waited for.",
			state:  func(s *snapshot) { replicas(1)(s.spec()); setReady(s, 1, corev1.ConditionFalse, 0) },
			want:   []string{"TakePod db-2"},
		},
		"ReplaceAfterAScaleDown": {
			reason: "The other members have the data.",
			spec:   []change{replace},
			state:  func(s *snapshot) { leaveBehind(s, span{0, 2}, staleByScaling) },
			want:   []string{"DeleteStaleClaim data-db-2"},
		},
		"ReplaceSparesATemplateThatReturns": {
			reason: "Undoing a mistake must not delete every copy.",
			spec:   []change{replace},
			state:  func(s *snapshot) { dropTemplate(s, staleByScaling) },
			want:   []string{"refuse StaleVolume"},
		},
		"ReplaceLeavesATemplateThatReturnsToTheGate": {
			reason: "The claims come back with their mark.",
			spec:   []change{replace, gated},
			state:  func(s *snapshot) { dropTemplate(s, staleByTemplate) },
			want:   []string{"TryStatefulSet db", "SaveRecord of the recreate"},
		},
		"ReplaceSparesATemplateThatReturnedAtZero": {
			reason: "The claims are still the only copy when the members start.",
			spec:   []change{replace},
			state:  func(s *snapshot) { leaveBehind(s, span{}, staleByTemplate) },
			want:   []string{"wait StaleVolume"},
		},
		"ReplaceCameTooLate": {
			reason: "A claim that an autoscaler put to use is current, and must be known as that before the set stops.",
			spec:   []change{replace},
			state: func(s *snapshot) {
				s.claims[2].Annotations[wellknown.AnnotationStale] = staleByScaling
				replicas(0)(s.spec())
			},
			want: []string{"ReuseClaim data-db-2"},
		},
		"ReplaceCameTooLateForTheGate": {
			reason: "Only the gate knows when the member has caught up.",
			spec:   []change{replace, gated},
			state:  func(s *snapshot) { s.claims[2].Annotations[wellknown.AnnotationStale] = staleByScaling },
		},
		"LongDownOnAnotherTemplate": {
			reason: "The mended template reaches a pod whatever the partition and the revision say.",
			spec:   []change{partition(2)},
			state:  func(s *snapshot) { downOnAnotherTemplate(s, startPatience) },
			want:   []string{"TakePod db-0"},
		},
		"BrieflyDownOnAnotherTemplate": {
			reason: "It may be starting.",
			state:  func(s *snapshot) { downOnAnotherTemplate(s, startPatience-time.Second) },
			want:   []string{"wait WaitingForPods"},
		},
		"LongDownOnTheTemplate": {
			reason: "A restart would change nothing.",
			state:  func(s *snapshot) { setReady(s, 0, corev1.ConditionFalse, time.Hour) },
			want:   []string{"wait WaitingForPods"},
		},
		"AdoptWithTheWholeSpec": {
			reason: "The set is taken over first.",
			spec:   []change{adopt}, state: disown, want: []string{"SecureStatefulSet db"},
		},
		"AdoptWithoutTheServiceName": {
			reason: "Every pod would restart and lose its DNS name.",
			spec:   []change{adopt},
			state:  func(s *snapshot) { disown(s); service("")(s.spec()) },
			want:   []string{"refuse IncompleteSpec"},
		},
		"AdoptWithoutTheOrdinals": {
			reason: "The members would be renumbered.",
			spec:   []change{adopt},
			state:  func(s *snapshot) { disown(s); setSpan(s.native, span{1, 4}) },
			want:   []string{"refuse IncompleteSpec"},
		},
		"AdoptWithoutAClaimTemplate": {
			reason: "Every pod would restart without its volume.",
			spec:   []change{adopt},
			state:  func(s *snapshot) { disown(s); dropLastTemplate(s.spec()) },
			want:   []string{"refuse IncompleteSpec"},
		},
		"AdoptBesideANamesake": {
			reason: "A pod is not a member for its name alone.",
			spec:   []change{adopt},
			state:  func(s *snapshot) { onlyBarePod(s, "db-7", "other") },
			want:   []string{"CreateStatefulSet db"},
		},
		"AdoptOntoANamesake": {
			reason: "It is in a member's way, and is left alone.",
			spec:   []change{adopt},
			state:  func(s *snapshot) { onlyBarePod(s, "db-1", "other") },
			want:   []string{"refuse NotOwned"},
		},
		"AdoptAnOrphan": {
			reason: "A pod that matches the selector is a member.",
			spec:   []change{adopt},
			state:  func(s *snapshot) { onlyBarePod(s, "db-1", "db") },
			want:   []string{"CreateStatefulSet db"},
		},
		"CorrectedDataSource": {
			reason: "A claim that never got a volume is made again while there is no set.",
			state: func(s *snapshot) {
				s.native, s.pods = nil, nil
				s.claims[0].Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}
				s.spec().VolumeClaimTemplates[0].Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: "seed"}
			},
			want: []string{"DeleteEmptyClaim data-db-0"},
		},
		"NameTooLong": {
			reason: "Kubernetes would accept the set and create no pod.",
			state:  func(s *snapshot) { s.resource.Name, s.native = strings.Repeat("a", 53), nil },
			want:   []string{"refuse InvalidName"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			s := converged(t, tc.spec...)
			tc.state(s)
			d := decide(s)
			var got []string
			for _, st := range d.steps {
				got = append(got, st.String())
			}
			if len(got) == 0 && len(d.waits) > 0 {
				got = append(got, fmt.Sprint("wait ", d.waits[0].Reason))
			}
			for _, f := range d.refusals {
				got = append(got, fmt.Sprint("refuse ", f.Reason))
			}
			if diff := cmp.Diff(tc.want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s (-want, +got):\n%s", tc.reason, diff)
			}
		})
	}
}

// The poll slows down for as long as the message stays the same.
func TestAPodThatBecomesReadyChangesTheWait(t *testing.T) {
	for ready, want := range map[corev1.ConditionStatus]string{
		corev1.ConditionFalse: "Waiting to restart db-2: db-0 is not available.",
		corev1.ConditionTrue:  "Waiting to restart db-2: db-0 has been ready for less than minReadySeconds.",
	} {
		s := converged(t, func(p *params) { p.MinReadySeconds = 30 })
		s.pods[2].Annotations[wellknown.AnnotationRevision] = "old"
		setReady(s, 0, ready, time.Second)
		if d := decide(s); len(d.waits) == 0 || d.waits[0].Message != want {
			t.Errorf("got the steps %v and waits %v, want %q", d.steps, d.waits, want)
		}
	}
}
