package budget

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/internal/controller/kube"
)

func TestABudgetWakesOnlyThoseThatCouldOverlapIt(t *testing.T) {
	selector := func(s string) *metav1.LabelSelector {
		sel, err := metav1.ParseToLabelSelector(s)
		if err != nil {
			t.Fatal(err)
		}
		return sel
	}
	standIn := fake.NewClientBuilder().WithScheme(kube.NewScheme())
	for name, s := range map[string]string{"same": "app=db", "other-app": "app=web", "tier": "tier=data", "expression": "app in (db,web)"} {
		mr := &v1alpha1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name}}
		mr.Spec.ForProvider.Selector = *selector(s)
		standIn.WithObjects(mr)
	}

	changed := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: "team"}, Spec: policyv1.PodDisruptionBudgetSpec{Selector: selector("app=db")}}
	var woken []string
	for _, r := range toNeighbours(standIn.Build())(t.Context(), changed) {
		woken = append(woken, r.Name)
	}
	if diff := cmp.Diff([]string{"expression", "same", "tier"}, woken); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
