package topology

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/adapter"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/record"
)

func memberPod(name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, UID: "1", Labels: map[string]string{wellknown.LabelStatefulSet: "db"}}}
}

// observed is a set of two, with the budgets "a" and "b", in a stand-in API server.
func observed(t *testing.T, api client.Client) *Cluster {
	t.Helper()
	mg := &v1alpha1.OpenSearchTopology{}
	mg.Spec.ForProvider.StatefulSets, mg.Spec.ForProvider.Budgets = []v1alpha1.MemberSet{{Name: "db", Replicas: 2}}, []string{"a", "b"}
	c, err := observe(t.Context(), adapter.Clients{Client: api, Live: api}, "Kind", mg)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func standIn(objects ...client.Object) client.Client {
	return fake.NewClientBuilder().WithScheme(kube.NewScheme()).WithObjects(objects...).Build()
}

func TestConfirmSeesWhatTheCacheMissed(t *testing.T) {
	t.Parallel()
	for reason, tc := range map[string]struct {
		change func(client.Client, *Cluster) error
		behind bool
	}{
		"Nothing changed.":      {func(client.Client, *Cluster) error { return nil }, false},
		"The pass's own write.": {func(_ client.Client, c *Cluster) error { return c.Annotate(t.Context(), "db-0", "a", "b") }, false},
		"Another's write.": {func(api client.Client, _ *Cluster) error {
			return observed(t, api).Annotate(t.Context(), "db-0", "a", "b")
		}, true},
		"A pod has gone.":         {func(api client.Client, _ *Cluster) error { return api.Delete(t.Context(), memberPod("db-0")) }, true},
		"A member has a new pod.": {func(api client.Client, _ *Cluster) error { return api.Create(t.Context(), memberPod("db-1")) }, true},
	} {
		api := standIn(memberPod("db-0"))
		c := observed(t, api)
		if err := tc.change(api, c); err != nil {
			t.Fatal(err)
		}
		if err := c.Confirm(t.Context()); kerrors.IsConflict(err) != tc.behind || !tc.behind && err != nil {
			t.Errorf("%s Got %v.", reason, err)
		}
	}
}

func TestABudgetThatACrashLeftOpenIsClosed(t *testing.T) {
	t.Parallel()
	budget := func(name, why string) client.Object {
		return &v1alpha1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{wellknown.AnnotationHoldClosed: why}}}
	}
	api := standIn(memberPod("db-0"), budget("a", "a member is being taken down"), budget("b", ""))
	held := func() (names []string) {
		list := &v1alpha1.PodDisruptionBudgetList{}
		if err := api.List(t.Context(), list); err != nil {
			t.Fatal(err)
		}
		for _, b := range list.Items {
			if b.Annotations[wellknown.AnnotationHoldClosed] != "" {
				names = append(names, b.Name)
			}
		}
		return names
	}
	for _, tc := range []struct {
		operation *record.Operation
		want      []string
	}{{&record.Operation{Kind: "restart", Pod: "db-0", UID: "1"}, []string{"a", "b"}}, {nil, nil}} {
		c := observed(t, api)
		if c.Record.Operation = tc.operation; tc.operation != nil {
			c.Members[0].Mark = disruption.Mark{State: disruption.Marked, Action: disruption.Restart}
		}
		move, wait := NextMove(c.State, fakeGate{})
		if move == nil {
			t.Fatalf("There is no move: %v", wait)
		}
		if err := c.Apply(t.Context(), *move); err != nil || !slices.Equal(held(), tc.want) {
			t.Errorf("After %s the held budgets are %v: %v", move.Kind, held(), err)
		}
	}
}
