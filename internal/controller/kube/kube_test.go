package kube_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

func TestMain(m *testing.M) { controlplane.Main(m) }

func TestOwnerCheck(t *testing.T) {
	owned := func(by string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Annotations: map[string]string{wellknown.AnnotationOwner: by}}
	}
	controlled := metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: "Prometheus", Name: "main", Controller: new(true)}}}
	cases := map[string]struct {
		reason string
		object metav1.ObjectMeta
		adopt  bool
		want   string
	}{
		"Ours":            {reason: "Our annotation is enough.", object: owned("StatefulSet/db")},
		"Stranger":        {reason: "The message names the way to adopt.", want: "set forProvider.adopt"},
		"Adopted":         {reason: "A stranger's object is adopted when told to.", adopt: true},
		"AnotherResource": {reason: "An object has one owner.", object: owned("StatefulSet/other"), adopt: true, want: "belongs to the resource StatefulSet/other"},
		"Controlled":      {reason: "Two controllers would fight.", object: controlled, adopt: true, want: `controlled by Prometheus "main"`},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f := kube.Owner{Kind: "StatefulSet", Name: "db"}.CheckAdoptable(&tc.object, tc.adopt)
			if (f == nil) != (tc.want == "") || (f != nil && !strings.Contains(f.Message, tc.want)) {
				t.Errorf("%s\ngot %+v, want %q", tc.reason, f, tc.want)
			}
		})
	}
}

func TestApplyActsOnlyOnWhatWasRead(t *testing.T) {
	p := controlplane.Get(t)
	ctx, c := t.Context(), p.Client
	desired := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace(t), Name: "settings"}, Data: map[string]string{"ours": "1"}}
	kube.Seal(desired)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	read := func() *corev1.ConfigMap {
		live, err := kube.Find[corev1.ConfigMap](ctx, c, client.ObjectKeyFromObject(desired))
		must(err)
		return live
	}

	must(kube.Apply(ctx, c, nil, desired))
	if err := kube.Apply(ctx, c, nil, desired); !kerrors.IsConflict(err) {
		t.Errorf("creating what exists gave %v, want a conflict", err)
	}

	old := read()
	must(kube.Edit(ctx, c, old, func(m *corev1.ConfigMap) { m.Data["theirs"] = "1" }))
	if !kube.InSync(read(), desired) {
		t.Error("another's field counts as drift")
	}
	must(kube.Edit(ctx, c, read(), func(m *corev1.ConfigMap) { m.Data["ours"] = "2" }))
	if kube.InSync(read(), desired) {
		t.Error("a change to our field does not count as drift")
	}
	if err := kube.Apply(ctx, c, old, desired); !kerrors.IsConflict(err) {
		t.Errorf("applying over a stale read gave %v, want a conflict", err)
	}

	last := read()
	must(kube.DeleteUnchanged(ctx, c, last))
	if err := kube.Apply(ctx, c, last, desired); !kube.Outdated(err) || read() != nil {
		t.Errorf("applying to a deleted object gave %v, and left %v", err, read())
	}
}
