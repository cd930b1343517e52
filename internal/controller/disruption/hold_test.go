package disruption_test

import (
	"errors"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/condition"
	"holdfast.dev/holdfast/internal/controller/disruption"
	"holdfast.dev/holdfast/internal/controller/kube"
)

func TestCloseBudgetWaitsOnlyForWhatCanClose(t *testing.T) {
	const ours, theirs = "PodDisruptionBudget/db", "PodDisruptionBudget/other"
	all := xpv2.ManagementPolicies{xpv2.ManagementActionAll}
	cases := map[string]struct {
		reason   string
		policies xpv2.ManagementPolicies
		// owner is that of the native budget, which is open. With none, it is absent.
		refusal, owner string
		want           bool
	}{
		"Open":         {reason: "The budget has yet to close.", policies: all, owner: ours},
		"ToBeCreated":  {reason: "It is about to exist.", policies: all},
		"RejectedEdit": {reason: "Our budget still allows an eviction.", policies: all, refusal: kube.ReasonRejected, owner: ours},
		"NeverCreated": {reason: "There is nothing to close.", policies: all, refusal: kube.ReasonRejected, want: true},
		"Strangers":    {reason: "It is not ours to close.", policies: all, refusal: kube.ReasonNotOwned, owner: theirs, want: true},
		"Forbidden":    {reason: "Waiting would never end.", policies: all, refusal: disruption.ReasonCannotClose, owner: ours, want: true},
		"ObserveOnly":  {reason: "It is never written.", policies: xpv2.ManagementPolicies{xpv2.ManagementActionObserve}, owner: ours, want: true},
		"Paused":       {reason: "A pause ends.", owner: ours},
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), policyv1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			mr := &v1alpha1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "db"}}
			mr.Spec.ManagementPolicies = tc.policies
			if tc.refusal != "" {
				mr.SetConditions(condition.Refused(tc.refusal, ""))
			}
			b := fake.NewClientBuilder().WithScheme(scheme).WithObjects(mr)
			if tc.owner != "" {
				b.WithObjects(&policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{
					Namespace: "shop", Name: "db", Annotations: map[string]string{wellknown.AnnotationOwner: tc.owner},
				}})
			}
			if got, err := disruption.CloseBudget(t.Context(), b.Build(), client.ObjectKeyFromObject(mr), "switchover"); err != nil || got != tc.want {
				t.Errorf("%s\ngot %t, %v; want %t", tc.reason, got, err, tc.want)
			}
		})
	}
}
