package volume

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func TestCheckSize(t *testing.T) {
	classes := Classes{"grows": {AllowVolumeExpansion: new(true)}, "fixed": &storagev1.StorageClass{}}
	const (
		failed     = corev1.PersistentVolumeClaimControllerResizeError
		awaitsNode = corev1.PersistentVolumeClaimFileSystemResizePending
	)
	cases := map[string]struct {
		reason                         string
		class, request, capacity, want string
		condition                      corev1.PersistentVolumeClaimConditionType
		write                          bool
		refusal                        string
	}{
		"Same":          {reason: "Another spelling is the same size.", class: "fixed", request: "1Gi", capacity: "1Gi", want: "1024Mi"},
		"Grow":          {reason: "A bound claim grows.", class: "grows", request: "1Gi", capacity: "1Gi", want: "2Gi", write: true},
		"Unbound":       {reason: "A claim cannot change until it is bound.", class: "grows", request: "1Gi", want: "2Gi"},
		"FixedClass":    {reason: "The class is checked first.", class: "fixed", request: "1Gi", capacity: "1Gi", want: "2Gi", refusal: ReasonCannotGrow},
		"UnknownClass":  {reason: "A class that is gone allows nothing.", class: "gone", request: "1Gi", capacity: "1Gi", want: "2Gi", refusal: ReasonCannotGrow},
		"Shrink":        {reason: "Volumes do not shrink.", class: "grows", request: "2Gi", capacity: "2Gi", want: "1Gi", refusal: ReasonCannotShrink},
		"Recover":       {reason: "A failed request can be lowered.", class: "grows", request: "2Ti", capacity: "1Gi", want: "2Gi", condition: failed, write: true},
		"RecoverTooFar": {reason: "But not to the capacity.", class: "grows", request: "2Ti", capacity: "1Gi", want: "1Gi", condition: failed, refusal: ReasonCannotShrink},
		"AlreadyGrown":  {reason: "Once only the file system is left, the volume has the larger size.", class: "grows", request: "3Gi", capacity: "1Gi", want: "2Gi", condition: awaitsNode, refusal: ReasonCannotShrink},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			c := &corev1.PersistentVolumeClaim{}
			c.Spec.StorageClassName = &tc.class
			c.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(tc.request)}
			c.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: tc.condition, Status: corev1.ConditionTrue}}
			if tc.capacity != "" {
				c.Status.Phase, c.Status.Capacity = corev1.ClaimBound, corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(tc.capacity)}
			}
			write, f := CheckSize(c, resource.MustParse(tc.want), classes)
			var refusal string
			if f != nil {
				refusal = f.Reason
			}
			if write != tc.write || refusal != tc.refusal {
				t.Errorf("%s\ngot %t, %q; want %t, %q", tc.reason, write, refusal, tc.write, tc.refusal)
			}
		})
	}
}
