package refresh

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

// That a kubelet answers the annotation is shown on the lab, by certificates
// that live two minutes.
func TestOnlyPodsThatMayShowAnOlderSecretAreWrittenOnce(t *testing.T) {
	t.Parallel()
	ctx, written := t.Context(), metav1.Now()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "tls", ManagedFields: []metav1.ManagedFieldsEntry{{
		Manager: "provider", Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1", Time: &written,
		FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{Raw: []byte(`{"f:type":{}}`)},
	}}}}
	pod := func(name string, age time.Duration, source corev1.VolumeSource) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, CreationTimestamp: metav1.NewTime(written.Add(-age))},
			Spec:       corev1.PodSpec{Volumes: []corev1.Volume{{Name: "v", VolumeSource: source}}},
		}
	}
	direct := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "tls"}}
	projected := corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: "tls"}}},
	}}}
	pods := map[*corev1.Pod]bool{
		pod("older", time.Hour, direct):                    true,
		pod("projecting", time.Hour, projected):            true,
		pod("younger", -time.Hour, direct):                 false,
		pod("unrelated", time.Hour, corev1.VolumeSource{}): false,
	}
	b := fake.NewClientBuilder().WithReturnManagedFields().WithObjects(secret)
	for p := range pods {
		b = b.WithObjects(p)
	}
	r := refresher{b.Build()}

	pass := func(due bool) {
		t.Helper()
		if _, err := r.Reconcile(ctx, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(secret)}); err != nil {
			t.Fatal(err)
		}
		for p, stale := range pods {
			before := p.ResourceVersion
			if err := r.Get(ctx, client.ObjectKeyFromObject(p), p); err != nil {
				t.Fatal(err)
			}
			if got := p.ResourceVersion != before; got != (due && stale) {
				t.Errorf("pod %s written: got %t, want %t", p.Name, got, !got)
			}
		}
	}
	pass(true)
	pass(false)
	secret.Data = map[string][]byte{"tls.crt": []byte("renewed")}
	if err := r.Update(ctx, secret); err != nil {
		t.Fatal(err)
	}
	pass(true)
}
