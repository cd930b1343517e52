package volume

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestUnobtainable(t *testing.T) {
	classes := Classes{"grows": {AllowVolumeExpansion: new(true)}, "fixed": {}}
	const (
		grows  = "storageClassName: grows"
		larger = "resources: {requests: {storage: 2Gi}}"
		seed   = "dataSource: {kind: PersistentVolumeClaim, name: seed}"
		typo   = "dataSource: {kind: PersistentVolumeClaim, name: typo}"
	)
	cases := map[string]struct {
		reason             string
		have, spec         string
		young, bound, want bool
		annotations        map[string]string
	}{
		"Same":               {reason: "A claim may take its time.", have: grows, spec: grows},
		"Source":             {reason: "A mistyped source is corrected.", have: typo, spec: seed, want: true},
		"SourceOnceBound":    {reason: "A claim with a volume stays.", have: typo, spec: seed, bound: true},
		"SourceLeftOut":      {reason: "The copy may be under way.", have: seed},
		"Selector":           {reason: "A mistyped selector is corrected.", have: "selector: {matchLabels: {a: b}}", spec: "selector: {matchLabels: {a: c}}", want: true},
		"VolumeName":         {reason: "A volume that does not come was mistyped.", have: "volumeName: a", spec: "volumeName: b", want: true},
		"VolumeNameAtOnce":   {reason: "The volume may be on its way.", have: "volumeName: a", spec: "volumeName: b", young: true},
		"VolumeNameBinding":  {reason: "Only the phase is behind.", have: "volumeName: a", spec: "volumeName: b", annotations: map[string]string{annotationBindCompleted: "yes"}},
		"VolumeNameBound":    {reason: "The claim has its volume.", have: "volumeName: a", spec: "volumeName: b", bound: true},
		"VolumeNameLeftOut":  {reason: "A blank volume is no substitute.", have: "volumeName: a", spec: larger},
		"MissingClassGoes":   {reason: "The default class takes its place.", have: "storageClassName: typo", want: true},
		"ClassLeftOut":       {reason: "A spec with no class accepts any that exists.", have: grows},
		"ClassAndSourceGo":   {reason: "A blank volume is no substitute.", have: "storageClassName: typo, " + seed},
		"RaisedAtOnce":       {reason: "The claim grows once it is bound.", have: grows, spec: larger, young: true},
		"RaisedWhenOverdue":  {reason: "The size may be below the driver's least.", have: grows, spec: larger, want: true},
		"RaisedInFixedClass": {reason: "It could not grow afterwards.", have: "storageClassName: fixed", spec: larger, young: true, want: true},
		"RaisedDuringACopy":  {reason: "The copy may be the last.", have: grows + ", " + seed, spec: larger + ", " + seed},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			parse := func(fields string) corev1.PersistentVolumeClaimSpec {
				var s corev1.PersistentVolumeClaimSpec
				s.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
				if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), &s); err != nil {
					t.Fatal(err)
				}
				return s
			}
			now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
			c := &corev1.PersistentVolumeClaim{Spec: parse(tc.have)}
			c.Annotations, c.CreationTimestamp, c.Status.Phase = tc.annotations, metav1.NewTime(now), corev1.ClaimPending
			if tc.bound {
				c.Status.Phase = corev1.ClaimBound
			}
			if !tc.young {
				now = now.Add(bindPatience)
			}
			if got := Unobtainable(c, parse(tc.spec), classes, now); got != tc.want {
				t.Errorf("%s\ngot %t, want %t", tc.reason, got, tc.want)
			}
		})
	}
}
