package controller

import (
	"encoding/json"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	logstashpod "holdfast.dev/holdfast/internal/engine/logstash/pod"
	"holdfast.dev/holdfast/internal/testkit/controlplane"
	"holdfast.dev/holdfast/internal/testkit/crashsweep"
)

func bundleOf(r *run) (b logstashpod.Bundle) {
	if secret := crashsweep.Get[corev1.Secret](r, "ls-pipelines"); secret != nil {
		r.Must(json.Unmarshal(secret.Data[logstashpod.PipelinesFile], &b))
	}
	return b
}

func TestPipelinesAreGathered(t *testing.T) {
	p := controlplane.Get(t)
	t.Parallel()
	r, stop := crashsweep.NewRun(t, p, controller)
	t.Cleanup(stop)
	start(r, 1)
	r.Quiet()

	want := func(reason string, texts ...string) {
		t.Helper()
		var got []string
		for _, p := range bundleOf(r).Pipelines {
			got = append(got, string(p.Text))
		}
		if strings.Join(got, "|") != strings.Join(texts, "|") {
			t.Errorf("%s: the texts are %.200q", reason, got)
		}
	}
	const awkward = "\"a\" 'b' ${C} $(d)\r\n\tÿ日本語\u2028\\"
	ref := &v1alpha1.LogstashTextRef{Name: "own", Key: "k"}
	fromMap, fromSecret := inline("map", ""), inline("secret", "")
	fromMap.ConfigMapKeyRef, fromSecret.SecretKeyRef = ref, ref
	crashsweep.Edit(r, "ls", func(mg resource) {
		mg.Spec.ForProvider.Pipelines = []v1alpha1.LogstashPipeline{inline("main", awkward), fromMap, fromSecret}
	})
	r.Settle(crashsweep.Shows(&v1alpha1.LogstashTopology{}, wellknown.ConditionProgressing, "WaitingForPipeline"))
	want("A missing source holds up no other", awkward)
	if got := crashsweep.Get[v1alpha1.LogstashTopology](r, "ls").GetCondition(xpv2.TypeReady); got.Status != corev1.ConditionFalse || !strings.Contains(got.Message, `"map" has no text`) {
		t.Errorf("A pipeline runs nowhere, and Ready is %+v", got)
	}

	meta := metav1.ObjectMeta{Namespace: r.Namespace, Name: "own"}
	r.Must(p.Client.Create(r.Context(), &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"k": awkward}}))
	r.Must(p.Client.Create(r.Context(), &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"k": []byte(awkward)}}))
	r.Settle(settled)
	want("Every source arrives as it is", awkward, awkward, awkward)
	if b := bundleOf(r).Pipelines; b[0].Revision != b[1].Revision || b[2].Revision == b[1].Revision || !b[2].Confidential {
		t.Errorf("A revision follows the text, and gives a Secret's away to no guess: %+v", b)
	}

	for text, words := range map[string]string{
		"\ufeffinput {}": "byte order mark", "caf\xe9": "not UTF-8", "i\x00n\x00": "not UTF-8", " \r\n": "has no plugin",
		"# a {}\r\ninput { # b {}\n}": "has no plugin", strings.Repeat("a", maxTextBytes): "under 700 KiB",
	} {
		crashsweep.Edit(r, "own", func(s *corev1.Secret) { s.Data["k"] = []byte(text) })
		r.Must(r.Pass())
		if got := crashsweep.Get[v1alpha1.LogstashTopology](r, "ls").GetCondition(wellknown.ConditionAccepted).Message; !strings.Contains(got, words) {
			t.Errorf("Accepted says %q, want %q", got, words)
		}
		want("What is refused stays as it was", awkward, awkward, awkward)
	}
	r.Must(p.Client.Delete(r.Context(), &corev1.Secret{ObjectMeta: meta}))
	r.Must(r.Pass())
	want("A source that goes removes no pipeline", awkward, awkward, awkward)

	crashsweep.Edit(r, "ls-pipelines", func(s *corev1.Secret) { s.Annotations = nil })
	r.Settle(crashsweep.Shows(&v1alpha1.LogstashTopology{}, wellknown.ConditionAccepted, "NotOwned"))
}
