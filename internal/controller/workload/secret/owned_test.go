package secret

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
)

var owner = kube.Owner{Kind: "Credentials", Name: "db"}

func TestRenderMetadata(t *testing.T) {
	type m = map[string]string
	before := Writer{Owner: owner, Namespace: "shop", Labels: m{"old": "1"}, Annotations: m{"old": "1"}}.Render(nil, Contents{Name: "db"})
	before.Labels["theirs"], before.Annotations["theirs"] = "1", "1"

	cases := map[string]struct {
		reason              string
		writer              Writer
		labels, annotations m
		invalid             int
	}{
		"LeftTheSpec": {
			reason:      "What left the spec goes, and what others added stays.",
			writer:      Writer{Owner: owner, Labels: m{"new": "2"}},
			labels:      m{"new": "2", "theirs": "1", wellknown.LabelWatched: "true"},
			annotations: m{"theirs": "1", wellknown.AnnotationOwner: "Credentials/db"},
		},
		"Reserved": {
			reason:      "The spec cannot give a Secret away or hide it.",
			writer:      Writer{Owner: owner, Labels: m{wellknown.LabelWatched: "no"}, Annotations: m{wellknown.AnnotationOwner: "Other/db"}},
			labels:      m{"theirs": "1", wellknown.LabelWatched: "true"},
			annotations: m{"theirs": "1", wellknown.AnnotationOwner: "Credentials/db"},
		},
		"Invalid": {
			reason:      "A bad label or annotation is named, and holds nothing else up.",
			writer:      Writer{Owner: owner, Labels: m{"team": "a b", "ok": "1"}, Annotations: m{"a b": "1"}},
			labels:      m{"ok": "1", "theirs": "1", wellknown.LabelWatched: "true"},
			annotations: m{"theirs": "1", wellknown.AnnotationOwner: "Credentials/db"},
			invalid:     2,
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := tc.writer.Render(before, Contents{Name: "db"})
			noNote := cmpopts.IgnoreMapEntries(func(k, _ string) bool { return k == "holdfast.dev/written" })
			if diff := cmp.Diff([]m{tc.labels, wellknown.Unprunable(tc.annotations)}, []m{got.Labels, got.Annotations}, noNote); diff != "" {
				t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
			}
			if invalid := tc.writer.Invalid(); len(invalid) != tc.invalid {
				t.Errorf("%s\nwant %d findings, got %v", tc.reason, tc.invalid, invalid)
			}
		})
	}
}

func TestReclaim(t *testing.T) {
	own := Writer{Owner: owner}.Render(nil, Contents{Name: "own"})
	held := Writer{Owner: owner}.Render(nil, Contents{Name: "held"})
	held.DeletionTimestamp = new(metav1.Now())
	spare := Writer{Owner: owner}.RenderSpare(nil, Contents{Name: "own"})
	lastCopy := Writer{Owner: owner}.RenderSpare(nil, Contents{Name: "absent"})
	secrets := ByName{"own": own, "own.spare": spare, "held": held, "stranger": {}, "absent": nil, "absent.spare": lastCopy}
	retained := Plan{Exists: true, Deletes: []*corev1.Secret{spare}}

	cases := map[v1alpha1.ReclaimPolicy]struct {
		reason string
		want   Plan
	}{
		"":                     {reason: "No policy means Retain.", want: retained},
		v1alpha1.ReclaimRetain: {reason: "Retain keeps one copy of everything.", want: retained},
		v1alpha1.ReclaimDelete: {
			reason: "Delete takes its own Secrets only, and waits for nobody's finalizer.",
			want:   Plan{Exists: true, Deletes: []*corev1.Secret{lastCopy, own, spare}},
		},
	}
	for policy, tc := range cases {
		if diff := cmp.Diff(tc.want, Reclaim(owner, policy, secrets)); diff != "" {
			t.Errorf("%s\n-want +got:\n%s", tc.reason, diff)
		}
	}
}

func TestSpare(t *testing.T) {
	w := Writer{Owner: owner, Labels: map[string]string{"team": "a", wellknown.LabelInstance: "db"}, Annotations: map[string]string{"copy-to": "*"}}
	spare := w.RenderSpare(nil, Contents{Name: "db"})
	want := map[string]string{"team": "a", "holdfast.dev/spare": "true", wellknown.LabelWatched: "true"}
	if diff := cmp.Diff(want, spare.Labels); diff != "" || spare.Annotations["copy-to"] != "" || spare.Name != "db.spare" {
		t.Errorf("the spare is %+v\n-want +got:\n%s", spare.ObjectMeta, diff)
	}
	theirs := ByName{"db.spare": {}}
	if w.Spare(theirs, "db") != nil || w.RenderSpare(theirs, Contents{Name: "db"}) != nil {
		t.Error("someone else's Secret is taken for the spare")
	}
	long := strings.Repeat("a.", 126)
	a, b := SpareName(long+"a"), SpareName(long+"b")
	if errs := validation.IsDNS1123Subdomain(a); a == b || len(errs) > 0 {
		t.Errorf("the longest names have the spares %q and %q: %v", a, b, errs)
	}
}
