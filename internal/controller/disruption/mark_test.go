package disruption_test

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/internal/controller/disruption"
)

type move = func(context.Context, client.Writer, *corev1.Pod) error

func request(a disruption.Action, r disruption.Reason) move {
	return func(ctx context.Context, c client.Writer, pod *corev1.Pod) error {
		return disruption.Request(ctx, c, pod, a, r)
	}
}

func play(t *testing.T, moves ...move) (client.Client, *corev1.Pod, error) {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db-0"}}
	c := fake.NewClientBuilder().WithObjects(pod).Build()
	for _, m := range moves {
		if err := m(t.Context(), c, pod); err != nil {
			return c, pod, err
		}
	}
	return c, pod, nil
}

func TestHandshake(t *testing.T) {
	restart, remove := request(disruption.Restart, disruption.Outdated), request(disruption.Remove, disruption.ScaleDown)
	cases := map[string]struct {
		reason string
		moves  []move
		want   disruption.State
		err    error
	}{
		"InOrder":         {"Marked, released, taken.", []move{restart, disruption.Release, disruption.Take}, disruption.Taken, nil},
		"ReleaseUnmarked": {"A gate cannot release ahead of time.", []move{disruption.Release}, disruption.Unmarked, disruption.ErrNotMarked},
		"TakeUnreleased":  {"Nothing is taken unasked.", []move{restart, disruption.Take}, disruption.Marked, disruption.ErrNotReleased},
		"MarkAgain":       {"The same mark keeps its release.", []move{restart, disruption.Release, restart}, disruption.Released, nil},
		"OtherAction":     {"A release to restart is no release to remove.", []move{restart, disruption.Release, remove}, disruption.Marked, nil},
		"OtherReason":     {"Nor is it one to lose an emptyDir.", []move{restart, disruption.Release, request(disruption.Restart, disruption.VolumeChange)}, disruption.Marked, nil},
		"Withdrawn":       {"A release does not outlive its mark.", []move{restart, disruption.Release, disruption.Withdraw, restart}, disruption.Marked, nil},
		"Revoked":         {"A gate may change its mind.", []move{restart, disruption.Release, disruption.Revoke}, disruption.Marked, nil},
		"RevokeTooLate":   {"Taken is final for the gate.", []move{restart, disruption.Release, disruption.Take, disruption.Revoke}, disruption.Taken, disruption.ErrTaken},
		"WithdrawTooLate": {"And for the resource.", []move{restart, disruption.Release, disruption.Take, disruption.Withdraw}, disruption.Taken, disruption.ErrTaken},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, pod, err := play(t, tc.moves...)
			if got := disruption.MarkOf(pod).State; got != tc.want || !errors.Is(err, tc.err) {
				t.Errorf("%s\ngot state %d, %v; want %d, %v", tc.reason, got, err, tc.want, tc.err)
			}
		})
	}
}

func TestOnlyOneOfTakeAndRevokeWins(t *testing.T) {
	for _, order := range [][2]move{{disruption.Take, disruption.Revoke}, {disruption.Revoke, disruption.Take}} {
		c, pod, _ := play(t, request(disruption.Restart, disruption.Outdated), disruption.Release)
		if err := order[0](t.Context(), c, pod.DeepCopy()); err != nil {
			t.Fatal(err)
		}
		if err := order[1](t.Context(), c, pod); !kerrors.IsConflict(err) || disruption.MarkOf(pod).State != disruption.Released {
			t.Errorf("the loser got %v and sees %+v; want a conflict and its own copy unchanged", err, disruption.MarkOf(pod))
		}
	}
}

func TestCheckNamesTheFirstGuardThatFails(t *testing.T) {
	guards := []disruption.Guard[int]{
		{Name: "AnotherMemberIsUp", Holds: func(up int) (bool, string) { return up > 1, "it is the last" }},
		{Name: "AQuorumRemains", Holds: func(up int) (bool, string) { return up > 2, "two must stay" }},
	}
	for up, want := range map[int]*disruption.Block{1: {Guard: "AnotherMemberIsUp", Why: "it is the last"}, 2: {Guard: "AQuorumRemains", Why: "two must stay"}, 3: nil} {
		if diff := cmp.Diff(want, disruption.Check(guards, up)); diff != "" {
			t.Errorf("with %d up (-want, +got):\n%s", up, diff)
		}
	}
}
