package cli_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	managed "holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/fn/compose"
	"holdfast.dev/holdfast/internal/cli/exit"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// withPods gives the claim orders its StatefulSet, as the provider would, on one node.
func (s *shop) withPods() {
	t := s.t
	s.apply(`{apiVersion: v1, kind: Node, metadata: {name: stand-in, labels: {kubernetes.io/hostname: stand-in}},
  status: {allocatable: {cpu: 8, memory: 64Gi}, conditions: [{type: Ready, status: "True"}]}}`)
	for _, u := range decode[unstructured.UnstructuredList](t, s.run(orders, "render", "-", "-o", "json", "-n", s.namespace)).Items {
		if u.GetKind() != managed.StatefulSetKind {
			continue
		}
		p, err := compose.ForProvider[managed.StatefulSetParameters](&u)
		must(t, err)
		p.Template.Annotations[wellknown.AnnotationRevision] = p.Revision
		must(t, s.Client.Create(t.Context(), &appsv1.StatefulSet{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: u.GetName()},
			Spec: appsv1.StatefulSetSpec{
				Replicas: p.Replicas, Selector: &p.Selector, Template: p.Template, PodManagementPolicy: appsv1.ParallelPodManagement,
				VolumeClaimTemplates: []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: p.VolumeClaimTemplates[0].Spec}},
			},
		}))
	}
	controlplane.Eventually(t, func() error {
		set := &appsv1.StatefulSet{}
		if err := s.Client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "orders-mariadb"}, set); err != nil || set.Status.ReadyReplicas == 3 {
			return err
		}
		return fmt.Errorf("%d pods are ready", set.Status.ReadyReplicas)
	})
}

func TestPlanSaysWhyAnEditWouldBeHeld(t *testing.T) {
	s := newShop(t)
	s.running("")
	s.withPods()
	s.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.memory: 3Gi}}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: all}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: all}, subjects: [{kind: User, name: app-team}],
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: all}}`)
	const selector, upgrade = "scheduling: {nodeSelector: {disk: nvme}}", `version: "11.4"`
	for _, tc := range []struct {
		edit, flags string
		held        bool
		want        string
	}{
		{"resources: {requests: {memory: 2Gi}}", "--as app-team", true, "the namespace would use 6Gi"},
		{"resources: {requests: {memory: 1Gi}}", "--as app-team", false, "3. restart orders-mariadb-0"},
		{"env: [{name: TZ, valueFrom: {secretKeyRef: {name: absent, key: tz}}}]", "--as app-team", true, `Secret "absent" does not exist`},
		{selector, "", true, "no match for the nodeSelector disk=nvme"},
		{selector, "--as app-team", false, "You lack the rights to run the check Scheduling"},
		{upgrade, "", false, "--try pulls them now"},
		{upgrade, "--try", false, "3. restart orders-mariadb-0"},
	} {
		edited := orders + "  " + tc.edit + "\n"
		if tc.edit == upgrade {
			edited = strings.Replace(orders, `version: "10.11"`, upgrade, 1)
		}
		code := exit.OK
		if tc.held {
			code = exit.Refused
		}
		controlplane.Eventually(t, func() error {
			o := s.run(edited, append([]string{"plan", "-"}, strings.Fields(tc.flags)...)...)
			said := strings.Join(strings.Fields(o.out), " ")
			if o.code != code || !strings.Contains(said, tc.want) || tc.held == strings.Contains(said, "1. restart") {
				return fmt.Errorf("%+v: got %+v", tc, o)
			}
			return nil
		})
	}
	controlplane.Eventually(t, func() error {
		pods := &corev1.PodList{}
		if err := s.Client.List(t.Context(), pods, client.InNamespace(s.namespace)); err != nil || len(pods.Items) == 3 {
			return err
		}
		return fmt.Errorf("there are %d pods", len(pods.Items))
	})
}
